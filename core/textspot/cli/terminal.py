"""Messages and progress on standard error, and the exit status."""

import logging
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Text with its control characters spelt out, so that a file's name cannot drive the terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(message: object) -> None:
    """Print a message."""
    print(f"textspot: {harmless(str(message))}", file=sys.stderr)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def show_messages(*, verbose: bool) -> None:
    """Print the engine's warnings, and if `verbose` its notes too."""
    log = logging.getLogger("textspot")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO if verbose else logging.WARNING)


class Outcome:
    """Collects the errors that do not end a run."""

    def __init__(self) -> None:
        self.failed = False

    def error(self, error: Exception) -> None:
        """Report an error, and go on."""
        self.failed = True
        say(error)
        if os.environ.get("TEXTSPOT_TRACEBACK"):
            traceback.print_exception(error)

    def exit(self, *, found: bool = True) -> NoReturn:
        """End with grep's exit status."""
        raise typer.Exit(2 if self.failed else 0 if found else 1)


@contextmanager
def progress(total: Callable[[], int | None] = lambda: None) -> Iterator[Callable[..., None]]:
    """A progress bar, if a person is watching. It gives a function that takes `completed`, `total` or `description`."""
    if not sys.stderr.isatty():
        yield lambda **_: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()
    note = bars.TextColumn("{task.description}", markup=False)
    console = Console(stderr=True, soft_wrap=True, markup=False, highlight=False, emoji=False)
    with bars.Progress(*columns, note, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("", total=total())
        yield lambda **fields: bar.update(task, **fields)


def print_table(rows: list[list[str]], *, numbers: bool = False) -> None:
    """Print aligned columns. With `numbers`, all but the first align to the right."""
    cells = [[harmless(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (c.rjust(w) if numbers and i else c.ljust(w) for i, (c, w) in enumerate(zip(row, widths, strict=True)))
        print("  ".join(padded).rstrip())
