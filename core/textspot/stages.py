"""The contract of each kind of stage. With `pipeline.py`, this is the whole system.

    LOOK, once per frame:   restorer -> detector -> proposer <-> pruner -> descriptor
    MATCH, once per query:  line proposer -> scorer

One instance of a stage serves every worker thread at once, so it must keep no state between calls.
"""

from collections.abc import Iterable
from typing import Any, ClassVar, Generic, Protocol, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from textspot.alphabet import Alphabet
from textspot.descriptions import Description
from textspot.inference import Context
from textspot.queries import Queries
from textspot.ribbons import Floats
from textspot.values import Frame, Lines, Match, Regions, TextMap


class Options(BaseModel):
    """The base of a stage's options. Each field's docstring goes into the reference and the JSON Schema.

    A `Path` option that is relative starts from the spec file that sets it.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )


OptionsT = TypeVar("OptionsT", bound=Options)
DescriptionT_contra = TypeVar("DescriptionT_contra", bound=Description, contravariant=True)


class Stage(Generic[OptionsT]):
    """The base of every stage: `class Mine(Stage[MyOptions])`. Load weights in `__init__`, never on import.

    `needs` and `gives` let a pipeline be checked before anything loads. Every detector gives "text map", every
    proposer "regions" and every line proposer "lines". A descriptor names its kind of description, such as "strips".
    """

    name: ClassVar[str]
    needs: ClassVar[tuple[str, ...]] = ()
    gives: ClassVar[tuple[str, ...]] = ()
    options_model: ClassVar[type[Options]] = Options

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        for base in vars(cls).get("__orig_bases__", ()):
            for argument in getattr(base, "__args__", ()):
                if isinstance(argument, type) and issubclass(argument, Options):
                    cls.options_model = argument

    def __init__(self, options: OptionsT, context: Context) -> None:
        self.options, self.context = options, context


class Screen:
    """What an early pruner offers a proposer, so that it can skip work. This one lets everything through."""

    def windows(self, frame: Frame) -> NDArray[np.intp]:
        """The (x0, y0, x1, y1) parts of the frame that are worth looking at."""
        return np.array([[0, 0, *frame.size]])

    def keep(self, boxes: Floats) -> NDArray[np.bool_]:
        """Which (x0, y0, x1, y1) boxes, of words or of their parts, are worth keeping."""
        return np.ones(len(boxes), bool)


@runtime_checkable
class Restorer(Protocol):
    """Cleans a frame."""

    def restore(self, frame: Frame) -> Frame:
        """A frame of the same size."""


@runtime_checkable
class Detector(Protocol):
    """Says where text is."""

    def detect(self, frame: Frame) -> TextMap:
        """A map that covers the frame."""


@runtime_checkable
class Proposer(Protocol):
    """Outlines candidate words."""

    def propose(self, frame: Frame, text_map: TextMap, screen: Screen) -> Regions:
        """Regions, best first. Using the screen saves time, but is not required."""


@runtime_checkable
class Pruner(Protocol):
    """Drops or re-ranks candidates."""

    def screen(self, text_map: TextMap) -> Screen:
        """What the proposer may use to prune early. A late pruner gives `Screen()`."""

    def prune(self, regions: Regions, text_map: TextMap) -> Regions:
        """The regions that are left, best first."""


@runtime_checkable
class Descriptor(Protocol):
    """Says what characters are where, without knowing the query."""

    alphabet: Alphabet

    def describe(self, frame: Frame, text_map: TextMap, regions: Regions) -> Description:
        """A description of the kind that the stage `gives`, also when there are no regions."""


@runtime_checkable
class LineProposer(Protocol[DescriptionT_contra]):
    """Finds where in a dense map each query might be written."""

    def propose_lines(self, description: DescriptionT_contra, queries: Queries) -> Lines:
        """The candidate lines of all the queries."""


@runtime_checkable
class Scorer(Protocol[DescriptionT_contra]):
    """Compares queries with a description."""

    def score(
        self, description: DescriptionT_contra, queries: Queries, lines: Lines, min_score: float
    ) -> Iterable[Match]:
        """Matches in any order. The runner drops those under `min_score`, and any that a better one overlaps."""
