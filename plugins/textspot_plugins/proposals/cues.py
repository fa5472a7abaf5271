"""The five cues of each extremal region."""

import numpy as np
from numpy.typing import NDArray

from textspot.jit import kernel
from textspot.plugin import Floats

CUES = 5  # longer side, grey inside, grey in a ring outside, gradient on the border, stroke width
_RING = 2
_FINEST = 48  # A region whose shorter side is longer than this is measured on a coarser grid.


@kernel
def measure(
    points: NDArray[np.int32], starts: NDArray[np.int64], boxes: NDArray[np.int32], grey: NDArray[np.uint8]
) -> Floats:
    """The cues, (regions, CUES), in pixels and grey levels, of runs of (x, y) points, in (x, y, w, h) boxes."""
    cues = np.zeros((len(boxes), CUES), np.float32)
    last_row, last_column = grey.shape[0] - 1, grey.shape[1] - 1
    for region in range(len(boxes)):
        x0, y0, width, height = boxes[region, 0], boxes[region, 1], boxes[region, 2], boxes[region, 3]
        shift = 0
        while min(width, height) >> shift > _FINEST:
            shift += 1
        rows, columns, coarse = (height >> shift) + 2 * _RING + 3, (width >> shift) + 2 * _RING + 3, (1 << shift) - 1
        depth = np.zeros((rows, columns), np.int16)  # the city-block distance to the outside
        for i in range(starts[region], starts[region + 1]):
            x, y = points[i, 0] - x0, points[i, 1] - y0
            if not (x | y) & coarse:
                depth[(y >> shift) + _RING + 1, (x >> shift) + _RING + 1] = 1
        for r in range(1, rows - 1):
            for c in range(1, columns - 1):
                if depth[r, c]:
                    depth[r, c] = min(depth[r - 1, c], depth[r, c - 1]) + 1
        area = inside = ring_area = ring = border_length = gradient = stroke = 0
        for r in range(rows - 2, 0, -1):
            y = min(max(y0 + ((r - _RING - 1) << shift), 0), last_row)
            for c in range(columns - 2, 0, -1):
                x = min(max(x0 + ((c - _RING - 1) << shift), 0), last_column)
                if depth[r, c]:
                    d = depth[r, c] = min(depth[r, c], depth[r + 1, c] + 1, depth[r, c + 1] + 1)
                    area, inside, stroke = area + 1, inside + grey[y, x], stroke + d
                    if d == 1:
                        across = np.int64(grey[y, min(x + 1, last_column)]) - np.int64(grey[y, max(x - 1, 0)])
                        down = np.int64(grey[min(y + 1, last_row), x]) - np.int64(grey[max(y - 1, 0), x])
                        border_length, gradient = border_length + 1, gradient + int(abs(across) + abs(down))
                elif (
                    depth[r - 1, c] | depth[r + 1, c] | depth[r, c - 1] | depth[r, c + 1]
                    | depth[max(r - 2, 0), c] | depth[min(r + 2, rows - 1), c]
                    | depth[r, max(c - 2, 0)] | depth[r, min(c + 2, columns - 1)]
                ):  # fmt: skip
                    ring_area, ring = ring_area + 1, ring + grey[y, x]
        cues[region, 0], cues[region, 1] = max(width, height), inside / max(area, 1)
        cues[region, 2], cues[region, 3] = ring / max(ring_area, 1), gradient / max(border_length, 1)
        cues[region, 4] = max(4 * stroke / max(area, 1) - 2, 1) * (1 << shift)  # A stroke's mean depth is w / 4 + 1/2.
    return cues
