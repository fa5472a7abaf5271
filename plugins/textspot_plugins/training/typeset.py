"""Setting lines of words as ink, with the outline of every word and every character."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from textspot import ribbons
from textspot.plugin import Floats, unaccented
from textspot_plugins.training.camera import log_uniform
from textspot_plugins.training.fonts import CAP_HEIGHT, Font, Glyph

POINTS = 7  # on each edge of a word's ribbon
_BORDER = 26
# Pairs that type designers tuck together.
_KERNED = frozenset(
    [*product("TVWYFP", "Aacdegmnoqrsu.,"), *product("AL", "TVWY"), *product("f", "filt"), *product("rvwy", "aeo.,")]
)
_BOX_TO_RIBBON = ribbons.section(ribbons.from_boxes(np.eye(4)), points=POINTS).reshape(4, -1)


@dataclass(frozen=True)
class Block:
    """Typeset text."""

    ink: NDArray[np.uint8]
    words: list[str]
    outlines: Floats  # (words, 2 POINTS, 2), a little loose, as people draw them
    characters: Floats  # (characters of all the words, 4, 2)

    def moved(self, ink: NDArray[np.uint8], move: Callable[[Floats], Floats]) -> "Block":
        """The block after a warp, which gave `ink` and does `move` to points."""
        return replace(self, ink=ink, outlines=move(self.outlines), characters=move(self.characters))


@lru_cache(maxsize=1024)
def plain(text: str) -> str:
    """Text as the models label it: printable ASCII, with accents dropped."""
    return "".join(character for character in unaccented(text) if " " <= character <= "~")


def typeset(lines: Sequence[Sequence[str]], font: Font, random: Random, *, stacked: bool = False) -> Block:
    """Set lines of words with random spacing. `stacked` sets each word's letters one under the other."""
    tracking = random.choice((0, 0, 0, random.uniform(-2, 2), random.uniform(0, 5), random.expovariate(1 / 6)))
    space = CAP_HEIGHT * random.uniform(0.22, 0.65) + 1.6 * max(tracking, 0)
    tightest = 1.25 if any(word != word.upper() for line in lines for word in line) else 1.1
    leading, align = CAP_HEIGHT * log_uniform(random, tightest, 2.0), random.choice((0, 0.5, 0.5, random.random()))
    bounce = random.uniform(0.5, 2) if random.random() < 0.06 else 0  # hand-set letters
    initial = random.uniform(1.15, 1.7) if random.random() < 0.08 else 1  # an enlarged first letter
    kerning = random.uniform(0, 0.2) * (random.random() < 0.7)  # as a share of the first letter's width
    words, placed = [], []
    for row, line in enumerate(lines):
        pen, spots = 0.0, []
        for word in line:
            drawn = [c for c in word if plain(c) and c in font.characters] or ["0"]
            words.append("".join(map(plain, drawn)))
            for position, character in enumerate(drawn):
                glyph = font.glyph(character) if position or initial == 1 else font.glyph(character).scaled(initial)
                if stacked:
                    spot = glyph, row * leading - glyph.ink.shape[1] / 2, pen + glyph.top
                else:
                    spot = glyph, pen + glyph.left, row * leading + glyph.top + (bounce and random.gauss(0, bounce))
                spots += [spot] * len(plain(character))  # A ligature stands for several labels.
                pen += (1.2 * CAP_HEIGHT if stacked else glyph.advance) + tracking
                if not stacked and tuple(drawn[position : position + 2]) in _KERNED:
                    pen -= kerning * glyph.advance
            pen += space
        placed += [(glyph, x - (0 if stacked else align * pen), y) for glyph, x, y in spots]
    ink, boxes = _stamp(placed)
    starts = np.cumsum([0] + [len(word) for word in words[:-1]])
    low, high = np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)
    slack = 3.5 + np.maximum((0, 0.6 * CAP_HEIGHT) - (high - low), 0) / 2
    corners = np.hstack([low - slack, high + slack])
    if stacked:  # The ribbon runs down the word.
        outlines = ribbons.section(np.roll(ribbons.from_boxes(corners), -1, axis=1), points=POINTS)
    else:
        outlines = (corners @ _BOX_TO_RIBBON).reshape(len(words), -1, 2).astype(np.float32)
    return Block(ink, words, outlines, ribbons.from_boxes(boxes))


