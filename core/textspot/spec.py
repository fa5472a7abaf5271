"""A pipeline's spec, checked whole before any weights load."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from textspot.errors import PluginError, SpecError
from textspot.hooks import KINDS, PIPELINE_KINDS
from textspot.registry import Registered, all_stages, find_stage, nearest
from textspot.spec_files import Setting, Settings, apply_overrides, read_settings, stored_settings
from textspot.stages import Options


@dataclass(frozen=True)
class Step:
    """A stage with its checked options."""

    registered: Registered
    options: Options


@dataclass(frozen=True)
class Spec:
    """The stages of a pipeline, by kind, in the order in which they run."""

    name: str
    description: str
    steps: Mapping[str, Step]

    def to_json(self, *, defaults: bool = False) -> dict[str, dict[str, Any]]:
        """The spec in the form of a spec file, if asked with every default filled in."""
        return {
            kind: {"use": step.registered.name, **step.options.model_dump(mode="json", exclude_unset=not defaults)}
            for kind, step in self.steps.items()
        }

    def gives(self, what: str) -> bool:
        """Whether a stage gives something, such as "strips"."""
        return any(what in step.registered.stage.gives + KINDS[kind].gives for kind, step in self.steps.items())


def load_spec(pipeline: str | Path, overrides: Mapping[str, Any] | None = None) -> Spec:
    """Read and check a named pipeline or a spec file."""
    settings, description = read_settings(pipeline)
    apply_overrides(settings, overrides or {})
    return _checked(str(pipeline), description, settings)


def spec_from_json(
    name: str, stages: Mapping[str, Mapping[str, Any]], overrides: Mapping[str, Any] | None = None
) -> Spec:
    """Check a spec that `Spec.to_json` gave."""
    settings = stored_settings(name, stages)
    apply_overrides(settings, overrides or {})
    return _checked(name, "", settings)


def _checked(pipeline: str, description: str, settings: Settings) -> Spec:
    steps: dict[str, Step] = {}
    for kind in filter(settings.__contains__, PIPELINE_KINDS):
        step = make_step(kind, settings[kind])
        before = Spec(pipeline, description, steps)
        for need in (*KINDS[kind].needs, *step.registered.stage.needs):
            if not before.gives(need):
                raise SpecError(f"{settings[kind]['use'].where}: {_unmet(step.registered, need)}")
        steps[kind] = step
    if not {"proposer", "descriptor"} & set(steps):
        raise SpecError(
            f"{pipeline}: a pipeline needs a proposer or a descriptor; to change one, add `extends: default`"
        )
    return Spec(pipeline, description, steps)


def make_step(kind: str, settings: Mapping[str, Setting]) -> Step:
    """Find the stage that `use` names, and check the other settings against its options."""
    if "use" not in settings:
        raise SpecError(f"{next(iter(settings.values())).where}: the {kind} has no `use` key to name its stage")
    try:
        registered = find_stage(kind, str(settings["use"].value))
    except (SpecError, PluginError) as error:
        raise type(error)(f"{settings['use'].where}: {kind}.use: {error}") from error.__cause__
    model = registered.stage.options_model
    try:
        options = model.model_validate({key: setting.value for key, setting in settings.items() if key != "use"})
    except ValidationError as invalid:
        problems = []
        for problem in invalid.errors():
            key = str(problem["loc"][0]) if problem["loc"] else "use"
            if problem["type"] == "extra_forbidden":
                message = f"{registered.name!r} has no such option; {nearest(key, model.model_fields)}"
            elif problem["type"] == "missing" or not problem["loc"]:
                message = (
                    problem["msg"].removeprefix("Value error, ").replace("Field required", "this option is required")
                )
            else:
                message = f"{problem['msg']}, not {repr(problem['input'])[:60]}"
            problems.append(f"{settings.get(key, settings['use']).where}: {kind}.{key}: {message}")
        raise SpecError("\n".join(problems)) from None
    paths = {
        key: (settings[key].folder / value.expanduser()).absolute()
        for key, value in options
        if isinstance(value, Path) and key in settings
    }
    return Step(registered, options.model_copy(update=paths))


def _unmet(registered: Registered, need: str) -> str:
    stages = all_stages()[0]
    givers = [f"{s.kind} {s.name!r}" for s in stages if need in s.stage.gives + KINDS[s.kind].gives]
    cure = f"; it comes from {' or '.join(givers)}" if givers else ""
    return f"the {registered.kind} {registered.name!r} needs {need!r}, which no stage before it gives{cure}"
