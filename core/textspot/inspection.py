"""A picture of what each stage gave for one image."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from textspot import ribbons
from textspot.descriptions import CharacterMaps, map_classes
from textspot.drawing import ORANGE, font, outlined
from textspot.pipeline import Look, Pipeline
from textspot.queries import Queries
from textspot.ribbons import Floats
from textspot.strips import PROBABILITY, Strips
from textspot.values import Frame

_PANEL = 900, 900  # the most room for one picture
_MOST_SHAPES = 100
_COLUMN, _ROW = 11, 15  # of the table of character probabilities


def inspect(pipeline: Pipeline, frame: Frame, queries: Queries | None, min_score: float) -> Image.Image:
    """A sheet of titled panels."""
    look = pipeline.look(frame)
    scale = min(room / side for room, side in zip(_PANEL, frame.size, strict=True))
    size = [max(round(side * scale), 1) for side in frame.size]
    base = np.asarray(cv2.resize(look.frame.pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
    description, panels = look.description, {}
    if look.text_map.probability.size:
        to_panel = scale * np.array([[look.text_map.cell[0], 0, 0], [0, look.text_map.cell[1], 0]])
        panels["text map"] = _heat(base, _placed(look.text_map.probability, to_panel, base))
    shown = ribbons.simplified(look.regions.polygons[:_MOST_SHAPES] * scale)
    panels[f"regions: the best {len(shown)} of {len(look.regions)}"] = outlined(base, [(p, "") for p in shown], ORANGE)
    if isinstance(description, Strips):
        panels["character probabilities"] = _strip_table(look, description, max(size[1], 500))
    if isinstance(description, CharacterMaps):
        panels["character maps: the likeliest class"] = _classes(description, scale, base)
    if queries is None:
        words = pipeline.words(description)[:_MOST_SHAPES]
        panels["words"] = outlined(base, [(word.polygon * scale, word.text or "") for word in words])
        return _sheet(panels)
    if isinstance(description, CharacterMaps):
        heat = np.zeros(base.shape[:2], np.float32)
        for patch in description.patches:
            heat = np.maximum(
                heat,
                _placed(
                    patch.pair_map(map_classes(queries.folded[0], description.alphabet)), patch.to_image * scale, base
                ),
            )
        panels["the query's letter pairs"] = _heat(base, np.sqrt(heat / max(heat.max(), 0.01)))
    if "line_proposer" in pipeline.stages:
        segments = pipeline.lines(description, queries).segments
        panels[f"lines: {len(segments)}"] = outlined(base, [(segment * scale, "") for segment in segments], ORANGE)
    matches = pipeline.match(description, queries, min_score)
    panels[f"hits: {len(matches)}"] = outlined(base, [(m.polygon * scale, f"{m.score:.2f}") for m in matches])
    return _sheet(panels)


def _placed(grid: Floats, to_panel: Floats, base: NDArray[np.uint8]) -> Floats:
    matrix = np.column_stack([to_panel[:, :2], to_panel @ [0.5, 0.5, 1] - 0.5])  # OpenCV counts from pixel centres.
    return np.asarray(cv2.warpAffine(grid, matrix, base.shape[1::-1]), np.float32)


def _heat(base: NDArray[np.uint8], heat: Floats) -> Image.Image:
    colours = cv2.applyColorMap((255 * heat.clip(0, 1)).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]
    return Image.fromarray((0.4 * base + 0.6 * colours).astype(np.uint8))


def _classes(maps: CharacterMaps, scale: float, base: NDArray[np.uint8]) -> Image.Image:
    count = len(maps.alphabet)
    hues = np.array([[(i * 47 % 180, 220, 255) for i in range(count)]], np.uint8)
    palette = cv2.cvtColor(hues, cv2.COLOR_HSV2RGB)[0].astype(np.float32)
    canvas = base * np.float32(0.3)
    for patch in maps.patches:
        colours = palette[patch.probabilities[1:].argmax(axis=0) + 1] * (1 - patch.probabilities[0, ..., None])
        canvas = np.maximum(canvas, _placed(colours, patch.to_image * scale, base))
    image = Image.fromarray(canvas.astype(np.uint8))
    for i in range(1, count):
        ImageDraw.Draw(image).text((16 * i - 10, 4), maps.alphabet.symbols[i], tuple(map(int, palette[i])), font(18))
    return image


def _strip_table(look: Look, strips: Strips, height: int) -> Image.Image:
    """The surest strips, each above the three likeliest characters of its columns, as bright as they are likely."""
    image = Image.new("RGB", (_PANEL[0], height))
    draw, x, y, spans = ImageDraw.Draw(image), 0, 0, list(pairwise(strips.starts.tolist()))
    for region in np.argsort(-strips.regions.scores)[:_MOST_SHAPES]:
        start, end = spans[region]
        width, margin = (end - start - 1) * _COLUMN, float(strips.margins[region])
        if x and x + width > image.width:
            x, y = 0, y + 44 + 3 * _ROW + 8
        corners = ribbons.section(strips.regions.polygons[region], -margin, 1 + margin, 2)
        to_strip = cv2.getPerspectiveTransform(corners, ribbons.from_boxes((0, 0, width, 44)))
        image.paste(Image.fromarray(cv2.warpPerspective(look.frame.pixels, to_strip, (width, 44))), (x, y))
        for t in range(start, end - 1):
            choices = [
                (c, p) for c, p in zip(strips.classes[t], PROBABILITY[strips.costs[t]], strict=True) if c and p > 0.02
            ]
            for row, (c, p) in enumerate(choices[:3]):
                at = x + (t - start + 0.5) * _COLUMN, y + 44 + row * _ROW
                draw.text(at, strips.alphabet.symbols[c].replace(" ", "_"), (int(60 + 195 * p),) * 3, font(14), "ma")
        x += width + 16
    return image


def _sheet(panels: dict[str, Image.Image]) -> Image.Image:
    width, height = max(max(p.width for p in panels.values()), 320) + 8, max(p.height for p in panels.values()) + 36
    sheet = Image.new("RGB", (2 * width, (len(panels) + 1) // 2 * height), (24, 24, 24))
    for i, (title, panel) in enumerate(panels.items()):
        x, y = i % 2 * width + 4, i // 2 * height
        ImageDraw.Draw(sheet).text((x, y + 6), title, "white", font(18))
        sheet.paste(panel, (x, y + 32))
    return sheet
