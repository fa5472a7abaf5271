"""The box and the ranker's features of every group in a tree, each updated merge by merge."""

import math

import numpy as np
from numpy.typing import NDArray

from textspot.jit import kernel
from textspot.plugin import Floats
from textspot_plugins.proposals.cues import CUES

FEATURES = 16 + CUES
_TRAITS = CUES + 2  # and each member's height and width


@kernel
def describe_groups(
    boxes: Floats, cues: Floats, merges: NDArray[np.int64], distances: Floats, area: float
) -> tuple[Floats, Floats]:
    """The (x0, y0, x1, y1) box and the features of each merge. `area` is that of the picture."""
    n = len(boxes)
    outer, inner = np.empty((2 * n - 1, 4), np.float32), np.empty((2 * n - 1, 4), np.float32)  # of members, of centres
    count, sums = np.ones(2 * n - 1), np.empty((2 * n - 1, 2, _TRAITS))
    for i in range(n):
        for k in range(4):
            outer[i, k], inner[i, k] = boxes[i, k], (boxes[i, k % 2] + boxes[i, k % 2 + 2]) / 2
        for t in range(_TRAITS):
            value = cues[i, t] if t < CUES else boxes[i, 3 - t + CUES] - boxes[i, 1 - t + CUES]
            sums[i, 0, t], sums[i, 1, t] = value, value * value
    features = np.zeros((n - 1, FEATURES), np.float32)
    for step in range(n - 1):
        a, b, node, f = merges[step, 0], merges[step, 1], n + step, features[step]
        for k in range(2):
            outer[node, k], outer[node, k + 2] = min(outer[a, k], outer[b, k]), max(outer[a, k + 2], outer[b, k + 2])
            inner[node, k], inner[node, k + 2] = min(inner[a, k], inner[b, k]), max(inner[a, k + 2], inner[b, k + 2])
        members = count[node] = count[a] + count[b]
        for t in range(_TRAITS):
            sums[node, 0, t], sums[node, 1, t] = sums[a, 0, t] + sums[b, 0, t], sums[a, 1, t] + sums[b, 1, t]
            mean = sums[node, 0, t] / members
            spread = math.sqrt(max(sums[node, 1, t] / members - mean * mean, 0.0))
            f[t] = spread / (64 if t in (1, 2) else mean + 1e-6)
        width, height = outer[node, 2] - outer[node, 0], outer[node, 3] - outer[node, 1]
        tall, wide = sums[node, 0, CUES] / members, sums[node, 0, CUES + 1] / members
        f[7], f[8] = members, log_binomial_tail(n, members, min(width * height / area, 0.999))
        f[9], f[10] = (inner[node, 2] - inner[node, 0]) / width, (inner[node, 3] - inner[node, 1]) / height
        f[11] = abs(inner[node, 0] + inner[node, 2] - outer[node, 0] - outer[node, 2]) / width
        f[12] = abs(inner[node, 1] + inner[node, 3] - outer[node, 1] - outer[node, 3]) / height
        f[13], f[14], f[15], f[16] = width / height, height, tall / height, wide / tall
        f[17], f[18] = sums[node, 0, 4] / members / tall, sums[node, 0, 3] / members
        f[19] = abs(sums[node, 0, 1] - sums[node, 0, 2]) / members
        f[20] = 100  # how long the box lasts: set when the group merges again
        for child in (a, b):
            if child >= n:
                features[child - n, 20] = (distances[step] + 1e-3) / (distances[child - n] + 1e-3)
    return outer[n:], features


@kernel
def log_binomial_tail(n: int, k: float, p: float) -> float:
    """The log of the chance of k or more in n trials: the first term, over one less the ratio of the next to it."""
    ratio = (n - k) / (k + 1) * p / (1 - p)
    if ratio >= 1:
        return 0.0
    ways = math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)
    return min(ways + k * math.log(p) + (n - k) * math.log(1 - p) - math.log(1 - ratio), 0.0)
