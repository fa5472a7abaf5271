"""Sampling video files and live sources, through PyAV."""

import math
import os
import sys
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from textspot.errors import InputError, cause
from textspot.images import MAX_PIXELS
from textspot.sources import Sampling, Shot, is_live

_CHANGE = 14  # grey levels, in any 4x4 block: above a codec's noise, and below the stroke of a faint word
_MAX_LAG = 0.5  # seconds behind a live source before frames are dropped
_TIMEOUT = 20.0  # seconds of silence from a stream
_CAMERAS = {"linux": ("v4l2", "/dev/video{}"), "darwin": ("avfoundation", "{}"), "win32": ("dshow", "video={}")}


def video_shots(path: str, sampling: Sampling) -> Iterator[Shot]:
    """The frame that shows at each tick of the sampling clock. A damaged video gives what it has, and then raises."""
    live = is_live(path)
    try:
        with _open(path) as container:
            reference, lag, previous = None, 0.0, 0.0
            for frame, start, end in _sampled(_timed_frames(container, path, sampling), sampling):
                lag, previous = max(lag - (start - previous), 0.0), start
                if lag > _MAX_LAG:
                    continue
                began = time.monotonic()
                thumbnail = _thumbnail(frame)
                same = reference is not None and _alike(reference, thumbnail)
                reference = reference if same else thumbnail
                yield Shot(path, None if same else partial(_upright, frame), round(start, 3), round(end, 3))
                lag += (time.monotonic() - began) * live
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"{path}: {cause(error)}") from None


def _open(path: str) -> InputContainer:
    if path == "-":
        return av.open("pipe:0", options={"analyzeduration": "500000"})
    if not is_live(path):  # Nothing in a file, such as a playlist under a video's name, may reach the network.
        return av.open(f"file:{os.path.abspath(path)}", options={"protocol_whitelist": "file"})
    if "://" in path:
        return av.open(path, timeout=_TIMEOUT, options={"analyzeduration": "500000"})
    driver, pattern = _CAMERAS.get(sys.platform, _CAMERAS["linux"])
    return av.open(path if path.startswith("/") else pattern.format(path.removeprefix("camera:")), format=driver)


def _timed_frames(container: InputContainer, path: str, sampling: Sampling) -> Iterator[tuple[Any, float, float]]:
    """Each frame, with the times at which it appears and is replaced, counted from the start of the video."""
    stream, live = _video_stream(container, path), is_live(path)
    stream.codec_context.thread_type = "SLICE" if live else "AUTO"  # Frame threads would delay a live source.
    origin = None if live or container.start_time is None else container.start_time / av.time_base
    usual = 1 / float(stream.guessed_rate or 25)
    if sampling.start and origin is not None:
        container.seek(round((origin + sampling.start) * av.time_base))
    held, since, damage, reached = None, -usual, "", 0.0
    try:
        for packet in container.demux():  # Every stream counts towards the length that the header promises.
            if packet.pts is not None and packet.time_base:
                reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            try:
                frames: list[Any] = packet.decode() if packet.stream_index == stream.index else []
            except av.InvalidDataError as error:
                frames, damage = [], "" if live else cause(error)
            for frame in frames:
                origin = frame.time if origin is None else origin
                now = since + usual if frame.time is None else frame.time - origin
                if held is not None and now < since - 1:  # The clock started again, as where recordings were joined.
                    origin, now = origin + now - since - usual, since + usual
                now = max(now, since)
                if held is not None:
                    yield held, since, now
                held, since = frame, now
    except av.FFmpegError as error:
        damage = cause(error)
    if held is None and not sampling.start:
        raise InputError(f"{path}: holds no frame that can be decoded")
    if held is not None:
        lasts = float(held.duration * held.time_base) if held.duration and held.time_base else usual
        yield held, since, since + lasts
        if not live and reached < (container.duration or 0) / av.time_base - max(4 * usual, 0.5):
            damage = damage or "the file ends early"
    if damage:
        raise InputError(f"{path}: damaged or truncated ({damage}); it was read up to {max(since, 0):.1f} s")


def _video_stream(container: InputContainer, path: str) -> Any:
    stream: Any = container.streams.best("video")
    if stream is None or stream.codec_context is None:
        raise InputError(f"{path}: holds no video in a supported codec")
    if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
        raise InputError(f"{path}: larger than the limit of {MAX_PIXELS // 1_000_000} megapixels")
    return stream


def _sampled(frames: Iterator[tuple[Any, float, float]], sampling: Sampling) -> Iterator[tuple[Any, float, float]]:
    """The frames that show at a tick, each with the time until the next such frame, as far as that is known."""
    tick, last = 0, math.inf if sampling.end is None else sampling.end
    waiting = None
    try:
        for frame, start, end in frames:
            if start >= last:
                break
            if end > sampling.start + tick / sampling.rate + 1e-6:
                if waiting:
                    yield *waiting, start
                tick = math.ceil((end - sampling.start) * sampling.rate - 1e-6)
                waiting = frame, max(start, sampling.start)
            reached = min(end, last)
    except InputError:
        if waiting:
            yield *waiting, reached
        raise
    if waiting:
        yield *waiting, reached


def _thumbnail(frame: Any) -> NDArray[Any]:
    return cv2.resize(frame.to_ndarray(format="gray"), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)


def _alike(one: NDArray[Any], other: NDArray[Any]) -> bool:
    return one.shape == other.shape and cv2.norm(one, other, cv2.NORM_INF) < _CHANGE


def _upright(frame: Any) -> NDArray[np.uint8]:
    pixels = frame.to_ndarray(format="rgb24")
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))
