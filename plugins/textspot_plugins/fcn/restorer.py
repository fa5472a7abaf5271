"""Removing JPEG artefacts before anything else looks at a frame (Galteri et al., 2017)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from textspot.plugin import Context, Frame, Stage
from textspot_plugins.fcn.loading import NetworkOptions, load_network
from textspot_plugins.fcn.tiles import tiled
from textspot_plugins.fcn.weights import WEIGHTS


class JpegRestorer(Stage[NetworkOptions]):
    """A small residual CNN that undoes some of the harm of strong JPEG compression."""

    name = "jpeg"

    def __init__(self, options: NetworkOptions, context: Context) -> None:
        super().__init__(options, context)
        self.model = load_network(options, context, WEIGHTS / "restorer", "restore-net")

    def restore(self, frame: Frame) -> Frame:
        return Frame(np.ascontiguousarray(tiled(self._restored, frame.pixels, stride=1, halo=32)))

    def _restored(self, tile: NDArray[np.uint8]) -> NDArray[np.uint8]:
        return np.asarray(cv2.add(tile, self.model(tile[None])[0], dtype=cv2.CV_8U), np.uint8)
