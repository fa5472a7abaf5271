"""The SQLite file."""

import json
import os
import sqlite3
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from textspot.errors import InputError, TextspotError, cause
from textspot.hits import Place

FORMAT_VERSION = 1
APPLICATION_ID = 0x54585350  # "TXSP"
_SCHEMA = f"""
PRAGMA page_size = 16384;
BEGIN IMMEDIATE;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, stamp TEXT NOT NULL, mount BLOB NOT NULL, damage TEXT
);
CREATE TABLE IF NOT EXISTS frames (
    id INTEGER PRIMARY KEY, file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    width INTEGER NOT NULL, height INTEGER NOT NULL, start REAL, end REAL, strips BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS frames_by_file ON frames (file);
CREATE TABLE IF NOT EXISTS signatures (
    frame INTEGER PRIMARY KEY REFERENCES frames ON DELETE CASCADE, bits BLOB NOT NULL
);
COMMIT;
"""


@dataclass(frozen=True)
class Entry:
    """A frame that shows text, ready to store."""

    place: Place
    strips: bytes
    signatures: bytes


@dataclass
class Record:
    """All that looking at one file gave. It is `complete` unless it failed in a way that is worth another try."""

    path: str
    entries: list[Entry] = field(default_factory=list)
    error: TextspotError | None = None
    complete: bool = False


@dataclass(frozen=True)
class Known:
    """A stored file: how it looked, what drive it was on, and what was wrong with it."""

    stamp: str
    mount: str
    damage: str | None


class Store:
    """One connection to an index. Each file is written in one transaction, so an interrupted run leaves no halves."""

    def __init__(self, path: Path, *, create: bool) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                header = file.read(72)
        except OSError as error:
            if not (create and isinstance(error, FileNotFoundError)):
                raise InputError(f"{path}: {cause(error)}") from None
            header = b""
        if header or not create:  # Checked before SQLite opens it, which could change a file that is not ours.
            ours = len(header) == 72 and header.startswith(b"SQLite format 3\0")
            self._check(*(struct.unpack_from(">i4xi", header, 60) if ours else (0, 0)))
        with self.guard():
            self._db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
            if not self._one("PRAGMA user_version"):
                self._db.executescript(_SCHEMA)
            self._check(self._one("PRAGMA user_version"), self._one("PRAGMA application_id"))
            self._db.executescript("PRAGMA foreign_keys = ON; PRAGMA mmap_size = 2000000000")

    def _check(self, version: int, application: int) -> None:
        if application != APPLICATION_ID:
            raise InputError(f"{self.path}: not a textspot index")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.path}: has format version {version}, but this reads {FORMAT_VERSION}; upgrade textspot"
            )

    def close(self) -> None:
        """Close the connection."""
        self._db.close()

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Report SQLite's errors, such as a full disk, as ours."""
        try:
            yield
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: {error}") from None

    @contextmanager
    def transaction(self, kind: str = "IMMEDIATE") -> Iterator[None]:
        """All or nothing. A `DEFERRED` one reads one state of the index, whatever a writer does meanwhile."""
        with self.guard(), self._db:
            self._db.execute(f"BEGIN {kind}")
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep a write-ahead log for a while, so searches need not wait. At rest, the index is one file again."""
        with self.guard():
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        try:
            yield
        finally:
            with suppress(sqlite3.Error):  # A search has it open, or the disk is full: the log is safe where it is.
                self._db.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")
            self._db.execute("PRAGMA busy_timeout = 60000")

    def facts(self) -> dict[str, Any]:
        """What made the index: `name`, `pipeline` and `alphabet`. It is empty until something is stored."""
        with self.guard():
            return {key: json.loads(value) for key, value in self._db.execute("SELECT key, value FROM facts")}

    def set_facts(self, **facts: Any) -> None:
        """Record the facts that are not there yet."""
        with self.transaction():
            self._db.executemany(
                "INSERT OR IGNORE INTO facts VALUES (?, ?)", [(k, json.dumps(v)) for k, v in facts.items()]
            )

    def files(self) -> dict[str, Known]:
        """Every stored file, by path."""
        with self.guard():
            rows = self._db.execute("SELECT path, stamp, mount, damage FROM files").fetchall()
        return {os.fsdecode(path): Known(stamp, os.fsdecode(mount), damage) for path, stamp, mount, damage in rows}

    def put(self, record: Record, known: Known) -> None:
        """Store a file, in place of any earlier version."""
        path = os.fsencode(record.path)
        with self.transaction():
            self._db.execute("DELETE FROM files WHERE path = ?", (path,))
            row = path, known.stamp, os.fsencode(known.mount), known.damage
            file = self._db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
            for entry in record.entries:
                values = file, *entry.place.size, entry.place.start, entry.place.end, entry.strips
                frame = self._db.execute("INSERT INTO frames VALUES (NULL, ?, ?, ?, ?, ?, ?)", values).lastrowid
                self._db.execute("INSERT INTO signatures VALUES (?, ?)", (frame, entry.signatures))

    def remove(self, paths: Iterable[str]) -> None:
        """Forget some files."""
        with self.transaction():
            self._db.executemany("DELETE FROM files WHERE path = ?", [(os.fsencode(path),) for path in paths])

    def version(self) -> tuple[int, int]:
        """Something that differs whenever the contents do."""
        return self._one("PRAGMA data_version"), self._db.total_changes

    def signatures(self) -> list[tuple[int, bytes]]:
        """Each frame's number, with the signatures of its regions."""
        return self._db.execute("SELECT frame, bits FROM signatures ORDER BY frame").fetchall()

    def frames(self, numbers: Sequence[int]) -> list[tuple[Any, ...]]:
        """The strips, path, width, height, start and end of some frames, whose numbers rise."""
        query = """SELECT strips, path, width, height, start, end FROM frames JOIN files ON files.id = file
                   WHERE frames.id IN (SELECT value FROM json_each(?)) ORDER BY frames.id"""
        return self._db.execute(query, (json.dumps(numbers),)).fetchall()

    def _one(self, query: str) -> int:
        return int(self._db.execute(query).fetchone()[0])
