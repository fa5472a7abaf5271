"""Training the network behind Soft-PHOC, strong labels and PHOC."""

from collections.abc import Iterator, Sequence
from random import Random

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from textspot import ribbons
from textspot.plugin import Floats
from textspot_plugins.fcn import strips
from textspot_plugins.phoc import encoding
from textspot_plugins.phoc.encoding import CLASSES, PHOC_SIZE, ROWS
from textspot_plugins.phoc.networks import CharacterNet
from textspot_plugins.phoc.weights import WEIGHTS
from textspot_plugins.training.materials import Materials, Photo
from textspot_plugins.training.reader_task import ReaderTask, true_strips
from textspot_plugins.training.task import Batch
from textspot_plugins.training.typeset import POINTS
from textspot_plugins.training.word_samples import Sample, WordSamples

_BATCH = 24
_UNKNOWN = -100
_UNIT_SQUARE = ribbons.from_boxes((0, 0, 1, 1))


class CharactersTask:
    """Soft-PHOC's three masked losses, cross-entropy on strong labels, and binary cross-entropy on the PHOC."""

    shipped = WEIGHTS / "characters"
    batches_per_step = 3
    dynamic_axes = (0, 2)

    def network(self) -> nn.Module:
        """Its backbone starts as the shipped reader's."""
        network, reader = CharacterNet(), load_file(ReaderTask.shipped.with_suffix(".safetensors"))
        network.load_state_dict({k: v for k, v in reader.items() if not k.startswith("head")}, strict=False)
        return network

    def batches(self, materials: Materials, random: Random) -> Iterator[Batch]:
        for batch in WordSamples(materials, random).batches(_BATCH):
            rows = ((s.strip[..., None], *dense_labels(s), encoding.phoc("".join(s.words))) for s in batch)
            yield tuple(map(np.stack, zip(*rows, strict=True)))

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        soft, near, strong, phoc = targets
        logs = output[:, :-PHOC_SIZE].reshape(*strong.shape, 2, CLASSES).log_softmax(-1)
        background = logs[..., 0, 0]
        text = soft[..., 0] < 0.5
        losses = (
            0.1 * _masked_mean(-background, ~text),
            1.0 * _masked_mean(-torch.log1p(-background.exp().clamp(max=0.9999)), text),
            2.5 * _masked_mean(-(soft * logs[..., 0, :]).sum(-1), near),
            _masked_mean(
                functional.nll_loss(logs[..., 1, :].flatten(0, 2), strong.flatten(), reduction="none"),
                strong.flatten() >= 0,
            ),
            25 * functional.binary_cross_entropy_with_logits(output[:, -PHOC_SIZE:], phoc),
        )
        return torch.stack(losses).sum()

    def validate(self, network: nn.Module, photos: Sequence[Photo]) -> dict[str, float]:
        cosines = [
            float(
                functional.cosine_similarity(
                    network(strip)[0, -PHOC_SIZE:].sigmoid(), torch.from_numpy(encoding.phoc(word)), 0
                )
            )
            for strip, word in true_strips(photos)
        ]
        return {"PHOC cosine": float(np.mean(cosines or [0]))}


def dense_labels(sample: Sample) -> tuple[Floats, NDArray[np.bool_], NDArray[np.int64]]:
    """For each cell of a strip: its Soft-PHOC, whether it is in an enlarged word, and its strong label."""
    columns = sample.strip.shape[1] // strips.STRIDE
    top, bottom = ribbons.edges(ribbons.section(sample.view, 0.5 / columns, 1 - 0.5 / columns, columns))
    points = top + (bottom - top) * ((np.arange(ROWS, dtype=np.float32) + 0.5) / ROWS)[:, None, None]
    soft, near = np.zeros((ROWS, columns, CLASSES), np.float32), np.zeros((ROWS, columns), bool)
    soft[..., 0] = 1
    for word, outline in zip(sample.words, sample.outlines, strict=True):
        to_square = cv2.getPerspectiveTransform(outline[[0, POINTS - 1, POINTS, -1]], _UNIT_SQUARE)
        u, v = cv2.perspectiveTransform(points, to_square).transpose(2, 0, 1)
        inside = (np.abs(u - 0.5) < 0.5) & (np.abs(v - 0.5) < 0.5)
        soft[inside] = encoding.soft_phoc(word, u[inside])
        near |= (np.abs(u - 0.5) < 0.7) & (np.abs(v - 0.5) < 0.7)
    if sample.characters is None:  # Real photos have no character boxes.
        return soft, near, np.full((ROWS, columns), _UNKNOWN)
    boxes = ribbons.bounds(sample.characters) + np.array([-1, -2, 1, 2])
    x, y = points[..., :1], points[..., 1:]
    inside = (x > boxes[:, 0]) & (x < boxes[:, 2]) & (y > boxes[:, 1]) & (y < boxes[:, 3])
    first = np.concatenate([inside, np.ones((ROWS, columns, 1), bool)], axis=2).argmax(axis=2)
    return soft, near | (not sample.words), np.array([*encoding.classes("".join(sample.words)), 0])[first]


def _masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)
