"""Turning a similarity into a score."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from textspot.plugin import FAINT_SCORE, Floats, Options

HOPELESS = 1e-4  # No lower score is reported.


class SimilarityOptions(Options):
    """A logistic curve. `benchmarks/calibrate.py` fits it."""

    midpoint: float = Field(0.8, gt=0, lt=1)
    """The similarity that scores 0.5."""
    steepness: float = Field(25, gt=0, le=500)
    """The log odds gained for each unit of similarity."""

    def score(self, similarity: ArrayLike) -> Floats:
        """The scores of some similarities."""
        return np.asarray(
            0.5 + 0.5 * np.tanh(self.steepness / 2 * (np.asarray(similarity, np.float64) - self.midpoint))
        )


def best_regions(scores: Floats, min_score: float) -> Iterator[tuple[int, int, float]]:
    """(query, region, score) for the entries of a (queries, regions) table that are worth reporting."""
    best = scores.max(axis=1, keepdims=True, initial=0)
    rows, columns = np.nonzero((scores >= max(min_score, HOPELESS)) & ((scores >= FAINT_SCORE) | (scores == best)))
    return zip(rows.tolist(), columns.tolist(), scores[rows, columns].tolist(), strict=True)
