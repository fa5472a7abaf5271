"""Finding stages through entry points. A plugin is imported only when something names it."""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import pluggy

from textspot.errors import PluginError, SpecError
from textspot.hooks import KINDS, Hooks
from textspot.stages import Stage

GROUP = "textspot"


@dataclass(frozen=True)
class Registered:
    """A stage's class, under the name that specs use."""

    kind: str
    name: str
    package: str
    stage: type[Stage[Any]]

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r} (from {self.package})"

    @property
    def summary(self) -> str:
        """The first line of the class's docstring."""
        return (self.stage.__doc__ or "").strip().partition("\n")[0]


def nearest(name: object, choices: Iterable[str]) -> str:
    """The end of an error about a wrong name: the nearest valid one, or else all of them."""
    valid = sorted(choices)
    close = get_close_matches(str(name).lower(), valid, 1, 0.55)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(valid)}" if valid else "there are none"


def find_stage(kind: str, name: str) -> Registered:
    """The stage that a spec names."""
    prefix = name.rpartition(".")[0]
    if prefix not in _plugins():
        others = [other for other in _plugins() if other]
        hint = nearest(prefix, others) if others else "install its package"
        raise SpecError(f"no plugin named {prefix!r} is installed; {hint}")
    known = []
    for entry in _claimants(prefix):
        for registered in _stages(entry, kind):
            if registered.name == name:
                return registered
            known.append(registered.name)
    known += [f"{name}.NAME"] if name in _plugins() else []
    raise SpecError(f"there is no {kind} named {name!r}; {nearest(name, known)}")


def all_stages() -> tuple[list[Registered], list[PluginError]]:
    """Every stage of every plugin, and the errors of the plugins that are broken."""
    stages, errors = [], []
    for prefix in _plugins():
        try:
            stages += [stage for kind in KINDS for entry in _claimants(prefix) for stage in _stages(entry, kind)]
        except PluginError as error:
            errors.append(error)
    return sorted(stages, key=lambda stage: list(KINDS).index(stage.kind)), errors


def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module


def _prefix(entry: EntryPoint) -> str:
    return "" if entry.name.startswith("textspot.") and _package(entry) == "textspot" else entry.name


@cache
def _plugins() -> dict[str, list[EntryPoint]]:
    found: dict[str, list[EntryPoint]] = {"": []}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        found.setdefault(_prefix(entry), []).append(entry)
    return found


def _claimants(prefix: str) -> list[EntryPoint]:
    entries = _plugins()[prefix]
    if prefix and len(entries) > 1:
        packages = " and ".join(sorted(map(_package, entries)))
        raise PluginError(f"the packages {packages} both claim the plugin name {prefix!r}; uninstall one")
    return entries


@cache
def _stages(entry: EntryPoint, kind: str) -> list[Registered]:
    prefix = _prefix(entry) and f"{entry.name}."
    try:
        manager = pluggy.PluginManager(GROUP)
        manager.add_hookspecs(Hooks)
        manager.register(entry.load())
        manager.check_pending()
        classes = [stage for stages in getattr(manager.hook, f"textspot_{kind}s")() for stage in stages]
        for stage in classes:
            _check_class(stage, kind)
        if len({stage.name for stage in classes}) < len(classes):
            raise TypeError(f"two {kind}s have one name")
    except (Exception, SystemExit) as error:
        reason = f"{type(error).__name__}: {error}"
        raise PluginError(f"the plugin {entry.name!r} (from {_package(entry)}) is broken: {reason}") from error
    return [Registered(kind, prefix + stage.name, _package(entry), stage) for stage in classes]


def _check_class(stage: Any, kind: str) -> None:
    if not (isinstance(stage, type) and issubclass(stage, Stage)) or "." in getattr(stage, "name", "."):
        raise TypeError(f"{stage!r} must be a subclass of textspot.plugin.Stage, with a `name` that has no dot")
    for method, value in vars(KINDS[kind].protocol).items():
        if inspect.isfunction(value) and not method.startswith("_") and not hasattr(stage, method):
            raise TypeError(f"the {kind} {stage.name!r} has no method {method}()")
