"""What a lens, a sensor and a codec do to a picture."""

from functools import cache
from random import Random
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[Any]  # grey or RGB, from 0 to 255


def log_uniform(random: Random, low: float, high: float) -> float:
    """A number whose logarithm is uniform."""
    return float(low * (high / low) ** random.random())


def to_bytes(picture: Picture) -> NDArray[np.uint8]:
    """A float picture, clipped to bytes."""
    return np.asarray(cv2.convertScaleAbs(np.maximum(picture, 0)), np.uint8)


def shake(picture: Picture, random: Random, length: float) -> Picture:
    """Motion blur of some length in pixels, more often sideways, and sometimes with a ghost at one end."""
    side = int(length) // 2 * 2 + 3
    angle = random.gauss(0, 0.5) if random.random() < 0.5 else random.uniform(0, np.pi)
    dx, dy = length / 2 * np.cos(angle), length / 2 * np.sin(angle)
    ends = [(round((side // 2 + way * dx) * 16), round((side // 2 + way * dy) * 16)) for way in (-1, 1)]
    trail = cv2.line(np.zeros((side, side), np.uint8), ends[0], ends[1], (255,), 1, cv2.LINE_8, 4).astype(np.float32)
    if random.random() < 0.3:
        trail[round(ends[0][1] / 16), round(ends[0][0] / 16)] += 255 * random.uniform(0.5, 2)
    return cv2.filter2D(picture, -1, trail / trail.sum(), borderType=cv2.BORDER_REPLICATE)


def defocus(picture: Picture, sigma: float) -> Picture:
    """Gaussian blur."""
    side = int(2.5 * sigma) * 2 + 3
    return cv2.GaussianBlur(picture, (side, side), sigma, borderType=cv2.BORDER_REPLICATE)


def sharpen(picture: Picture, random: Random) -> Picture:
    """The haloes of a camera's own sharpening."""
    amount = random.uniform(0.3, 1.5)
    return cv2.addWeighted(picture, 1 + amount, defocus(picture, random.uniform(0.8, 1.6)), -amount, 0)


def jpeg(picture: NDArray[np.uint8], quality: int) -> NDArray[np.uint8]:
    """A picture after JPEG compression."""
    encoded = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED), np.uint8)


def noise(random: Random, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """Unit Gaussian noise, cut from one long sample, which is much faster than drawing it."""
    count = int(np.prod(shape))
    bank = _noise_bank(max(count.bit_length() + 1, 20))
    start = random.randrange(len(bank) - count)
    return bank[start : start + count].reshape(shape)


def clouds(random: Random, height: int, width: int, cells: int) -> Picture:
    """Smooth noise, about `cells` bumps tall."""
    coarse = noise(random, (cells, max(cells * width // height // 2, 2)))
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR)


@cache
def _noise_bank(bits: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal(1 << bits, np.float32)
