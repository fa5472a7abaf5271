"""The commands that look through photos and videos."""

from typing import Annotated

import typer

from textspot.cli import options as o
from textspot.cli.terminal import Outcome, progress, say, show_messages
from textspot.defaults import DEFAULT_MIN_SCORE, DEFAULT_RATE, DEFAULT_READ_SCORE
from textspot.errors import InputError, QueryError

app = typer.Typer()


@app.command()
def find(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="WORD PATH...", help="Photos, videos, folders, stream URLs, camera:0, or - for a piped video."
        ),
    ] = None,
    patterns: o.Patterns = None,
    files: o.QueryFiles = None,
    whole_words: o.WholeWords = False,
    min_score: o.MinScore = DEFAULT_MIN_SCORE,
    top: o.Top = None,
    paths_only: o.PathsOnly = False,
    as_json: o.Json = False,
    save: o.Save = None,
    report: o.Report = None,
    rate: o.Rate = DEFAULT_RATE,
    start: o.Start = "0",
    end: o.End = None,
    pipeline: o.PipelineName = None,
    overrides: o.Overrides = None,
    threads: o.Threads = None,
    device: o.Device = None,
) -> None:
    """Show where a word or phrase appears."""
    from textspot.cli import running

    queries, paths = running.split_queries(arguments or [], patterns, files)
    if not paths:
        raise InputError("give a photo, a video or a folder to search")
    sampling, loaded = running.sampling(rate, start, end), running.load(pipeline, overrides, threads, device)
    running.Output(as_json, paths_only, save, report, queries).run(
        paths,
        loaded.context.threads,
        lambda watch: loaded.find(
            queries, paths, whole_words=whole_words, min_score=min_score, top=top, sampling=sampling, watch=watch
        ),
    )


@app.command()
def read(
    paths: o.Paths,
    min_score: o.MinScore = DEFAULT_READ_SCORE,
    as_json: o.Json = False,
    save: o.Save = None,
    report: o.Report = None,
    rate: o.Rate = DEFAULT_RATE,
    start: o.Start = "0",
    end: o.End = None,
    pipeline: o.PipelineName = None,
    overrides: o.Overrides = None,
    threads: o.Threads = None,
    device: o.Device = None,
) -> None:
    """Print every word, with its outline."""
    from textspot.cli import running

    sampling, loaded = running.sampling(rate, start, end), running.load(pipeline, overrides, threads, device)
    running.Output(as_json, save=save, report=report).run(
        paths,
        loaded.context.threads,
        lambda watch: loaded.read(paths, min_score=min_score, sampling=sampling, watch=watch),
    )


@app.command()
def propose(
    paths: o.Paths,
    top: o.Top = 100,
    as_json: o.Json = False,
    save: o.Save = None,
    pipeline: o.PipelineName = None,
    overrides: o.Overrides = None,
    threads: o.Threads = None,
    device: o.Device = None,
) -> None:
    """Print each image's best candidate regions, best first."""
    from textspot.cli import running

    loaded = running.load(pipeline, overrides, threads, device)
    running.Output(as_json, save=save).run(
        paths, loaded.context.threads, lambda watch: loaded.propose(paths, top=top, watch=watch)
    )


@app.command()
def index(
    paths: o.Paths,
    database: o.Database,
    prune: Annotated[bool, typer.Option("--prune", help="Also forget files whose folder or drive is missing.")] = False,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Look at the files on this Ray cluster.")] = None,
    as_json: o.Json = False,
    rate: o.Rate = DEFAULT_RATE,
    start: o.Start = "0",
    end: o.End = None,
    pipeline: o.PipelineName = None,
    overrides: o.Overrides = None,
    threads: o.Threads = None,
    device: o.Device = None,
) -> None:
    """Look at new and changed files once, for `search`."""
    import json

    from textspot.cli import running
    from textspot.index import Index
    from textspot.pipeline import Watch
    from textspot.spec_files import parse_overrides

    show_messages(verbose=device == "auto")
    sampling, outcome = running.sampling(rate, start, end), Outcome()
    settings = parse_overrides(overrides or ())
    with (
        Index(database, pipeline, settings, create=True, threads=threads, device=running.device_name(device)) as opened,
        progress() as update,
    ):
        changes = opened.update(
            paths,
            sampling=sampling,
            prune=prune,
            ray=ray,
            watch=Watch(outcome.error),
            on_progress=lambda done, total: update(completed=done, total=total),
        )
    if as_json:
        print(json.dumps(vars(changes)))
    else:
        say(
            f"{database}: "
            + ", ".join(f"{count} {what}" for what, count in vars(changes).items() if count or what == "stored")
        )
    if changes.offline:
        say("offline files are kept, as their drive may be unplugged; --prune forgets them")
    outcome.exit()


@app.command()
def search(
    database: o.Database,
    word: Annotated[str | None, typer.Argument(metavar="WORD", help="What to look for.")] = None,
    patterns: o.Patterns = None,
    files: o.QueryFiles = None,
    whole_words: o.WholeWords = False,
    min_score: o.MinScore = DEFAULT_MIN_SCORE,
    top: o.Top = None,
    paths_only: o.PathsOnly = False,
    as_json: o.Json = False,
    save: o.Save = None,
    report: o.Report = None,
    full_scan: Annotated[bool, typer.Option("--full-scan", help="Align every stored word. Much slower.")] = False,
    pipeline: o.PipelineName = None,
    overrides: o.Overrides = None,
    threads: o.Threads = None,
    device: o.Device = None,
) -> None:
    """Show where a word or phrase appears in an index."""
    from textspot.cli import running
    from textspot.index import Index
    from textspot.spec_files import parse_overrides
    from textspot.threads import thread_budget

    queries, rest = running.split_queries([] if word is None else [word], patterns, files)
    if rest:
        raise QueryError(f"with -e or -f, write -e {rest[0]!r}")
    output = running.Output(as_json, paths_only, save, report, queries)
    output.check()
    settings = parse_overrides(overrides or ())
    with Index(database, pipeline, settings, threads=threads, device=running.device_name(device)) as opened:
        hits = opened.search(queries, whole_words=whole_words, min_score=min_score, top=top, full_scan=full_scan)
    output.show(hits, threads or thread_budget())
