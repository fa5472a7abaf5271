"""Reading order: which word follows which, along a line and then down a block of lines."""

import numpy as np
from numpy.typing import NDArray

from textspot import ribbons
from textspot.ribbons import Floats

_MAX_SPACE = 1.6  # between the words of a line, in heights
_MAX_LEADING = 2.2  # between the middles of two lines, in heights
_MAX_RATIO = 2.5  # of the heights of neighbours


def reading_order(outlines: Floats) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """An order for word ribbons, and for each place in it whether the text runs on in the next."""
    count = len(outlines)
    if count < 2:
        return np.arange(count), np.zeros(count, bool)
    top, bottom = ribbons.edges(outlines)
    centre = (top + bottom) @ np.array([0.5, 0.5j])  # Complex numbers make turning a division.
    height = np.maximum(ribbons.size(outlines)[1], 1)
    reach = ribbons.bounds(outlines) + height[:, None] * (0.5 * _MAX_SPACE * np.array([-1, -1, 1, 1]))
    one, other = ribbons.touching(reach)
    a, b = np.concatenate([one, other]), np.concatenate([other, one])
    way = np.exp(1j * np.angle(centre[:, -1] - centre[:, 0]))
    size = (height[a] + height[b]) / 2
    alike = np.abs(np.log(height[a] / height[b])) < np.log(_MAX_RATIO)

    step, turn = ribbons.gaps(outlines[a], outlines[b])
    beside = alike & (turn > 0.6) & (np.abs(step.imag) < 0.5)
    beside &= (step.real > -0.8) & (step.real < _MAX_SPACE)
    lines = _chains(count, a[beside], b[beside], np.abs(step[beside]))

    line_of = np.empty(count, np.intp)
    for number, line in enumerate(lines):
        line_of[line] = number
    start, end = ((centre[b, i] - centre[a, 0]) / way[a] for i in (0, -1))
    drop = (start.imag + end.imag) / 2 / size
    under = alike & ((way[b] / way[a]).real > 0.8) & (drop > 0.5) & (drop < _MAX_LEADING) & (line_of[a] != line_of[b])
    under &= (end.real > 0) & (start.real < np.abs(centre[a, -1] - centre[a, 0]))
    blocks = _chains(len(lines), line_of[a[under]], line_of[b[under]], drop[under])

    runs = [[word for line in block for word in lines[line]] for block in blocks]
    runs.sort(key=lambda run: (centre[run[0], 0].imag, centre[run[0], 0].real))
    continued = np.ones(count, bool)
    continued[np.cumsum([len(run) for run in runs]) - 1] = False
    return np.concatenate(runs), continued


def _chains(count: int, before: NDArray[np.intp], after: NDArray[np.intp], cost: Floats) -> list[list[int]]:
    """Link items into chains, cheapest link first, with no forks and no loops."""
    order = np.argsort(cost, kind="stable")
    by_head = {item: [item] for item in range(count)}
    by_tail = dict(by_head)
    for a, b in zip(before[order].tolist(), after[order].tolist(), strict=True):
        if a in by_tail and b in by_head and by_tail[a] is not by_head[b]:
            chain = by_tail.pop(a)
            chain += by_head.pop(b)
            by_tail[chain[-1]] = chain
    return list(by_head.values())
