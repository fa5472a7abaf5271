"""What the training loop needs to know about a model."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, Protocol

from numpy.typing import NDArray
from torch import Tensor, nn

from textspot_plugins.training.materials import Materials, Photo

Batch = tuple[NDArray[Any], ...]  # the network's input, then whatever the loss needs


class Task(Protocol):
    """A network with its samples, its loss and its measure."""

    shipped: Path  # the shipped weights, without a suffix
    batches_per_step: int

    @property
    def dynamic_axes(self) -> Sequence[int]:
        """The axes of the input whose size may vary."""

    def network(self) -> nn.Module:
        """A new network with random weights."""

    def batches(self, materials: Materials, random: Random) -> Iterator[Batch]:
        """Training batches, without end."""

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        """The loss of the network's output for one batch."""

    def validate(self, network: nn.Module, photos: Sequence[Photo]) -> dict[str, float]:
        """Figures on photos that are not trained on. The network is on the CPU."""
