"""Character probabilities along each word: the description that the default pipeline gives and the index stores."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from textspot import ribbons
from textspot.descriptions import Description
from textspot.ribbons import Floats
from textspot.values import Match

CHOICES = 5  # the classes kept for each column
ABSENT = 255
STEPS_PER_NAT = 3
PROBABILITY = np.exp(-np.arange(256, dtype=np.float32) / STEPS_PER_NAT) * (np.arange(256) != ABSENT)


@dataclass(frozen=True, eq=False)
class Strips(Description):
    """Each region as a row of CTC columns, which keep their likeliest classes rather than one guess.

    The regions are in reading order, and each one's columns end in an added space, so a phrase is one run of columns.
    """

    starts: NDArray[np.int64]  # (regions + 1,): each region's first column
    classes: NDArray[np.uint16]  # (columns, CHOICES), likeliest first
    costs: NDArray[np.uint8]  # (columns, CHOICES): indices into PROBABILITY
    margins: Floats  # (regions,): how far the columns reach past either end, as a share of the length
    continued: NDArray[np.bool_]  # (regions,): whether the text runs on in the next region
    alternative: NDArray[np.bool_]  # (regions,): a second outline of some text, which is searched but not read out

    def words(self) -> list[Match]:
        """The likeliest reading, cut at spaces."""
        found = []
        for region in np.flatnonzero(~self.alternative).tolist():
            columns, symbols = self._reading(region)
            first = 0
            for last, symbol in enumerate([*symbols, " "]):
                if symbol == " ":
                    if last > first:
                        sure = float(self._certainty(columns[first:last]).mean() * self.regions.scores[region])
                        found.append(self.match(0, sure**0.5, columns[first], columns[last - 1]))
                    first = last + 1
        return found

    def match(self, query: int, score: float, first: int, last: int) -> Match:
        """A match of the characters from one column to another. Its text is the reading of the words that hold them."""
        begin, end = bisect_right(self._starts, first) - 1, bisect_right(self._starts, last) - 1
        if begin == end:
            return Match(query, score, *self._locate_in(begin, first, last), region=begin)
        parts, texts = zip(*(self._locate_in(region, first, last) for region in range(begin, end + 1)), strict=True)
        return Match(query, score, ribbons.around(np.concatenate(parts), parts[0]), " ".join(texts), region=begin)

    def _locate_in(self, region: int, first: int, last: int) -> tuple[Floats, str]:
        columns, symbols = self._reading(region)
        low, high = bisect_left(columns, first - 1), bisect_right(columns, last + 1)
        if (place := self._places.get((region, low, high))) is None:
            place = self._places[region, low, high] = self._place(region, columns, symbols, low, high)
        return place

    def _place(self, region: int, columns: list[int], symbols: list[str], low: int, high: int) -> tuple[Floats, str]:
        while low < high and symbols[low] == " ":
            low += 1
        while low < high and symbols[high - 1] == " ":
            high -= 1
        ribbon = self._outlines[region]
        if low >= high or (low, high) == (0, len(columns)):
            return ribbon, "".join(symbols)
        origin, count = self._starts[region], self._starts[region + 1] - self._starts[region] - 1
        margin, pitch = float(self.margins[region]), (columns[-1] - columns[0]) / (len(columns) - 1)

        def share(column: float) -> float:
            return min(max((column + 0.5 - origin) / count * (1 + 2 * margin) - margin, 0.0), 1.0)

        start = share(columns[low] - 0.7 * pitch) if low else 0.0
        end = share(columns[high - 1] + 0.7 * pitch) if high < len(columns) else 1.0
        before, after = "".join(symbols[:low]).rpartition(" ")[2], "".join(symbols[high:]).partition(" ")[0]
        return ribbons.section(ribbon, start, end), before + "".join(symbols[low:high]) + after

    def _reading(self, region: int) -> tuple[list[int], list[str]]:
        """The characters of a region's best path, with the middle column of each. No spaces stand at its ends."""
        if region not in self._readings:
            origin, previous = self._starts[region], 0
            runs: list[list[int]] = []
            for column, best in enumerate(self.classes[origin : self._starts[region + 1], 0].tolist(), origin):
                if runs and best and best == previous:
                    runs[-1][1] = column
                elif best and (runs or self.alphabet.symbols[best] != " "):
                    runs.append([column, column, best])
                previous = best
            while runs and self.alphabet.symbols[runs[-1][2]] == " ":
                runs.pop()
            self._readings[region] = [(a + b) // 2 for a, b, _ in runs], [self.alphabet.symbols[c] for *_, c in runs]
        return self._readings[region]

    def _certainty(self, columns: list[int]) -> Floats:
        """How sure the model is of the character in each column, whatever its case, if there is one at all."""
        classes, probability = self.classes[columns], PROBABILITY[self.costs[columns]]
        folded = self.alphabet.folded
        same = [[folded[c] == folded[row[0]] for c in row] for row in classes.tolist()]
        return np.asarray((probability * same).sum(axis=1) / (probability * (classes > 0)).sum(axis=1), np.float32)

    @cached_property
    def _outlines(self) -> list[Floats]:
        return ribbons.simplified(self.regions.polygons)

    @cached_property
    def _starts(self) -> list[int]:
        return list(self.starts.tolist())

    @cached_property
    def _readings(self) -> dict[int, tuple[list[int], list[str]]]:
        return {}

    @cached_property
    def _places(self) -> dict[tuple[int, int, int], tuple[Floats, str]]:
        return {}
