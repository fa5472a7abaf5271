"""Running a fully convolutional network over a picture of any size, in a few fixed shapes.

Every new input shape costs ONNX Runtime memory, and on CUDA a search for kernels.
"""

from collections.abc import Callable
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

SIDES = (64, 128, 192, 256, 320, 416, 512, 608, 736, 832, 960, 1088, 1280)


def tiled(
    network: Callable[[NDArray[np.uint8]], NDArray[Any]],
    pixels: NDArray[np.uint8],
    stride: int,
    halo: int = 64,
    sides: tuple[int, ...] = SIDES,
) -> NDArray[Any]:
    """The (rows, columns, channels) output of a network that maps one tile to such an array, `stride` times smaller.

    Tiles overlap by twice `halo`, which should cover what the network needs to see around a cell.
    """
    rows, columns = (ceil(n / stride) for n in pixels.shape[:2])
    (height, tops), (width, lefts) = (_cuts(n, halo, sides) for n in pixels.shape[:2])
    whole = None
    for top in tops:
        for left in lefts:
            tile = pixels[top : top + height, left : left + width]
            if tile.shape[:2] != (height, width):
                tile = padded(tile, (0, height - tile.shape[0], 0, width - tile.shape[1]))
            output = network(np.ascontiguousarray(tile))
            if len(tops) == len(lefts) == 1:
                return output[:rows, :columns]
            if whole is None:
                whole = np.empty((rows, columns, output.shape[2]), output.dtype)
            y, x = top // stride, left // stride
            skip_y, skip_x = (halo // stride if start else 0 for start in (top, left))
            kept = output[skip_y : rows - y, skip_x : columns - x]
            whole[y + skip_y :, x + skip_x :][: kept.shape[0], : kept.shape[1]] = kept
    assert whole is not None
    return whole


def padded(pixels: NDArray[np.uint8], widths: tuple[int, int, int, int]) -> NDArray[np.uint8]:
    """A picture with a border at its top, bottom, left and right, in the usual colour of its own rim."""
    rim = np.concatenate([pixels[0, ::5], pixels[-1, ::5], pixels[::5, 0], pixels[::5, -1]])
    colour = np.sort(rim, axis=0)[len(rim) // 2]
    (top, bottom, left, right), (height, width, channels) = widths, pixels.shape
    result = np.empty((top + height + bottom, left + width + right, channels), np.uint8)
    result[:top] = result[top + height :] = np.tile(colour, (result.shape[1], 1))
    result[:, :left] = result[:, left + width :] = colour
    result[top : top + height, left : left + width] = pixels
    return result


def _cuts(length: int, halo: int, sides: tuple[int, ...]) -> tuple[int, range]:
    """The smallest side that covers a length in the fewest tiles, and where those tiles start."""
    count = max(ceil((length - 2 * halo) / (sides[-1] - 2 * halo)), 1)
    side = next(side for side in sides if count * side - (count - 1) * 2 * halo >= length)
    step = side - 2 * halo if count > 1 else side
    return side, range(0, count * step, step)
