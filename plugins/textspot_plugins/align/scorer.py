"""The alignment scorer, with its calibration."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from textspot.plugin import (
    FAINT_SCORE,
    PROBABILITY,
    Alphabet,
    Floats,
    Lines,
    Match,
    Options,
    Queries,
    Stage,
    Strips,
    is_letter,
    letters_worth,
)
from textspot_plugins.align import ctc

_SKIP_SPACE, _SKIP_MARK = 0.1, 0.01  # the weights at which a query's space or punctuation may be missing
_HOPELESS = 1e-4  # No lower score is reported.
_CERTAIN = 1.02  # A little over 1, so that no alignment has infinite odds.
# A longer query is less likely to match by chance. The credit stops short of paying for a letter that is plainly wrong.
_LENGTHS = 3, 8
_INSIDE_PENALTY = 0.5  # in log odds: there are more ways to match inside a word by chance


class Calibration(Options):
    """Weights for the log odds that a match is right. `benchmarks/calibrate.py` fits them."""

    bias: float = -4.70
    alignment: float = Field(0.77, gt=0)
    length: float = 3.74
    region: float = Field(1.45, ge=0)


class AlignOptions(Options):
    """Options of the `align` scorer."""

    temperature: float = Field(1.1, gt=0.1, le=10)
    """Above 1, this softens an overconfident reader's probabilities."""
    floor: float = Field(1e-3, gt=0, lt=0.1)
    """The least probability of any character in any column: the price of a misread letter."""
    unspaced: float = Field(0.01, ge=0, le=1)
    """The weight of a whole word's end where the reader saw no gap."""
    calibration: Calibration = Calibration()
    """Weights on the logs of the `alignment`'s odds, the query's `length` and the `region`'s score."""


@dataclass(frozen=True)
class _Encoded:
    """Queries as runs of slots in a table."""

    slots: int
    slot_of: ctc.Ints  # for each class of the alphabet, or -1
    separates: NDArray[np.bool_]  # likewise
    codes: ctc.Ints
    skips: Floats
    offsets: ctc.Ints
    log_lengths: Floats
    words: ctc.Ints  # the queries that lie within one region
    phrases: ctc.Ints  # and those that may span several


class Alignment(Stage[AlignOptions]):
    """Aligns the query against the character probabilities, so a word that is misread is still found."""

    name = "align"
    needs = ("strips",)

    def score(self, description: Strips, queries: Queries, lines: Lines, min_score: float) -> Iterator[Match]:
        if not len(description.regions):
            return
        found = self.features(description, queries, max(min_score, _HOPELESS), whole=True)
        scores = _sigmoid(self._log_odds(found))
        if not queries.whole_words:
            inside = self.features(description, queries, max(min_score, _HOPELESS), whole=False)
            partial = _sigmoid(self._log_odds(inside) - _INSIDE_PENALTY)
            # Squeezed to just over a half, so that they rank below whole words and still show by default.
            found, scores = np.vstack([found, inside]), np.hstack([scores, np.minimum(partial, 0.45 + 0.1 * partial)])
        order = np.argsort(-scores, kind="stable")
        order = order[scores[order] >= max(min_score, _HOPELESS)]
        seen = set()
        for (query, first, last), score in zip(
            found[order, :3].astype(int).tolist(), scores[order].tolist(), strict=True
        ):
            if score >= FAINT_SCORE or query not in seen:
                seen.add(query)
                yield description.match(query, score, first, last)

    def features(self, strips: Strips, queries: Queries, min_score: float, *, whole: bool) -> Floats:
        """A row for each occurrence that might reach a score: query, first and last column, and the three logs."""
        options, weights, encoded = self.options, self.options.calibration, _encode(queries, strips.alphabet)
        likelihood = PROBABILITY ** (1 / options.temperature)
        table = ctc.tabulate(
            strips.classes, strips.costs, likelihood, encoded.slot_of, encoded.separates, encoded.slots, options.floor
        )
        needed = np.log(min_score / max(1 - min_score, 1e-9)) - weights.bias - weights.length * encoded.log_lengths
        floors = _CERTAIN * _sigmoid(np.clip(needed / weights.alignment, -80, 80))
        found, unspaced = [], options.unspaced if whole else 1.0
        for chosen, cuts in (encoded.words, slice(None)), (encoded.phrases, np.append(True, ~strips.continued)):
            if len(chosen):
                spans = np.stack([strips.starts[cuts][:-1], strips.starts[cuts][1:]], axis=1)
                found.append(
                    ctc.search(table, spans, encoded.codes, encoded.skips, encoded.offsets, chosen, floors, unspaced)
                )
        rows = np.concatenate([np.zeros((0, 4)), *found])
        region = strips.regions.scores[np.searchsorted(strips.starts, rows[:, 1], "right") - 1]
        logs = (
            np.log(rows[:, 3] / (_CERTAIN - rows[:, 3])),
            encoded.log_lengths[rows[:, 0].astype(int)],
            np.log(np.maximum(region, 0.01)),
        )
        return np.column_stack([rows[:, :3], *logs])

    def _log_odds(self, features: Floats) -> Floats:
        weights = self.options.calibration
        return weights.bias + features[:, 3:] @ np.array([weights.alignment, weights.length, weights.region])


def _sigmoid(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds))


@lru_cache(maxsize=16)
def _encode(queries: Queries, alphabet: Alphabet) -> _Encoded:
    text = "".join(queries.folded)
    slots = {"": ctc.BLANK, " ": ctc.SEPARATOR}
    for character in dict.fromkeys(text):
        slots.setdefault(character, len(slots))
    skip = {c: 0.0 if not c or is_letter(c) else _SKIP_SPACE if c == " " else _SKIP_MARK for c in slots}
    skip |= {c: 1.0 for c in slots if skip[c] and c not in alphabet.characters}  # a mark that the model cannot read
    codes = np.array([slots[character] for character in text], np.int64)
    lengths = np.array([len(query) for query in queries.folded], np.int64)
    spaced = np.array([" " in query for query in queries.folded], bool)
    return _Encoded(
        len(slots),
        np.array([-1 if c == " " else slots.get(c, -1) for c in alphabet.folded], np.int64),
        np.array([bool(c) and not is_letter(c) for c in alphabet.folded]),
        codes,
        np.array(list(skip.values()))[codes],
        np.append(0, np.cumsum(lengths)),
        np.log(np.clip([letters_worth(query) for query in queries.folded], *_LENGTHS)),
        np.flatnonzero(~spaced),
        np.flatnonzero(spaced),
    )
