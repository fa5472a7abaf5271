"""Training the JPEG restorer."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from textspot_plugins.fcn import networks
from textspot_plugins.fcn.strips import LUMA
from textspot_plugins.fcn.weights import WEIGHTS
from textspot_plugins.training import camera
from textspot_plugins.training.materials import Materials, Photo
from textspot_plugins.training.scenes import Scenes
from textspot_plugins.training.task import Batch

_SIDE, _BATCH = 96, 32


class RestorerTask:
    """From compressed patches, mostly of text, to what compression took from them. Brightness counts most."""

    shipped = WEIGHTS / "restorer"
    batches_per_step = 1
    dynamic_axes = (0, 1, 2)

    def network(self) -> nn.Module:
        return networks.RestoreNet()

    def batches(self, materials: Materials, random: Random) -> Iterator[Batch]:
        scenes = Scenes(materials, random, _SIDE, heights=(10, 60), real=0.8, photographed=False)
        while True:
            clean = np.stack([scenes.sample().pixels for _ in range(_BATCH)])
            harmed = np.stack(
                [
                    _compressed(patch, round(camera.log_uniform(random, 7, random.choice((20, 35, 95)))))
                    for patch in clean
                ]
            )
            yield harmed, clean.astype(np.float32) - harmed

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        error = (output - targets[0]) / 8
        luma = error @ error.new_tensor(LUMA)
        return functional.smooth_l1_loss(luma, torch.zeros_like(luma)) + 0.1 * error.square().mean()

    def validate(self, network: nn.Module, photos: Sequence[Photo]) -> dict[str, float]:
        gains = []
        for photo in photos[:20]:
            clean = photo.pixels[: len(photo.pixels) // 4 * 4, : photo.pixels.shape[1] // 4 * 4]
            harmed = _compressed(clean, 10)
            before = clean.astype(np.float32) - harmed
            after = before - network(torch.from_numpy(harmed)[None])[0].numpy()
            gains.append(10 * np.log10((np.square(before).mean() + 1e-6) / (np.square(after).mean() + 1e-6)))
        return {"dB gained at quality 10": float(np.mean(gains))}


def _compressed(pixels: NDArray[np.uint8], quality: int) -> NDArray[np.uint8]:
    """OpenCV's codec takes blue first."""
    return np.ascontiguousarray(camera.jpeg(np.ascontiguousarray(pixels[..., ::-1]), quality)[..., ::-1])
