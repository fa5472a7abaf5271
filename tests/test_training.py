from pathlib import Path
from random import Random

import numpy as np
import pytest

import textspot
from pictures import sign
from textspot import ribbons

safetensors = pytest.importorskip("safetensors.torch")
FONTS = Path("/usr/share/fonts/truetype/dejavu")
pytestmark = pytest.mark.skipif(not FONTS.exists(), reason="needs fonts-dejavu-core")


@pytest.fixture
def train(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("textspot_plugins.training.command._CALIBRATION_BATCHES", 3)
    for n in range(4):
        sign().save(tmp_path / f"img_{n}.png")
        (tmp_path / f"gt_img_{n}.txt").write_text("208,50,292,50,292,90,208,90,EXIT\n")
    data = "--images", tmp_path, "--truth", tmp_path, "--hold-out", 0.25, "--fonts", FONTS, "--threads", 1
    return lambda model, out, *options: cli("train", model, "--out", tmp_path / out, *data, *options)


@pytest.mark.parametrize(
    ("model", "pipeline", "option"),
    [
        ("detector", "default", "detector.weights"),
        ("reader", "default", "descriptor.weights"),
        ("characters", "phoc", "descriptor.weights"),
        ("restorer", "compressed", "restorer.weights"),
        ("ranker", "early-pruning", "proposer.ranker"),
    ],
)
def test_fine_tuned_weights_run(train, tmp_path, model, pipeline, option):
    assert train(model, "out", "--steps", 1).status == 0
    weights = tmp_path / "out" / ("ranker.npy" if model == "ranker" else "")
    assert len(list(textspot.load(pipeline, {option: weights}).find("exit", sign()))) == 1


def test_training_is_seeded_and_resumes(train, tmp_path):
    for out in "a", "b":
        train("restorer", out, "--steps", 2, "--from", "scratch")
    first = (tmp_path / "a/restorer.safetensors").read_bytes()
    assert first == (tmp_path / "b/restorer.safetensors").read_bytes()
    assert "at step 2 of 3" in train("restorer", "a", "--steps", 3).err
    assert first != (tmp_path / "a/restorer.safetensors").read_bytes()


@pytest.mark.parametrize("seed", range(5))
def test_character_boxes_hold_all_the_ink(seed):
    import cv2

    from textspot_plugins.training.fonts import Fonts
    from textspot_plugins.training.typeset import arched, typeset

    random = Random(seed)
    block = typeset([["Café", "Straße"], ["70%"]], Fonts([FONTS]).pick(random), random)
    assert block.words == ["Cafe", "Strasse", "70%"]
    for shown in block, arched(block, 1.5), arched(block, -1.5):
        assert len(shown.characters) == 14
        for polygons in shown.outlines, ribbons.section(shown.characters, -0.1, 1.1):
            mask = np.zeros_like(shown.ink)
            for polygon in polygons:
                cv2.fillPoly(mask, [polygon.round().astype(np.int32)], 1)
            assert shown.ink[mask > 0].sum() > 0.97 * shown.ink.sum()
