"""From paths, folders, streams and arrays to the frames that are worth looking at."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from textspot.defaults import DEFAULT_RATE
from textspot.errors import InputError, cause
from textspot.images import read_image, to_pixels

Source = str | os.PathLike[str] | Image.Image | NDArray[Any]
Sources = Source | Iterable[Source]

_PHOTO_NAME = re.compile(r"\.(jpe?g?|jfif|jp2|png|apng|webp|tiff?|bmp|gif|avif|hei[cf]|hif|p[bgpn]m)$", re.IGNORECASE)
_VIDEO_NAME = re.compile(r"\.(mp4|m4v|mov|mkv|webm|avi|mts|m2ts|mpe?g|3gp|wmv|flv|ogv)$", re.IGNORECASE)
_PHOTO_START = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|....ftyp(hei[cx]|mif1|avif)", re.DOTALL)
_VIDEO_START = re.compile(rb"\x1aE\xdf\xa3|RIFF....AVI |....ftyp(isom|iso[2-6]|mp4[12]|qt  |M4V |avc1|3gp)", re.DOTALL)
SAVED_SUFFIX = ".textspot.jpg"  # of marked-up pictures, which must not turn up in later searches
_SKIPPED = re.compile(rf"^\._|{re.escape(SAVED_SUFFIX)}$")
_LIVE = re.compile(r"-$|[a-z][a-z0-9+]+://|camera:|/dev/video\d+$")


@dataclass(frozen=True)
class Sampling:
    """Which frames of a video to look at: `rate` a second, from `start` to `end` seconds."""

    rate: float = DEFAULT_RATE
    start: float = 0.0
    end: float | None = None

    def __post_init__(self) -> None:
        if not 0 < self.rate <= 1000:
            raise InputError(f"the sampling rate must be above 0 and at most 1000 frames a second, not {self.rate}")
        if not 0 <= self.start < (float("inf") if self.end is None else self.end):
            raise InputError(
                f"the time range must start at 0 or later and before its end, not {self.start} to {self.end}"
            )


@dataclass(frozen=True, eq=False)
class Shot:
    """A photo, or a frame of a video that stands from `start` to `end`. Workers call `load`, so they share decoding.

    A frame that looks like the one before it has nothing to load.
    """

    path: str
    load: Callable[[], NDArray[np.uint8]] | None
    start: float | None = None
    end: float | None = None


def is_live(path: str) -> bool:
    """Whether a name is that of standard input, a URL or a camera."""
    return bool(_LIVE.match(path)) and not (path != "-" and os.path.isfile(path))


def is_video(path: str) -> bool:
    """Whether to read a source as video. Its first bytes count for more than its name."""
    return is_live(path) or _kind(path) == "video"


def expand(sources: Sources) -> Iterator[Source | InputError]:
    """The sources, with each folder replaced by the photos and videos under it, in order of name."""
    single = isinstance(sources, str | os.PathLike | Image.Image | np.ndarray)
    seen: set[tuple[int, int]] = set()
    for source in [sources] if single else sources:  # type: ignore[union-attr]
        if not isinstance(source, str | os.PathLike | Image.Image | np.ndarray):
            raise TypeError(f"a source is a path, a PIL image or an array, not {type(source).__name__}")
        if not isinstance(source, str | os.PathLike):
            yield source
        elif os.path.isdir(source):
            yield from _walk(os.fspath(source), seen)
        else:
            yield os.fspath(source)


def shots(sources: Iterable[Source | InputError], sampling: Sampling) -> Iterator[Shot | InputError]:
    """The frames of sources that `expand` gave. A failure is given in its place, not raised."""
    for number, source in enumerate(sources):
        if isinstance(source, InputError):
            yield source
        elif isinstance(source, Image.Image | np.ndarray):
            yield Shot(f"<image {number}>", partial(to_pixels, source))
        elif is_video(path := os.fspath(source)):
            from textspot.video import video_shots

            try:
                yield from video_shots(path, sampling)
            except InputError as error:
                yield error.about(path)
        else:
            yield Shot(path, partial(read_image, path))


def pixels_at(path: str, time: float | None) -> NDArray[np.uint8]:
    """A photo, or the frame of a video that shows at a time."""
    if time is None:
        return read_image(path)
    from textspot.video import video_shots

    for shot in video_shots(path, Sampling(start=time + 0.001)):
        if shot.load:
            return shot.load()
    raise InputError(f"{path}: no frame at {time} s")


def clock(seconds: float) -> str:
    """A time in a video, as 1:02:03.4 or 2:03.4."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    return (f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)) + f":{tenths / 10:04.1f}"


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts `img_9` before `img_10`."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", name))]


def _walk(top: str, seen: set[tuple[int, int]]) -> Iterator[str | InputError]:
    pending = [top]
    while pending:
        folder = pending.pop()
        try:
            status = os.stat(folder)
            if (status.st_dev, status.st_ino) in seen:  # a symlink loop, or a second way to the same folder
                continue
            seen.add((status.st_dev, status.st_ino))
            names = sorted(os.listdir(folder), key=natural_order)
        except OSError as error:
            yield InputError(cause(error)).about(folder)
            continue
        folders = []
        for path in (os.path.join(folder, name) for name in names if not _SKIPPED.search(name)):
            if os.path.isfile(path):
                if _PHOTO_NAME.search(path) or _VIDEO_NAME.search(path) or _kind(path):
                    yield path
            elif os.path.isdir(path) and not _leads_above(path, top):
                folders.append(path)
        pending += sorted(folders, key=os.path.islink)[::-1]


def _leads_above(path: str, top: str) -> bool:
    """Whether a folder is a link back up, which would bring in all of the top folder's neighbours."""
    return os.path.islink(path) and Path(top).resolve().is_relative_to(Path(path).resolve())


def _kind(path: str) -> str | None:
    start = b""
    try:
        if os.path.isfile(path):  # Reading from a pipe would take its first bytes away.
            with open(path, "rb", buffering=0) as file:
                start = file.read(16)
    except OSError:
        return None  # Decoding it will report the cause.
    if _PHOTO_START.match(start):
        return "photo"
    return "video" if _VIDEO_START.match(start) or _VIDEO_NAME.search(path) else None
