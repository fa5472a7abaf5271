"""A deterministic Hough transform for line segments."""

import numpy as np
from numpy.typing import NDArray

from textspot.jit import kernel
from textspot.plugin import Floats


@kernel
def hough_segments(
    mask: NDArray[np.bool_], angles: Floats, min_votes: int, min_length: float, max_gap: float, most: int
) -> Floats:
    """Up to `most` segments, (n, 2, 2), as the (x, y) of the cells at their ends. Bins are one cell wide.

    It takes the line with the most votes, the earliest of `angles` among equals, and cuts it at gaps. That line's cells
    are then withdrawn, and so on.
    """
    rows, columns = mask.shape
    xs, ys, count = np.empty(mask.size, np.float32), np.empty(mask.size, np.float32), 0
    for y in range(rows):
        for x in range(columns):
            xs[count], ys[count] = x, y
            count += mask[y, x]
    segments, found = np.empty((most, 2, 2), np.float32), 0
    if count < min_votes:
        return segments[:0]
    cosines, sines = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
    # Each angle's bins start at the corner that is furthest to its left. The odd fraction keeps cells off bin edges.
    offsets = (np.ceil(np.maximum(sines, 0) * columns + np.maximum(-cosines, 0) * rows) + 0.503).astype(np.float32)
    width = int((np.abs(sines) * columns + np.abs(cosines) * rows).max()) + 3
    votes, bins = np.zeros(len(angles) * width, np.int32), np.empty(len(angles), np.uint32)
    for i in range(count):
        _vote(votes, bins, xs[i], ys[i], cosines, sines, offsets, width, 1)
    places = np.empty(count, np.float32)
    while found < most:
        strongest = votes[0]
        for k in range(len(votes)):
            strongest = max(strongest, votes[k])
        if strongest < min_votes:
            break
        peak = 0
        while votes[peak] != strongest:
            peak += 1
        a, left = peak // width, count
        i = 0
        while i < left:  # The line's cells move to the end of the lists, in order along it.
            if int(ys[i] * cosines[a] - xs[i] * sines[a] + offsets[a]) != peak % width:
                i += 1
                continue
            x, y, left = xs[i], ys[i], left - 1
            xs[i], ys[i] = xs[left], ys[left]
            place, k = x * cosines[a] + y * sines[a], left
            while k + 1 < count and places[k + 1] < place:
                xs[k], ys[k], places[k], k = xs[k + 1], ys[k + 1], places[k + 1], k + 1
            xs[k], ys[k], places[k] = x, y, place
        first = left
        for i in range(left, count):
            if i + 1 == count or places[i + 1] - places[i] > max_gap:
                if places[i] - places[first] >= min_length and found < most:
                    segments[found, 0, 0], segments[found, 0, 1] = xs[first], ys[first]
                    segments[found, 1, 0], segments[found, 1, 1] = xs[i], ys[i]
                    found += 1
                first = i + 1
        for i in range(left, count if found < most else left):
            _vote(votes, bins, xs[i], ys[i], cosines, sines, offsets, width, -1)
        votes[peak], count = 0, left
    return segments[:found]


@kernel
def _vote(
    votes: NDArray[np.int32],
    bins: NDArray[np.uint32],
    x: float,
    y: float,
    cosines: Floats,
    sines: Floats,
    offsets: Floats,
    width: int,
    amount: int,
) -> None:
    for a in range(len(bins)):  # Apart from the scattered writes, so that this loop runs in SIMD.
        bins[a] = np.int32(y * cosines[a] - x * sines[a] + offsets[a]) + np.int32(a) * np.int32(width)
    for a in range(len(bins)):
        votes[bins[a]] += amount
