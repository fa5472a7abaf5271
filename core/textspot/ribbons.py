"""Ribbons: the polygons that outline words.

A ribbon has 2k points: k along the top in reading order, then k back along the bottom. So a quadrilateral that runs
clockwise from its top left is a ribbon, and a curved word takes more points. Pixel (i, j) covers [i, i+1) x [j, j+1).
These functions take one ribbon, (2k, 2), or many, (n, 2k, 2).
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]


def edges(ribbons: Floats) -> tuple[Floats, Floats]:
    """The top and the bottom edge, both in reading order."""
    half = ribbons.shape[-2] // 2
    return ribbons[..., :half, :], ribbons[..., : half - 1 : -1, :]


def from_edges(top: Floats, bottom: Floats) -> Floats:
    """The ribbon between two edges in reading order."""
    return np.concatenate([top, bottom[..., ::-1, :]], axis=-2, dtype=np.float32)


def from_boxes(boxes: ArrayLike) -> Floats:
    """Quadrilaterals from (x0, y0, x1, y1) boxes."""
    return np.asarray(boxes, np.float32)[..., [[0, 1], [2, 1], [2, 3], [0, 3]]]


def bounds(polygons: Floats) -> Floats:
    """The upright (x0, y0, x1, y1) box around each polygon."""
    return np.concatenate([polygons.min(axis=-2), polygons.max(axis=-2)], axis=-1)


def size(ribbons: Floats) -> tuple[Floats, Floats]:
    """The length of the centre line, and the mean height."""
    top, bottom = edges(ribbons)
    steps, rungs = np.diff(top + bottom, axis=-2) / 2, top - bottom
    return np.hypot(steps[..., 0], steps[..., 1]).sum(axis=-1), np.hypot(rungs[..., 0], rungs[..., 1]).mean(axis=-1)


def gaps(before: Floats, after: Floats) -> tuple[NDArray[Any], Floats]:
    """From the end of each ribbon to the start of another: the step, and the cosine of the turn.

    The step is a complex number, in their mean height: its real part runs on along the text, and the other down.
    """
    first, second = (np.add(*edges(ribbons)) @ np.array([0.5, 0.5j]) for ribbons in (before, after))
    leaving, entering = (
        np.exp(1j * np.angle(way)) for way in (first[:, -1] - first[:, -2], second[:, 1] - second[:, 0])
    )
    height = np.maximum((size(before)[1] + size(after)[1]) / 2, 1)
    return (second[:, 0] - first[:, -1]) / leaving / height, (entering / leaving).real


def joined(before: Floats, after: Floats) -> Floats:
    """One ribbon along two, from the start of the first to the end of the second, with evenly spaced points."""
    first, second = np.hstack(edges(before)), np.hstack(edges(after))
    rungs = np.concatenate([first[:-1], (first[-1:] + second[:1]) / 2, second[1:]])
    along = np.append(0, np.cumsum(np.hypot(*np.diff(rungs[:, :2] + rungs[:, 2:], axis=0).T)))
    even = np.column_stack([np.interp(np.linspace(0, along[-1], len(before) // 2), along, side) for side in rungs.T])
    return from_edges(even[:, :2], even[:, 2:])


def turned(ribbons: Floats) -> Floats:
    """The same outline, read from the other end and upside down."""
    return np.roll(ribbons, ribbons.shape[-2] // 2, axis=-2)


def section(ribbons: Floats, start: float = 0.0, end: float = 1.0, points: int | None = None) -> Floats:
    """The part between two shares of the length, with `points` on each edge. Shares outside 0 to 1 extend it."""
    half = ribbons.shape[-2] // 2
    return np.asarray(_interpolation(half, start, end, points or half) @ ribbons, np.float32)


@lru_cache(maxsize=64)
def _interpolation(half: int, start: float, end: float, points: int) -> Floats:
    """The weights that each new point gives to the old ones."""
    weights = np.zeros((2 * points, 2 * half), np.float32)
    for i in range(points):
        at = (start + (end - start) * i / (points - 1)) * (half - 1)
        left = min(max(int(at), 0), half - 2)
        weights[i, left] = weights[-1 - i, -1 - left] = 1 - (at - left)
        weights[i, left + 1] = weights[-1 - i, -2 - left] = at - left
    return weights


def simplified(ribbons: Floats) -> list[Floats]:
    """Many ribbons: the straight ones as their four corners, and the curved ones as they are."""
    half = ribbons.shape[1] // 2
    corners = ribbons[:, [0, half - 1, half, -1]]
    bend = np.abs(section(corners, points=half) - ribbons).max(axis=(1, 2), initial=0)
    straight = bend <= 1 + 0.1 * size(corners)[1]
    return [(corners if plain else ribbons)[i] for i, plain in enumerate(straight.tolist())]


def around(points: Floats, like: Floats) -> Floats:
    """The rectangle around some points that reads in the same direction as the ribbon `like`."""
    top, bottom = edges(like)
    dx, dy = top[-1] + bottom[-1] - top[0] - bottom[0]
    angle = np.arctan2(dy, dx)
    axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]], np.float32)
    return from_boxes(bounds(points @ axes.T)) @ axes


def overlap(one: Floats, other: Floats, *, union: bool = False) -> float:
    """The area that two polygons share, over the smaller one's or over their `union`'s. They count as convex hulls."""
    a, b = (cv2.convexHull(np.ascontiguousarray(polygon, np.float32)) for polygon in (one, other))
    shared = cv2.intersectConvexConvex(a, b)[0]
    if shared <= 0:
        return 0.0
    if not union and not 0.4 < math.dist(one[0], one[-1]) / max(math.dist(other[0], other[-1]), 1e-6) < 2.5:
        return 0.0  # Small print within the outline of a huge word is other text.
    areas = cv2.contourArea(a), cv2.contourArea(b)
    return shared / max(sum(areas) - shared if union else min(areas), 1e-6)


def touching(boxes: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The indices of each pair of (x0, y0, x1, y1) boxes that meet, by a sweep from top to bottom."""
    order = np.argsort(boxes[:, 1], kind="stable")
    after = np.arange(1, len(boxes) + 1)
    counts = np.maximum(np.searchsorted(boxes[order, 1], boxes[order, 3], "right") - after, 0)
    one = np.repeat(order, counts)
    other = order[np.arange(len(one)) + np.repeat(after + counts - np.cumsum(counts), counts)]
    meet = (boxes[one, 0] <= boxes[other, 2]) & (boxes[other, 0] <= boxes[one, 2])
    return one[meet], other[meet]


def unrivalled(polygons: Sequence[Floats] | Floats, limit: float = 0.5, *, union: bool = False) -> list[int]:
    """Non-maximum suppression: of polygons that come best first, those that no kept one overlaps by over `limit`."""
    better: list[Sequence[int]] = [range(i) for i in range(len(polygons))]
    if len(polygons) > 4:
        boxes = bounds(polygons) if isinstance(polygons, np.ndarray) else np.array([bounds(p) for p in polygons])
        rivals: list[list[int]] = [[] for _ in polygons]
        pairs = np.sort(touching(boxes), axis=0)
        areas = np.array([cv2.contourArea(np.ascontiguousarray(p, np.float32)) for p in polygons])[pairs]
        at_most = (boxes[pairs, 2:].min(axis=0) - boxes[pairs, :2].max(axis=0)).prod(axis=1)
        for first, later in pairs.T[at_most >= limit * (areas.max(axis=0) if union else areas.min(axis=0))].tolist():
            rivals[later].append(first)
        better = list(rivals)
    kept: dict[int, Floats] = {}
    for index, polygon in enumerate(polygons):
        if not any(i in kept and overlap(polygon, kept[i], union=union) > limit for i in better[index]):
            kept[index] = polygon
    return list(kept)
