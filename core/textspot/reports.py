"""Self-contained HTML pages: of hits, and of an evaluation."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from textspot import ribbons
from textspot.drawing import by_frame, outlined
from textspot.errors import InputError, cause
from textspot.scoring import Curve, Evaluation, Mistake
from textspot.sources import clock, pixels_at
from textspot.threads import ordered_map
from textspot.values import Hit

MAX_HITS = 500  # on a page, the best first
_MAX_MISTAKES = 36
_COLOURS = ("#1f77b4", "#d95f02", "#1b9e77", "#7570b3", "#e7298a", "#666666")


@dataclass(frozen=True)
class Contender:
    """One system's results."""

    name: str
    evaluation: Evaluation
    milliseconds: Mapping[str, float]  # for each image, by stage


def hits_report(hits: Sequence[Hit], title: str, path: Path, threads: int) -> list[InputError]:
    """Write a page of ranked crops. Gives the errors of pictures that can no longer be read."""
    shown = sorted(hits, key=lambda hit: -hit.score)[:MAX_HITS]
    frames, errors = by_frame(shown), []

    def render(frame: tuple[str, float | None]) -> tuple[dict[str, Any], list[str]]:
        try:
            pixels = pixels_at(*frame)
        except InputError as error:
            errors.append(error)
            return {"uri": "", "width": 1, "height": 1}, [""] * len(frames[frame])
        picture = {"uri": _data_uri(Image.fromarray(pixels), 1100), "width": pixels.shape[1], "height": pixels.shape[0]}
        return picture, [_crop(pixels, hit.polygon) for hit in frames[frame]]

    pictures, cards = list[dict[str, Any]](), []
    for held, (picture, crops) in zip(frames.values(), ordered_map(render, frames, threads), strict=True):
        cards += [{"hit": hit, "crop": crop, "picture": len(pictures)} for hit, crop in zip(held, crops, strict=True)]
        pictures.append(picture)
    _write(path, "hits.html", title=title, cards=cards, pictures=pictures, total=len(hits), clock=clock)
    return errors


def evaluation_report(task: str, contenders: Sequence[Contender], path: Path) -> None:
    """Write a page of figures, curves, times and the worst mistakes."""

    def crops(mistakes: Sequence[Mistake]) -> list[tuple[Mistake, str]]:
        shown = []
        for mistake in mistakes[:_MAX_MISTAKES]:
            try:
                shown.append((mistake, _crop(pixels_at(str(mistake.path), None), mistake.polygon)))
            except InputError:
                shown.append((mistake, ""))
        return shown

    titles = dict.fromkeys(title for contender in contenders for title in contender.evaluation.curves)
    plots = [plot(title, {c.name: c.evaluation.curves[title] for c in contenders}) for title in titles]
    stages = dict.fromkeys(stage for contender in contenders for stage in contender.milliseconds)
    _write(path, "evaluation.html", title=task, contenders=contenders, plots=plots, stages=stages, crops=crops)


def plot(title: str, curves: Mapping[str, Curve]) -> str:
    """Curves whose y runs from 0 to 1, as SVG."""
    first = next(iter(curves.values()))
    most = max((x for curve in curves.values() for x, _ in curve.points), default=1)
    decades = max(math.ceil(math.log10(max(most, 1))), 1)

    def across(x: float) -> float:
        return math.log10(max(x, 1)) / decades if first.logarithmic else x

    ticks = [10**n for n in range(decades + 1)] if first.logarithmic else [n / 5 for n in range(6)]
    lines = [
        (name, _COLOURS[i % len(_COLOURS)], [(across(x), y) for x, y in curve.points])
        for i, (name, curve) in enumerate(curves.items())
    ]
    return render("plot.svg", title=title, curve=first, ticks=[(across(x), f"{x:,g}") for x in ticks], lines=lines)


def render(template: str, **values: Any) -> str:
    """Fill in one of the templates. HTML and SVG ones escape every value."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=jinja2.select_autoescape(("html.jinja", "svg.jinja")),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
    )
    return environment.get_template(f"{template}.jinja").render(values)


def _write(path: Path, template: str, **values: Any) -> None:
    try:
        path.write_text(render(template, **values), "utf-8", "replace")
    except OSError as error:
        raise InputError(f"{path}: {cause(error)}") from None


def _crop(pixels: NDArray[np.uint8], polygon: ArrayLike) -> str:
    points = np.asarray(polygon, np.float32)
    box = ribbons.bounds(points)
    margin = 0.6 * (box[2:] - box[:2]).min() + 4
    size = np.array(pixels.shape[1::-1])
    low = np.clip(box[:2] - margin, 0, size - 1).astype(int)
    high = np.clip(box[2:] + margin, low + 1, size).astype(int)
    scale = min(320 / (high - low)[0], 160 / (high - low)[1])
    patch = Image.fromarray(pixels[low[1] : high[1], low[0] : high[0]])
    patch = patch.resize((max(round(patch.width * scale), 1), max(round(patch.height * scale), 1)))
    return _data_uri(outlined(np.asarray(patch), [((points - low) * scale, "")]), 320)


def _data_uri(image: Image.Image, side: int) -> str:
    image.thumbnail((side, side))
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=75)
    return "data:image/jpeg;base64," + base64.b64encode(stream.getvalue()).decode()
