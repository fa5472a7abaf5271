"""The probability that a run of CTC columns spells a query, summed over every alignment.

A table has a row for each column of the strips, and a slot for the blank, for any separator, and for each character
that the queries use.
"""

import numpy as np
from numpy.typing import NDArray

from textspot.jit import kernel
from textspot.plugin import Floats

BLANK, SEPARATOR = 0, 1
STRAY_SEPARATOR = 0.02  # the weight of a space or a mark inside a query's word, as in "S A L E" or "don't"
MERGED_DOUBLE = 0.02  # the weight of a double letter that shows no gap
Ints = NDArray[np.int64]


@kernel
def tabulate(classes: NDArray[np.uint16], costs: NDArray[np.uint8], likelihood: Floats, slot_of: Ints,
             separates: NDArray[np.bool_], slots: int, floor: float) -> NDArray[np.float32]:  # fmt: skip
    """The table for some strips. Every slot keeps at least `floor`, so that one misread letter is not fatal."""
    table = np.full((len(classes), slots), floor, np.float32)
    for t in range(len(classes)):
        total = 1e-9
        for k in range(classes.shape[1]):
            total += likelihood[costs[t, k]]
        for k in range(classes.shape[1]):
            c, p = classes[t, k], likelihood[costs[t, k]] / total * (1 - floor)
            if slot_of[c] >= 0:
                table[t, slot_of[c]] += p
            if separates[c]:
                table[t, SEPARATOR] += p
    return table


@kernel
def forward(table: Floats, query: Ints, skips: Floats, unspaced: float, ends: Floats, origins: Ints) -> None:
    """Set `ends[t]` to the probability that the query's last character ends in row t, and `origins[t]` to its start.

    A character may be left out, at the weight in `skips`. `unspaced` is the weight of an end that meets no separator.
    """
    rows, length = len(table), len(query)
    on, after = np.zeros(length), np.zeros(length)  # in a character, and in the blanks after it
    on_since, after_since = np.zeros(length, np.int64), np.zeros(length, np.int64)
    boundary = 1.0
    for t in range(rows):
        row = table[t]
        pause = row[BLANK] + STRAY_SEPARATOR * row[SEPARATOR]
        arriving = max(boundary, unspaced * (1.0 - table[t - 1, query[0]])) if t else 1.0
        since, done, done_since = t, 0.0, t
        for j in range(length):
            was_on, was_after, was_on_since, was_after_since = on[j], after[j], on_since[j], after_since[j]
            on[j] = (was_on + arriving) * row[query[j]]
            on_since[j] = was_on_since if was_on > arriving else since
            after[j] = (was_on + was_after) * pause
            after_since[j] = was_on_since if was_on > was_after else was_after_since
            done *= skips[j]
            done_since, done = on_since[j] if on[j] > done else done_since, done + on[j]
            direct = was_on * (MERGED_DOUBLE if j + 1 < length and query[j + 1] == query[j] else 1.0)
            arriving *= skips[j]
            if direct + was_after > arriving:
                since = was_on_since if direct > was_after else was_after_since
            arriving += direct + was_after
        ends[t], origins[t] = done, done_since
        boundary = boundary * row[BLANK] + row[SEPARATOR]
    boundary = 1.0
    for t in range(rows - 1, -1, -1):
        ends[t] *= max(boundary, unspaced * (1.0 - table[t + 1, query[-1]])) if t + 1 < rows else 1.0
        boundary = boundary * table[t, BLANK] + table[t, SEPARATOR]


@kernel
def search(table: Floats, spans: Ints, codes: Ints, skips: Floats, offsets: Ints, chosen: Ints, floors: Floats,
           unspaced: float) -> NDArray[np.float64]:  # fmt: skip
    """Every occurrence of the `chosen` queries within any (first, end) span of rows, at `floors[query]` or above.

    Each is (query, first row, last row, probability).
    """
    found, count = np.empty((64, 4)), 0
    ends, origins, mass = np.empty(len(table)), np.empty(len(table), np.int64), np.empty(table.shape[1])
    for span in range(len(spans)):
        first, rows = spans[span, 0], spans[span, 1] - spans[span, 0]
        part = table[first : first + rows]
        mass[:] = 0
        for t in range(rows):
            for slot in range(len(mass)):
                mass[slot] += part[t, slot]
        for q in chosen:
            bound = 1.0  # Each character must be somewhere: this rejects nearly every query in a few steps.
            for j in range(offsets[q], offsets[q + 1]):
                bound *= min(mass[codes[j]] + skips[j], 1.0)
                if bound < floors[q]:
                    break
            if bound < floors[q]:
                continue
            forward(
                part, codes[offsets[q] : offsets[q + 1]], skips[offsets[q] : offsets[q + 1]], unspaced, ends, origins
            )
            while True:  # The likeliest end, with the other ends of the same occurrence; then the next likeliest.
                peak = 0
                for t in range(rows):
                    peak = t if ends[t] > ends[peak] else peak
                if ends[peak] <= floors[q] / 4:
                    break
                total = 0.0
                for t in range(origins[peak], min(2 * peak - origins[peak] + 8, rows)):
                    if origins[t] <= peak:
                        total, ends[t] = total + ends[t], 0.0
                if total >= floors[q]:
                    if count == len(found):
                        found = np.concatenate((found, found))
                    found[count, 0], found[count, 1] = q, first + origins[peak]
                    found[count, 2], found[count, 3] = first + peak, min(total, 1.0)
                    count += 1
    return found[:count]
