"""Training the TextProposals ranker."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track
from sklearn.ensemble import HistGradientBoostingClassifier

from textspot import ribbons
from textspot.plugin import Frame, InputError, Screen
from textspot_plugins.metrics.proposals import iou
from textspot_plugins.proposals import stumps
from textspot_plugins.proposals.proposer import TextProposalsOptions, groups
from textspot_plugins.training.materials import Photo

_STUMPS = 500
_NEGATIVES = 3000  # from each photo


def train_ranker(photos: Sequence[Photo], path: Path, seed: int) -> None:
    """Fit stumps that tell groups which box a readable word from those which box none, and save them."""
    random, rows, labels = np.random.default_rng(seed), [], []
    for photo in track([p for p in photos if any(p.words)], "ranker", console=Console(stderr=True)):
        if not (trees := list(groups(Frame(photo.pixels), Screen(), TextProposalsOptions()))):
            continue
        boxes, features = (np.concatenate(part) for part in zip(*trees, strict=True))
        overlaps = np.array([iou(box, boxes) for box in ribbons.bounds(photo.outlines)])
        good = np.flatnonzero(overlaps[[bool(word) for word in photo.words]].max(axis=0) > 0.6)
        bad = random.permutation(np.flatnonzero(overlaps.max(axis=0) < 0.45))[:_NEGATIVES]
        rows.append(features[np.append(good, bad)])
        labels += [True] * len(good) + [False] * len(bad)
    if len(set(labels)) < 2:
        raise InputError("no proposal boxes any readable word of these photos, so there is nothing to learn from")
    features = np.concatenate(rows)
    edges = np.quantile(features, np.arange(stumps.BINS) / stumps.BINS, axis=0).T.astype(np.float32)
    bins = np.column_stack(
        [np.searchsorted(e, column, "right") - 1 for e, column in zip(edges, features.T, strict=True)]
    )
    boosted = HistGradientBoostingClassifier(max_depth=1, max_iter=_STUMPS, learning_rate=0.3, early_stopping=False)
    boosted.fit(bins, labels)
    # The model is additive, so varying one feature at a time reads off its step function.
    probes = np.eye(len(edges))[:, None, :] * np.arange(stumps.BINS)[:, None]
    values = boosted.decision_function(probes.reshape(-1, len(edges))).reshape(edges.shape)
    values[1:] -= values[0, 0]
    np.save(path, np.stack([edges, values], axis=1).astype(np.float32))
