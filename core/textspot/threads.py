"""The thread budget, and the ordered map that spends it."""

import math
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))  # cgroup versions 2 and 1


def affinity() -> int:
    """How many processors this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def quota(root: Path = Path("/sys/fs/cgroup")) -> float | None:
    """The processors' worth of time that the container allows, if it sets a limit."""
    for names in _QUOTA_FILES:
        try:
            allowed, period = map(int, " ".join((root / name).read_text() for name in names).split())
        except (OSError, ValueError):
            continue
        return allowed / period if allowed > 0 else None
    return None


def thread_budget() -> int:
    """How many threads can really run at once."""
    return min(affinity(), math.ceil(quota() or affinity()))


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """`map` on worker threads. It reads only a little ahead, and gives each result as soon as its turn comes.

    A thread of its own draws the items, so a source that blocks, such as a camera, never holds a result back.
    """
    pending: queue.SimpleQueue[Future[Result] | BaseException | None] = queue.SimpleQueue()
    room, stopped = threading.Semaphore(2 * threads + 1), threading.Event()
    pool = ThreadPoolExecutor(threads, "textspot")

    def feed() -> None:
        try:
            for item in items:
                room.acquire()
                if stopped.is_set():
                    return
                pending.put(pool.submit(function, item))
            pending.put(None)
        except BaseException as error:
            pending.put(error)

    feeder = threading.Thread(target=feed, daemon=True)
    feeder.start()
    try:
        while (entry := pending.get()) is not None:
            if isinstance(entry, BaseException):
                raise entry
            yield entry.result()
            room.release()
    finally:
        stopped.set()
        room.release()
        pool.shutdown(cancel_futures=True)
        feeder.join(1)
