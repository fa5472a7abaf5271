"""Training the strip reader."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from textspot import ribbons
from textspot_plugins.fcn import networks, strips
from textspot_plugins.fcn.weights import WEIGHTS
from textspot_plugins.training.materials import Materials, Photo
from textspot_plugins.training.task import Batch
from textspot_plugins.training.word_samples import WordSamples

_BATCH = 32
_CLASSES = {character: i for i, character in enumerate(strips.ALPHABET)}


class ReaderTask:
    """CTC over printable ASCII."""

    shipped = WEIGHTS / "reader"
    batches_per_step = 4
    dynamic_axes = (0, 2)

    def network(self) -> nn.Module:
        return networks.StripNet(len(strips.ALPHABET))

    def batches(self, materials: Materials, random: Random) -> Iterator[Batch]:
        for batch in WordSamples(materials, random).batches(_BATCH):
            pictures, texts = [sample.strip for sample in batch], [" ".join(sample.words) for sample in batch]
            classes = np.array([_CLASSES[character] for character in "".join(texts)], np.int64)
            yield np.stack(pictures)[..., None], classes, np.array([len(text) for text in texts])

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        classes, lengths = targets
        columns = torch.full_like(lengths, output.shape[1])
        logs = output.log_softmax(-1).transpose(0, 1)
        return functional.ctc_loss(logs, classes, columns, lengths, reduction="sum", zero_infinity=True) / len(output)

    def validate(self, network: nn.Module, photos: Sequence[Photo]) -> dict[str, float]:
        right = []
        for strip, word in true_strips(photos):
            read = "".join(strips.ALPHABET[i] for i, _ in groupby(network(strip)[0].argmax(-1).tolist()))
            right.append(_letters(read) == _letters(word))
        return {"words read": float(np.mean(right or [False]))}


def true_strips(photos: Sequence[Photo]) -> Iterator[tuple[Tensor, str]]:
    """Each readable word, cut along its true outline, as a batch of one."""
    for photo in photos:
        for outline, word in zip(photo.outlines, photo.words, strict=True):
            if word:
                width = strips.strip_width(*map(float, ribbons.size(outline)))
                yield torch.from_numpy(strips.cut(photo.pixels, strips.with_margins(outline), width))[None], word


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
