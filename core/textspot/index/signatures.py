"""Signatures, which let a search pass over nearly every word unread. This is part of the index format.

A region's signature has a bit for each pair of characters that could stand side by side in it, with a space for a
word's end. A match holds each pair of its query, and no pair is less likely than the whole match.
"""

from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from textspot.alphabet import Alphabet, is_letter
from textspot.jit import kernel
from textspot.ribbons import Floats
from textspot.strips import PROBABILITY, Strips

WORDS = 3  # of 64 bits
LEAST_SCORE = 0.4  # Matches that score lower may rest on pairs that have no bit.
_LEAST_PAIR = 0.003
_SPACE = 32
Bits = NDArray[np.uint64]


def sign(strips: Strips) -> Bits:
    """The signature of each region, (regions, WORDS)."""
    return _sign(strips.starts, _codes(strips.alphabet)[strips.classes], PROBABILITY[strips.costs])


def candidates(signatures: Bits, query: str, *, whole: bool) -> list[NDArray[np.intp]]:
    """For each word of a folded query, the regions that may hold it. `signatures` is (WORDS, regions)."""
    found = []
    words = ["".join(run) for letters, run in groupby(query, is_letter) if letters]
    for word in [f" {words[0]} "] if whole and words == [query] else words:
        mask = [0] * WORDS
        for one, other in pairwise(word):
            bit = _bit.py_func(ord(one), ord(other))  # type: ignore[attr-defined]
            mask[bit // 64] |= 1 << bit % 64
        holds = np.ones(signatures.shape[1], bool)
        for row, bits in zip(signatures, np.array(mask, np.uint64), strict=True):
            if bits:
                holds &= row & bits == bits
        found.append(np.flatnonzero(holds))
    return found or [np.arange(signatures.shape[1])]


@lru_cache(maxsize=4)
def _codes(alphabet: Alphabet) -> NDArray[np.int64]:
    return np.array([0 if not c else ord(c) if is_letter(c) else _SPACE for c in alphabet.folded])


@kernel
def _bit(one: int, other: int) -> int:
    return (((one * 8191 + other) % 1_000_003 * 2654435761) >> 15) % (64 * WORDS)


@kernel
def _sign(starts: NDArray[np.int64], codes: NDArray[np.int64], probability: Floats) -> Bits:
    signatures = np.zeros((len(starts) - 1, WORDS), np.uint64)
    mass = np.empty(64 * WORDS)
    for region in range(len(signatures)):
        mass[:] = 0
        for t in range(starts[region], starts[region + 1]):
            for k in range(codes.shape[1]):
                if not codes[t, k]:
                    continue
                reach = probability[t, k]  # that this character is here, with nothing else since column s
                for s in range(t - 1, starts[region] - 1, -1):
                    blank = 0.0
                    for j in range(codes.shape[1]):
                        if codes[s, j]:
                            repeat = s == t - 1 and codes[s, j] == codes[t, k]
                            mass[_bit(codes[s, j], codes[t, k])] += reach * probability[s, j] * (0.02 if repeat else 1)
                        blank += probability[s, j] * (1 if not codes[s, j] else 0.02 if codes[s, j] == _SPACE else 0)
                    reach *= blank
                    if reach < _LEAST_PAIR / 10:
                        break
                else:
                    mass[_bit(_SPACE, codes[t, k])] += reach
        for bit in range(len(mass)):
            if mass[bit] >= _LEAST_PAIR:
                signatures[region, bit // 64] |= np.uint64(1) << np.uint64(bit % 64)
    return signatures
