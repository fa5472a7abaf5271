"""Checks that a stage keeps its contract, for a plugin's own tests.

>>> def test_my_detector():
...     check_stage("detector", "acme.fast", threshold=0.4)
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from textspot import ribbons
from textspot.descriptions import CharacterMaps, Description, Vectors
from textspot.drawing import font
from textspot.evaluation import ResultsAnswer
from textspot.hooks import KINDS
from textspot.inference import Context
from textspot.pipeline import Look, Pipeline
from textspot.queries import Queries
from textspot.registry import Registered, find_stage
from textspot.ribbons import Floats
from textspot.scoring import Evaluation, Example
from textspot.spec import load_spec
from textspot.stages import Screen, Stage
from textspot.strips import Strips
from textspot.truth import Label
from textspot.values import Frame, Lines, Match, Regions, TextMap

__all__ = ["SAMPLE_WORDS", "check_stage", "sample_frame"]

SAMPLE_WORDS = {"EXIT": (406, 42, 498, 82), "market": (56, 172, 192, 212)}
"""The words of `sample_frame`, with their (x0, y0, x1, y1) boxes."""

_PIPELINE_FOR = {"character maps": "soft-phoc", "lines": "soft-phoc", "vectors": "phoc"}
_DESCRIPTIONS = {"strips": Strips, "character maps": CharacterMaps, "vectors": Vectors}


def sample_frame() -> Frame:
    """A 560x260 picture of two clear words."""
    image = Image.new("RGB", (560, 260), (235, 230, 220))
    for word, (x0, y0, x1, y1) in SAMPLE_WORDS.items():
        ImageDraw.Draw(image).text(((x0 + x1) / 2, (y0 + y1) / 2), word, (20, 30, 60), font(40), "mm")
    return Frame(np.asarray(image))


def check_stage(
    kind: str, stage: str | type[Stage[Any]], /, *, pipeline: str | Path | None = None, **options: Any
) -> None:
    """Raise `AssertionError` if a stage, given by its name or its class, breaks the contract of its kind.

    It is run on text, on blank and noisy frames, on odd sizes and from two threads at once. `pipeline` makes its
    inputs; the default is a named one that gives what the stage needs.
    """
    registered = (
        find_stage(kind, stage) if isinstance(stage, str) else Registered(kind, stage.name, stage.__module__, stage)
    )
    context = Context(1, "cpu")
    instance: Any = registered.stage(registered.stage.options_model.model_validate(options), context)
    _require(
        isinstance(instance, KINDS[kind].protocol),
        f"{registered} lacks part of the {KINDS[kind].protocol.__name__} protocol",
    )
    if kind == "evaluator":
        _check_evaluator(instance)
        return
    name = pipeline or next(
        (_PIPELINE_FOR[need] for need in registered.stage.needs if need in _PIPELINE_FOR), "default"
    )
    feeder = Pipeline(load_spec(name), context)
    for case, frame in _frames():
        try:
            _check_frame(_CHECKS[kind], instance, feeder, feeder.look(frame))
        except Exception as error:
            raise AssertionError(f"{registered}, on {case}: {error}") from error


def _frames() -> Iterator[tuple[str, Frame]]:
    sample, random = sample_frame(), np.random.default_rng(0)
    yield "a frame with text", sample
    yield "a word cut by the edge", Frame(np.ascontiguousarray(sample.pixels[45:136, 331:488]))
    yield "a blank frame", Frame(np.full((96, 128, 3), 255, np.uint8))
    for width, height in (1, 1), (3, 301), (517, 2), (97, 61):
        yield f"noise of {width}x{height}", Frame(random.integers(0, 256, (height, width, 3), np.uint8))


def _check_frame(check: Callable[[Any, Pipeline, Look], object], stage: object, feeder: Pipeline, look: Look) -> None:
    alone = check(stage, feeder, look)
    with ThreadPoolExecutor(2) as pool:
        for again in pool.map(lambda _: check(stage, feeder, look), range(2)):
            _require(_same(alone, again), "it gives another result when it is run again, from two threads")


def _restorer(stage: Any, _: Pipeline, look: Look) -> Frame:
    frame: Frame = _typed(stage.restore(look.frame), Frame)
    _require(
        frame.pixels.shape == look.frame.pixels.shape and frame.pixels.dtype == np.uint8,
        "it must give bytes of the same shape",
    )
    return frame


def _detector(stage: Any, _: Pipeline, look: Look) -> TextMap:
    text_map: TextMap = _typed(stage.detect(look.frame), TextMap)
    for grid, cell in (
        (text_map.probability, text_map.cell),
        *((cores.probability, cores.cell) for cores in text_map.cores),
    ):
        _require(grid.ndim == 2 and grid.dtype == np.float32, "a map must be a (rows, columns) array of float32")
        _check_scores(grid)
        gaps = np.abs(np.multiply(grid.shape[::-1], cell) - look.frame.size)
        _require(bool((gaps <= np.add(cell, 1e-3)).all()), f"{grid.shape} cells of size {cell} do not cover the frame")
    return text_map


def _proposer(stage: Any, _: Pipeline, look: Look) -> Regions:
    return _checked_regions(stage.propose(look.frame, look.text_map, Screen()), look.frame)


def _pruner(stage: Any, _: Pipeline, look: Look) -> Regions:
    screen: Screen = _typed(stage.screen(look.text_map), Screen)
    windows, kept = screen.windows(look.frame), screen.keep(look.regions.boxes)
    _require(bool(((windows >= 0) & (windows <= look.frame.size * 2)).all()), "a window lies outside the frame")
    _require(kept.dtype == bool and kept.shape == (len(look.regions),), "keep() must give one boolean for each box")
    _require(not len(stage.prune(Regions.empty(), look.text_map)), "it makes regions out of none")
    return _checked_regions(stage.prune(look.regions, look.text_map), look.frame)


def _descriptor(stage: Any, _: Pipeline, look: Look) -> Description:
    _require(bool(stage.gives), "`gives` must name its kind of description")
    beyond = Regions.from_boxes([(-9, -9, 30, 12), (0, 0, 1, 1), (5, 5, 5, 5)], [0.5] * 3)
    for regions in Regions.empty(), beyond, look.regions:
        description = stage.describe(look.frame, look.text_map, regions)
        _typed(description, _DESCRIPTIONS.get(stage.gives[0], Description))
        _require(
            description.alphabet.symbols == stage.alphabet.symbols, "a description must carry the stage's alphabet"
        )
    for word in description.words():
        _check_match(word, look.frame)
    return _typed(description, Description)


def _line_proposer(stage: Any, _: Pipeline, look: Look) -> Lines:
    queries = _queries(whole=True)
    lines: Lines = _typed(stage.propose_lines(look.description, queries), Lines)
    _require(lines.segments.shape == (len(lines.queries), 2, 2), "it must give (n, 2, 2) segments and n queries")
    _require(set(lines.queries.tolist()) <= set(range(len(queries))), "a line belongs to no query")
    _check_points(lines.segments, look.frame)
    return lines


def _scorer(stage: Any, feeder: Pipeline, look: Look) -> list[Match]:
    matches: list[Match] = []
    for queries in _queries(whole=True), _queries(whole=False), Queries([]):
        for match in stage.score(look.description, queries, feeder.lines(look.description, queries), 0.0):
            _check_match(match, look.frame)
            _require(0 <= match.query < len(queries), "a match belongs to no query")
            matches.append(match)
    return matches


def _check_evaluator(stage: Any) -> None:
    labels = [Label(ribbons.from_boxes(box), word) for word, box in SAMPLE_WORDS.items()]
    for truth in labels, []:
        for found in labels, []:
            evaluation = _typed(
                stage.evaluate([Example(Path("sample.png"), truth)], iter([ResultsAnswer(found)])), Evaluation
            )
            figures = list(evaluation.figures.values())
            _require(
                bool(figures) and all(type(f) in (int, float) and np.isfinite(f) for f in figures),
                "figures must be finite Python numbers",
            )


def _queries(*, whole: bool) -> Queries:
    return Queries(["exit", "a", "MARKET", "aaa", "fire exit", "50%", "x" * 40], whole_words=whole)


def _checked_regions(found: object, frame: Frame) -> Regions:
    regions: Regions = _typed(found, Regions)
    _check_scores(regions.scores)
    _require(bool((np.diff(regions.scores) <= 0).all()), "regions must come best first")
    _check_points(regions.polygons, frame)
    return regions


def _check_match(match: Match, frame: Frame) -> None:
    _typed(match, Match)
    _require(match.polygon.ndim == 2 and len(match.polygon) > 2, "a polygon must be (points, 2)")
    _check_scores(np.array(match.score))
    _check_points(match.polygon[None], frame)


def _check_points(shapes: Floats, frame: Frame) -> None:
    _require(bool(np.isfinite(shapes).all()), "a coordinate is not finite")
    boxes = ribbons.bounds(shapes)
    _require(
        bool(((boxes[:, 2:] >= -8) & (boxes[:, :2] <= np.add(frame.size, 8))).all()), "a shape lies outside the frame"
    )
    _require(
        not len(boxes) or min(frame.size) < 50 or boxes.max() > 1, "coordinates must be pixels, not shares of the size"
    )


def _check_scores(scores: Floats) -> None:
    _require(bool(((scores >= 0) & (scores <= 1)).all()), "probabilities and scores must be from 0 to 1")


def _typed(value: object, expected: type) -> Any:
    _require(isinstance(value, expected), f"it must give {expected.__name__}, not {type(value).__name__}")
    return value


def _same(one: Any, other: Any) -> bool:
    if is_dataclass(one):
        return all(_same(getattr(one, field.name), getattr(other, field.name)) for field in fields(one))
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    return bool(np.array_equal(one, other) if isinstance(one, np.ndarray) else one == other)


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise AssertionError(message)


_CHECKS: dict[str, Callable[[Any, Pipeline, Look], object]] = {
    "restorer": _restorer,
    "detector": _detector,
    "proposer": _proposer,
    "pruner": _pruner,
    "descriptor": _descriptor,
    "line_proposer": _line_proposer,
    "scorer": _scorer,
}
