"""The functions that `import textspot` offers."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from textspot.defaults import DEFAULT_MIN_SCORE, DEFAULT_READ_SCORE
from textspot.errors import SpecError
from textspot.inference import Context, Device
from textspot.pipeline import Pipeline, Watch
from textspot.sources import Sampling, Sources
from textspot.spec import load_spec
from textspot.spec_files import named_pipelines
from textspot.threads import thread_budget
from textspot.values import Hit

__all__ = ["Hit", "Pipeline", "Sampling", "Watch", "find", "load", "read"]


def load(
    pipeline: str | os.PathLike[str] = "default",
    overrides: Mapping[str, Any] | None = None,
    *,
    threads: int | None = None,
    device: Device = "auto",
) -> Pipeline:
    """Load a named pipeline or a spec file.

    >>> pipeline = textspot.load("default", {"pruner.threshold": 0.2})
    >>> hits = list(pipeline.find("exit", ["a.jpg", "b.mp4"]))
    """
    if (threads is not None and threads < 1) or device not in ("auto", "cpu", "cuda"):
        raise SpecError(f"threads must be at least 1 and device auto, cpu or cuda, not {threads} and {device!r}")
    spec = load_spec(pipeline if isinstance(pipeline, str) else Path(pipeline), overrides)
    return Pipeline(spec, Context(threads or thread_budget(), device))


def find(
    query: str | Iterable[str],
    sources: Sources,
    *,
    pipeline: str | os.PathLike[str] = "default",
    whole_words: bool = False,
    min_score: float = DEFAULT_MIN_SCORE,
    top: int | None = None,
    sampling: Sampling = Sampling(),
    watch: Watch = Watch(),
) -> Iterator[Hit]:
    """Where a word or phrase appears in files, folders, PIL images or RGB arrays.

    >>> for hit in textspot.find("exit", "photos/"):
    ...     print(hit.path, hit.score, hit.polygon)
    """
    return _loaded(pipeline).find(
        query, sources, whole_words=whole_words, min_score=min_score, top=top, sampling=sampling, watch=watch
    )


def read(
    sources: Sources,
    *,
    pipeline: str | os.PathLike[str] = "default",
    min_score: float = DEFAULT_READ_SCORE,
    sampling: Sampling = Sampling(),
    watch: Watch = Watch(),
) -> Iterator[Hit]:
    """Every word in files, folders, PIL images or RGB arrays."""
    return _loaded(pipeline).read(sources, min_score=min_score, sampling=sampling, watch=watch)


_named = lru_cache(maxsize=2)(load)


def _loaded(pipeline: str | os.PathLike[str]) -> Pipeline:
    """Named pipelines stay loaded between calls. A file may have changed, so it is read again."""
    return _named(pipeline) if isinstance(pipeline, str) and pipeline in named_pipelines() else load(pipeline)
