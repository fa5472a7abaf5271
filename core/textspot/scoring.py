"""The evaluator's contract: what it is given, and what it gives back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, runtime_checkable

from textspot.queries import Queries
from textspot.ribbons import Floats
from textspot.truth import Label
from textspot.values import Match, Regions


@dataclass(frozen=True, eq=False)
class Example:
    """An image with its ground truth, and the words that it is known to draw from, if any."""

    path: Path
    labels: Sequence[Label]
    lexicon: Queries | None = None


class Answer(Protocol):
    """What the system under test, a pipeline or a set of result files, says about one image."""

    def proposals(self) -> Regions:
        """Candidate regions, best first."""

    def words(self) -> Sequence[Label]:
        """The words that it reports, best first, spelt from the example's lexicon if there is one."""

    def find(self, queries: Queries, min_score: float = 0.0) -> Sequence[Match]:
        """Its matches for some queries."""


@dataclass(frozen=True, eq=False)
class Mistake:
    """A miss or a false hit, for the report."""

    path: Path
    polygon: Floats
    note: str


@dataclass(frozen=True)
class Curve:
    """Points to plot. With `logarithmic`, the x axis is."""

    x_label: str
    y_label: str
    points: Sequence[tuple[float, float]]
    logarithmic: bool = False


@dataclass(frozen=True)
class Evaluation:
    """Figures by name, and what explains them. Mistakes come worst first."""

    figures: Mapping[str, float]
    curves: Mapping[str, Curve] = field(default_factory=dict)
    misses: Sequence[Mistake] = ()
    false_hits: Sequence[Mistake] = ()


@runtime_checkable
class Evaluator(Protocol):
    """Turns results and ground truth into figures."""

    def evaluate(self, examples: Sequence[Example], answers: Iterable[Answer]) -> Evaluation:
        """`answers` come one for each example, in order, and only once."""
