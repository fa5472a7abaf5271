"""The default pipeline's kernels, against definitions and libraries."""

from itertools import groupby, product

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from textspot import ribbons
from textspot.plugin import PROBABILITY, Cores, Reading, TextMap
from textspot_plugins.align import ctc
from textspot_plugins.fcn import geometry, strips
from textspot_plugins.fcn.shapes import fitted
from textspot_plugins.fcn.suppression import novel
from textspot_plugins.fcn.tiles import SIDES, padded, tiled
from textspot_plugins.fcn.windows import windows_around

seeds = st.integers(0, 2**32 - 1)


def random_boxes(random, count, side=60):
    low = random.integers(0, side, (count, 2))
    return np.hstack([low, low + random.integers(1, side // 2, (count, 2))]).astype(np.float32)


@given(seeds, st.lists(st.sampled_from([2, 3]), min_size=1, max_size=3), st.integers(1, 6))
def test_forward_sums_every_path_that_spells_the_query(seed, query, rows):
    table = np.random.default_rng(seed).dirichlet(np.ones(3), rows)
    table = np.insert(table, ctc.SEPARATOR, 0, axis=1).astype(np.float32)
    query = [letter for letter, _ in groupby(query)]
    expected = sum(
        np.prod(table[range(rows), path])
        for path in product((0, 2, 3), repeat=rows)
        if [c for c, _ in groupby(path) if c] == query
    )
    ends, origins = np.empty(rows), np.empty(rows, np.int64)
    ctc.forward(table, np.array(query), np.zeros(len(query)), 0.0, ends, origins)
    assert ends.sum() == pytest.approx(expected, rel=1e-4, abs=1e-9)


@given(seeds)
def test_a_reading_keeps_the_likeliest_classes(seed):
    logits = np.random.default_rng(seed).normal(0, 4, (9, 40)).astype(np.float32)
    probabilities = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    for reading in Reading.from_logits(logits), Reading.from_probabilities(probabilities):
        assert (reading.classes[:, 0] == logits.argmax(axis=1)).all()
        kept = np.take_along_axis(probabilities, reading.classes.astype(int), 1) * (reading.costs < 255)
        assert PROBABILITY[reading.costs] == pytest.approx(kept, rel=0.19)


@given(seeds)
def test_rectify_agrees_with_an_affine_warp(seed):
    random = np.random.default_rng(seed)
    pixels = cv2.GaussianBlur(random.integers(0, 256, (90, 120, 3), np.uint8), (0, 0), 1.5)
    linear, shift = np.eye(2) * 0.8 + random.uniform(-0.2, 0.2, (2, 2)), random.uniform(0, 40, 2)
    quad = (ribbons.from_boxes((0, 0, 64, 32)) @ linear.T + shift).astype(np.float32)
    matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
    grey = cv2.cvtColor(pixels.astype(np.float32), cv2.COLOR_RGB2GRAY)
    expected = cv2.warpAffine(
        grey, matrix, (64, 32), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
    )
    assert strips.rectify(pixels, quad, 32, 64, strips.LUMA) == pytest.approx(expected, abs=1)


@given(st.floats(-1.5, 1.5), st.floats(16, 60), st.floats(1.5, 4), st.sampled_from([0.001, 0.8, -1.4]))
def test_fitting_undoes_painting(angle, height, aspect, arch):
    turn = np.linspace(-arch / 2, arch / 2, 9)
    radius = height * aspect / arch
    top, bottom = ((radius + side * height / 2) * np.exp(1j * turn) / 1j + 1j * radius for side in (1, -1))
    points = np.append(top, bottom[::-1]) * np.exp(1j * angle) + 160 + 160j
    outline = np.stack([points.real, points.imag], axis=1).astype(np.float32)
    target = geometry.paint(outline[None], np.array([True]), 80, 80)
    (found,) = fitted(Cores(target[..., geometry.CORE], (4, 4), target[..., 2:8]), (0.4,))[0].polygons
    true, found = shapely.Polygon(outline), shapely.Polygon(found)
    assert true.intersection(found).area / true.union(found).area > 0.8


@given(seeds)
def test_energy_is_the_mean_inside_a_box(seed):
    random = np.random.default_rng(seed)
    grid, boxes = random.random((90, 90), np.float32), random_boxes(random, 10)
    expected = [grid[y0:y1, x0:x1].mean() for x0, y0, x1, y1 in boxes.astype(int)]
    assert TextMap(grid, (4, 2)).energy(boxes * (4, 2, 4, 2)) == pytest.approx(expected, abs=1e-5)


@given(seeds, st.integers(0, 30))
def test_touching_finds_the_pairs_that_shapely_does(seed, count):
    boxes = random_boxes(np.random.default_rng(seed), count)
    shapes = shapely.box(*boxes.T)
    expected = {(i, j) for i in range(count) for j in range(i) if shapes[i].intersects(shapes[j])}
    assert {(max(pair), min(pair)) for pair in zip(*ribbons.touching(boxes), strict=True)} == expected


@given(seeds)
def test_suppression_agrees_with_opencv(seed):
    boxes = random_boxes(np.random.default_rng(seed), 60, 30)
    sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]).tolist()
    expected = list(cv2.dnn.NMSBoxes(sized, np.linspace(1, 0.5, 60).tolist(), 0, 0.3001))
    assert np.flatnonzero(novel(boxes, 0.3001, 60)).tolist() == expected
    assert ribbons.unrivalled(ribbons.from_boxes(boxes), 0.3001, union=True) == expected


@given(st.lists(st.tuples(st.integers(0, 39), st.integers(0, 59)), max_size=12), st.integers(0, 4))
def test_windows_hold_each_hot_cell_and_its_margin_once(cells, margin):
    hot, covered = np.zeros((40, 60), bool), np.zeros((40, 60), int)
    for cell in cells:
        hot[cell] = True
    for x0, y0, x1, y1 in windows_around(hot, margin):
        assert hot[y0:y1, x0:x1].any()
        covered[y0:y1, x0:x1] += 1
    assert covered.max() <= 1
    assert all(
        covered[max(y - margin, 0) : y + margin + 1, max(x - margin, 0) : x + margin + 1].all() for y, x in cells
    )


@given(seeds)
def test_the_colour_axis_parts_ink_from_a_busy_ground(seed):
    random = np.random.default_rng(seed)
    ink = np.zeros((60, 200), bool)
    ink[16:44] = np.arange(200) % 10 < 4
    pixels = np.where(ink[..., None], (200, 128, 60), 128 + random.uniform(-100, 100, (60, 200, 1))).astype(np.uint8)
    grey = pixels[16:44] @ strips.contrast_axis(pixels, ribbons.from_boxes((0, 10, 200, 50)).astype(np.float32))
    assert abs(np.corrcoef(grey.ravel(), ink[16:44].ravel())[0, 1]) > 0.95  # By brightness it is under 0.2.


def test_the_colour_axis_is_the_inks_and_not_the_boards():
    pixels = np.full((60, 200, 3), (0, 0, 255), np.uint8)
    pixels[15:45] = 255, 255, 0
    pixels[18:42, ::5] = 100, 100, 0
    axis = strips.contrast_axis(pixels, ribbons.from_boxes((0, 10, 200, 50)))
    assert abs(np.corrcoef(axis, (1, 1, 0))[0, 1]) > 0.95


@given(st.floats(-3, 3), st.floats(-0.3, 0.3), st.floats(0.2, 0.8))
def test_the_halves_of_a_ribbon_join_again(angle, gap, cut):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    whole = ribbons.section(ribbons.from_boxes((0, 0, 200, 20)) @ turn, points=6)
    before, after = ribbons.section(whole, 0, cut), ribbons.section(whole, cut + gap / 10, 1)
    assert np.concatenate(ribbons.gaps(before[None], after[None])) == pytest.approx([gap, 1], abs=1e-3)
    assert ribbons.joined(before, after) == pytest.approx(whole, abs=0.01)


@given(st.tuples(*[st.integers(0, 9)] * 4))
def test_padding_is_opencvs_in_the_colour_of_the_rim(widths):
    pixels = np.full((12, 17, 3), (10, 200, 30), np.uint8)
    pixels[3:9, 2:11] = 77
    expected = cv2.copyMakeBorder(pixels, *widths, cv2.BORDER_CONSTANT, value=(10, 200, 30))
    assert np.array_equal(padded(pixels, widths), expected)


@given(st.integers(1, 3000), st.integers(1, 3000))
def test_tiles_cover_any_picture_with_few_shapes(height, width):
    pixels = np.broadcast_to(
        (np.add.outer(3 * np.arange(height), np.arange(width)) % 251).astype(np.uint8)[..., None], (height, width, 3)
    )

    def network(tile):
        assert set(tile.shape[:2]) <= set(SIDES)
        return tile[::4, ::4]

    assert np.array_equal(tiled(network, np.ascontiguousarray(pixels), 4), pixels[::4, ::4])
