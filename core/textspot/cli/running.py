"""From command line options to the engine's objects, and from hits to output."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from textspot.cli.options import DeviceName
from textspot.cli.terminal import Outcome, harmless, progress, show_messages
from textspot.errors import InputError, QueryError
from textspot.hits import Place
from textspot.inference import Context, Device
from textspot.pipeline import Pipeline, Watch
from textspot.sources import Sampling, clock, expand, is_live
from textspot.spec import Spec, load_spec
from textspot.spec_files import parse_overrides
from textspot.textfiles import read_lines
from textspot.threads import thread_budget
from textspot.values import Hit


def device_name(device: DeviceName | None) -> Device:
    """The value of `--device`."""
    return device.value if device else "auto"


def start(spec: Spec, threads: int | None, device: DeviceName | None) -> Pipeline:
    """Load a spec's stages. Whoever asked for the `auto` device in so many words is told what it chose."""
    asked = [device, *(options.get("device") for options in spec.to_json().values())]
    show_messages(verbose="auto" in asked)
    return Pipeline(spec, Context(threads or thread_budget(), device_name(device)))


def load(name: str | None, overrides: list[str] | None, threads: int | None, device: DeviceName | None) -> Pipeline:
    """The pipeline that the shared options describe."""
    return start(load_spec(name or "default", parse_overrides(overrides or ())), threads, device)


def sampling(rate: float, start: str, end: str | None) -> Sampling:
    """The values of `--fps`, `--start` and `--end`."""

    def seconds(text: str) -> float:
        try:
            return sum(float(part) * 60**i for i, part in enumerate(reversed(text.split(":", 2))))
        except ValueError:
            raise InputError(f"{text!r} is not a time; write seconds, or [h:]m:s") from None

    return Sampling(rate, seconds(start), None if end is None else seconds(end))


def split_queries(
    arguments: list[str], patterns: list[str] | None, files: list[Path] | None
) -> tuple[list[str], list[str]]:
    """The queries, and the other arguments. As in grep, the first argument is the query unless -e or -f is given."""
    if not patterns and not files:
        if not arguments:
            raise QueryError("give a word to look for")
        return arguments[:1], arguments[1:]
    queries = [*(patterns or ()), *(line for file in files or () for _, line in read_lines(file))]
    if not queries:
        raise QueryError(f"{', '.join(map(str, files or ()))}: holds no query")
    return queries, arguments


@contextmanager
def watching(paths: Sequence[str | Path], outcome: Outcome) -> Iterator[Watch]:
    """Show progress through some sources, and report those that fail."""
    with progress(lambda: sum(1 for _ in expand(paths))) as update:
        done, last = 0, ""

        def on_frame(place: Place) -> None:
            nonlocal done, last
            done, last = done + (place.path != last), place.path
            note = "" if place.start is None else f"{harmless(os.path.basename(last))} {clock(place.start)}"
            update(completed=done, description=note)

        yield Watch(outcome.error, on_frame)


@dataclass(frozen=True)
class Output:
    """The options that say how to show hits."""

    as_json: bool
    paths_only: bool = False
    save: Path | None = None
    report: Path | None = None
    queries: Sequence[str] = ()

    def check(self, paths: Sequence[str] = ()) -> None:
        """Fail now rather than after a long run."""
        if (self.save or self.report) and any(map(is_live, paths)):
            raise InputError("--save and --report read each frame a second time, which a live source does not allow")
        check_report(self.report)
        if self.save:
            self.save.mkdir(parents=True, exist_ok=True)

    def run(self, paths: Sequence[str], threads: int, hits: Callable[[Watch], Iterable[Hit]]) -> NoReturn:
        """Show the hits in some sources as they come, and exit."""
        self.check(paths)
        outcome = Outcome()
        with watching(paths, outcome) as watch:
            kept, found = self._print(hits(watch), flush=True)
        self._finish(kept, threads, outcome, found=found)

    def show(self, hits: Iterable[Hit], threads: int) -> NoReturn:
        """Show hits that are all at hand, and exit."""
        kept, found = self._print(hits, flush=False)
        self._finish(kept, threads, Outcome(), found=found)

    def _print(self, hits: Iterable[Hit], *, flush: bool) -> tuple[list[Hit], bool]:
        kept, paths, found = [], set(), False
        for hit in hits:
            found = True
            if self.save or self.report:
                kept.append(hit)
            if not self.paths_only:
                print(json.dumps(hit.to_json()) if self.as_json else self._line(hit), flush=flush)
            elif hit.path not in paths:
                paths.add(hit.path)
                _print_path(hit.path, as_json=self.as_json)
        return kept, found

    def _line(self, hit: Hit) -> str:
        x0, y0, x1, y1 = map(round, hit.box)
        when = "" if hit.start is None else f"{clock(hit.start)}-{clock(hit.end or 0)} "
        query = f" [{hit.query}]" if len(self.queries) > 1 else ""
        return harmless(
            f"{hit.path}: {when}{x0},{y0} {x1 - x0}x{y1 - y0} {hit.score:.2f} {hit.text or hit.query or ''}{query}"
        ).rstrip()

    def _finish(self, hits: list[Hit], threads: int, outcome: Outcome, *, found: bool) -> NoReturn:
        errors = []
        if self.save:
            from textspot.drawing import save_pictures

            errors += save_pictures(hits, self.save, threads)
        if self.report:
            from textspot.reports import hits_report

            title = ", ".join(self.queries[:8]) + (", ..." if self.queries[8:] else "")
            errors += hits_report(hits, title or "Words", self.report, threads)
        for error in errors:
            outcome.error(error)
        outcome.exit(found=found)


def check_report(path: Path | None) -> None:
    """Refuse a report's path if it cannot be written, or if it may be a photo that took its place by mistake."""
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report's name must end in .html")
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)


def _print_path(path: str, *, as_json: bool) -> None:
    if as_json or sys.stdout.isatty() or harmless(path) != path:
        print(json.dumps({"path": path}) if as_json else harmless(path), flush=True)
    else:  # Another program may open it, so it gets the name's very bytes.
        sys.stdout.buffer.write(os.fsencode(path) + b"\n")
        sys.stdout.flush()
