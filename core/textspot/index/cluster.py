"""Looking at files on a Ray cluster. Workers only compute: the process that was started is the one writer."""

import json
import logging
import os
from collections import deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from textspot.errors import InputError, PluginError, TextspotError
from textspot.index.records import look_at
from textspot.index.store import Record
from textspot.inference import Context, Device
from textspot.pipeline import LOOK, Pipeline
from textspot.sources import Sampling, is_video
from textspot.spec import Spec, spec_from_json

_PHOTOS_PER_TASK = 16
_RETRIES = 3


def look_on_ray(address: str, spec: Spec, device: Device, paths: Sequence[str], sampling: Sampling) -> Iterator[Record]:
    """What `look_at` gives. The task of a worker that dies runs again elsewhere."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise TextspotError("--ray needs Ray: install textspot's `ray` extra") from None
    if address in ("local", ""):  # Ray would start a cluster, which is slower than the threads of a plain run.
        raise InputError("--ray takes the address of a running cluster; for this machine alone, leave it out")
    ours = not ray.is_initialized()
    try:
        if ours:
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise InputError(f"{address}: cannot join a Ray cluster there: {error}") from None
    task = ray.remote(num_cpus=1, num_gpus=0.25 * (device == "cuda"), max_retries=_RETRIES)(_work)
    job = spec.name, json.dumps(spec.to_json()), device, sampling
    waiting, running = deque(_batches(paths)), deque[tuple[list[str], Any]]()
    try:
        while waiting or running:
            while waiting and len(running) < 4 * ray.cluster_resources().get("CPU", 1):
                running.append((waiting[0], task.remote(*job, waiting.popleft())))
            batch, result = running.popleft()
            try:
                yield from ray.get(result)
            except ray.exceptions.RayTaskError as error:
                raise PluginError(f"a Ray worker cannot run {spec.name}: {error.cause}") from None
            except ray.exceptions.RayError as error:
                if len(batch) > 1:  # One of these kills its worker every time: find out which.
                    running.extendleft(([path], task.remote(*job, [path])) for path in reversed(batch))
                else:
                    reason = f"{type(error).__name__} on Ray, after {_RETRIES} more tries"
                    yield Record(batch[0], error=PluginError(reason).about(batch[0]))
    finally:
        if ours:
            ray.shutdown()


def _batches(paths: Sequence[str]) -> list[list[str]]:
    batches: list[list[str]] = [[]]
    for path in paths:
        if is_video(path):
            batches += [[path], []]
        elif len(batches[-1]) < _PHOTOS_PER_TASK:
            batches[-1].append(path)
        else:
            batches.append([path])
    return [batch for batch in batches if batch]


def _work(name: str, stages: str, device: Device, sampling: Sampling, paths: list[str]) -> list[Record]:
    return list(look_at(_pipeline(name, stages, device), paths, sampling))


@lru_cache(maxsize=1)
def _pipeline(name: str, stages: str, device: Device) -> Pipeline:
    return Pipeline(spec_from_json(name, json.loads(stages)), Context(1, device), LOOK)
