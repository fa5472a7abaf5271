"""The text FCN, run on a pyramid whose second level scouts for the first."""

from collections.abc import Iterator
from math import ceil
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from textspot.plugin import Context, Cores, Floats, Frame, Stage, TextMap
from textspot_plugins.fcn import geometry
from textspot_plugins.fcn.loading import NetworkOptions, load_network
from textspot_plugins.fcn.tiles import padded, tiled
from textspot_plugins.fcn.weights import WEIGHTS
from textspot_plugins.fcn.windows import windows_around

_LARGE = 2200  # A photo whose shorter side is longer than this has more pixels than detail.
_SMALL = 200_000  # pixels; a picture with fewer is cheap to enlarge
_TALLEST = 90  # the tallest word that one level sees well
_SHORTEST = 16  # the shortest that a coarser level need see
_NARROW, _MARGIN = 160, 16  # A narrow level gets a margin, as a word may well touch its edge.
_CONTEXT = 2  # the cells of the scouting level that a window keeps around likely text
_SIDES = tuple(range(32, 1281, 32))
_COLD = -20.0  # the logit of a cell that was not looked at


class FcnOptions(NetworkOptions):
    """Options of the `fcn` detector."""

    scale: Literal["auto"] | Literal[0.25, 0.5, 1, 2] = "auto"  # type: ignore[valid-type]
    """The finest level, at which words must be 9 pixels tall. `auto` is 1, but 0.5 for large and 2 for tiny photos."""
    step: Literal[2, 4] = 4
    """The second level is half the first. Further ones shrink by this factor, until a word could fill the picture."""
    look: float = Field(0.08, ge=0, le=1)
    """The finest level runs only around cells that the second finds this likely to be text. At 0 it runs everywhere."""


class FcnDetector(Stage[FcnOptions]):
    """textspot's own FCN: whole words, their cores and their geometry, at several scales."""

    name = "fcn"

    def __init__(self, options: FcnOptions, context: Context) -> None:
        super().__init__(options, context)
        self.model = load_network(options, context, WEIGHTS / "detector", "text-net")

    def detect(self, frame: Frame) -> TextMap:
        levels = list(self._pyramid(frame.pixels))
        outputs = [self._whole(pixels) for pixels, _ in levels[1:]]
        scouted = sigmoid(outputs[0][..., geometry.WORD]) >= self.options.look
        outputs.insert(0, self._within(levels[0][0], 2 * windows_around(scouted, _CONTEXT)))
        cores = [
            Cores(
                sigmoid(output[..., geometry.CORE]), (geometry.STRIDE / scale,) * 2, output[..., geometry.TO_CENTRE :]
            )
            for output, (_, scale) in zip(outputs, levels, strict=True)
        ]
        words = [sigmoid(output[..., geometry.WORD]) for output in outputs]
        words[1:] = map(_around_sure_cores, words[1:], cores[1:])
        merged = words.pop()
        for level, finer in reversed(list(enumerate(words))):
            step = levels[level][1] / levels[level + 1][1]
            grown = cv2.resize(merged, None, fx=step, fy=step)
            merged = np.maximum(finer, grown[: finer.shape[0], : finer.shape[1]])
        return TextMap(merged, cores[0].cell, tuple(cores))

    def _pyramid(self, pixels: NDArray[np.uint8]) -> Iterator[tuple[NDArray[np.uint8], float]]:
        height, width, _ = pixels.shape
        first = self.options.scale
        if first == "auto":
            first = 0.5 if min(height, width) > _LARGE else 2 if height * width < _SMALL else 1
        scales = [first, first / 2]
        while min(height, width) * scales[-1] > _TALLEST:
            scales.append(scales[-1] / self.options.step)
        scale = 1.0
        for wanted in scales:
            while scale > wanted:
                pixels, scale = halved(pixels), scale / 2
            yield (_doubled(pixels) if wanted > 1 else pixels), wanted

    def _whole(self, pixels: NDArray[np.uint8]) -> Floats:
        rows, columns = _cells(pixels)
        margin = _MARGIN if min(pixels.shape[:2]) < _NARROW else 0
        output = self._run(padded(pixels, (margin,) * 4) if margin else pixels)
        return output[margin // geometry.STRIDE :, margin // geometry.STRIDE :][:rows, :columns]

    def _within(self, pixels: NDArray[np.uint8], windows: NDArray[np.intp]) -> Floats:
        """The output inside some windows of cells, and no text elsewhere."""
        (rows, columns), stride = _cells(pixels), geometry.STRIDE
        if min(pixels.shape[:2]) < _NARROW:
            return self._whole(pixels)
        output = np.full((rows, columns, geometry.CHANNELS), _COLD, np.float32)
        for x0, y0, x1, y1 in np.minimum(windows, (columns, rows) * 2).tolist():
            (top, bottom), (left, right) = _widened(y0, y1, rows), _widened(x0, x1, columns)
            seen = self._run(pixels[stride * top : stride * bottom, stride * left : stride * right])
            output[y0:y1, x0:x1] = seen[y0 - top : y1 - top, x0 - left : x1 - left]
        return output

    def _run(self, pixels: NDArray[np.uint8]) -> Floats:
        return tiled(lambda tile: self.model(tile[None])[0], pixels, geometry.STRIDE, sides=_SIDES)


def _cells(pixels: NDArray[np.uint8]) -> tuple[int, int]:
    return ceil(pixels.shape[0] / geometry.STRIDE), ceil(pixels.shape[1] / geometry.STRIDE)


def _widened(start: int, end: int, limit: int) -> tuple[int, int]:
    """A span of cells, grown to a side that the network takes: more of the picture is better than padding."""
    spare = (start - end) % (_SIDES[0] // geometry.STRIDE)
    first = max(min(start - spare // 2, limit - (end - start) - spare), 0)
    return first, first + end - start + spare


def _doubled(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.asarray(cv2.resize(pixels, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC), np.uint8)


def _around_sure_cores(words: Floats, cores: Cores) -> Floats:
    """A coarse level's map, without its haze: it counts only near the cores of words too large for the finer level."""
    large = cores.geometry[..., geometry.LOG_HEIGHT - geometry.TO_CENTRE] > 2 * np.log(_SHORTEST / geometry.UNIT_HEIGHT)
    return words * cv2.dilate(((cores.probability > 0.75) & large).view(np.uint8), np.ones((11, 11), np.uint8))


def halved(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A picture at exactly half the scale."""
    if pixels.shape[0] % 2 or pixels.shape[1] % 2:
        pixels = np.asarray(
            cv2.copyMakeBorder(pixels, 0, pixels.shape[0] % 2, 0, pixels.shape[1] % 2, cv2.BORDER_REPLICATE)
        )
    return np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)


def sigmoid(logits: Floats) -> Floats:
    """Probabilities from logits."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits), np.float32)
