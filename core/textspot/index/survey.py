"""Comparing what is on disk with what the index holds."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from textspot.errors import InputError, cause
from textspot.index.store import Known
from textspot.pipeline import OnError
from textspot.sources import Sampling, expand, is_live, is_video


@dataclass
class Survey:
    """What an update has to do. `offline` files cannot be seen, but may well come back."""

    stale: dict[str, Known] = field(default_factory=dict)
    unchanged: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    offline: list[str] = field(default_factory=list)


def survey(roots: Iterable[str], known: Mapping[str, Known], sampling: Sampling, on_error: OnError) -> Survey:
    """Walk some files and folders. Stored files that lie elsewhere are left out of account."""
    result, seen, walked = Survey(), set(), {}
    for root in roots:
        if is_live(root):
            on_error(InputError(f"{root}: a live source cannot be indexed; use `textspot find`"))
            continue
        top = os.path.abspath(root)
        walked[top] = False
        for source in expand(top):
            if isinstance(source, InputError):
                on_error(source)
                continue
            path = str(source)
            try:
                status = os.stat(path)
            except OSError as error:
                on_error(InputError(f"{path}: {cause(error)}"))
                continue
            walked[top] = True
            if path in seen:
                continue
            seen.add(path)
            stamp = f"{status.st_size} {status.st_mtime_ns}"
            sampled = f"{stamp} {sampling.rate:g} {sampling.start:g} {sampling.end or 0:g}"
            if path in known and known[path].stamp in (stamp, sampled):
                result.unchanged.append(path)
            else:
                result.stale[path] = Known(sampled if is_video(path) else stamp, _mount(os.path.dirname(path)), None)
    for path in known.keys() - seen:
        holders = [walked[str(place)] for place in (path, *Path(path).parents) if str(place) in walked]
        if holders:  # A folder that shows nothing at all is what the mount point of an unplugged drive looks like.
            (result.deleted if any(holders) and _is_gone(path, known[path].mount) else result.offline).append(path)
    return result


def _is_gone(path: str, mount: str) -> bool:
    """Whether a file was deleted, rather than being on a missing drive, behind a dead link or out of reach."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        nearest = next(parent for parent in Path(path).absolute().parents if os.path.lexists(parent) or not parent.name)
        return os.path.ismount(mount) and nearest.exists()
    except OSError:
        return False
    return False


@lru_cache(maxsize=64)
def _mount(folder: str) -> str:
    real = Path(folder).resolve()
    return str(next((place for place in (real, *real.parents) if os.path.ismount(place)), real.anchor))
