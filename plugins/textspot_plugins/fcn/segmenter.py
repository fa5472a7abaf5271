"""Anyone's segmentation network as a detector, described by options alone."""

from pathlib import Path
from typing import Literal, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat, model_validator

from textspot.plugin import Context, Cores, Floats, Frame, Model, ModelError, Stage, TextMap
from textspot_plugins.fcn.detector import sigmoid
from textspot_plugins.fcn.loading import BackendOptions, build
from textspot_plugins.fcn.shapes import unclipped
from textspot_plugins.fcn.tiles import tiled

_CELL = 4  # A finer map is averaged down to this for the pruner.


class SegmentationOptions(BackendOptions):
    """How to feed a segmentation network, and what its output means."""

    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    """Subtracted from each input channel, after pixels are scaled to the range 0 to 1."""
    std: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (0.229, 0.224, 0.225)
    """What each input channel is then divided by."""
    colours: Literal["rgb", "bgr"] = "rgb"
    """The order of the input channels."""
    layout: Literal["nchw", "nhwc"] = "nchw"
    """The axes of the input and of the output."""
    dtype: Literal["float32", "uint8"] = "float32"
    """The input's type. `uint8` is not normalised."""
    stride: Literal[1, 2, 4, 8, 16, 32] = 1
    """How many times smaller the output is than the input."""
    channel: int = Field(0, ge=0)
    """The output channel that means text."""
    activation: Literal["none", "sigmoid", "softmax"] = "none"
    """What turns the output into probabilities."""
    unclip: float = Field(0, ge=0, le=10)
    """For a network that marks shrunken words, as DB does: they grow by this times their area over their perimeter."""
    max_side: int = Field(2000, ge=32)
    """A picture whose shorter side is longer is reduced to this."""
    min_side: int = Field(0, ge=0, le=4000)
    """A picture whose shorter side is shorter is enlarged towards this, by up to 4 times."""


class SegmenterOptions(SegmentationOptions):
    """Options of the `segmenter` detector."""

    path: Path
    """An ONNX file whose height and width are dynamic; or with `backend: torch`, safetensors weights."""
    architecture: str | None = None
    """With `backend: torch`: a name in the `textspot.architectures` entry point group."""

    @model_validator(mode="after")
    def _torch_needs_an_architecture(self) -> Self:
        if (self.backend == "torch") != (self.architecture is not None):
            raise ValueError("`backend: torch` and `architecture` go together")
        return self


class Segmenter(Stage[SegmenterOptions]):
    """Your own text segmentation network, from an ONNX file or safetensors weights."""

    name = "segmenter"

    def __init__(self, options: SegmenterOptions, context: Context) -> None:
        super().__init__(options, context)
        if architecture := options.architecture:
            self.model = context.torch(lambda: build(architecture), options.path, options.device)
        else:
            self.model = context.onnx(options.path, options.device)
        try:  # A mistake in the options shows now, once, rather than for every photo.
            for shape in (64, 128, 3), (128, 64, 3):
                self.detect(Frame(np.random.default_rng(0).integers(0, 256, shape, np.uint8)))
        except Exception as error:
            raise ModelError(f"{options.path}: does not fit the detector's options: {error}") from None

    def detect(self, frame: Frame) -> TextMap:
        return segment(self.model, frame, self.options)


def segment(model: Model, frame: Frame, options: SegmentationOptions) -> TextMap:
    """The text map that a segmentation network gives."""
    side = min(frame.size)
    scale = min(max(options.min_side / side, 1), 4, options.max_side / side)
    scale = min(scale, max(4 * options.max_side / max(frame.size), 1))
    size = [max(round(n * scale), 1) for n in frame.size]
    pixels = cv2.resize(frame.pixels, size, interpolation=cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR)
    grid = tiled(lambda tile: _probabilities(model, tile, options), np.asarray(pixels, np.uint8), options.stride)[
        ..., 0
    ]
    cell = options.stride * frame.size[0] / size[0], options.stride * frame.size[1] / size[1]
    cores = Cores(np.ascontiguousarray(grid), cell, unclip=options.unclip)
    if not options.unclip:
        return TextMap(cores.probability, cell)
    shrink = max(_CELL // options.stride, 1)
    coarse = cell[0] * shrink, cell[1] * shrink
    words = np.zeros([-(-n // shrink) for n in grid.shape], np.float32)
    regions = unclipped(cores, 0.2)
    for polygon, score in zip(regions.polygons[::-1], regions.scores[::-1].tolist(), strict=True):
        cv2.fillConvexPoly(words, ((polygon / coarse - 0.5) * 16).astype(np.int32), (score,), shift=4)
    return TextMap(words, coarse, (cores,))


def _probabilities(model: Model, tile: NDArray[np.uint8], options: SegmentationOptions) -> Floats:
    planes = list(cv2.split(tile))[:: -1 if options.colours == "bgr" else 1]
    if options.dtype == "float32":
        planes = [
            cv2.LUT(plane, ((np.arange(256) / 255 - mean) / std).astype(np.float32))
            for plane, mean, std in zip(planes, options.mean, options.std, strict=True)
        ]
    output = model(np.stack(planes, axis=0 if options.layout == "nchw" else -1)[None])[0]
    output = (
        output[..., None] if output.ndim == 2 else output.transpose(1, 2, 0) if options.layout == "nchw" else output
    )
    if output.shape[0] * options.stride != tile.shape[0] or options.channel >= output.shape[2]:
        found = f"{output.shape[0]} rows and {output.shape[2]} channels from {tile.shape[0]} rows"
        raise ModelError(f"it gives {found}; check `stride`, `channel` and `layout`")
    if options.activation == "softmax":
        output = np.exp(output - output.max(axis=2, keepdims=True))
        output /= output.sum(axis=2, keepdims=True)
    text = output[..., options.channel, None]
    text = sigmoid(text) if options.activation == "sigmoid" else text
    if not -0.01 <= text.min() <= text.max() <= 1.01:
        raise ModelError("its output is not between 0 and 1; set `activation`")
    return np.clip(text, 0, 1, dtype=np.float32)
