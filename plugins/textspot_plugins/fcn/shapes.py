"""Word shapes from a text map."""

from typing import Annotated

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from textspot import ribbons
from textspot.plugin import Cores, Frame, Options, Regions, Screen, Stage, TextMap
from textspot_plugins.fcn.ribbon_fit import fit_ribbons, votes

_HEIGHTS = 3.5, 32.0  # in cells. A smaller word is left to a finer level and a larger to a coarser, if there is one.
_GUESS = 0.8  # what a second guess keeps of its score
_MAX_GAP = 0.15  # heights
_SAME = 0.7  # Of two shapes with a higher IoU, only the better is kept.


class ShapesOptions(Options):
    """Options of the `shapes` proposer."""

    threshold: float = Field(0.4, gt=0, lt=1)
    """Cells above this probability are grouped into words."""
    second_guesses: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = Field((0.15, 0.72), max_length=8)
    """More thresholds, for maps with geometry. A lower one joins a word that broke, and a higher one parts two."""
    min_score: float = Field(0.55, ge=0, le=1)
    """A word whose cells' mean probability is lower is dropped."""


class WordShapes(Stage[ShapesOptions]):
    """One outline for each blob of the map: a fitted curve if the detector gives geometry, or else a rectangle."""

    name = "shapes"
    needs = ("text map",)

    def propose(self, frame: Frame, text_map: TextMap, screen: Screen) -> Regions:
        return word_shapes(text_map, self.options)


def word_shapes(text_map: TextMap, options: ShapesOptions) -> Regions:
    """The words of every level of a map, best first."""
    levels = text_map.cores or (Cores(text_map.probability, text_map.cell),)
    parts = []
    for cores in levels:
        if not cores.geometry.size:
            found = unclipped(cores, options.threshold)
            parts.append(found[found.scores >= options.min_score])
            continue
        found, guessed = fitted(cores, (options.threshold, *options.second_guesses))
        height = ribbons.size(found.polygons)[1] / cores.cell[1]
        suits = (height > _HEIGHTS[0]) | ((cores is levels[0]) & ~guessed)
        suits &= (height < _HEIGHTS[1]) | (cores is levels[-1])
        scores = np.where(guessed, _GUESS * found.scores, found.scores)
        parts.append(Regions(found.polygons, scores)[suits & (scores >= options.min_score)])
    regions = Regions.join(parts).ranked()
    regions = regions[np.array(ribbons.unrivalled(regions.polygons, _SAME, union=True), np.intp)]
    if options.second_guesses and levels[0].geometry.size and len(regions) > 1:
        regions = Regions.join([regions, _rejoined(regions[regions.scores > 0.6])]).ranked()
    return regions


def _rejoined(regions: Regions) -> Regions:
    """A shape over each two that meet end to start with hardly a gap: they may be one word that broke."""
    a, b = np.concatenate([pairs := ribbons.touching(regions.boxes), pairs[::-1]], axis=1)
    (step, turn), height = ribbons.gaps(regions.polygons[a], regions.polygons[b]), ribbons.size(regions.polygons)[1]
    meet = (step.real < _MAX_GAP) & (step.real > -1) & (np.abs(step.imag) < 0.35) & (turn > 0.75)
    a, b = (side[meet & (height[a] < 1.5 * height[b]) & (height[b] < 1.5 * height[a])] for side in (a, b))
    shapes = np.array(list(map(ribbons.joined, regions.polygons[a], regions.polygons[b])), np.float32)
    return Regions(shapes.reshape(-1, *regions.polygons.shape[1:]), _GUESS * np.minimum(*regions.scores[[a, b]]))


def fitted(cores: Cores, thresholds: tuple[float, ...]) -> tuple[Regions, NDArray[np.bool_]]:
    """A ribbon for each core, from its geometry; and whether it came from a threshold other than the first."""
    lowest = cores.probability > min(thresholds)
    rows, columns = np.divmod(np.flatnonzero(lowest), lowest.shape[1])
    if not len(rows):
        return Regions.empty(), np.zeros(0, bool)
    members, sizes, guessed = [], [], []
    for threshold in thresholds:
        mask = (cores.probability > threshold).view(np.uint8)
        labels = cv2.connectedComponents(mask, connectivity=4)[1][rows, columns]
        counts = np.bincount(labels.astype(np.intp))
        members.append(np.argsort(labels, kind="stable")[counts[0] :])
        sizes.append(counts[1:])
        guessed += [threshold != thresholds[0]] * (len(counts) - 1)
    cells, size = np.concatenate(members), np.concatenate(sizes)
    starts = np.append(0, np.cumsum(size))
    polygons = fit_ribbons(votes(cores.probability, cores.geometry, rows, columns)[cells], starts)
    probability = cores.probability[rows, columns][cells]
    scores = np.add.reduceat(probability**2, starts[:-1]) / np.add.reduceat(probability, starts[:-1])
    return Regions(polygons * np.array(cores.cell, np.float32), scores)[size > 1], np.array(guessed, bool)[size > 1]


def unclipped(cores: Cores, threshold: float) -> Regions:
    """The smallest rectangle around each blob, grown as `cores.unclip` says. Best first."""
    mask = (cores.probability > threshold).view(np.uint8)
    quads, scores = [], []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if cv2.contourArea(contour, oriented=True) > 0:  # a hole
            continue
        centre, (width, height), angle = cv2.minAreaRect(contour)
        if (width + 1) * (height + 1) * cores.cell[0] * cores.cell[1] < 20:
            continue
        grow = 1 + cores.unclip * width * height / max(width + height, 1)
        turns = round(angle / 90)  # Read along the flatter side, unless the other is much longer.
        width, height, angle = (*((height, width) if turns % 2 else (width, height)), angle - 90 * turns)
        if height + grow > 1.5 * (width + grow):
            width, height, angle = height, width, angle + 90
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        corners = ribbons.from_boxes([-0.5, -0.5, 0.5, 0.5]) * (width + grow, height + grow)
        quads.append((corners @ [[cos, sin], [-sin, cos]] + centre + 0.5) * cores.cell)
        x, y, columns, rows = cv2.boundingRect(contour)
        inside = cv2.fillPoly(np.zeros((rows, columns), np.uint8), [contour], (1,), offset=(-x, -y))
        scores.append(cv2.mean(cores.probability[y : y + rows, x : x + columns], inside)[0])
    return Regions(np.array(quads, np.float32).reshape(-1, 4, 2), np.array(scores, np.float32)).ranked()
