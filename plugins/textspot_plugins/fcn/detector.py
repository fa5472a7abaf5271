"""The text FCN, run on a pyramid."""

from collections.abc import Iterator
from math import ceil
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from textspot.plugin import Context, Cores, Floats, Frame, Stage, TextMap
from textspot_plugins.fcn import geometry
from textspot_plugins.fcn.loading import NetworkOptions, load_network
from textspot_plugins.fcn.tiles import padded, tiled
from textspot_plugins.fcn.weights import WEIGHTS

_LARGE = 2200  # A photo whose shorter side is longer than this has more pixels than detail.
_SMALL = 200_000  # pixels; a picture with fewer is cheap to enlarge
_TALLEST = 90  # the tallest word that one level sees well
_SHORTEST = 16  # the shortest that a coarser level need see
_MARGIN = 16  # around a small level, where a word may touch the edge


class FcnOptions(NetworkOptions):
    """Options of the `fcn` detector."""

    scale: Literal["auto"] | Literal[0.25, 0.5, 1, 2] = "auto"  # type: ignore[valid-type]
    """The finest level, at which words must be 9 pixels tall. `auto` is 1, but 0.5 for large and 2 for tiny photos."""
    step: Literal[2, 4] = 4
    """How many times smaller each further level is. They go on until a word could fill the picture."""


class FcnDetector(Stage[FcnOptions]):
    """textspot's own FCN: whole words, their cores and their geometry, at several scales."""

    name = "fcn"

    def __init__(self, options: FcnOptions, context: Context) -> None:
        super().__init__(options, context)
        self.model = load_network(options, context, WEIGHTS / "detector", "text-net")

    def detect(self, frame: Frame) -> TextMap:
        words: list[Floats] = []
        cores = []
        for pixels, scale in self._pyramid(frame.pixels):
            output = self._run(pixels)
            words.append(sigmoid(output[..., geometry.WORD]))
            cell = (geometry.STRIDE / scale,) * 2
            cores.append(Cores(sigmoid(output[..., geometry.CORE]), cell, output[..., geometry.TO_CENTRE :]))
        words[1:] = map(_around_sure_cores, words[1:], cores[1:])
        merged = words.pop()
        for finer in reversed(words):
            grown = cv2.resize(merged, None, fx=self.options.step, fy=self.options.step)
            merged = np.maximum(finer, grown[: finer.shape[0], : finer.shape[1]])
        return TextMap(merged, cores[0].cell, tuple(cores))

    def _pyramid(self, pixels: NDArray[np.uint8]) -> Iterator[tuple[NDArray[np.uint8], float]]:
        height, width, _ = pixels.shape
        first = self.options.scale
        if first == "auto":
            first = 0.5 if min(height, width) > _LARGE else 2 if height * width < _SMALL else 1
        if first > 1:
            yield (
                np.asarray(cv2.resize(pixels, None, fx=first, fy=first, interpolation=cv2.INTER_CUBIC), np.uint8),
                first,
            )
        scale, wanted, side = 1.0, first / self.options.step if first > 1 else first, min(height, width)
        while wanted == first or side * wanted * self.options.step > _TALLEST:
            while scale > wanted:
                pixels, scale = halved(pixels), scale / 2
            yield pixels, scale
            wanted /= self.options.step

    def _run(self, pixels: NDArray[np.uint8]) -> Floats:
        rows, columns = (ceil(n / geometry.STRIDE) for n in pixels.shape[:2])
        margin = _MARGIN if min(pixels.shape[:2]) < 160 else 0
        pixels = padded(pixels, (margin,) * 4) if margin else pixels
        output = tiled(lambda tile: self.model(tile[None])[0], pixels, geometry.STRIDE)
        return output[margin // geometry.STRIDE :, margin // geometry.STRIDE :][:rows, :columns]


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
