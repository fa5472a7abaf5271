"""Scoring boxes by the letters in their whole, their left half and their right half (Bazazian et al., 2018)."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from textspot import ribbons
from textspot.jit import kernel
from textspot.plugin import Alphabet, CharacterMaps, Floats, Lines, Match, Queries, Stage
from textspot_plugins.phoc.lines import encoded
from textspot_plugins.phoc.logistic import SimilarityOptions, best_regions

_CUT_PENALTY = 0.3  # for a box that takes in only a part of its word, or much else


class BoxHistograms(Stage[SimilarityOptions]):
    """Histogram intersection between the query's letters and those that the character maps show in each box."""

    name = "histogram"
    needs = ("character maps", "regions")

    def score(self, description: CharacterMaps, queries: Queries, lines: Lines, min_score: float) -> Iterator[Match]:
        histograms, fit = _histograms(description)
        similarity, boxes = _best_boxes(
            _query_histograms(queries, description.alphabet), histograms, _CUT_PENALTY * (1 - fit)
        )
        for query, patch, score in best_regions(self.options.score(similarity) * (boxes >= 0), min_score):
            yield Match(query, score, description.regions.polygons[boxes[query, patch]])


def letter_histogram(letters: list[int], classes: int) -> Floats:
    """The letters of a word and of its two halves, (3, classes). A middle letter goes half to each."""
    left = np.clip(len(letters) / 2 - np.arange(len(letters)), 0, 1)
    return np.array([np.bincount(letters, weights, classes) for weights in (np.ones(len(letters)), left, 1 - left)])


@lru_cache(maxsize=16)
def _query_histograms(queries: Queries, alphabet: Alphabet) -> NDArray[np.float32]:
    counts = [letter_histogram(word, len(alphabet)).ravel() / (2 * len(word)) for word in encoded(queries, alphabet)[0]]
    return np.array(counts, np.float32).reshape(-1, 3 * len(alphabet))


@lru_cache(maxsize=8)
def _histograms(description: CharacterMaps) -> tuple[NDArray[np.float32], Floats]:
    """Each box's histogram, (3 classes, boxes), and how well it fits each patch's text, (patches, boxes)."""
    boxes = description.regions.boxes
    sums = np.zeros((len(boxes), 3, len(description.alphabet)), np.float32)
    fit = np.zeros((len(description.patches), len(boxes)), np.float32)
    for patch, fits in zip(description.patches, fit, strict=True):
        _, rows, columns = patch.probabilities.shape
        x, y = np.meshgrid(np.arange(columns) + 0.5, np.arange(rows) + 0.5)
        points = np.stack([x.ravel(), y.ravel(), np.ones(x.size)], axis=1) @ patch.to_image.T
        area = abs(np.linalg.det(patch.to_image[:, :2]))
        masses = patch.probabilities.reshape(-1, x.size).T * area
        masses[:, 0] = 0
        inside = box_sums(points, masses, boxes, area**0.5)
        text = points[masses.sum(axis=1) > 0.3 * area]
        if len(text):
            x0, y0, x1, y1 = ribbons.bounds(text) + np.array([-1, -1, 1, 1]) * area**0.5
            spans = np.minimum(boxes[:, 2:], (x1, y1)) - np.maximum(boxes[:, :2], (x0, y0))
            shared = spans.clip(0).prod(axis=1)
            fits[:] = shared / ((x1 - x0) * (y1 - y0) + (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) - shared)
        better = fits >= fit.max(axis=0)  # Patches overlap, so a box takes its letters from the one that it fits best.
        sums[better] = inside[better]
    flat = sums.reshape(len(boxes), 3 * len(description.alphabet))
    return np.ascontiguousarray((flat / (flat.sum(axis=1, keepdims=True) + 1e-6)).T), fit


@kernel
def box_sums(points: Floats, masses: Floats, boxes: Floats, cell: float) -> NDArray[np.float32]:
    """The masses, (points, classes), in each box and its two halves, from an integral image with cells of some size."""
    x0, y0, classes = points[:, 0].min(), points[:, 1].min(), masses.shape[1]
    columns, rows = int((points[:, 0].max() - x0) / cell + 1.5), int((points[:, 1].max() - y0) / cell + 1.5)
    integral = np.zeros((rows + 1, columns + 1, classes), np.float32)
    for i in range(len(points)):
        for c in range(classes):
            integral[int((points[i, 1] - y0) / cell + 1.5), int((points[i, 0] - x0) / cell + 1.5), c] += masses[i, c]
    for y in range(1, rows + 1):
        for x in range(1, columns + 1):
            for c in range(classes):
                integral[y, x, c] += integral[y - 1, x, c] + integral[y, x - 1, c] - integral[y - 1, x - 1, c]
    sums = np.zeros((len(boxes), 3, classes), np.float32)
    for i in range(len(boxes)):
        top, bottom = _edge(boxes[i, 1], y0, cell, rows), _edge(boxes[i, 3], y0, cell, rows)
        left, right = _edge(boxes[i, 0], x0, cell, columns), _edge(boxes[i, 2], x0, cell, columns)
        middle = _edge((boxes[i, 0] + boxes[i, 2]) / 2, x0, cell, columns)
        for part, (a, b) in enumerate(((left, right), (left, middle), (middle, right))):
            for c in range(classes if top < bottom and a < b else 0):
                sums[i, part, c] = max(
                    integral[bottom, b, c] - integral[top, b, c] - integral[bottom, a, c] + integral[top, a, c], 0
                )
    return sums


@kernel
def _edge(at: float, origin: float, cell: float, count: int) -> int:
    return min(max(int(np.ceil((at - origin) / cell)), 0), count)


@kernel
def _best_boxes(queries: Floats, histograms: Floats, penalty: Floats) -> tuple[Floats, NDArray[np.int64]]:
    """For each query and patch: the best penalised intersection among the boxes that fit it at all, and which box."""
    best, which = np.zeros((len(queries), len(penalty)), np.float32), np.full((len(queries), len(penalty)), -1)
    near = [np.flatnonzero(row < 0.85 * _CUT_PENALTY) for row in penalty]
    shared = np.empty(histograms.shape[1], np.float32)
    for q in range(len(queries)):
        shared[:] = 0
        for k in range(queries.shape[1]):
            for i in range(len(shared) if queries[q, k] else 0):
                shared[i] += min(queries[q, k], histograms[k, i])
        for patch in range(len(penalty)):
            for box in near[patch]:
                if shared[box] - penalty[patch, box] > best[q, patch]:
                    best[q, patch], which[q, patch] = shared[box] - penalty[patch, box], box
    return best, which
