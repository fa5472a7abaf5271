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

_SIDE, _NEAR, _FAR = 256, 9, 3  # A batch has scenes at full size, and scenes as the scouting level sees them.
_HEIGHTS = 7, 140  # Words of other heights are for another level of the pyramid.
_LEAST_SCOUTED = 3.5  # Down to this height a word must still be noticed, so that the finer level looks there.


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
        near, far = (
            Scenes(materials, random, _SIDE),
            Scenes(materials, random, _SIDE, heights=(4.3, 40), zoom=0.5, real=0.6),
        )
        while True:
            batch = [scenes.sample() for scenes in [near] * _NEAR + [far] * _FAR]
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
    """The channels of `geometry.py`, then the loss weights of the word, of the core and of the geometry."""
    height = ribbons.size(scene.outlines)[1]
    known = np.array([bool(word) for word in scene.words], bool) & (height < _HEIGHTS[1])
    rows, columns = (n // geometry.STRIDE for n in scene.pixels.shape[:2])
    words, cores = (
        geometry.paint(scene.outlines[visible], (known & (height > least))[visible], rows, columns)
        for least in (_LEAST_SCOUTED, _HEIGHTS[0])
        for visible in [height > 0.8 * least]  # Still smaller text is only texture.
    )
    return np.dstack([words[..., :1], cores[..., 1:-2], words[..., -2:-1], cores[..., -2:]])


def _losses(output: Tensor, target: Tensor) -> dict[str, Tensor]:
    output, target = output.flatten(0, -2), target.flatten(0, -2)
    split = geometry.TO_CENTRE
    logits, truth, weight = (part.T.contiguous() for part in (output[:, :split], target[:, :split], target[:, -3:-1]))
    area = (truth * weight).sum(1) + 100
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weight, reduction="none").sum(1) / area
    guess = logits.sigmoid()
    dice = ((guess - truth).square() * weight).sum(1) / (((guess.square() + truth.square()) * weight).sum(1) + 100)
    inside = target[:, -1].nonzero()[:, 0]
    shapes, weight = target[inside], target[inside, -1:]
    error = functional.smooth_l1_loss(output[inside, split:], shapes[:, split:-3], reduction="none", beta=0.05)
    word, core = 0.5 * entropy + dice
    return {"word": 0.6 * word, "core": core, "geometry": 0.6 * (error * weight).sum() / (weight.sum() + 50)}
