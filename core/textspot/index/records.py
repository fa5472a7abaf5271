"""Looking at files for the index, here or in a Ray worker."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from textspot.errors import InputError, TextspotError
from textspot.index.packing import pack
from textspot.index.signatures import sign
from textspot.index.store import Entry, Record
from textspot.pipeline import Look, Pipeline, Watch
from textspot.sources import Sampling
from textspot.strips import Strips


def look_at(pipeline: Pipeline, paths: Sequence[str], sampling: Sampling, watch: Watch = Watch()) -> Iterator[Record]:
    """A record for each path, in order."""
    records = {path: Record(path) for path in paths}
    waiting = deque(paths)

    def failed(error: TextspotError) -> None:
        records[error.path or waiting[0]].error = error

    def finished(record: Record) -> Record:
        # A damaged video keeps what it gave. After a stage's failure, frames are missing that need not be.
        return replace(record, complete=record.complete and isinstance(record.error, InputError | None))

    previous = None
    for place, packed in pipeline.run(paths, _packed, sampling, replace(watch, on_error=failed)):
        while waiting[0] != place.path:
            yield finished(records.pop(waiting.popleft()))
        record = records[place.path]
        record.complete = True
        if packed and packed is previous and record.entries:  # an unchanged frame
            record.entries[-1] = Entry(replace(record.entries[-1].place, end=place.end), *packed)
        elif packed:
            record.entries.append(Entry(place, *packed))
        previous = packed
        if place.start is None:
            yield finished(records.pop(waiting.popleft()))
    for path in waiting:
        record = records[path]
        yield finished(replace(record, complete=record.complete or not record.error))


def _packed(look: Look) -> tuple[bytes, bytes] | None:
    strips = look.description
    assert isinstance(strips, Strips)
    return (pack(strips), sign(strips).astype("<u8").tobytes()) if len(strips.regions) else None
