"""What several evaluators count."""

import re
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from textspot.plugin import Example, Floats, Label, Queries, fold


def rates(right: int, reported: int, true: int, prefix: str = "", suffix: str = "") -> dict[str, float]:
    """Precision, recall and their harmonic mean."""
    precision, recall = right / max(reported, 1), right / max(true, 1)
    hmean = 2 * precision * recall / (precision + recall) if right else 0.0
    return {prefix + name + suffix: v for name, v in (("precision", precision), ("recall", recall), ("hmean", hmean))}


def shapes(polygons: Sequence[Floats]) -> NDArray[np.object_]:
    """Polygons as Shapely geometry, mended where they cross themselves."""
    return np.asarray(shapely.make_valid(np.array([shapely.Polygon(polygon) for polygon in polygons], object)))


def runs(label: Label) -> set[str]:
    """The queries that a word answers: its runs of three or more letters and digits, folded."""
    return set(re.findall("[a-z0-9]{3,}", fold(label.text)))


def all_queries(examples: Sequence[Example]) -> Queries:
    """Every run in a data set, in alphabetical order."""
    return Queries(sorted({run for e in examples for label in e.labels for run in runs(label)}), whole_words=True)
