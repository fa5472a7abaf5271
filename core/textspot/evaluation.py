"""Putting a pipeline, or another system's result files, before an evaluator."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from textspot import ribbons
from textspot.alphabet import fold
from textspot.dataset import unpaired
from textspot.defaults import DEFAULT_READ_SCORE
from textspot.descriptions import Description
from textspot.errors import InputError, cause
from textspot.hits import distinct
from textspot.inference import Context
from textspot.pipeline import OnError, Pipeline, Watch
from textspot.queries import Queries
from textspot.scoring import Answer, Evaluator, Example
from textspot.spec import make_step
from textspot.spec_files import apply_overrides, stored_settings
from textspot.truth import Label, files_by_image, image_key, read_labels
from textspot.values import Match, Regions


def load_evaluator(task: str, overrides: Mapping[str, Any] | None = None) -> Evaluator:
    """The evaluator of a task, with options given as `evaluator.option` keys."""
    settings = stored_settings(f"eval {task}", {"evaluator": {"use": task}})
    apply_overrides(settings, overrides or {}, ("evaluator",))
    step = make_step("evaluator", settings["evaluator"])
    evaluator = step.registered.stage(step.options, Context())
    assert isinstance(evaluator, Evaluator)
    return evaluator


@dataclass(frozen=True)
class ResultsAnswer:
    """The lines of a result file, best first. A query matches a word that holds it whole."""

    labels: Sequence[Label]

    def proposals(self) -> Regions:
        boxes = [ribbons.bounds(label.polygon) for label in self.labels]
        return Regions.from_boxes(boxes, np.linspace(1, 0, len(boxes)))

    def words(self) -> Sequence[Label]:
        return self.labels

    def find(self, queries: Queries, min_score: float = 0.0) -> list[Match]:
        wanted = {query: i for i, query in enumerate(queries.folded)}
        return [
            Match(wanted[run], 1.0, label.polygon, label.text)
            for label in self.labels
            for run in wanted.keys() & {fold(label.text), *re.findall(r"[^\W_]+", fold(label.text))}
        ]


@dataclass(frozen=True)
class PipelineAnswer:
    """What a pipeline made of one image."""

    pipeline: Pipeline
    regions: Regions
    description: Description
    lexicon: Queries | None
    min_score: float | None

    def proposals(self) -> Regions:
        return self.regions

    def words(self) -> Sequence[Label]:
        return self._words

    @cached_property
    def _words(self) -> list[Label]:
        read = distinct(
            self.pipeline.words(self.description, DEFAULT_READ_SCORE if self.min_score is None else self.min_score)
        )
        if not self.lexicon:
            return [Label(word.polygon, word.text or "") for word in read]
        # Scores suppose a query drawn from a large vocabulary. The smaller the lexicon, the likelier each of its words.
        least = min(max(0.002 * len(self.lexicon) ** 0.5, 0.01), 0.5) if self.min_score is None else self.min_score
        spelt = self.pipeline.match(self.description, self.lexicon, least)
        # Lexicons leave out numbers and very short words.
        unlisted = [w for w in read if w.text and w.score > 0.85 and (len(w.text) < 3 or re.search(r"\d", w.text))]
        return [
            Label(word.polygon, word.text or "" if word in unlisted else self.lexicon.texts[word.query])
            for word in distinct(spelt + unlisted, across_queries=True)
        ]

    def find(self, queries: Queries, min_score: float = 0.0) -> list[Match]:
        return self.pipeline.match(self.description, queries, min_score)


def pipeline_answers(
    pipeline: Pipeline, examples: Sequence[Example], min_score: float | None = None, watch: Watch = Watch()
) -> Iterator[Answer]:
    """An answer for each example. An image that fails is reported, and counts as one in which nothing was found."""
    waiting = iter(examples)
    for place, seen in pipeline.run(
        [e.path for e in examples], lambda look: (look.regions, look.description), watch=watch
    ):
        for example in waiting:
            if str(example.path) == place.path:
                yield PipelineAnswer(pipeline, *seen, example.lexicon, min_score)
                break
            yield ResultsAnswer([])
    yield from (ResultsAnswer([]) for _ in waiting)


def results_answers(
    results: Path, examples: Sequence[Example], on_error: OnError, on_note: OnError
) -> Iterator[Answer]:
    """An answer for each example. As in the competition, an image without a result file has no detections."""
    files, keys = files_by_image(results), {image_key(example.path.name): example for example in examples}
    if not files.keys() & keys.keys():
        raise InputError(f"{results}: no result file for any image; img_7.jpg needs res_img_7.txt")
    if stray := unpaired(
        f"{results}: no image with ground truth for", [f.name for k, f in files.items() if k not in keys]
    ):
        on_error(stray)
    lacking = [example.path.name for key, example in keys.items() if key not in files]
    if silent := unpaired(f"{results}: no result file, so no detections, for", lacking):
        on_note(silent)
    return (ResultsAnswer(read_labels(files[key], need_text=False) if key in files else []) for key in keys)


def submitting(answers: Iterable[Answer], examples: Sequence[Example], target: Path, *, text: bool) -> Iterator[Answer]:
    """Pass answers on, and write them in the competition's format, to a ZIP or a folder."""
    files = {}
    for example, answer in zip(examples, answers, strict=True):
        files[f"res_{example.path.stem}.txt"] = "".join(_line(label, text=text) for label in answer.words())
        if len(files) == len(examples):
            _write(files, target)
        yield answer


def _line(label: Label, *, text: bool) -> str:
    polygon = label.polygon if len(label.polygon) == 4 else ribbons.around(label.polygon, label.polygon)
    word = label.text
    if word[:1] == word[-1:] == '"':
        word = '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return ",".join([*map(str, polygon.round().astype(int).ravel()), *[word][:text]]) + "\r\n"


def _write(files: Mapping[str, str], target: Path) -> None:
    try:
        if target.suffix.lower() == ".zip":
            with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
        else:
            target.mkdir(parents=True, exist_ok=True)
            for name, content in files.items():
                (target / name).write_bytes(content.encode())
    except OSError as error:
        raise InputError(f"{target}: {cause(error)}") from None
