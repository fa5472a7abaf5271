"""Lines on which a query may be written, from its letter-pair heat map."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from textspot.plugin import Alphabet, CharacterMaps, Floats, Lines, Options, Queries, Stage, map_classes
from textspot_plugins.phoc.hough import hough_segments


class HoughOptions(Options):
    """Options of the `hough` line proposer. Lengths are in cells of the map, of which a letter takes about four."""

    threshold: float = Field(0.002, gt=0, le=1)
    """Cells of the query's heat map above this vote for lines."""
    max_angle: int = Field(8, ge=0, le=90)
    """How many degrees a line may slope within a patch, which already follows the text's own slope."""
    min_length: float = Field(3, ge=0)
    """The shortest segment."""
    max_gap: float = Field(2.5, ge=1)
    """A longer gap cuts a line in two."""
    min_likeness: float = Field(0.62, ge=0, le=1)
    """A patch whose letter histogram has a lower Bhattacharyya coefficient with the query's is rejected at once."""


class HoughLines(Stage[HoughOptions]):
    """Thresholds the query's letter-pair heat map, and finds line segments in it."""

    name = "hough"
    needs = ("character maps",)

    def propose_lines(self, description: CharacterMaps, queries: Queries) -> Lines:
        if not description.patches:
            return Lines.empty()
        options = self.options
        classes, histograms = encoded(queries, description.alphabet)
        likeness = np.sqrt(histograms) @ np.sqrt(description.histograms).T
        angles = _angles(options.max_angle)
        segments, owners = [], []
        for query, index in np.argwhere(likeness >= options.min_likeness).tolist():
            patch = description.patches[index]
            mask = patch.pair_map(classes[query]) > options.threshold
            most = 2 + mask.shape[1] // (4 * len(classes[query]) + 8)
            found = hough_segments(mask, angles, 3, options.min_length, options.max_gap, most)
            segments.append((found + 0.5) @ patch.to_image[:, :2].T + patch.to_image[:, 2])
            owners += [(query, index)] * len(found)
        return Lines(np.concatenate(segments, dtype=np.float32), *np.array(owners).T) if owners else Lines.empty()


@lru_cache(maxsize=16)
def encoded(queries: Queries, alphabet: Alphabet) -> tuple[list[list[int]], NDArray[np.float32]]:
    """Each query's classes, and their histogram."""
    classes = [map_classes(query, alphabet) for query in queries.folded]
    shares = [np.bincount(letters, minlength=len(alphabet)) / len(letters) for letters in classes]
    return classes, np.array(shares, np.float32).reshape(-1, len(alphabet))


@lru_cache
def _angles(degrees: int) -> Floats:
    """In steps of one degree, the flattest first."""
    return np.radians(sorted(range(-min(degrees, 89), degrees + 1), key=abs))
