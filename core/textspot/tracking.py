"""Turning the hits in a video's frames into one hit for each appearance of a word."""

import math
from dataclasses import dataclass, replace

from textspot.alphabet import fold
from textspot.values import Hit

MAX_GAP = 0.7  # seconds for which a word may go unseen, as when someone walks past it
_MAX_MOVE = 0.35  # image widths that a word may move between two sightings


@dataclass
class _Track:
    start: float
    best: Hit
    last: Hit

    def hit(self) -> Hit:
        return replace(self.best, start=self.start, end=self.last.end)


class Tracker:
    """Follows words through one video. With `eager`, each is given when it appears rather than when it leaves."""

    def __init__(self, *, eager: bool = False) -> None:
        self._eager = eager
        self._tracks: list[_Track] = []

    def advance(self, hits: list[Hit], start: float, width: int) -> list[Hit]:
        """Take the hits of the frame at `start`, and give the appearances that are now ready."""
        over = [track for track in self._tracks if start - (track.last.end or 0) >= MAX_GAP]
        self._tracks = [track for track in self._tracks if start - (track.last.end or 0) < MAX_GAP]
        by_word: dict[str, list[int]] = {}
        for index, track in enumerate(self._tracks):
            by_word.setdefault(_word(track.last), []).append(index)
        pairs = sorted(
            (_distance(self._tracks[t].last, hit), t, h)
            for h, hit in enumerate(hits)
            for t in by_word.get(_word(hit), ())
        )
        free, taken = dict(enumerate(hits)), set()
        for distance, t, h in pairs:
            track = self._tracks[t]
            if h in free and t not in taken and distance <= _MAX_MOVE * width:
                taken.add(t)
                track.last = free.pop(h)
                track.best = max(track.best, track.last, key=lambda hit: hit.score)
        self._tracks += [_Track(start, hit, hit) for hit in free.values()]
        return list(free.values()) if self._eager else [track.hit() for track in over]

    def finish(self) -> list[Hit]:
        """The appearances that last until the end of the video."""
        tracks, self._tracks = self._tracks, []
        return [] if self._eager else [track.hit() for track in tracks]


def _word(hit: Hit) -> str:
    return hit.query or fold(hit.text or "")


def _distance(one: Hit, other: Hit) -> float:
    a, b = one.box, other.box
    return math.hypot(a[0] + a[2] - b[0] - b[2], a[1] + a[3] - b[1] - b[3]) / 2
