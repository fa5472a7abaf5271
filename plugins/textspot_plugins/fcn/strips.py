"""Cutting a word out of a picture as a straight grey strip, the same way in training and in use."""

import numpy as np
from numpy.typing import NDArray

from textspot import ribbons
from textspot.jit import kernel
from textspot.plugin import Floats

HEIGHT = 32
STRIDE = 4
MAX_WIDTH = 2048
# Room around the word, in word heights, because outlines are never exact.
END_MARGIN = 0.35
EDGE_MARGIN = 0.08
LUMA = np.array([0.299, 0.587, 0.114])
# Added to the rim's variance in every colour, so that a rim that touches other text does not cancel the ink's colour.
_CAUTION, _NOISE = 0.3, 30.0  # a share of the word's own variance, and grey levels squared
ALPHABET = ("", *map(chr, range(32, 127)))


def strip_width(length: float, height: float, stretch: float = 1.0) -> int:
    """A strip's width, from a few sizes. Short words get extra room: perspective often squeezes them."""
    aspect = (length / max(height, 1.0) + 2 * END_MARGIN) / (1 + 2 * EDGE_MARGIN)
    width = (30 * aspect + 20) * stretch
    step = 16 if width < 160 else 32 if width < 320 else 128
    return int(min(max(round(width / step) * step, 48), MAX_WIDTH))


def with_margins(outlines: Floats, ends: float = END_MARGIN, sides: float = EDGE_MARGIN) -> Floats:
    """Ribbons grown by shares of their height. Their points stay evenly spaced."""
    length, height = ribbons.size(outlines)
    top, bottom = ribbons.edges(outlines)
    half = top.shape[-2]
    grow = (ends * height / np.maximum(length, 1e-3))[..., None]
    at = (np.linspace(0, 1, half) * (1 + 2 * grow) - grow) * (half - 1)
    left = np.clip(at.astype(int), 0, half - 2)[..., None]
    share = at[..., None] - left
    top, bottom = (
        np.take_along_axis(edge, left, -2) * (1 - share) + np.take_along_axis(edge, left + 1, -2) * share
        for edge in (top, bottom)
    )
    return ribbons.from_edges(top + sides * (top - bottom), bottom - sides * (top - bottom))


