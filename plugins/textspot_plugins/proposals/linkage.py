"""Single-linkage clustering, through the minimum spanning tree."""

import numpy as np
from numpy.typing import NDArray

from textspot.jit import kernel
from textspot.plugin import Floats


@kernel
def single_linkage(points: NDArray[np.float32]) -> tuple[NDArray[np.int64], Floats]:
    """The merges of (n, 3) points in order, and their distances. As in SciPy, merge i makes cluster n + i."""
    n = len(points)
    edges, lengths = _spanning_tree(points)
    order = np.argsort(lengths, kind="mergesort")
    parent, merges = np.arange(max(2 * n - 1, 0)), np.empty_like(edges)
    for step in range(n - 1):
        for side in range(2):
            root = edges[order[step], side]
            while parent[root] != root:
                parent[root] = parent[parent[root]]
                root = parent[root]
            parent[root], merges[step, side] = n + step, root
    return merges, np.sqrt(lengths[order])


@kernel
def _spanning_tree(points: NDArray[np.float32]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Prim's algorithm. The points that are left stay packed, and the inner loop has no branch, so it runs in SIMD."""
    n = len(points)
    edges, lengths = np.empty((max(n - 1, 0), 2), np.int64), np.empty(max(n - 1, 0), np.float32)
    xs, ys, zs, names = points[:, 0].copy(), points[:, 1].copy(), points[:, 2].copy(), np.arange(n).astype(np.int32)
    nearest, source = np.full(n, np.inf, np.float32), np.zeros(n, np.int32)
    bits = nearest.view(np.int32)  # Floats that are not negative sort as their bits do.
    taken = 0
    for left in range(n - 1, 0, -1):
        x, y, z, name = xs[taken], ys[taken], zs[taken], names[taken]
        xs[taken], ys[taken], zs[taken], names[taken] = xs[left], ys[left], zs[left], names[left]
        nearest[taken], source[taken] = nearest[left], source[left]
        for i in range(left):
            d = (xs[i] - x) * (xs[i] - x) + (ys[i] - y) * (ys[i] - y) + (zs[i] - z) * (zs[i] - z)
            was, came = nearest[i], source[i]
            source[i], nearest[i] = name if d < was else came, d if d < was else was
        least = bits[0]
        for i in range(left):
            least = min(least, bits[i])
        taken = 0
        for i in range(left):
            taken = max(taken, i if bits[i] == least else 0)
        edges[left - 1, 0], edges[left - 1, 1], lengths[left - 1] = source[taken], names[taken], nearest[taken]
    return edges, lengths
