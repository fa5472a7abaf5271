"""`Strips` as bytes: a run of variable-length integers, deflated. This is part of the index format.

    frame:   regions, points in a polygon, region...
    region:  columns, role, score, margin, x and y of each point less those of the one before, column...
    column:  choices, then the class and the cost of each; or 0 for a certain blank

The role is 1 if the text runs on, 2 for an alternative, and otherwise 0.
Integers are varints, with zigzag for the points.
 The score and the margin are the bits of 16-bit floats.
"""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from textspot.alphabet import Alphabet
from textspot.jit import kernel
from textspot.strips import ABSENT, CHOICES, Strips
from textspot.values import Regions

Ints = NDArray[np.int64]
Bytes = NDArray[np.uint8]


def pack(strips: Strips) -> bytes:
    """One frame's strips."""
    regions = strips.regions
    halves = (values.astype(np.float16).view(np.uint16) for values in (regions.scores, strips.margins))
    steps = np.diff(regions.polygons.round(), axis=1, prepend=0).astype(np.int64).reshape(len(regions), -1)
    heads = np.column_stack(
        [np.diff(strips.starts), strips.continued + 2 * strips.alternative, *halves, 2 * steps ^ steps >> 63]
    )
    return zlib.compress(_write(heads, strips.classes, strips.costs).tobytes(), wbits=-15)


def unpack(frames: Sequence[bytes], alphabet: Alphabet, wanted: NDArray[np.bool_]) -> Strips:
    """The strips of several frames as one description, keeping only the `wanted` regions of them all."""
    stream = np.frombuffer(b"".join([zlib.decompress(frame, wbits=-15) for frame in frames]), np.uint8)
    heads, classes, costs = _read(stream, wanted)
    scores, margins = (heads[:, i].astype(np.uint16).view(np.float16).astype(np.float32) for i in (2, 3))
    polygons = (heads[:, 4:] >> 1 ^ -(heads[:, 4:] & 1)).reshape(len(heads), -1, 2).cumsum(axis=1).astype(np.float32)
    starts = np.append(0, np.cumsum(heads[:, 0]))
    return Strips(
        alphabet, Regions(polygons, scores), starts, classes, costs, margins, heads[:, 1] == 1, heads[:, 1] == 2
    )


@kernel
def _put(stream: Bytes, at: int, value: int) -> int:
    while value > 127:
        stream[at], at, value = value & 127 | 128, at + 1, value >> 7
    stream[at] = value
    return at + 1


@kernel
def _get(stream: Bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        if at >= len(stream):
            raise ValueError("an entry ends early")
        byte, at = stream[at] + 0, at + 1
        value, shift = value | (byte & 127) << shift, shift + 7
        if byte < 128:
            return value, at


@kernel
def _write(heads: Ints, classes: NDArray[np.uint16], costs: Bytes) -> Bytes:
    stream = np.empty(10 * (2 + heads.size + classes.size), np.uint8)
    at, t = _put(stream, _put(stream, 0, len(heads)), (heads.shape[1] - 4) // 2), 0
    for head in heads:
        for value in head:
            at = _put(stream, at, value)
        for _ in range(head[0]):
            choices = 0
            while choices < CHOICES and costs[t, choices] != ABSENT:
                choices += 1
            choices -= choices == 1 and classes[t, 0] == 0 and costs[t, 0] == 0
            at = _put(stream, at, choices)
            for k in range(choices):
                at = _put(stream, _put(stream, at, classes[t, k]), costs[t, k])
            t += 1
    return stream[:at]


@kernel
def _read(stream: Bytes, wanted: NDArray[np.bool_]) -> tuple[Ints, NDArray[np.uint16], Bytes]:
    heads = np.zeros((0, 0), np.int64)
    classes, costs = np.zeros((0, CHOICES), np.uint16), np.zeros((0, CHOICES), np.uint8)
    for filling in (False, True):  # The first pass only counts.
        at = region = kept = t = most = 0
        while at < len(stream):
            regions, at = _get(stream, at)
            points, at = _get(stream, at)
            most = max(most, points)
            if region + regions > len(wanted):
                raise ValueError("an entry has too many regions")
            for _ in range(regions):
                keep, columns = wanted[region], 0
                for i in range(4 + 2 * points):
                    value, at = _get(stream, at)
                    columns = columns if i else value
                    if filling and keep:
                        heads[kept, i] = value
                for _ in range(columns):
                    choices, at = _get(stream, at)
                    if filling and keep:
                        costs[t, 0] = 0
                    for k in range(min(choices, CHOICES)):
                        symbol, at = _get(stream, at)
                        cost, at = _get(stream, at)
                        if filling and keep:
                            classes[t, k], costs[t, k] = symbol, cost
                    t += keep
                region, kept = region + 1, kept + keep
        if not filling:
            heads = np.zeros((kept, 4 + 2 * most), np.int64)
            classes, costs = np.zeros((t, CHOICES), np.uint16), np.full((t, CHOICES), ABSENT, np.uint8)
    return heads, classes, costs
