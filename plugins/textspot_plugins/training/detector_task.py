"""Training the text FCN."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from textspot import ribbons
from textspot_plugins.fcn import geometry, networks
from textspot_plugins.fcn.weights import WEIGHTS
from textspot_plugins.training.materials import Materials, Photo
from textspot_plugins.training.scenes import Scene, Scenes
from textspot_plugins.training.task import Batch

_SIDE, _BATCH = 256, 12
_HEIGHTS = 7, 140  # Words of other heights are for another level of the pyramid.


class DetectorTask:
    """Cross-entropy and Dice on words and cores, and an L1 loss on their geometry."""

    shipped = WEIGHTS / "detector"
    batches_per_step = 2
    dynamic_axes = (0, 1, 2)

    def network(self) -> nn.Module:
        network = networks.TextNet()
        with torch.no_grad():
            assert network.head.bias is not None
            network.head.bias.view(4, -1)[:, : geometry.TO_CENTRE] = -3  # Most of a picture is not text.
        return network

    def batches(self, materials: Materials, random: Random) -> Iterator[Batch]:
        scenes = Scenes(materials, random, _SIDE)
        while True:
            batch = [scenes.sample() for _ in range(_BATCH)]
            yield np.stack([scene.pixels for scene in batch]), np.stack([_targets(scene) for scene in batch])

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        return torch.stack(list(_losses(output, targets[0]).values())).sum()

    def validate(self, network: nn.Module, photos: Sequence[Photo]) -> dict[str, float]:
        outputs, targets = [], []
        for photo in photos:
            rows, columns = (n // 32 * 32 for n in photo.pixels.shape[:2])
            outputs.append(network(torch.tensor(photo.pixels[None, :rows, :columns])).flatten(0, 2))
            targets.append(torch.from_numpy(_targets(photo)[: rows // 4, : columns // 4]).flatten(0, 1))
        return {name: float(loss) for name, loss in _losses(torch.cat(outputs), torch.cat(targets)).items()}


def _targets(scene: Scene | Photo) -> ribbons.Floats:
    height = ribbons.size(scene.outlines)[1]
    known = np.array([bool(word) for word in scene.words], bool) & (height > _HEIGHTS[0]) & (height < _HEIGHTS[1])
    rows, columns = (n // geometry.STRIDE for n in scene.pixels.shape[:2])
    visible = height > _HEIGHTS[0] - 1.5  # Still smaller text is only texture, which a coarse level must pass over.
    return geometry.paint(scene.outlines[visible], known[visible], rows, columns)


def _losses(output: Tensor, target: Tensor) -> dict[str, Tensor]:
    output, target = output.flatten(0, -2), target.flatten(0, -2)
    split, weight = geometry.TO_CENTRE, target[:, geometry.CHANNELS]
    logits, truth = output[:, :split].T.contiguous(), target[:, :split].T.contiguous()
    area = (truth * weight).sum(1) + 100
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weight, reduction="none").sum(1) / area
    guess = logits.sigmoid()
    dice = ((guess - truth).square() * weight).sum(1) / (((guess.square() + truth.square()) * weight).sum(1) + 100)
    inside = target[:, -1].nonzero()[:, 0]
    shapes, weight = target[inside], target[inside, -1:]
    error = functional.smooth_l1_loss(output[inside, split:], shapes[:, split:-2], reduction="none", beta=0.05)
    word, core = 0.5 * entropy + dice
    return {"word": 0.5 * word, "core": core, "geometry": 0.6 * (error * weight).sum() / (weight.sum() + 50)}
