"""The boosted ranker. A sum of stumps is a sum of one step function for each feature, so it is stored as those."""

import numpy as np
from numpy.typing import NDArray

from textspot.jit import kernel
from textspot.plugin import Floats

BINS = 64


@kernel
def log_odds(features: Floats, ranker: NDArray[np.float32]) -> Floats:
    """Each row's score. `ranker` is (features, 2, BINS): the rising lower edges of the bins, and their values."""
    total = np.zeros(len(features), np.float32)
    for row in range(len(features)):
        for f in range(features.shape[1]):
            at, step = 0, BINS // 2
            while step:
                at += step * (features[row, f] >= ranker[f, 0, at + step])
                step //= 2
            total[row] += ranker[f, 1, at]
    return total
