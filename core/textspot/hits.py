"""From matches in frames to the hits that users get."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from textspot import ribbons
from textspot.ribbons import Floats
from textspot.sources import is_live
from textspot.tracking import Tracker
from textspot.values import Hit, Match, Polygon


@dataclass(frozen=True)
class Place:
    """A photo, or the frame of a video that stands from `start` to `end`."""

    path: str
    size: tuple[int, int]
    start: float | None = None
    end: float | None = None


def distinct(matches: Iterable[Match], *, across_queries: bool = False) -> list[Match]:
    """Matches, best first, without those that a better one for the same query mostly covers."""
    ranked = sorted(matches, key=lambda match: -match.score)
    if len(ranked) < 2:
        return ranked
    groups: dict[int, list[Match]] = {}
    for match in ranked:
        groups.setdefault(0 if across_queries else match.query, []).append(match)
    dropped: set[Match] = set()
    for group in groups.values():
        if len(group) > 1:
            dropped |= set(group) - {group[i] for i in ribbons.unrivalled([match.polygon for match in group])}
    return [match for match in ranked if match not in dropped]


def to_hits(frames: Iterable[tuple[Place, Sequence[Match]]], queries: Sequence[str | None]) -> Iterator[Hit]:
    """The hits of photos, and the appearances in videos."""
    tracker, video, time = Tracker(), None, 0.0
    for place, matches in frames:
        hits = [_hit(match, queries[match.query], place) for match in matches]
        if place.path != video or (place.start or 0) < time:
            yield from tracker.finish()
            if place.start is not None:
                tracker, video = Tracker(eager=is_live(place.path)), place.path
        time = place.start or 0
        yield from hits if place.start is None else tracker.advance(hits, place.start, max(place.size))
    yield from tracker.finish()


def best(hits: Iterable[Hit], top: int, queries: Sequence[str]) -> Iterator[Hit]:
    """The `top` hits of each query, best first. Of equals, the earlier wins."""
    heaps: dict[str | None, list[tuple[float, int, Hit]]] = {query: [] for query in queries}
    for order, hit in enumerate(hits):
        heap = heaps[hit.query]
        (heapq.heappush if len(heap) < top else heapq.heappushpop)(heap, (hit.score, -order, hit))
    for heap in heaps.values():
        yield from (hit for *_, hit in sorted(heap, reverse=True))


def _hit(match: Match, query: str | None, place: Place) -> Hit:
    line = None if match.line is None else _points(match.line, place.size)
    score = float(f"{match.score:.6g}")
    polygon = _points(match.polygon, place.size)
    return Hit(query, place.path, score, polygon, match.text, line, place.start, place.end, place.start)


def _points(points: Floats, size: tuple[int, int]) -> Polygon:
    width, height = map(float, size)
    return tuple((round(min(max(x, 0.0), width), 1), round(min(max(y, 0.0), height), 1)) for x, y in points.tolist())
