"""The ICDAR 2015 competition's three tasks."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import shapely

from textspot.plugin import Answer, Evaluation, Example, Label, Mistake, Options, Stage
from textspot_plugins.metrics.counting import rates, shapes

_SYMBOLS = "!?.:,*\"()·[]/'"
_SPOTTABLE = re.compile("[A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u01bf\u01c4-\u027f\u0386\u0388-\u03ff-]{3,}")


class Localisation(Stage[Options]):
    """Precision, recall and H-mean of outlines, at an IoU above 0.5."""

    name = "localisation"

    def target(self, label: Label) -> str | None:
        """The text to compare with, or None for a word that does not count."""
        return label.text if label.readable else None

    def agrees(self, truth: str, read: str) -> bool:
        """Whether a matched word's text is right."""
        return True

    def evaluate(self, examples: Sequence[Example], answers: Iterable[Answer]) -> Evaluation:
        right, misses, false_hits = 0, [], []
        for example, answer in zip(examples, answers, strict=True):
            for truth, word in self._pairs(example.labels, answer.words()):
                if truth and word and self.agrees(self.target(truth) or "", word.text):
                    right += 1
                    continue
                if truth:
                    note = f"{truth.text}: " + (f"read as {word.text}" if word else "not found")
                    misses.append(Mistake(example.path, truth.polygon, note))
                if word:
                    note = (word.text or "a region") + (f": should be {truth.text}" if truth else ": matches no word")
                    false_hits.append(Mistake(example.path, word.polygon, note))
        for mistakes in misses, false_hits:  # The larger a word is, the less excuse there is.
            mistakes.sort(key=lambda mistake: -shapely.Polygon(mistake.polygon).area)
        return Evaluation(rates(right, right + len(false_hits), right + len(misses)), {}, misses, false_hits)

    def _pairs(self, labels: Sequence[Label], words: Sequence[Label]) -> Iterator[tuple[Label | None, Label | None]]:
        """Each true word that counts with its detection, if any; then the detections that count and have no word."""
        true, found = shapes([label.polygon for label in labels]), shapes([word.polygon for word in words])
        shared = np.zeros((len(true), len(found)))
        rows, columns = shapely.STRtree(found).query(true)
        shared[rows, columns] = shapely.area(shapely.intersection(true[rows], found[columns]))
        counts = np.array([self.target(label) is not None for label in labels], bool)
        free = ~(shared[~counts] > 0.5 * shapely.area(found)).any(axis=0)
        close = shared > 0.5 * (shapely.area(true)[:, None] + shapely.area(found) - shared)
        for row in np.flatnonzero(counts).tolist():
            first = np.flatnonzero(close[row] & free)[:1]
            free[first] = False
            yield labels[row], words[first[0]] if len(first) else None
        yield from ((None, words[column]) for column in np.flatnonzero(free).tolist())


class EndToEnd(Localisation):
    """As localisation, and the text must agree, but for its case and one symbol at either end."""

    name = "end-to-end"

    def agrees(self, truth: str, read: str) -> bool:
        truth = truth.upper()
        starts = (0, 1) if truth.startswith(tuple(_SYMBOLS)) else (0,)
        ends = (None, -1) if truth.endswith(tuple(_SYMBOLS)) else (None,)
        return any(truth[start:end] == read.upper() for start in starts for end in ends)


class WordSpotting(Localisation):
    """As end-to-end, but only plain words of three or more letters count."""

    name = "word-spotting"

    def target(self, label: Label) -> str | None:
        text = re.sub("'[sS]$", "", label.text).strip("-").translate(dict.fromkeys(map(ord, _SYMBOLS), " ")).strip()
        return text if _SPOTTABLE.fullmatch(text) else None

    def agrees(self, truth: str, read: str) -> bool:
        return truth.upper() == read.upper()
