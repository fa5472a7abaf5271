"""Line evaluation (Bazazian, Karatzas and Bagdanov, 2018), in a strict form and in the authors' lenient one."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import shapely

from textspot import ribbons
from textspot.plugin import (
    DEFAULT_MIN_SCORE,
    Answer,
    Evaluation,
    Example,
    Floats,
    Match,
    Mistake,
    Options,
    Queries,
    Stage,
)
from textspot_plugins.metrics.counting import all_queries, rates, runs, shapes

OVERLAPS = (0.3, 0.5, 0.7)


class LineEvaluator(Stage[Options]):
    """How much of each hit's line lies inside a true word with the query's text. A hit with no line uses its middle."""

    name = "lines"

    def evaluate(self, examples: Sequence[Example], answers: Iterable[Answer]) -> Evaluation:
        queries, right, lenient = all_queries(examples), Counter[float](), []
        reported, true, misses, false_hits = 0, 0, [], []
        for example, answer in zip(examples, answers, strict=True):
            words = [(run, label.polygon) for label in example.labels for run in sorted(runs(label))]
            present = Queries(sorted({run for run, _ in words}), whole_words=True)
            best = {m.query: m for m in sorted(answer.find(present), key=lambda match: match.score)}
            lenient += [
                max(_inside(m, polygon)[0] for run, polygon in words if run == present.texts[q])
                for q, m in best.items()
            ]
            hits = sorted(answer.find(queries, DEFAULT_MIN_SCORE), key=lambda match: -match.score)
            reported, true = reported + len(hits), true + len(words)
            for overlap in OVERLAPS:
                free = dict(enumerate(words))
                for hit in hits:
                    query = queries.texts[hit.query]
                    fits = [i for i, (run, polygon) in free.items() if run == query and _covers(hit, polygon, overlap)]
                    if fits:
                        del free[fits[0]]
                        right[overlap] += 1
                    elif overlap == 0.5:
                        false_hits.append(
                            (-hit.score, Mistake(example.path, hit.polygon, f"{query} scores {hit.score:.2f}"))
                        )
                if overlap == 0.5:
                    misses += [Mistake(example.path, polygon, run) for run, polygon in free.values()]
        figures: dict[str, float] = {}
        for overlap in OVERLAPS:
            figures |= rates(right[overlap], reported, true, "strict_", f"@{overlap}")
        figures |= {f"lenient@{o}": sum(share >= o for share in lenient) / max(len(lenient), 1) for o in OVERLAPS}
        misses.sort(key=lambda mistake: -shapely.Polygon(mistake.polygon).area)
        return Evaluation(figures, {}, misses, [mistake for _, mistake in sorted(false_hits, key=lambda pair: pair[0])])


def _inside(hit: Match, word: Floats) -> tuple[float, float]:
    """The share of a hit's line that lies in a word, and that part's length."""
    points = (
        hit.line if hit.line is not None else np.mean(ribbons.edges(hit.polygon[: len(hit.polygon) // 2 * 2]), axis=0)
    )
    line, shape = shapely.LineString(points), shapes([word])[0]
    length = line.intersection(shape).length
    return (length / line.length if line.length else float(shape.intersects(shapely.Point(points[0])))), length


def _covers(hit: Match, word: Floats, overlap: float) -> bool:
    share, length = _inside(hit, word)
    return share >= overlap and length >= 0.5 * float(max(ribbons.size(word[: len(word) // 2 * 2])))
