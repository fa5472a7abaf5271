"""From a word to its PHOC (Almazán et al., 2014) and its Soft-PHOC (Bazazian, Karatzas and Bagdanov, 2018)."""

import string
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from textspot.plugin import Alphabet, Floats, fold

ALPHABET = Alphabet(("", *string.ascii_lowercase, *string.digits, "#"))  # The last stands for any other symbol.
CLASSES = len(ALPHABET)
LEVELS = (2, 3, 4, 5)
PHOC_SIZE = sum(LEVELS) * (CLASSES - 2)
ROWS = 8  # of the dense maps of one strip


def classes(word: str) -> list[int]:
    """The class of each character."""
    return [ALPHABET.symbols.index(c) if c in ALPHABET.characters else CLASSES - 1 for c in fold(word)]


def phoc(word: str) -> Floats:
    """Which letters and digits lie in which parts of a word. Each marks a part that holds at least half of it."""
    letters = [c - 1 for c in classes(word) if c < CLASSES - 1]
    vector, n, part = np.zeros((sum(LEVELS), CLASSES - 2), np.float32), len(letters), 0
    for level in LEVELS:
        for k in range(level):
            for p, letter in enumerate(letters):  # Lengths are in units of 1 / (n level), so they are exact.
                if 2 * (min((p + 1) * level, (k + 1) * n) - max(p * level, k * n)) >= level:
                    vector[part, letter] = 1
            part += 1
    return vector.ravel()


def soft_phoc(word: str, positions: ArrayLike) -> Floats:
    """The class probabilities, (positions, CLASSES), at shares of a word's length from 0 to 1."""
    letters = classes(word)
    return position_weights(len(letters), positions) @ np.eye(CLASSES, dtype=np.float32)[letters]


def position_weights(n: int, positions: ArrayLike) -> Floats:
    """What each character of a word of n adds at some positions, (positions, n)."""
    levels = np.arange(1, n + 1)
    bins = np.clip(np.multiply.outer(np.asarray(positions), levels).astype(int), 0, levels - 1)
    return np.asarray(_bin_weights(n)[levels - 1, bins].sum(axis=-2))


@lru_cache(maxsize=64)
def _bin_weights(n: int) -> Floats:
    """[level - 1, bin, character]: the level times the length that the bin and the character share, over n."""
    level, k, p = np.ogrid[1 : n + 1, :n, :n]
    shared = np.minimum((p + 1) / n, (k + 1) / level) - np.maximum(p / n, k / level)
    return np.asarray(level * shared.clip(0) / n, np.float32)
