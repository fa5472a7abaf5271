"""Pruning and re-ranking proposals by the text map (Bazazian et al., 2016 and 2017)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from textspot.plugin import Floats, Frame, Options, Regions, Screen, Stage, TextMap
from textspot_plugins.fcn.suppression import novel
from textspot_plugins.fcn.windows import windows_around

_WINDOW_MARGIN = 2  # cells
_MOST_SPREAD = 150


class HeatMapOptions(Options):
    """Options of the `heatmap` pruner."""

    when: Literal["late", "early"] = "late"
    """`late` drops finished proposals. `early` also lets the proposer skip cold parts of the picture."""
    threshold: float = Field(0.05, ge=0, le=1)
    """Boxes whose energy, their mean text probability, is lower are dropped."""
    look: float = Field(0.5, ge=0, le=1)
    """With `early`, the proposer looks only around cells that are this likely."""
    rank: Literal["proposer", "energy", "both"] = "proposer"
    """What orders the rest: the proposer's score, the energy, or both, with near repeats moved down."""


@dataclass(frozen=True)
class _HeatScreen(Screen):
    text_map: TextMap
    options: HeatMapOptions

    def windows(self, frame: Frame) -> NDArray[np.intp]:
        margin = round(_WINDOW_MARGIN * max(4 / self.text_map.cell[0], 1))
        boxes = windows_around(self.text_map.probability >= self.options.look, margin)
        return np.minimum(boxes * (self.text_map.cell * 2), frame.size * 2).round().astype(np.intp)

    def keep(self, boxes: Floats) -> NDArray[np.bool_]:
        return self.text_map.energy(boxes) >= self.options.threshold


class HeatMapPruner(Stage[HeatMapOptions]):
    """Drops or re-ranks regions by their mean probability in the detector's map."""

    name = "heatmap"
    needs = ("text map",)

    def screen(self, text_map: TextMap) -> Screen:
        return _HeatScreen(text_map, self.options) if self.options.when == "early" else Screen()

    def prune(self, regions: Regions, text_map: TextMap) -> Regions:
        energy = text_map.energy(regions.boxes)
        kept = energy >= self.options.threshold
        if self.options.rank == "proposer":
            return regions[kept]
        if self.options.rank == "energy":
            return Regions(regions.polygons, energy)[kept].ranked()
        fit = np.sqrt(regions.scores) * energy * (1 - 0.9 * _spill(regions.boxes, text_map)) ** 2
        regions = Regions(regions.polygons, np.sqrt(fit))[kept].ranked()
        # Hundreds of boxes fit one clear word. The first of each word goes ahead of the second of any.
        first = novel(regions.boxes, 0.5, _MOST_SPREAD)
        return Regions(regions.polygons, (regions.scores + first) / 2).ranked()


def _spill(boxes: Floats, text_map: TextMap) -> Floats:
    """The mean energy just outside a box's four sides. It is high where the box is only a part of a word."""
    x0, y0, x1, y1 = boxes.T
    near, far = 0.15 * (y1 - y0), 0.4 * (y1 - y0)
    sides = (
        (x0 - far, y0, x0 - near, y1),
        (x1 + near, y0, x1 + far, y1),
        (x0, y0 - far, x1, y0 - near),
        (x0, y1 + near, x1, y1 + far),
    )
    return np.asarray(np.mean([text_map.energy(np.stack(side, axis=1)) for side in sides], axis=0), np.float32)
