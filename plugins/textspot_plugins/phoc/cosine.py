"""Scoring regions by the cosine between their predicted PHOC and the query's."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from textspot import ribbons
from textspot.plugin import Floats, Lines, Match, Queries, Stage, Vectors
from textspot_plugins.phoc.encoding import PHOC_SIZE, phoc
from textspot_plugins.phoc.logistic import SimilarityOptions, best_regions


class Cosine(Stage[SimilarityOptions]):
    """The cosine similarity of each region's vector with the query's PHOC."""

    name = "cosine"
    needs = ("vectors",)

    def score(self, description: Vectors, queries: Queries, lines: Lines, min_score: float) -> Iterator[Match]:
        # The added length keeps a vector that is almost nothing from pointing anywhere with confidence.
        vectors = description.vectors / np.sqrt(np.square(description.vectors).sum(axis=1, keepdims=True) + 0.25)
        outlines = ribbons.simplified(description.regions.polygons)
        for query, region, score in best_regions(self.options.score(_unit_phocs(queries) @ vectors.T), min_score):
            yield Match(query, score, outlines[region])


@lru_cache(maxsize=16)
def _unit_phocs(queries: Queries) -> Floats:
    vectors = np.array([phoc(query) for query in queries.folded], np.float32).reshape(-1, PHOC_SIZE)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1))
