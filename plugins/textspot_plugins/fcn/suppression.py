"""Non-maximum suppression of upright boxes, for proposers that give thousands."""

import numpy as np
from numpy.typing import NDArray

from textspot.jit import kernel
from textspot.plugin import Floats


@kernel
def novel(boxes: Floats, limit: float, most: int) -> NDArray[np.bool_]:
    """Of boxes that come best first, the first `most` whose IoU with every one before is at most `limit`."""
    kept, chosen, count = np.empty((5, most), np.float32), np.zeros(len(boxes), np.bool_), 0
    for i in range(len(boxes)):
        if count == most:
            break
        x0, y0, x1, y1 = boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3]
        area, rivals = (x1 - x0) * (y1 - y0), 0
        for k in range(count):
            shared = max(min(x1, kept[2, k]) - max(x0, kept[0, k]), 0) * max(
                min(y1, kept[3, k]) - max(y0, kept[1, k]), 0
            )
            rivals += shared > limit * (area + kept[4, k] - shared)
        if not rivals:
            kept[0, count], kept[1, count], kept[2, count], kept[3, count], kept[4, count] = x0, y0, x1, y1, area
            chosen[i], count = True, count + 1
    return chosen
