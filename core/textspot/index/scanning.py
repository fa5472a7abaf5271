"""Matching queries against the stored frames that could hold them."""

import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np
from numpy.typing import NDArray

from textspot.alphabet import Alphabet
from textspot.defaults import FAINT_SCORE
from textspot.errors import InputError, PluginError
from textspot.hits import Place, distinct
from textspot.index import signatures
from textspot.index.packing import unpack
from textspot.index.store import Store
from textspot.pipeline import Pipeline
from textspot.queries import Queries
from textspot.values import Match

_FRAMES_AT_ONCE = 1024
_MOST_SCREENED = 200  # queries; with more, a full scan is faster


@dataclass(frozen=True)
class Catalogue:
    """The signatures of every stored region, in memory."""

    frames: NDArray[np.int64]  # their numbers in the store
    starts: NDArray[np.int64]  # (frames + 1,): each one's first region
    bits: signatures.Bits  # (regions, WORDS)

    @classmethod
    def read(cls, store: Store) -> Self:
        """Load it."""
        rows = store.signatures()
        blobs = [row[1] for row in rows]
        sizes = np.fromiter(map(len, blobs), np.int64, len(rows)) // (8 * signatures.WORDS)
        bits = np.frombuffer(b"".join(blobs), "<u8").reshape(-1, signatures.WORDS)
        return cls(np.array([row[0] for row in rows], np.int64), np.append(0, np.cumsum(sizes)), bits)

    def frames_of(self, regions: NDArray[np.intp]) -> NDArray[np.intp]:
        """The position of each region's frame."""
        return np.searchsorted(self.starts, regions, "right") - 1

    def screen(self, queries: Queries) -> NDArray[np.bool_]:
        """Which regions are worth aligning."""
        wanted = np.zeros(self.starts[-1], bool)
        for query in queries.folded:
            words = signatures.candidates(self.bits, query)
            if " " in query:  # A phrase may span regions, so its frames are read whole.
                frames = np.zeros(len(self.frames), bool)
                frames[reduce(np.intersect1d, map(self.frames_of, words))] = True
                wanted |= np.repeat(frames, np.diff(self.starts))
            else:
                wanted[reduce(np.intersect1d, words)] = True
        return wanted


def scan(
    store: Store,
    catalogue: Catalogue,
    matcher: Pipeline,
    alphabet: Alphabet,
    queries: Queries,
    min_score: float,
    *,
    full: bool,
) -> Iterator[tuple[Place, list[Match]]]:
    """The frames that have matches. Many go to the scorer as one description."""
    full = full or min_score < signatures.LEAST_SCORE or len(queries) > _MOST_SCREENED
    wanted = np.ones(catalogue.starts[-1], bool) if full else catalogue.screen(queries)
    chosen = np.unique(catalogue.frames_of(np.flatnonzero(wanted)))
    size = max(_FRAMES_AT_ONCE // len(queries.texts or "-"), 16) if min_score >= FAINT_SCORE else 1
    for first in range(0, len(chosen), size):
        frames = chosen[first : first + size]
        rows = store.frames(catalogue.frames[frames].tolist())
        counts = catalogue.starts[frames + 1] - catalogue.starts[frames]
        kept = wanted[np.arange(counts.sum()) + np.repeat(catalogue.starts[frames + 1] - np.cumsum(counts), counts)]
        try:
            strips = unpack([row[0] for row in rows], alphabet, kept)
        except (zlib.error, ValueError) as error:
            raise InputError(f"{store.path}: damaged ({error}); delete it and index again") from None
        owners = np.repeat(np.arange(len(frames)), counts)[kept].tolist()
        found: dict[int, list[Match]] = {}
        for match in matcher.candidates(strips, queries, min_score):
            if match.region is None:
                raise PluginError(
                    f"the {matcher.spec.steps['scorer'].registered} must make its matches with Strips.match"
                )
            found.setdefault(owners[match.region], []).append(match)
        for owner in sorted(found):
            _, path, width, height, start, end = rows[owner]
            yield Place(os.fsdecode(path), (width, height), start, end), distinct(found[owner])
