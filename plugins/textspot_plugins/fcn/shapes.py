"""Word shapes from a text map."""

import cv2
import numpy as np
from pydantic import Field

from textspot import ribbons
from textspot.plugin import Cores, Frame, Options, Regions, Screen, Stage, TextMap
from textspot_plugins.fcn.ribbon_fit import fit_ribbons, votes

_HEIGHTS = 3.5, 32.0  # in cells. A smaller word is left to a finer level and a larger to a coarser, if there is one.


class ShapesOptions(Options):
    """Options of the `shapes` proposer."""

    threshold: float = Field(0.3, gt=0, lt=1)
    """Cells above this probability are grouped into words."""
    min_score: float = Field(0.35, ge=0, le=1)
    """A word whose cells' mean probability is lower is dropped."""


class WordShapes(Stage[ShapesOptions]):
    """One outline for each blob of the map: a fitted curve if the detector gives geometry, or else a rectangle."""

    name = "shapes"
    needs = ("text map",)

    def propose(self, frame: Frame, text_map: TextMap, screen: Screen) -> Regions:
        levels = text_map.cores or (Cores(text_map.probability, text_map.cell),)
        parts = []
        for cores in levels:
            found = (fitted if cores.geometry.size else unclipped)(cores, self.options.threshold)
            if len(found):
                height = ribbons.size(found.polygons)[1] / cores.cell[1]
                suits = ((height > _HEIGHTS[0]) | (cores is levels[0])) & (
                    (height < _HEIGHTS[1]) | (cores is levels[-1])
                )
                parts.append(found[suits & (found.scores >= self.options.min_score)])
        regions = Regions.join(parts).ranked()
        if len(parts) > 1:
            regions = regions[np.array(ribbons.unrivalled(regions.polygons, 0.7, union=True), np.intp)]
        return regions


def fitted(cores: Cores, threshold: float) -> Regions:
    """A ribbon for each core, from its geometry."""
    mask = cores.probability > threshold
    rows, columns = np.divmod(np.flatnonzero(mask), mask.shape[1])
    if not len(rows):
        return Regions.empty()
    labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1][rows, columns]
    order = np.argsort(labels, kind="stable")
    rows, columns, sizes = rows[order], columns[order], np.bincount(labels.astype(np.intp))
    starts = np.cumsum(sizes)
    polygons = fit_ribbons(votes(cores.probability, cores.geometry, rows, columns), starts)
    scores = np.add.reduceat(cores.probability[rows, columns], starts[:-1]) / sizes[1:]
    return Regions(polygons * np.array(cores.cell, np.float32), scores.astype(np.float32))[sizes[1:] > 1]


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
