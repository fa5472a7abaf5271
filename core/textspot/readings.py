"""From a CTC recogniser's output to `Strips`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from textspot import ribbons
from textspot.alphabet import Alphabet
from textspot.jit import kernel
from textspot.layout import reading_order
from textspot.ribbons import Floats
from textspot.strips import ABSENT, CHOICES, STEPS_PER_NAT, Strips
from textspot.values import Regions

_MAX_COST = 6.5  # nats; a less likely class is left out
_MIN_LETTERS = 0.5
_MIN_LETTERS_OF_OTHERS = 2.5


@dataclass(frozen=True, eq=False)
class Reading:
    """The columns of one strip, cut down to their likeliest classes."""

    classes: NDArray[np.uint16]
    costs: NDArray[np.uint8]
    letters: float  # the expected number of characters
    evidence: float  # the same, with each weighted by how sure the model is of it

    @classmethod
    def from_logits(cls, logits: Floats) -> Self:
        """From (columns, classes) logits."""
        return cls(*_compress(logits, True))

    @classmethod
    def from_probabilities(cls, probabilities: Floats) -> Self:
        """From (columns, classes) probabilities."""
        return cls(*_compress(probabilities, False))


def assemble(alphabet: Alphabet, regions: Regions, readings: Sequence[Reading], margins: Floats) -> Strips:
    """Strips in reading order, without blank regions. Of regions that overlap, all but the best are alternatives.

    The alphabet must hold a space. Outlines are rounded to whole pixels, so an index stores them exactly.
    """
    letters, evidence = np.array([(r.letters, r.evidence) for r in readings]).reshape(-1, 2).T
    ranked = np.argsort(-np.maximum(evidence - 0.45 * letters, 0.05) * regions.scores**3, kind="stable")
    ranked = ranked[letters[ranked] >= _MIN_LETTERS]
    main = ranked[ribbons.unrivalled(regions.polygons[ranked])]
    order, continued = reading_order(regions.polygons[main])
    others = np.setdiff1d(ranked[letters[ranked] >= _MIN_LETTERS_OF_OTHERS], main)
    chosen, continued = np.append(main[order], others), np.append(continued, np.zeros(len(others), bool))
    starts = np.cumsum([0] + [len(readings[i].costs) + 1 for i in chosen])
    classes, costs = np.zeros((starts[-1], CHOICES), np.uint16), np.full((starts[-1], CHOICES), ABSENT, np.uint8)
    classes[:, 0], costs[:, 0] = alphabet.symbols.index(" "), 0
    for i, start, end in zip(chosen, starts, starts[1:], strict=False):
        classes[start : end - 1], costs[start : end - 1] = readings[i].classes, readings[i].costs
    scores, margins = (values[chosen].astype(np.float16).astype(np.float32) for values in (regions.scores, margins))
    return Strips(
        alphabet,
        Regions(regions.polygons[chosen].round(), scores),
        starts,
        classes,
        costs,
        margins,
        continued,
        np.arange(len(chosen)) >= len(main),
    )


@kernel
def _compress(values: Floats, logits: bool) -> tuple[NDArray[np.uint16], NDArray[np.uint8], float, float]:
    columns, count = values.shape
    classes, costs = np.zeros((columns, CHOICES), np.uint16), np.full((columns, CHOICES), ABSENT, np.uint8)
    best = np.empty(CHOICES)
    letters = evidence = 0.0
    previous_class, previous = 0, 0.0
    for t in range(columns):
        peak = values[t].max()
        cut = peak - _MAX_COST if logits else peak * np.exp(-_MAX_COST)
        best[:], total = 0.0, 0.0
        for c in range(count):
            if values[t, c] > cut:
                p = np.exp(values[t, c] - peak) if logits else values[t, c]
                total += p
                k = CHOICES
                while k and p > best[k - 1]:
                    k -= 1
                    if k + 1 < CHOICES:
                        best[k + 1], classes[t, k + 1] = best[k], classes[t, k]
                if k < CHOICES:
                    best[k], classes[t, k] = p, c
        ink, surest, surest_class = 1.0, 0.0, 0
        for k in range(CHOICES):
            if best[k] > 0:
                costs[t, k] = round(-np.log(best[k] / total) * STEPS_PER_NAT)
                if classes[t, k] == 0:
                    ink -= best[k] / total
                elif not surest:
                    surest, surest_class = best[k] / total, classes[t, k]
        fresh = max(ink - previous, 0.0) if surest_class == previous_class else ink  # A repeat is the same character.
        if surest:
            letters += fresh
            evidence += fresh * (surest / max(ink, surest)) ** 2
        previous_class, previous = surest_class, ink
    return classes, costs, letters, evidence
