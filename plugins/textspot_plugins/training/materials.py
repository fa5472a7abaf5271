"""Everything that samples are made from: fonts, words, backgrounds and labelled photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from textspot import ribbons
from textspot.plugin import Floats, InputError, Label, read_image
from textspot_plugins.training.corpus import Corpus
from textspot_plugins.training.fonts import Fonts
from textspot_plugins.training.typeset import POINTS, plain

_BACKGROUND_SIDE = 1400


@dataclass(frozen=True)
class Photo:
    """A picture with all of its words. An unreadable word's text is empty."""

    pixels: NDArray[np.uint8]
    outlines: Floats  # (words, 2 POINTS, 2)
    words: list[str]

    @classmethod
    def labelled(cls, pixels: NDArray[np.uint8], labels: Sequence[Label] = ()) -> "Photo":
        """A photo from its ground truth."""
        outlines = np.array([_ribbon(label) for label in labels], np.float32).reshape(-1, 2 * POINTS, 2)
        return cls(pixels, outlines, [plain(label.text).strip() if label.readable else "" for label in labels])


@dataclass(frozen=True)
class Materials:
    """The renderer's supplies, and the real photos."""

    fonts: Fonts
    corpus: Corpus
    backgrounds: list[Photo]
    photos: list[Photo]


def read_backgrounds(paths: Sequence[Path]) -> list[Photo]:
    """Text-free pictures, at a size like that of the photos. Files that are not pictures are passed over."""
    backgrounds = []
    for path in paths:
        try:
            pixels = read_image(path)
        except InputError:
            continue
        scale = min(_BACKGROUND_SIDE / max(pixels.shape), 1.0)
        small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        backgrounds.append(Photo.labelled(np.asarray(small, np.uint8)))
    return backgrounds


def _ribbon(label: Label) -> Floats:
    polygon = label.polygon
    if len(polygon) % 2:
        polygon = np.asarray(cv2.boxPoints(cv2.minAreaRect(polygon)), np.float32)
    length, height = ribbons.size(polygon)
    if len(polygon) == 4 and label.readable and len(label.text) > 2 and height > 1.6 * length:
        polygon = np.roll(polygon, -1, axis=0)  # Vertical text: the ribbon runs down it.
    return ribbons.section(polygon, points=POINTS)
