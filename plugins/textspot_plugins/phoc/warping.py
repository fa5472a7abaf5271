"""Scoring lines against the query's own Soft-PHOC."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from textspot import ribbons
from textspot.jit import kernel
from textspot.plugin import CharacterMaps, Floats, Lines, Match, Patch, Queries, Stage
from textspot_plugins.phoc.dtw import dtw
from textspot_plugins.phoc.encoding import position_weights
from textspot_plugins.phoc.lines import encoded
from textspot_plugins.phoc.logistic import HOPELESS, SimilarityOptions

_COLUMNS_PER_LETTER = 10


class TimeWarping(Stage[SimilarityOptions]):
    """Samples the character maps along each line, and warps them onto the query's Soft-PHOC."""

    name = "dtw"
    needs = ("character maps", "lines")

    def score(self, description: CharacterMaps, queries: Queries, lines: Lines, min_score: float) -> Iterator[Match]:
        classes = encoded(queries, description.alphabet)[0]
        similarities = [
            _similarity(patch.probabilities, patch.to_image, segment, *_template(tuple(classes[query])))
            for segment, query, patch in zip(
                lines.segments, lines.queries, map(description.patches.__getitem__, lines.patches), strict=True
            )
        ]
        scores = self.options.score(similarities)
        for i in np.flatnonzero(scores >= max(min_score, HOPELESS)):
            segment = lines.segments[i]
            yield Match(
                int(lines.queries[i]),
                float(scores[i]),
                _box(segment, description.patches[lines.patches[i]]),
                line=segment,
            )


@lru_cache(maxsize=4096)
def _template(letters: tuple[int, ...]) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The classes that a query uses, and the roots of its Soft-PHOC in those, with a last row for all the others."""
    used, n = np.unique(letters), len(letters)
    columns = _COLUMNS_PER_LETTER * n
    soft = position_weights(n, (np.arange(columns) + 0.5) / columns) @ np.equal.outer(letters, [*used, -1])
    return used, np.ascontiguousarray(np.sqrt(soft.T), np.float32)


@kernel
def _similarity(
    maps: Floats, to_image: Floats, segment: Floats, used: NDArray[np.int64], template: NDArray[np.float32]
) -> float:
    """One less the mean squared Hellinger distance along the best warping path."""
    (a, b, x0), (c, d, y0) = to_image[0], to_image[1]
    xs = (d * (segment[:, 0] - x0) - b * (segment[:, 1] - y0)) / (a * d - b * c)
    ys = (a * (segment[:, 1] - y0) - c * (segment[:, 0] - x0)) / (a * d - b * c)
    count = template.shape[1] // 2
    samples = np.empty((len(used) + 1, count), np.float32)
    for i in range(count):
        share = (i + 0.5) / count
        x = min(max(int(xs[0] + share * (xs[1] - xs[0])), 0), maps.shape[2] - 1)
        y = min(max(int(ys[0] + share * (ys[1] - ys[0])), 0), maps.shape[1] - 1)
        text, rest = max(1 - maps[0, y, x], 0.5), 1.0  # Lines near a word's edge are not the worse for it.
        for k in range(len(used)):
            p = maps[used[k], y, x] / text
            samples[k, i], rest = np.sqrt(p), rest - p
        samples[-1, i] = np.sqrt(max(rest, 0.0))
    return 1 - dtw(samples, template) / (2 * template.shape[1])


def _box(segment: Floats, patch: Patch) -> Floats:
    """The text around a line. The map says how tall it is, so there is no need to guess from the line's length."""
    linear, shift = patch.to_image[:, :2], patch.to_image[:, 2]
    left, right = np.sort((segment - shift) @ np.linalg.inv(linear)[0])
    text = 1 - patch.probabilities[0, :, max(int(left), 0) : int(right) + 1].mean(axis=1)
    middle, half = (
        text @ (np.arange(len(text)) + 0.5) / (text.sum() + 1e-6),
        max(text.sum() / (text.max() + 1e-6), 2) / 2,
    )
    return ribbons.from_boxes((left - 0.5, middle - half, right + 0.5, middle + half)) @ linear.T + shift