def squeezed(block: Block, factor: float) -> Block:
    """The block at `factor` times its width."""
    method = cv2.INTER_AREA if factor < 0.6 else cv2.INTER_LINEAR
    ink = np.asarray(cv2.resize(block.ink, None, fx=factor, fy=1, interpolation=method), np.uint8)
    return block.moved(ink, lambda points: points * np.array([factor, 1], np.float32))


def emboldened(block: Block, random: Random) -> Block:
    """The block with thicker strokes."""
    pen = np.ones((random.randint(1, 3), random.randint(2, 3)), np.uint8)
    return replace(block, ink=np.asarray(cv2.dilate(block.ink, pen), np.uint8))


def typeset_marks(marks: Sequence[str], font: Font, gap: float) -> Block:
    """A row of icons or foreign characters. It has an outline, and no words."""
    glyphs = [font.glyph(mark) for mark in marks]
    pens = np.cumsum([0] + [glyph.advance + gap for glyph in glyphs[:-1]])
    ink, boxes = _stamp([(glyph, pen + glyph.left, glyph.top) for glyph, pen in zip(glyphs, pens, strict=True)])
    outline = ribbons.from_boxes([[*boxes[:, :2].min(axis=0) - 3, *boxes[:, 2:].max(axis=0) + 3]])
    return Block(ink, [], ribbons.section(outline, points=POINTS), np.zeros((0, 4, 2), np.float32))


def _stamp(placed: list[tuple[Glyph, float, float]]) -> tuple[NDArray[np.uint8], NDArray[np.int_]]:
    boxes = np.array([(round(x), round(y), *glyph.ink.shape[::-1]) for glyph, x, y in placed])
    boxes[:, :2] += _BORDER - boxes[:, :2].min(axis=0)
    boxes[:, 2:] += boxes[:, :2]
    ink = np.zeros(boxes[:, :1:-1].max(axis=0) + _BORDER, np.uint8)
    for (glyph, _, _), (x0, y0, x1, y1) in zip(placed, boxes.tolist(), strict=True):
        np.maximum(ink[y0:y1, x0:x1], glyph.ink, out=ink[y0:y1, x0:x1])
    return ink, boxes


def arched(block: Block, angle: float) -> Block:
    """The block bent around a circle by `angle` radians: an arch if that is positive, and a smile if not."""
    height, width = block.ink.shape
    radius = float(np.copysign(max(width / abs(angle), 0.9 * height), angle))

    def bend(points: Floats) -> Floats:
        turn, reach = (points[..., 0] - width / 2) / radius, radius + height / 2 - points[..., 1]
        return np.stack([reach * np.sin(turn), -reach * np.cos(turn)], axis=-1)

    rim = bend(ribbons.section(ribbons.from_boxes((0, 0, width, height)), points=17))
    low = rim.min(axis=0)
    columns, rows = (rim.max(axis=0) - low).astype(int)
    x, y = np.meshgrid(*(np.arange(n, dtype=np.float32) + o + 0.5 for n, o in zip((columns, rows), low, strict=True)))
    sign = 1 if radius > 0 else -1
    source_x = np.arctan2(sign * x, -sign * y) * radius + (width - 1) / 2
    source_y = radius + (height - 1) / 2 - sign * np.sqrt(x * x + y * y)
    ink = np.asarray(cv2.remap(block.ink, source_x, source_y, cv2.INTER_LINEAR), np.uint8)
    return block.moved(ink, lambda points: bend(points) - low)
