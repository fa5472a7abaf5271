"""MSER, five cues, single-linkage trees and a boosted ranker."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from textspot.plugin import Context, Floats, Frame, ModelError, Options, Regions, Screen, Stage, TextMap
from textspot_plugins.proposals import stumps
from textspot_plugins.proposals.cues import CUES, measure
from textspot_plugins.proposals.groups import FEATURES, describe_groups
from textspot_plugins.proposals.linkage import single_linkage

RANKER = Path(__file__).with_name("ranker.npy")
_MOST_REGIONS = 20_000  # in one channel at one scale, since clustering is quadratic
_GROW = 0.1  # heights: people outline words more loosely than their ink


class TextProposalsOptions(Options):
    """Options of the `textproposals` proposer."""

    delta: int = Field(13, ge=1, le=100)
    """The range of grey levels over which a region must be stable."""
    min_area: float = Field(0.00002, gt=0, lt=1)
    """The smallest region, as a share of the picture."""
    max_area: float = Field(0.11, gt=0, le=1)
    """The largest region, likewise."""
    scales: int = Field(2, ge=1, le=4)
    """How many scales to use, each half of the one before."""
    max_pixels: int = Field(2_100_000, ge=10_000)
    """A larger picture is reduced to this many pixels first."""
    ranker: Path | None = None
    """Your own `ranker.npy`, from `textspot train ranker`."""


class TextProposals(Stage[TextProposalsOptions]):
    """Groups extremal regions by similarity, and ranks every group as a possible word."""

    name = "textproposals"

    def __init__(self, options: TextProposalsOptions, context: Context) -> None:
        super().__init__(options, context)
        path = options.ranker or RANKER
        try:
            self.ranker = np.load(path, allow_pickle=False).astype(np.float32).reshape(FEATURES, 2, stumps.BINS)
        except (OSError, ValueError, AttributeError, EOFError) as error:
            raise ModelError(f"{path}: not a ranker: {error}") from None

    def propose(self, frame: Frame, text_map: TextMap, screen: Screen) -> Regions:
        found = [
            (boxes, stumps.log_odds(features, self.ranker)) for boxes, features in groups(frame, screen, self.options)
        ]
        if not found:
            return Regions.empty()
        boxes, odds = (np.concatenate(part) for part in zip(*found, strict=True))
        order = np.argsort(-odds)
        order = order[np.sort(np.unique(_packed(boxes[order]), return_index=True)[1])]
        boxes, odds = boxes[order], odds[order] - _repeat_penalty(boxes[order])
        return Regions.from_boxes(boxes, 1 / (1 + np.exp(-odds))).ranked()


def groups(frame: Frame, screen: Screen, options: TextProposalsOptions) -> Iterator[tuple[Floats, Floats]]:
    """The boxes and features of each tree: one for every scale, channel and cue."""
    width, height = frame.size
    windows = screen.windows(frame)
    first = min((options.max_pixels / (width * height)) ** 0.5, 1.0)
    for scale in (first / 2**level for level in range(options.scales)):
        size = np.maximum(np.rint(np.array(frame.size) * scale), 1).astype(int)
        pixels = np.asarray(cv2.resize(frame.pixels, size.tolist(), interpolation=cv2.INTER_AREA), np.uint8)
        back = np.tile(frame.size / size, 2).astype(np.float32)
        areas = max(round(options.min_area * size.prod()), 5), max(round(options.max_area * size.prod()), 6)
        mser = cv2.MSER.create(options.delta, *areas, max_variation=55, min_diversity=0)
        grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
        for channel in cv2.split(pixels):
            boxes, cues = _regions(mser, channel, grey, (windows / back).astype(int), screen, back)
            if len(boxes) < 2:
                continue
            centres = (boxes[:, :2] + boxes[:, 2:]) / 2 * (0.25 / width, 1 / height)  # This favours horizontal groups.
            for cue in (cues / (max(width, height), 255, 255, 255, 0.25 * height)).T:
                merges, distances = single_linkage(np.column_stack([cue, centres]).astype(np.float32))
                merged, features = describe_groups(boxes, cues, merges, distances, float(width * height))
                margin = _GROW * (merged[:, 2:] - merged[:, :2]).min(axis=1, keepdims=True) + 1
                grown = np.hstack([merged[:, :2] - margin, merged[:, 2:] + margin])
                yield np.clip(grown.round(), 0, np.array(frame.size * 2, np.float32)), features


def _regions(
    mser: cv2.MSER,
    channel: cv2.typing.MatLike,
    grey: NDArray[np.uint8],
    windows: NDArray[np.intp],
    screen: Screen,
    back: Floats,
) -> tuple[Floats, Floats]:
    """The boxes and cues of one channel's regions, at the frame's own scale. Pruned regions are never measured."""
    all_boxes, all_cues = [np.zeros((0, 4), np.float32)], [np.zeros((0, CUES), np.float32)]
    for x0, y0, x1, y1 in windows.tolist():
        if min(x1 - x0, y1 - y0) < 5:
            continue
        points, found = mser.detectRegions(np.ascontiguousarray(channel[y0:y1, x0:x1]))
        if not len(points):
            continue
        rects = np.asarray(found, np.int32)
        boxes = ((np.hstack([rects[:, :2], rects[:, :2] + rects[:, 2:]]) + np.array([x0, y0] * 2)) * back).astype(
            np.float32
        )
        kept = np.flatnonzero(screen.keep(boxes))
        kept = kept[np.unique(_packed(boxes[kept]), return_index=True)[1]]  # Nested regions often share a box.
        if len(kept):
            runs = [np.asarray(points[i], np.int32) for i in kept.tolist()]
            starts = np.cumsum([0, *map(len, runs)])
            all_cues.append(
                measure(np.concatenate(runs), starts, rects[kept], np.ascontiguousarray(grey[y0:y1, x0:x1]))
            )
            all_boxes.append(boxes[kept])
    boxes, cues = (
        np.concatenate(all_boxes),
        np.concatenate(all_cues) * np.array([back[0], 1, 1, 1, back[0]], np.float32),
    )
    strongest = np.argsort(-cues[:, 3], kind="stable")[:_MOST_REGIONS]
    return boxes[strongest], cues[strongest]


def _packed(boxes: Floats) -> NDArray[np.int64]:
    return np.asarray(boxes.astype(np.int64) @ (1, 65521, 65521**2, 65521**3))


def _repeat_penalty(boxes: Floats) -> Floats:
    """Boxes come best first. One that nearly repeats better ones adds little, so it moves down."""
    level = np.log2(np.maximum(boxes[:, 2:] - boxes[:, :2], 1)).round()
    cells = np.hstack(
        [
            (boxes[:, :2] + boxes[:, 2:]) / 2 // (2**level / 3),
            (2.5 * np.log2(np.maximum(boxes[:, 2:] - boxes[:, :2], 1))).round(),
        ]
    )
    keys = _packed(cells)
    order = np.argsort(keys, kind="stable")
    places = np.arange(len(keys))
    repeats = np.empty(len(keys), np.float32)
    repeats[order] = places - np.maximum.accumulate(places * np.append(True, np.diff(keys[order]) != 0))
    return 2.5 * np.log1p(repeats)
