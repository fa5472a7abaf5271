"""Reading spec files and `--set` options into plain settings, each of which remembers where it came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from textspot.errors import InputError, SpecError
from textspot.hooks import PIPELINE_KINDS
from textspot.registry import nearest
from textspot.textfiles import read_text

MAX_CHARACTERS = 100_000
MAX_DEPTH = 16  # of nesting, of `extends`, and the number of aliases


@dataclass(frozen=True)
class Setting:
    """One option's value. `where` is a file and a line, and relative paths start from `folder`."""

    value: Any
    where: str
    folder: Path


Settings = dict[str, dict[str, Setting]]  # by kind of stage, then by option


def named_pipelines() -> dict[str, Path]:
    """The spec files that ship with textspot."""
    return {path.stem: path for path in sorted(Path(str(files("textspot.specs"))).glob("*.yaml"))}


def read_settings(pipeline: str | Path, folder: Path = Path(), chain: tuple[Path, ...] = ()) -> tuple[Settings, str]:
    """The settings of a named pipeline or a file, over those that it extends; and its description."""
    path = named_pipelines().get(pipeline) if isinstance(pipeline, str) else None
    path = path or folder / Path(pipeline).expanduser()
    if not path.exists():
        hint = "" if path.suffix else f"; {nearest(pipeline, named_pipelines())}"
        raise SpecError(f"{str(pipeline)!r} is neither a named pipeline nor a file{hint}")
    if path.resolve() in chain:
        raise SpecError(f"{path} extends itself")
    if len(chain) >= MAX_DEPTH:
        raise SpecError(f"more than {MAX_DEPTH} specs extend one another")
    try:
        top = _mapping(_compose(read_text(path), str(path)), path, "a spec")
    except InputError as error:
        raise SpecError(str(error)) from None
    settings: Settings = {}
    if parent := top.pop("extends", None):
        try:
            settings, _ = read_settings(str(_value(parent[1], parent[0])), path.parent, (*chain, path.resolve()))
        except SpecError as error:
            raise SpecError(f"{parent[0]}: extends: {error}") from None
    description = str(_value(*top.pop("description")[::-1])) if "description" in top else ""
    for kind, (where, node) in top.items():
        if kind not in PIPELINE_KINDS:
            raise SpecError(
                f"{where}: unknown key {kind!r}; {nearest(kind, (*PIPELINE_KINDS, 'extends', 'description'))}"
            )
        options = {"use": (where, node)} if isinstance(node, yaml.ScalarNode) else _mapping(node, path, kind)
        _merge(settings, kind, {key: Setting(_value(n, at), at, path.parent) for key, (at, n) in options.items()})
    return settings, description


def stored_settings(where: str, stages: Mapping[str, Mapping[str, Any]]) -> Settings:
    """The settings in what `Spec.to_json` gave."""
    return {kind: {key: Setting(v, where, Path()) for key, v in options.items()} for kind, options in stages.items()}


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """`stage.option=value` texts as a mapping. Values are YAML."""
    overrides = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise SpecError(f"--set {assignment}: expected stage.option=value")
        overrides[key.strip()] = _value(_compose(text, f"--set {key}"), f"--set {key}")
    return overrides


def apply_overrides(settings: Settings, overrides: Mapping[str, Any], kinds: Iterable[str] = PIPELINE_KINDS) -> None:
    """Change settings, by keys such as `pruner.threshold`. A bare `pruner` names the stage, or with None drops it."""
    for key, value in sorted(overrides.items(), key=lambda item: item[0].partition(".")[2] not in ("", "use")):
        kind, _, option = key.partition(".")
        if kind not in kinds:
            raise SpecError(f"--set {key}: unknown stage {kind!r}; {nearest(kind, kinds)}")
        values = value if isinstance(value, Mapping) and not option else {option or "use": value}
        _merge(settings, kind, {name: Setting(item, f"--set {key}", Path()) for name, item in values.items()})


def _merge(settings: Settings, kind: str, options: dict[str, Setting]) -> None:
    """Options add to the inherited ones, unless they name another stage."""
    inherited = settings.pop(kind, {})
    if "use" in options and options["use"].value is None:
        return
    if "use" in options and "use" in inherited and options["use"].value != inherited["use"].value:
        inherited = {}
    if inherited or options:
        settings[kind] = inherited | options


def _compose(text: str, name: str) -> yaml.Node | None:
    if len(text) > MAX_CHARACTERS:
        raise SpecError(f"{name}: longer than the limit of {MAX_CHARACTERS:,} characters")
    try:
        depth = aliases = 0
        for event in yaml.parse(text, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            aliases += isinstance(event, yaml.AliasEvent)
            if max(depth, aliases) > MAX_DEPTH:
                raise SpecError(f"{name}: past the limit of {MAX_DEPTH} levels of nesting, or of as many aliases")
        node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        shown = "".join(text.splitlines()[line - 1 : line])[:60]
        raise SpecError(f"{name}:{line}: not valid YAML: {error.problem}, in {shown!r}") from None
    except yaml.YAMLError as error:
        raise SpecError(f"{name}: not valid YAML: {str(error).splitlines()[0]}") from None
    return node


def _mapping(node: yaml.Node | None, path: Path, what: str) -> dict[str, tuple[str, yaml.Node]]:
    if not isinstance(node, yaml.MappingNode):
        raise SpecError(f"{path}:{node.start_mark.line + 1 if node else 1}: {what} must be a mapping of keys to values")
    entries: dict[str, tuple[str, yaml.Node]] = {}
    for key, value in node.value:
        where = f"{path}:{key.start_mark.line + 1}"
        name = str(_value(key, where))
        if name in entries:
            raise SpecError(f"{where}: the key {name!r} is already set, at {entries[name][0]}")
        entries[name] = where, value
    return entries


def _value(node: yaml.Node | None, where: str) -> Any:
    try:
        return node and yaml.constructor.SafeConstructor().construct_object(node, deep=True)
    except (yaml.YAMLError, ValueError, KeyError, AttributeError) as error:
        raise SpecError(f"{where}: not a plain YAML value: {getattr(error, 'problem', error)}") from None
