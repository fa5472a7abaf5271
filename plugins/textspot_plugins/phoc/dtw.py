"""Dynamic time warping."""

import numpy as np
from numpy.typing import NDArray

from textspot.jit import kernel


@kernel
def dtw(one: NDArray[np.float32], other: NDArray[np.float32]) -> float:
    """The least sum of squared distances along a warping path. Both are (dimensions, length), so rows run in SIMD."""
    dimensions, length = other.shape
    total, cost = np.full(length + 1, np.inf, np.float32), np.empty(length, np.float32)
    total[0] = 0
    for i in range(one.shape[1]):
        cost[:] = 0
        for d in range(dimensions):
            value = one[d, i]
            for j in range(length):
                cost[j] += (other[d, j] - value) * (other[d, j] - value)
        diagonal, left, total[0] = total[0], np.float32(np.inf), np.inf
        for j in range(length):
            above = total[j + 1]
            left = min(min(diagonal, above), left) + cost[j]
            total[j + 1], diagonal = left, above
    return float(total[length])
