"""The commands that measure and explain a pipeline."""

from pathlib import Path
from typing import Annotated

import typer

from textspot.cli import options as o
from textspot.cli.terminal import Outcome, print_table, say
from textspot.defaults import DEFAULT_MIN_SCORE
from textspot.errors import InputError, cause

app = typer.Typer()


@app.command("eval")
def evaluate(
    task: Annotated[
        str, typer.Argument(help="localisation, end-to-end, word-spotting, retrieval, proposals or lines.")
    ],
    images: Annotated[Path, typer.Option(metavar="DIR", help="The images.")],
    truth: Annotated[Path, typer.Option(metavar="DIR|ZIP", help="Ground truth in the ICDAR or Total-Text format.")],
    results: Annotated[
        list[Path] | None, typer.Option(metavar="DIR|ZIP", help="Another system's results. Repeatable.")
    ] = None,
    pipelines: Annotated[
        list[str] | None, typer.Option("--pipeline", "-p", metavar="NAME|FILE", help="Repeat it to compare pipelines.")
    ] = None,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="FILE|DIR|ZIP", help="One word list, or one for each image.")
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="S", help="The least score of a reported word.")
    ] = None,
    submission: Annotated[
        Path | None, typer.Option(metavar="DIR|ZIP", help="Write the competition's result files.")
    ] = None,
    as_json: o.Json = False,
    report: o.Report = None,
    overrides: o.Overrides = None,
    threads: o.Threads = None,
    device: o.Device = None,
) -> None:
    """Score pipelines, or another system's results, against ground truth."""
    import json

    from textspot import evaluation
    from textspot.cli import running
    from textspot.dataset import read_examples
    from textspot.reports import Contender, evaluation_report
    from textspot.spec import load_spec
    from textspot.spec_files import parse_overrides

    settings = parse_overrides(overrides or ())
    own = {key: settings.pop(key) for key in list(settings) if key.startswith("evaluator.")}
    evaluator, outcome = evaluation.load_evaluator(task, own), Outcome()
    specs = [load_spec(name, settings) for name in dict.fromkeys(pipelines or ([] if results else ["default"]))]
    if submission and (
        len(specs) != 1 or submission.resolve() in [p.resolve() for p in (truth, lexicon, *(results or ())) if p]
    ):
        raise InputError("--submission needs exactly one pipeline, and a path that is not one of the inputs")
    if lexicon and not specs:
        say("--lexicon guides a pipeline's reading; result files are scored as they are")
    running.check_report(report)
    examples = read_examples(images, truth, lexicon, outcome.error)
    contenders = [
        Contender(
            str(source),
            evaluator.evaluate(examples, evaluation.results_answers(source, examples, outcome.error, say)),
            {},
        )
        for source in results or ()
    ]
    for spec in specs:
        pipeline = running.start(spec, threads, device)
        with running.watching([example.path for example in examples], outcome) as watch:
            answers = evaluation.pipeline_answers(pipeline, examples, min_score, watch)
            if submission:
                answers = evaluation.submitting(answers, examples, submission, text=task != "localisation")
            scored = evaluator.evaluate(examples, answers)
        contenders.append(
            Contender(spec.name, scored, {k: 1000 * s / len(examples) for k, s in pipeline.seconds.items()})
        )
    figures = {contender.name: dict(contender.evaluation.figures) for contender in contenders}
    if as_json:
        print(json.dumps(figures if len(figures) > 1 else figures[contenders[0].name]))
    else:
        names = contenders[0].evaluation.figures
        rows = [
            [name, *(f"{f[name]:.4f}" if isinstance(f[name], float) else str(f[name]) for f in figures.values())]
            for name in names
        ]
        print_table([[task, *figures], *rows], numbers=True)
    if report:
        evaluation_report(task, contenders, report)
    outcome.exit()


@app.command()
def inspect(
    image: Annotated[Path, typer.Argument(help="A photo.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="PNG", help="Where to write the picture.")],
    word: Annotated[str | None, typer.Argument(help="A query, to show its lines and hits too.")] = None,
    whole_words: o.WholeWords = False,
    min_score: o.MinScore = DEFAULT_MIN_SCORE,
    pipeline: o.PipelineName = None,
    overrides: o.Overrides = None,
    threads: o.Threads = None,
    device: o.Device = None,
) -> None:
    """Draw what each stage gives for one image."""
    from textspot import inspection
    from textspot.cli import running
    from textspot.images import read_image
    from textspot.values import Frame

    frame = Frame(read_image(image))
    if output.exists() and output.samefile(image):
        raise InputError(f"{output}: this is the photo itself; choose another name")
    loaded = running.load(pipeline, overrides, threads, device)
    queries = None
    if word is not None:
        queries = loaded.prepare(word, loaded.alphabet, whole_words=whole_words, min_score=min_score, top=None)
    sheet = inspection.inspect(loaded, frame, queries, min_score)
    try:
        sheet.save(output)
    except ValueError as error:
        raise InputError(f"{output}: {cause(error)}") from None
