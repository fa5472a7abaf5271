"""The `textspot` command. Its modules import the engine only inside commands, so that `--help` is instant."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from textspot import __version__
from textspot.cli import authoring, evaluating, searching
from textspot.cli.terminal import say
from textspot.errors import TextspotError, cause

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _module in searching, evaluating, authoring:
    app.add_typer(_module.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"textspot {__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """grep for photos and video: type a word, and see where it appears.

    The exit status is 0 for a hit, 1 for none, and 2 if anything went wrong.
    """


def main() -> None:
    """Run the command line."""
    if sys.argv[1:2] != ["train"]:  # The runner gives each core a frame, so libraries need no threads of their own.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    gc.set_threshold(100_000)  # Imports make many objects and no garbage; looking for it slows start-up and exit.
    atexit.register(gc.freeze)
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="textspot")
    except (TextspotError, OSError) as error:
        if os.environ.get("TEXTSPOT_TRACEBACK"):
            sys.excepthook(*sys.exc_info())
        name = getattr(error, "filename", None)
        for line in (f"{name}: {cause(error)}" if name else cause(error)).split("\n"):
            say(line)
        sys.exit(2)
    except Exception:  # A fault of ours. Python's own status, 1, would tell a script that nothing was found.
        sys.excepthook(*sys.exc_info())
        sys.exit(2)
