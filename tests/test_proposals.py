import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage
from scipy.stats import binom

import textspot
from pictures import EXAMPLES, sign
from textspot.plugin import Frame, read_image
from textspot_plugins.proposals import proposer, stumps
from textspot_plugins.proposals.cues import measure
from textspot_plugins.proposals.groups import describe_groups, log_binomial_tail
from textspot_plugins.proposals.linkage import single_linkage

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(2, 80))
def test_clustering_agrees_with_scipy(seed, count):
    points = np.random.default_rng(seed).random((count, 3), np.float32)
    merges, distances = single_linkage(points)
    expected = linkage(points, "single")
    assert distances == pytest.approx(expected[:, 2], rel=1e-4)
    assert np.array_equal(np.sort(merges, axis=1), expected[:, :2])


@given(seeds, st.integers(2, 30))
def test_merge_by_merge_features_equal_those_of_the_members(seed, count):
    random = np.random.default_rng(seed)
    low, cues = random.random((count, 2), np.float32) * 90, random.random((count, 5), np.float32) * 99 + 1
    boxes = np.hstack([low, low + 1 + 9 * random.random((count, 2), np.float32)])
    merges, distances = single_linkage(np.ascontiguousarray(cues[:, :3]))
    members = [[i] for i in range(count)]
    for (a, b), box, features in zip(merges, *describe_groups(boxes, cues, merges, distances, 1e4), strict=True):
        members.append(group := members[a] + members[b])
        assert box.tolist() == [*boxes[group, :2].min(axis=0), *boxes[group, 2:].max(axis=0)]
        assert features[[0, 7]] == pytest.approx([cues[group, 0].std() / cues[group, 0].mean(), len(group)], abs=2e-3)


@given(st.integers(100, 5000), st.integers(5, 50), st.floats(1e-6, 1e-3))
def test_the_binomial_tail_is_close_where_it_is_small(n, k, p):
    if k > 3 * n * p:
        assert log_binomial_tail(n, k, p) == pytest.approx(binom.logsf(k - 1, n, p), abs=0.1)


@pytest.mark.parametrize("thickness", [4, 12, 120])
def test_cues_of_a_bar(thickness):
    grey = cv2.rectangle(np.full((200, 1400), 200, np.uint8), (20, 16, 1300, thickness), 50, -1)
    points = np.ascontiguousarray(np.argwhere(grey == 50)[:, ::-1], np.int32)
    (cues,) = measure(points, np.array([0, len(points)]), np.array([[20, 16, 1300, thickness]], np.int32), grey)
    assert cues[[0, 1, 2, 4]] == pytest.approx([1300, 50, 200, thickness], rel=0.08)


@given(seeds)
def test_stumps_look_up_their_bins(seed):
    random = np.random.default_rng(seed)
    ranker, features = np.sort(random.random((3, 2, stumps.BINS), np.float32)), random.random((9, 3), np.float32)
    expected = sum(
        values[(np.searchsorted(edges, x, "right") - 1).clip(0)]
        for (edges, values), x in zip(ranker, features.T, strict=True)
    )
    assert stumps.log_odds(features, ranker) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["textproposals", "fcn-rerank", "late-suppression", "early-pruning", "compressed"])
def test_each_pipeline_finds_words(name):
    assert [hit.text for hit in textspot.find("harbour", sign("Harbour"), pipeline=name)] == ["Harbour"]


def test_early_pruning_measures_fewer_regions(monkeypatch):
    measured = []
    monkeypatch.setattr(proposer, "measure", lambda *a: measured.append(len(a[2])) or measure(*a))
    clutter = cv2.resize(
        np.random.default_rng(0).integers(0, 256, (9, 16, 3), np.uint8), (960, 540), interpolation=cv2.INTER_CUBIC
    )
    frame, counts = Frame(np.vstack([read_image(EXAMPLES / "station.jpg"), clutter])), []
    for name in "late-suppression", "early-pruning":
        textspot.load(name).look(frame, describe=False)
        counts.append(sum(measured))
        measured.clear()
    assert 0 < counts[1] < counts[0] / 2


def test_propose_prints_ranked_regions(cli):
    regions = cli("propose", EXAMPLES / "shops.jpg", "-p", "early-pruning", "--top", 7, "--json").json
    scores = [region["score"] for region in regions]
    assert (len(scores), scores) == (7, sorted(scores, reverse=True))
    assert set(regions[0]) == {"path", "score", "polygon", "text"}
