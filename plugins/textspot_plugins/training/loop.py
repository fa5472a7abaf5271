"""The training loop, for every network."""

import copy
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

import torch
from rich.console import Console
from rich.progress import Progress
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from textspot.plugin import ModelError
from textspot_plugins.training.materials import Materials, Photo
from textspot_plugins.training.task import Batch, Task

_WARM_UP = 100
_REPORT_EVERY = 100
_SAVE_EVERY = 500


@dataclass(frozen=True)
class Plan:
    """How long and how hard to train, and where."""

    stem: Path  # of the files to write
    steps: int
    rate: float
    decay: float  # the share of the steps, at the end, over which the rate falls to nothing
    seed: int
    device: str
    workers: int
    start: Path | None  # weights to start from

    def rate_at(self, step: int) -> float:
        """Flat between the warm-up and the decay, so a run can be lengthened until its decay starts."""
        return self.rate * min((step + 1) / _WARM_UP, 1, (self.steps - step) / max(self.decay * self.steps, 1))


class _Batches(IterableDataset[Batch]):
    def __init__(self, task: Task, materials: Materials, seed: str) -> None:
        self.task, self.materials, self.seed = task, materials, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        return self.task.batches(self.materials, Random(f"{self.seed}/{worker.id if worker else 0}"))


class _Optimiser:
    """Muon for the hidden convolutions, and AdamW for the first and last layers and the normalisations."""

    def __init__(self, network: nn.Module) -> None:
        self.hidden = [p for p in network.parameters() if p.ndim == 4][1:-1]
        self.matrices = [self._matrix(p.detach()) for p in self.hidden]  # views: Muon takes only matrices
        rest = [p for p in network.parameters() if all(p is not q for q in self.hidden)]
        self.parts = [
            torch.optim.Muon(self.matrices, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=0.01),
        ]

    @staticmethod
    def _matrix(kernel: torch.Tensor) -> torch.Tensor:
        return kernel.permute(0, 2, 3, 1).flatten(1)

    def step(self, rate: float) -> None:
        for kernel, matrix in zip(self.hidden, self.matrices, strict=True):
            assert kernel.grad is not None
            matrix.grad = self._matrix(kernel.grad)
        for part in self.parts:
            part.param_groups[0]["lr"] = rate
            part.step()


def train(task: Task, materials: Materials, validation: Sequence[Photo], plan: Plan) -> nn.Module:
    """Train, resuming from the plan's checkpoint if there is one. Gives the running average of the weights."""
    torch.manual_seed(plan.seed)
    network = task.network()
    if plan.start:
        try:
            network.load_state_dict(load_file(plan.start))
        except (SafetensorError, RuntimeError, OSError):
            raise ModelError(f"{plan.start}: not safetensors weights of the {plan.stem.name}") from None
    network.to(plan.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    average, optimiser = copy.deepcopy(network).eval(), _Optimiser(network)
    stateful = [network, average, *optimiser.parts]
    checkpoint, first = plan.stem.with_suffix(".checkpoint"), 0
    if checkpoint.exists():
        first, *states = torch.load(checkpoint, plan.device, weights_only=True)
        for part, state in zip(stateful, states, strict=True):
            part.load_state_dict(state)  # type: ignore[attr-defined]
        Console(stderr=True).out(f"resuming {checkpoint} at step {first} of {plan.steps}")
    batches = iter(DataLoader(_Batches(task, materials, f"{plan.seed}/{first}"), None, num_workers=plan.workers))
    half = plan.device == "cuda" or torch.cpu._is_avx512_bf16_supported()
    losses, started = [], time.monotonic()
    with Progress(console=Console(stderr=True)) as progress:
        bar = progress.add_task(plan.stem.name, total=plan.steps, completed=first)
        for step in range(first, plan.steps):
            for batch in islice(batches, task.batches_per_step):
                pixels, *targets = (part.to(plan.device) for part in batch)
                with torch.autocast(plan.device, torch.bfloat16, enabled=half):
                    output = network(pixels)
                loss = task.loss(output.float(), *targets)
                loss.backward()  # type: ignore[no-untyped-call]
                losses.append(loss.detach())
            nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimiser.step(plan.rate_at(step))
            network.zero_grad()
            _follow(average, network, max(1 / (1 + step / 10), 0.004))
            done = step + 1
            progress.update(bar, completed=done)
            if done % _REPORT_EVERY and done != plan.steps:
                continue
            figures = {"step": done, "seconds": time.monotonic() - started, "loss": float(torch.stack(losses).mean())}
            losses.clear()
            if done % _SAVE_EVERY == 0 or done == plan.steps:
                partial = checkpoint.with_suffix(".partial")
                torch.save([done, *(part.state_dict() for part in stateful)], partial)  # type: ignore[attr-defined]
                partial.replace(checkpoint)
                weights = {name: _stored(value) for name, value in average.state_dict().items()}
                plan.stem.with_suffix(".safetensors").write_bytes(save(weights))
            if validation and (done % (4 * _SAVE_EVERY) == 0 or done == plan.steps):
                with torch.no_grad():
                    figures |= task.validate(copy.deepcopy(average).cpu(), validation)
            progress.console.out(json.dumps({name: round(value, 4) for name, value in figures.items()}))
    return average.cpu()


def _follow(average: nn.Module, network: nn.Module, share: float) -> None:
    for slow, fast in zip(average.state_dict().values(), network.state_dict().values(), strict=True):
        if slow.is_floating_point():
            slow.lerp_(fast, share)


def _stored(value: torch.Tensor) -> torch.Tensor:
    return (value.half() if value.ndim == 4 else value).cpu().contiguous()
