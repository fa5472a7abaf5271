from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import textspot
from pictures import centre, sign
from textspot_plugins.phoc.box_histograms import box_sums, letter_histogram
from textspot_plugins.phoc.dtw import dtw
from textspot_plugins.phoc.encoding import classes, phoc, soft_phoc
from textspot_plugins.phoc.hough import hough_segments

seeds = st.integers(0, 2**32 - 1)
words = st.text("abz09", min_size=1, max_size=9)
load = cache(textspot.load)


def test_pintu():
    label = soft_phoc("PINTU", [0.099, 0.299, 0.499, 0.699, 0.899])
    assert label[:, classes("p")[0]] == pytest.approx([0.60, 0.24, 0.12, 0.04, 0.04])
    assert label[:, classes("n")[0]] == pytest.approx([0.08, 0.16, 0.48, 0.16, 0.08])


@given(words)
def test_soft_phoc_is_a_distribution_that_averages_to_the_letters(word):
    label = soft_phoc(word, (np.arange(2520) + 0.5) / 2520)
    assert label.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert label.mean(axis=0) == pytest.approx(np.bincount(classes(word), minlength=38) / len(word), abs=1e-4)


@given(words)
def test_phoc_follows_its_definition(word):
    n, parts = len(word), [(Fraction(k, level), Fraction(k + 1, level)) for level in (2, 3, 4, 5) for k in range(level)]
    expected = {
        36 * part + letter - 1
        for part, (low, high) in enumerate(parts)
        for p, letter in enumerate(classes(word))
        if min(high, Fraction(p + 1, n)) - max(low, Fraction(p, n)) >= Fraction(1, 2 * n)
    }
    assert set(np.flatnonzero(phoc(word))) == expected


@given(seeds, st.integers(1, 12), st.integers(1, 12), st.integers(1, 38))
def test_dtw_agrees_with_the_plain_recursion(seed, n, m, dimensions):
    one, other = (np.random.default_rng(seed + k).random((dimensions, k), np.float32) for k in (n, m))

    @cache
    def plain(i, j):
        if i < 0 or j < 0:
            return 0 if i == j else np.inf
        return ((one[:, i] - other[:, j]) ** 2).sum() + min(plain(i - 1, j), plain(i, j - 1), plain(i - 1, j - 1))

    assert dtw(one, other) == pytest.approx(plain(n - 1, m - 1), rel=1e-4, abs=1e-6)


def plain_hough(mask, angles, min_votes, min_length, max_gap):
    def line(cell, a):
        return a, np.floor(cell[1] * np.cos(angles[a]) - cell[0] * np.sin(angles[a]) + 0.503)

    cells = [(x, y) for y, x in np.argwhere(mask).tolist()]
    while votes := Counter(line(cell, a) for cell in cells for a in range(len(angles))):
        best = min(votes, key=lambda key: (-votes[key], key))
        if votes[best] < min_votes:
            return
        way = np.cos(angles[best[0]]), np.sin(angles[best[0]])
        on = sorted((np.dot(cell, way), cell) for cell in cells if line(cell, best[0]) == best)
        cuts = [0, *(i for i in range(1, len(on)) if on[i][0] - on[i - 1][0] > max_gap), len(on)]
        yield from (
            [list(on[a][1]), list(on[b - 1][1])] for a, b in pairwise(cuts) if on[b - 1][0] - on[a][0] >= min_length
        )
        cells = [cell for cell in cells if line(cell, best[0]) != best]


@given(seeds, st.floats(0, 0.6))
def test_hough_agrees_with_the_plain_transform(seed, density):
    mask, angles = np.random.default_rng(seed).random((8, 20)) < density, np.radians([0, -7, 7, -33, 33, 71])
    assert hough_segments(mask, angles, 4, 3.3, 2.5, 99).tolist() == list(plain_hough(mask, angles, 4, 3.3, 2.5))


@given(seeds)
def test_box_sums_agree_with_plain_sums(seed):
    random = np.random.default_rng(seed)
    points, masses = np.argwhere(np.ones((12, 9))) + 0.5, random.random((108, 4))
    x0, y0, half, height = random.integers(-3, 9), random.integers(-3, 9), random.integers(1, 6), random.integers(1, 9)
    x, y = points.T
    spans = (x0, x0 + 2 * half), (x0, x0 + half), (x0 + half, x0 + 2 * half)
    expected = [masses[(x > a) & (x < b) & (y > y0) & (y < y0 + height)].sum(axis=0) for a, b in spans]
    found = box_sums(points, masses, np.array([[x0, y0, x0 + 2 * half, y0 + height]], np.float32), 1.0)
    assert found[0] == pytest.approx(np.array(expected), abs=1e-3)


def test_a_middle_letter_goes_half_to_each_side():
    assert letter_histogram([0, 1, 2], 3).tolist() == [[1, 1, 1], [1, 0.5, 0], [0, 0.5, 1]]


@pytest.mark.parametrize("name", ["soft-phoc", "strong-label", "phoc"])
def test_each_method_finds_a_word_and_not_another(name):
    (hit,) = load(name).find(["harbour", "tickets"], sign("Harbour"))
    assert (hit.query, centre(hit)) == ("harbour", pytest.approx((250, 70), abs=10))


@pytest.mark.parametrize(
    ("query", "text", "angle", "count"),
    [("k", "Gate   K", 0, 1), ("coffee", "COFFEE", 25, 1), ("sale", "SALE    SALE", 0, 2)],
)
def test_soft_phoc_hits_carry_their_lines(query, text, angle, count):
    image = sign(text, (400, 400), (200, 200)).rotate(angle, Image.Resampling.BICUBIC, fillcolor="white")
    hits = list(load("soft-phoc").find(query, image))
    assert len(hits) == count
    for hit in hits:
        dx, dy = np.subtract(hit.line[1], hit.line[0])
        assert np.degrees(np.arctan2(-dy, dx)) == pytest.approx(angle, abs=14)
