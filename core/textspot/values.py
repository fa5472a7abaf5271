"""The values that pass between stages. All coordinates are pixels of the upright input image."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from textspot import ribbons
from textspot.ribbons import Floats

Polygon = tuple[tuple[float, float], ...]


@dataclass(frozen=True, eq=False)
class Frame:
    """An upright picture: `pixels` is RGB bytes, (height, width, 3). They are read-only."""

    pixels: NDArray[np.uint8]

    def __post_init__(self) -> None:
        view = self.pixels.view()
        view.flags.writeable = False
        object.__setattr__(self, "pixels", view)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.pixels.shape[1], self.pixels.shape[0]


@dataclass(frozen=True, eq=False)
class Cores:
    """A map of shrunken words, which keeps neighbours apart, with what it takes to grow them back.

    `geometry`, (rows, columns, 6), is laid out as in `docs/plugins.md`. Without it, a core grows on every side by
    `unclip` times its area over its perimeter.
    """

    probability: Floats  # (rows, columns)
    cell: tuple[float, float]  # the width and the height of one cell
    geometry: Floats = field(default_factory=lambda: np.zeros((0, 0, 6), np.float32))
    unclip: float = 0.0


@dataclass(frozen=True, eq=False)
class TextMap:
    """How likely each cell of a grid is to lie inside a word. The grid starts at the image's top left corner."""

    probability: Floats  # (rows, columns); it covers whole words
    cell: tuple[float, float] = (1.0, 1.0)  # the width and the height of one cell
    cores: tuple[Cores, ...] = ()  # finest first, if the model has them

    @classmethod
    def empty(cls) -> Self:
        """The map of a pipeline that has no detector."""
        return cls(np.zeros((0, 0), np.float32))

    @classmethod
    def covering(cls, frame: Frame, probability: ArrayLike) -> Self:
        """A map of any resolution, stretched over the whole frame."""
        grid = np.asarray(probability, np.float32)
        return cls(grid, (frame.size[0] / grid.shape[1], frame.size[1] / grid.shape[0]))

    @cached_property
    def _integral(self) -> NDArray[Any]:
        return cv2.integral(self.probability, sdepth=cv2.CV_64F)

    def energy(self, boxes: Floats) -> Floats:
        """The mean probability of the cells that each (x0, y0, x1, y1) box touches."""
        if not self.probability.size:
            return np.zeros(len(boxes), np.float32)
        limit = np.array(self.probability.shape[::-1])
        low = np.clip(boxes[:, :2] / self.cell + 0.25, 0, limit - 1).astype(np.intp)
        (x0, y0), (x1, y1) = low.T, np.clip(boxes[:, 2:] / self.cell + 0.75, low + 1, limit).astype(np.intp).T
        total = self._integral[y1, x1] - self._integral[y0, x1] - self._integral[y1, x0] + self._integral[y0, x0]
        return np.asarray(np.clip(total / ((x1 - x0) * (y1 - y0)), 0, 1), np.float32)


@dataclass(frozen=True, eq=False)
class Regions:
    """Candidate words, best first. Each polygon is a ribbon: see `textspot.ribbons`."""

    polygons: Floats  # (n, 2k, 2)
    scores: Floats  # (n,), from 0 to 1

    def __post_init__(self) -> None:
        shape = self.polygons.shape
        if len(shape) != 3 or shape[1] < 4 or shape[1] % 2 or shape[2] != 2 or self.scores.shape != shape[:1]:
            raise ValueError(f"regions need (n, 2k, 2) polygons and n scores, not {shape} and {self.scores.shape}")

    @classmethod
    def empty(cls) -> Self:
        """No regions."""
        return cls.from_boxes([], [])

    @classmethod
    def from_boxes(cls, boxes: ArrayLike, scores: ArrayLike) -> Self:
        """Regions from upright (x0, y0, x1, y1) boxes."""
        return cls(ribbons.from_boxes(np.reshape(boxes, (-1, 4))), np.asarray(scores, np.float32))

    @classmethod
    def join(cls, parts: Sequence["Regions"]) -> Self:
        """Several sets as one, in order."""
        if not parts:
            return cls.empty()
        points = max(part.polygons.shape[1] for part in parts)
        polygons = [
            part.polygons if part.polygons.shape[1] == points else ribbons.section(part.polygons, points=points // 2)
            for part in parts
        ]
        return cls(np.concatenate(polygons), np.concatenate([part.scores for part in parts]))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, which: slice | NDArray[Any]) -> Self:
        return type(self)(self.polygons[which], self.scores[which])

    @cached_property
    def boxes(self) -> Floats:
        """The upright (x0, y0, x1, y1) box around each region."""
        return ribbons.bounds(self.polygons)

    def ranked(self) -> Self:
        """The regions by falling score."""
        return self[np.argsort(-self.scores, kind="stable")]


@dataclass(frozen=True, eq=False)
class Lines:
    """Segments along which a query may be written."""

    segments: Floats  # (n, 2, 2): two (x, y) ends
    queries: NDArray[np.intp]  # (n,): whose line it is
    patches: NDArray[np.intp]  # (n,): which patch of the character maps it lies in

    @classmethod
    def empty(cls) -> Self:
        """No lines."""
        return cls(np.zeros((0, 2, 2), np.float32), np.zeros(0, np.intp), np.zeros(0, np.intp))

    def __len__(self) -> int:
        return len(self.segments)


@dataclass(frozen=True, eq=False, slots=True)
class Match:
    """A scorer's finding: the query of that index is written in this polygon."""

    query: int
    score: float  # from 0 to 1; at 0.5 it is as likely right as wrong
    polygon: Floats  # (points, 2)
    text: str | None = None  # what is written there, if the description can tell
    line: Floats | None = None  # (2, 2), if it came from a line
    region: int | None = None  # where it starts, in a description's regions


@dataclass(frozen=True, slots=True)
class Hit:
    """A word in a photo or a video: one that a query found, or without a query one that was read or proposed.

    In video, the word shows from `start` to `end` seconds, and `polygon` is in its best frame, which is at `time`.
    """

    query: str | None
    path: str
    score: float
    polygon: Polygon
    text: str | None = None
    line: Polygon | None = None
    start: float | None = None
    end: float | None = None
    time: float | None = None

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The upright (x0, y0, x1, y1) box around the polygon."""
        xs, ys = zip(*self.polygon, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def to_json(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        fields = ((name, getattr(self, name)) for name in self.__slots__)
        return {name: value for name, value in fields if value is not None or name == "text"}
