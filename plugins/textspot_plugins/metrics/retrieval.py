"""Retrieval: for each word of a data set, how well the images that hold it are ranked."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from textspot.plugin import DEFAULT_MIN_SCORE, Answer, Curve, Evaluation, Example, Floats, Mistake, Options, Stage
from textspot_plugins.metrics.counting import all_queries, rates, runs


def precision_and_recall(relevant: NDArray[np.bool_], scores: Floats) -> tuple[Floats, Floats]:
    """Both, at each distinct score from the highest down."""
    order = np.argsort(-scores, kind="stable")
    steps = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
    found = np.cumsum(relevant[order])[steps]
    return found / (steps + 1), found / max(found[-1], 1)


def average_precision(relevant: NDArray[np.bool_], scores: Floats) -> float:
    """Non-interpolated average precision, with tied scores as one step."""
    precision, recall = precision_and_recall(relevant, scores)
    return float(precision @ np.diff(recall, prepend=0))


class Retrieval(Stage[Options]):
    """Mean average precision over all queries and over the commonest, and precision and recall at the default score."""

    name = "retrieval"

    def evaluate(self, examples: Sequence[Example], answers: Iterable[Answer]) -> Evaluation:
        queries = all_queries(examples)
        row_of = {query: row for row, query in enumerate(queries.texts)}
        scores = np.zeros((len(queries), len(examples)))
        relevant = np.zeros(scores.shape, bool)
        misses, false_hits = [], []
        for column, (example, answer) in enumerate(zip(examples, answers, strict=True)):
            true = {row_of[run]: label for label in example.labels for run in runs(label)}
            relevant[list(true), column] = True
            best = {match.query: match for match in sorted(answer.find(queries), key=lambda match: match.score)}
            for row, match in best.items():
                scores[row, column] = match.score
                if match.score >= DEFAULT_MIN_SCORE and row not in true:
                    note = f"{queries.texts[row]} scores {match.score:.2f}"
                    false_hits.append((-match.score, Mistake(example.path, match.polygon, note)))
            for row, label in true.items():
                if (score := scores[row, column]) < DEFAULT_MIN_SCORE:
                    misses.append(
                        (score, Mistake(example.path, label.polygon, f"{queries.texts[row]} scores {score:.2g}"))
                    )
        averages = np.array(list(map(average_precision, relevant, scores)))
        commonest = np.argsort(-relevant.sum(axis=1), kind="stable")
        figures = {
            name: float(averages[commonest[:top]].mean()) if len(queries) else 0.0
            for name, top in (("map", None), ("map_top100", 100), ("map_top60", 60))
        }
        shown = scores >= DEFAULT_MIN_SCORE
        figures |= rates(int((shown & relevant).sum()), int(shown.sum()), int(relevant.sum())) | {
            "queries": len(queries)
        }
        precision, recall = precision_and_recall(np.append(relevant, False), np.append(scores, 0))
        thinned = np.unique(recall.round(3), return_index=True)[1]
        curve = Curve(
            "recall", "precision", list(zip(recall[thinned].tolist(), precision[thinned].tolist(), strict=True))
        )
        worst = ([mistake for _, mistake in sorted(found, key=lambda pair: pair[0])] for found in (misses, false_hits))
        return Evaluation(figures, {"(query, image) pairs": curve}, *worst)
