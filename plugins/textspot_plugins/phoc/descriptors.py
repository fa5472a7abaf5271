"""The three descriptors. They share one network, which runs only where there is text, at 32 pixels a line."""

from typing import ClassVar

import cv2
import numpy as np

from textspot import ribbons
from textspot.plugin import CharacterMaps, Context, Floats, Frame, Patch, Regions, Stage, TextMap, Vectors
from textspot_plugins.fcn import strips
from textspot_plugins.fcn.detector import sigmoid
from textspot_plugins.fcn.loading import load_network
from textspot_plugins.fcn.reader import ReaderOptions, run_on_strips, shortlist
from textspot_plugins.fcn.shapes import ShapesOptions, word_shapes
from textspot_plugins.phoc.encoding import ALPHABET, CLASSES, PHOC_SIZE, ROWS
from textspot_plugins.phoc.weights import WEIGHTS

# From a quadrilateral to its left top corner, its top edge and its left edge, as the nearest parallelogram has them.
_AXES = np.array([[-2, 2, 2, -2], [-2, -2, 2, 2], [3, 1, -1, 1]], np.float32) / 4


class _CharacterStage(Stage[ReaderOptions]):
    alphabet = ALPHABET

    def __init__(self, options: ReaderOptions, context: Context) -> None:
        super().__init__(options, context)
        self.model = load_network(options, context, WEIGHTS / "characters", "character-net")


class PhocVectors(_CharacterStage):
    """A predicted pyramidal histogram of characters for each region."""

    name = "phoc"
    needs = ("regions",)
    gives = ("vectors",)

    def describe(self, frame: Frame, text_map: TextMap, regions: Regions) -> Vectors:
        regions = shortlist(regions, self.options.top)
        logits = run_on_strips(self.model, frame, regions.polygons, lambda output: output[-PHOC_SIZE:])
        return Vectors(ALPHABET, regions, sigmoid(np.reshape(logits, (-1, PHOC_SIZE))))


class _DenseStage(_CharacterStage):
    needs = ("text map",)
    gives = ("character maps",)
    head: ClassVar[int]

    def describe(self, frame: Frame, text_map: TextMap, regions: Regions) -> CharacterMaps:
        blobs = word_shapes(text_map, ShapesOptions(second_guesses=()))
        axes = _AXES @ ribbons.section(blobs.polygons, points=2)
        windows = ribbons.from_boxes((0, 0, 1, 1)) @ axes[:, :2] + axes[:, 2:]
        maps = run_on_strips(self.model, frame, windows, self._probabilities)
        patches = [
            self.patch(grid, (_AXES @ view).T / (grid.shape[2], ROWS, 1), text_map)
            for grid, view in zip(maps, strips.with_margins(windows), strict=True)
        ]
        return CharacterMaps(ALPHABET, regions[: self.options.top] if len(regions) else blobs, tuple(patches))

    def patch(self, probabilities: Floats, to_image: Floats, text_map: TextMap) -> Patch:
        return Patch(probabilities, to_image)

    def _probabilities(self, output: Floats) -> Floats:
        logits = np.ascontiguousarray(
            output[:-PHOC_SIZE].reshape(ROWS, -1, 2, CLASSES)[:, :, self.head].transpose(2, 0, 1)
        )
        odds = np.exp(logits - logits.max(axis=0))
        return np.asarray(odds / odds.sum(axis=0))


class SoftPhocMaps(_DenseStage):
    """A dense Soft-PHOC map: each cell says which characters its word has, and roughly where."""

    name = "soft-phoc"
    head = 0


class StrongLabelMaps(_DenseStage):
    """A dense map with one class for each character's own cells, weighted by the text map."""

    name = "strong-label"
    head = 1

    def patch(self, probabilities: Floats, to_image: Floats, text_map: TextMap) -> Patch:
        to_map = to_image / np.array(text_map.cell)[:, None]
        to_map[:, 2] += to_map[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from cell centres.
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, probabilities.shape[:0:-1]
        probabilities *= np.sqrt(
            cv2.warpAffine(text_map.probability, to_map, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        )
        probabilities[0] = 1 - probabilities[1:].sum(axis=0)
        return Patch(probabilities, to_image)
