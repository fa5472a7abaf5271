"""The commands for those who write pipelines and plugins, and train models."""

from typing import Annotated

import typer

from textspot.cli import options as o
from textspot.cli.terminal import Outcome, harmless, print_table, say
from textspot.errors import TextspotError

app = typer.Typer()


@app.command(add_help_option=False, context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def train(context: typer.Context) -> None:
    """Train or fine-tune a model. Needs the `train` extra."""
    from importlib.metadata import distribution

    command = distribution("textspot").entry_points.select(group="textspot.commands")["train"].load()
    try:
        command(context.args, prog_name="textspot train")
    except ModuleNotFoundError as error:
        raise TextspotError(f"training needs {error.name}: install textspot's `train` extra") from None


@app.command()
def check(
    specs: Annotated[list[str], typer.Argument(metavar="SPEC...", help="Spec files or named pipelines.")],
    overrides: o.Overrides = None,
    as_json: o.Json = False,
) -> None:
    """Check specs without loading any weights, and print them with their defaults."""
    import json

    import yaml

    from textspot.spec import load_spec
    from textspot.spec_files import parse_overrides

    outcome, settings = Outcome(), parse_overrides(overrides or ())
    for name in specs:
        try:
            stages = load_spec(name, settings).to_json(defaults=True)
        except TextspotError as error:
            for line in str(error).split("\n"):
                outcome.error(TextspotError(line))
        else:
            print(
                json.dumps(stages) if as_json else f"# {harmless(name)}: ok\n{yaml.safe_dump(stages, sort_keys=False)}"
            )
    outcome.exit()


@app.command()
def schema(markdown: Annotated[bool, typer.Option("--markdown", help="Print a reference for people.")] = False) -> None:
    """Print the JSON Schema of specs, with installed plugins' options."""
    import json

    from textspot import reference
    from textspot.registry import all_stages

    stages, errors = all_stages()
    for error in errors:
        say(error)
    print(reference.markdown(stages) if markdown else json.dumps(reference.json_schema(stages), indent=2))


@app.command()
def pipelines(as_json: o.Json = False) -> None:
    """List the named pipelines."""
    from textspot.spec_files import named_pipelines, read_settings

    _print_rows([{"name": name, "description": read_settings(name)[1]} for name in named_pipelines()], as_json=as_json)


@app.command()
def plugins(as_json: o.Json = False) -> None:
    """List every stage with its package, and every broken plugin with its error."""
    from textspot.registry import all_stages

    stages, errors = all_stages()
    _print_rows(
        [{"kind": s.kind, "name": s.name, "package": s.package, "summary": s.summary} for s in stages], as_json=as_json
    )
    _print_rows([{"kind": "broken", "error": str(error)} for error in errors], as_json=as_json)


@app.command()
def new_plugin(name: Annotated[str, typer.Argument(help="The package's name, and that of its new folder.")]) -> None:
    """Write a plugin package that installs and passes its tests."""
    from pathlib import Path

    from textspot.scaffold import write_plugin

    write_plugin(Path(name))
    say(f"wrote {name}. Next: cd {name} && pip install -e '.[test]' && pytest")


@app.command()
def doctor(as_json: o.Json = False) -> None:
    """Report versions, devices, the thread budget and clashing packages."""
    import json

    from textspot.diagnosis import diagnose

    facts, problems = diagnose()
    if as_json:
        print(json.dumps({**facts, "problems": problems}))
    else:
        print_table([*map(list, facts.items()), *(["problem", problem] for problem in problems or ["none"])])
    raise typer.Exit(2 if problems else 0)


def _print_rows(rows: list[dict[str, str]], *, as_json: bool) -> None:
    import json

    if as_json:
        for row in rows:
            print(json.dumps(row))
    else:
        print_table([list(row.values()) for row in rows])
