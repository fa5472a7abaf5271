"""The strip descriptor: character probabilities along each rectified word."""

from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from pydantic import Field

from textspot import ribbons
from textspot.plugin import Alphabet, Context, Floats, Frame, Model, Reading, Regions, Stage, Strips, TextMap, assemble
from textspot_plugins.fcn import strips
from textspot_plugins.fcn.loading import NetworkOptions, load_network
from textspot_plugins.fcn.suppression import novel
from textspot_plugins.fcn.weights import WEIGHTS

Result = TypeVar("Result")
_LEAST_HEIGHT = 8
_BATCH_COLUMNS = 4096  # pixels of strip in one call, which bounds memory


class ReaderOptions(NetworkOptions):
    """Options of the `strips` descriptor."""

    top: int | None = Field(None, ge=1)
    """Read only this many of the best regions, not counting near copies. For proposers that give thousands."""


class StripReader(Stage[ReaderOptions]):
    """textspot's own reader: a small CTC network for the Latin alphabet, digits and punctuation."""

    name = "strips"
    needs = ("regions",)
    gives = ("strips",)
    alphabet = Alphabet(strips.ALPHABET)

    def __init__(self, options: ReaderOptions, context: Context) -> None:
        super().__init__(options, context)
        self.model = load_network(options, context, WEIGHTS / "reader", "strip-net")

    def describe(self, frame: Frame, text_map: TextMap, regions: Regions) -> Strips:
        regions = shortlist(regions, self.options.top)
        regions, readings = read_either_way(regions, lambda outlines: self._read(frame, outlines))
        length, height = ribbons.size(regions.polygons)
        return assemble(self.alphabet, regions, readings, strips.END_MARGIN * height / np.maximum(length, 1))

    def _read(self, frame: Frame, outlines: Floats) -> list[Reading]:
        return run_on_strips(self.model, frame, outlines, Reading.from_logits)


def run_on_strips(model: Model, frame: Frame, outlines: Floats, convert: Callable[[Floats], Result]) -> list[Result]:
    """What `convert` makes of a network's output for the strip of each outline."""
    widths = list(map(strips.strip_width, *(part.tolist() for part in ribbons.size(outlines))))
    grown = strips.with_margins(outlines)
    return in_batches(
        widths, lambda batch: model(np.stack([strips.cut(frame.pixels, grown[i], widths[i]) for i in batch])), convert
    )


def in_batches(
    widths: list[int], run: Callable[[list[int]], Floats], convert: Callable[[Floats], Result]
) -> list[Result]:
    """Run a network on strips, by their indices, in batches of one width."""
    by_width = defaultdict(list)
    for index, width in enumerate(widths):
        by_width[width].append(index)
    results: dict[int, Result] = {}
    for width, indices in by_width.items():
        while indices:  # Sizes are powers of two, to keep the shapes few.
            size = 1 << min(len(indices), max(_BATCH_COLUMNS // width, 1)).bit_length() - 1
            results.update(zip(indices[:size], map(convert, run(indices[:size])), strict=True))
            del indices[:size]
    return [results[index] for index in range(len(widths))]


def read_either_way(regions: Regions, read: Callable[[Floats], list[Reading]]) -> tuple[Regions, list[Reading]]:
    """Read each region, and also upside down if it is steep, or clearly text and yet illegible. The surer way wins."""
    if not len(regions):
        return regions, []
    readings = read(regions.polygons)
    top = ribbons.edges(regions.polygons)[0]
    across, down = np.abs(top[:, -1] - top[:, 0]).T
    letters, evidence = np.array([(reading.letters, reading.evidence) for reading in readings]).T
    length, height = ribbons.size(regions.polygons)
    expected = np.maximum(0.5 * letters, length / np.maximum(height, 1))  # A long region should hold many letters.
    illegible = evidence < expected
    again = np.flatnonzero((down > across) | (illegible & (regions.scores > 0.85)))
    if not len(again):
        return regions, readings
    polygons, turned = regions.polygons.copy(), ribbons.turned(regions.polygons[again])
    for index, polygon, reading in zip(again, turned, read(turned), strict=True):
        doubt = 1 if down[index] > across[index] else 1.5
        if reading.evidence > doubt * evidence[index] + (doubt > 1) / 2:
            polygons[index], readings[index] = polygon, reading
    return Regions(polygons, regions.scores), readings


def shortlist(regions: Regions, top: int | None) -> Regions:
    """The best regions, without those that are too small to read or nearly repeat a better one."""
    if top is None:
        return regions
    regions = regions[ribbons.size(regions.polygons)[1] >= _LEAST_HEIGHT]
    return regions[novel(regions.boxes, 0.85, min(top, len(regions)))]