@kernel
def rectify(pixels: NDArray[np.uint8], ribbon: Floats, height: int, width: int, weights: Floats) -> NDArray[np.float32]:
    """Sample a weighted sum of the channels along a ribbon. Large text is averaged, so it does not alias."""
    rows, columns, channels = pixels.shape
    half = len(ribbon) // 2
    tall = np.hypot(ribbon[0, 0] - ribbon[-1, 0], ribbon[0, 1] - ribbon[-1, 1])
    long = np.hypot(ribbon[0, 0] - ribbon[1, 0], ribbon[0, 1] - ribbon[1, 1]) * (half - 1)
    down, across = min(int(tall / height + 0.7), 4) or 1, min(int(long / width + 0.7), 4) or 1
    strip = np.zeros((height, width), np.float32)
    for column in range(width * across):
        at = (column + 0.5) / (width * across) * (half - 1)
        k = int(at)
        s = at - k
        top_x = ribbon[k, 0] * (1 - s) + ribbon[k + 1, 0] * s
        top_y = ribbon[k, 1] * (1 - s) + ribbon[k + 1, 1] * s
        step_x = (ribbon[-1 - k, 0] * (1 - s) + ribbon[-2 - k, 0] * s - top_x) / (height * down)
        step_y = (ribbon[-1 - k, 1] * (1 - s) + ribbon[-2 - k, 1] * s - top_y) / (height * down)
        for row in range(height):
            total = 0.0
            for part in range(row * down, (row + 1) * down):
                x = min(max(top_x + (part + 0.5) * step_x - 0.5, 0.0), columns - 1.0)
                y = min(max(top_y + (part + 0.5) * step_y - 0.5, 0.0), rows - 1.0)
                x0, y0 = np.uint64(x), np.uint64(y)
                x1, y1 = np.uint64(min(x + 1, columns - 1.0)), np.uint64(min(y + 1, rows - 1.0))
                fx, fy = x - x0, y - y0
                for c in range(channels):
                    upper = pixels[y0, x0, c] * (1 - fx) + pixels[y0, x1, c] * fx
                    lower = pixels[y1, x0, c] * (1 - fx) + pixels[y1, x1, c] * fx
                    total += weights[c] * (upper + (lower - upper) * fy)
            strip[row, column // across] += total / (down * across)
    return strip


@kernel
def contrast_axis(pixels: NDArray[np.uint8], ribbon: Floats) -> Floats:
    """The weights of R, G and B along which a ribbon's middle varies most, for how much its rim does.

    Red on green is then as clear as any text, and a busy picture behind the letters fades.
    """
    middle = _colours(pixels, ribbon, 192, 0.2, 0.8)
    rim = np.concatenate((_colours(pixels, ribbon, 48, -0.1, 0.08), _colours(pixels, ribbon, 48, 0.92, 1.1)))
    signal, clutter = _covariance(middle), _covariance(rim)
    for a in range(3):
        clutter[a, a] += _CAUTION * (signal[0, 0] + signal[1, 1] + signal[2, 2]) + _NOISE
    axis, image = LUMA.copy(), np.empty(3)
    for _ in range(16):  # Power iteration on the signal over the clutter, whose cofactors stand in for its inverse.
        for a in range(3):
            image[a] = axis[a] + signal[a, 0] * axis[0] + signal[a, 1] * axis[1] + signal[a, 2] * axis[2]
        for a in range(3):
            one, other = clutter[a - 2], clutter[a - 1]
            axis[a] = 0
            for b in range(3):
                axis[a] += (one[b - 2] * other[b - 1] - one[b - 1] * other[b - 2]) * image[b]
        axis /= np.sqrt(3 * (axis[0] ** 2 + axis[1] ** 2 + axis[2] ** 2))
    return axis


@kernel
def _colours(pixels: NDArray[np.uint8], ribbon: Floats, count: int, first: float, last: float) -> Floats:
    """Pixels from all along a ribbon, between two shares of the way down it."""
    colours, half = np.empty((count, 3)), len(ribbon) // 2
    for i in range(count):
        at, v = (i + 0.5) / count * (half - 1), first + (last - first) * (i * 0.618034 % 1)
        k, s = int(at), at % 1
        x = (ribbon[k, 0] * (1 - s) + ribbon[k + 1, 0] * s) * (1 - v) + (
            ribbon[-1 - k, 0] * (1 - s) + ribbon[-2 - k, 0] * s
        ) * v
        y = (ribbon[k, 1] * (1 - s) + ribbon[k + 1, 1] * s) * (1 - v) + (
            ribbon[-1 - k, 1] * (1 - s) + ribbon[-2 - k, 1] * s
        ) * v
        for c in range(3):
            colours[i, c] = pixels[min(max(int(y), 0), len(pixels) - 1), min(max(int(x), 0), pixels.shape[1] - 1), c]
    return colours


@kernel
def _covariance(colours: Floats) -> Floats:
    moments, mean = np.zeros((3, 3)), colours.sum(axis=0) / len(colours)
    for colour in colours:
        for a in range(3):
            for b in range(3):
                moments[a, b] += (colour[a] - mean[a]) * (colour[b] - mean[b])
    return moments / len(colours)


@kernel
def standardise(strip: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Bytes with a fixed mean and spread, so that faint text looks like any other."""
    mean, gain = strip.mean(), 48 / (strip.std() + 2)
    result = np.empty(strip.shape, np.uint8)
    for row in range(strip.shape[0]):
        for column in range(strip.shape[1]):
            result[row, column] = min(max(128.5 + (strip[row, column] - mean) * gain, 0), 255)
    return result


def cut(pixels: NDArray[np.uint8], ribbon: Floats, width: int) -> NDArray[np.uint8]:
    """A network's input, (HEIGHT, width, 1), from a ribbon that already has its margins."""
    return standardise(rectify(pixels, ribbon, HEIGHT, width, contrast_axis(pixels, ribbon)))[..., None]
