"""Signatures, which let a search pass over nearly every word unread. Their layout is part of the index format.

A region's signature is two Bloom filters of 128 bits over the pairs of letters in it:
one of the pairs that are likely, and one of those that are at all possible. No pair is less likely than a match that
holds it, and the longer a query is, the less likely its match need be.
"""

from functools import lru_cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from textspot.alphabet import Alphabet, is_letter, letters_worth
from textspot.jit import kernel
from textspot.ribbons import Floats
from textspot.strips import PROBABILITY, Strips

WORDS = 4  # of 64 bits
LEAST_SCORE = 0.45  # Matches that score lower may rest on pairs that have no bits.
_LIKELY, _POSSIBLE = 0.12, 0.008
_BUCKETS = 128 * 128  # A pair's bucket names its two likely bits and its possible one.
Bits = NDArray[np.uint64]


def sign(strips: Strips) -> Bits:
    """The signature of each region, (regions, WORDS)."""
    return _sign(strips.starts, _codes(strips.alphabet)[strips.classes], PROBABILITY[strips.costs])


def candidates(signatures: Bits, query: str) -> list[NDArray[np.intp]]:
    """For each word of a folded query, the regions that may hold it."""
    weight = letters_worth(query)
    unlikely = 0 if weight < 5 else weight // 2 - 1
    impossible = 2 * (weight // 9)
    words = ["".join(run) for letters, run in groupby(query, is_letter) if letters]
    return [
        _screen(signatures, np.array(list(map(ord, word)), np.int64), unlikely, impossible) for word in words or [""]
    ]


@lru_cache(maxsize=4)
def _codes(alphabet: Alphabet) -> NDArray[np.int64]:
    return np.array([ord(c) if c and is_letter(c) else 0 for c in alphabet.folded])


@kernel
def _bucket(one: int, other: int) -> int:
    return (((one * 8191 + other) % 1_000_003 * 2654435761) >> 15) % _BUCKETS


@kernel
def _mark(bits: Bits, bucket: int, likely: bool) -> None:
    for bit in (bucket % 128, bucket // 128) if likely else (128 + bucket % 127, 128 + bucket % 127):
        bits[bit // 64] |= np.uint64(1) << np.uint64(bit % 64)


@kernel
def _screen(signatures: Bits, word: NDArray[np.int64], unlikely: int, impossible: int) -> NDArray[np.intp]:
    """The regions that lack at most so many of a word's pairs, in each filter."""
    masks = np.zeros((max(len(word) - 1, 0), WORDS), np.uint64)
    for i in range(len(masks)):
        _mark(masks[i], _bucket(word[i], word[i + 1]), True)
        _mark(masks[i], _bucket(word[i], word[i + 1]), False)
    kept = np.empty(len(signatures), np.bool_)
    for r in range(len(signatures)):
        a, b, c, d = ~signatures[r, 0], ~signatures[r, 1], ~signatures[r, 2], ~signatures[r, 3]
        doubtful = absent = 0
        for i in range(len(masks)):
            doubtful += (a & masks[i, 0] | b & masks[i, 1]) != 0
            absent += (c & masks[i, 2] | d & masks[i, 3]) != 0
        kept[r] = (doubtful <= unlikely) & (absent <= impossible)
    return np.flatnonzero(kept)


@kernel
def _sign(starts: NDArray[np.int64], codes: NDArray[np.int64], probability: Floats) -> Bits:
    signatures = np.zeros((len(starts) - 1, WORDS), np.uint64)
    mass = np.empty(_BUCKETS, np.float32)
    for region in range(len(signatures)):
        mass[:] = 0
        for t in range(starts[region], starts[region + 1]):
            for k in range(codes.shape[1]):
                reach = probability[t, k] if codes[t, k] else 0.0  # that this letter is here, with none since column s
                for s in range(t - 1, starts[region] - 1, -1):
                    if reach < _POSSIBLE / 20:
                        break
                    gap = 0.0
                    for j in range(codes.shape[1]):
                        if codes[s, j]:
                            bucket = _bucket(codes[s, j], codes[t, k])
                            held = s == t - 1 and codes[s, j] == codes[t, k]  # one letter, two columns wide
                            mass[bucket] += reach * probability[s, j] * (0.02 if held else 1)
                            if mass[bucket] >= _POSSIBLE:
                                _mark(signatures[region], bucket, False)
                            if mass[bucket] >= _LIKELY:
                                _mark(signatures[region], bucket, True)
                        else:
                            gap += probability[s, j]
                    reach *= gap
    return signatures
