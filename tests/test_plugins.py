import sys

import numpy as np
import pytest

from pictures import EXAMPLES, sign
from textspot import diagnosis, registry, threads
from textspot.plugin import Options, Regions, Stage, TextMap
from textspot.testing import check_stage

BUILT_IN = [(s.kind, s.name) for s in registry.all_stages()[0] if s.package == "textspot" and s.name != "segmenter"]
CRASHES = """
from textspot.plugin import Options, Stage, TextMap, hookimpl
class Crash(Stage[Options]):
    name = "crash"
    def detect(self, frame):
        return TextMap.covering(frame, [[1 // (frame.size[0] - 400)]])
@hookimpl
def textspot_detectors():
    return [Crash]
"""


@pytest.mark.parametrize(("kind", "name"), BUILT_IN)
def test_built_in_stages_keep_their_contracts(request, kind, name):
    if name == "ppocr":
        request.getfixturevalue("ppocr_models")
    check_stage(kind, name, **({"when": "early", "rank": "both"} if name == "heatmap" else {}))


class Transposed(Stage[Options]):
    name = "transposed"

    def detect(self, frame):
        return TextMap(np.zeros(frame.size, np.float32))


class Unsorted(Stage[Options]):
    name = "unsorted"

    def propose(self, frame, text_map, screen):
        return Regions.from_boxes([(0, 0, 9, 9)] * 2, [0.1, 0.9])


@pytest.mark.parametrize(
    ("kind", "stage", "message"),
    [
        ("detector", Transposed, "do not cover the frame"),
        ("proposer", Unsorted, "best first"),
        ("scorer", Unsorted, "lacks"),
    ],
)
def test_a_broken_contract_is_caught(kind, stage, message):
    with pytest.raises(AssertionError, match=message):
        check_stage(kind, stage)


@pytest.mark.parametrize("source", ["raise RuntimeError('no driver')", "raise SystemExit('no driver')"])
def test_a_broken_plugin_harms_only_those_who_name_it(cli, install, source):
    install("bad_one", "bad", source)
    assert (ran := cli("find", "exit", EXAMPLES)).status == 0
    assert ran.err == ""
    assert "no driver" in cli("plugins").out
    ran = cli("find", "exit", EXAMPLES, "--set", "detector.use=bad.x")
    assert ran.status == 2
    assert "the plugin 'bad' (from bad_one) is broken" in ran.err


def test_a_plugin_is_not_imported_unless_it_is_named(cli, install):
    install("slow_one", "fcn", "")
    assert cli("find", "exit", EXAMPLES).status == 0
    assert "slow_one" not in sys.modules


def test_two_claims_on_one_name(cli, install):
    install("first", "acme", CRASHES)
    install("second", "acme", CRASHES)
    assert "first and second both claim the plugin name 'acme'" in cli("plugins").out
    assert cli("check", "default", "--set", "detector.use=acme.crash").status == 2


def test_an_exception_names_the_stage_its_package_and_the_file(cli, install, tmp_path):
    install("crashy", "acme", CRASHES)
    sign().save(tmp_path / "a.png")
    ran = cli("read", tmp_path / "a.png", tmp_path / "a.png", "--set", "detector.use=acme.crash")
    assert ran.status == 2
    assert ran.err.count(f"{tmp_path}/a.png: the detector 'acme.crash' (from crashy) failed: ZeroDivisionError") == 2


def test_new_plugin_leaves_an_existing_folder_alone(cli, tmp_path):
    assert cli("new-plugin", tmp_path / "textspot-acme").status == 0
    assert "acme.edges" in (tmp_path / "textspot-acme/pipeline.yaml").read_text()
    assert "already exists" in cli("new-plugin", tmp_path / "textspot-acme").err
    assert "cannot name a plugin" in cli("new-plugin", tmp_path / "9 lives").err


def test_doctor_names_a_clash_and_its_cure(cli, monkeypatch):
    assert cli("doctor", "--json").json[0]["problems"] == []
    monkeypatch.setattr(diagnosis, "_version", {"onnxruntime": "1", "onnxruntime-gpu": "1"}.get)
    assert "pip uninstall -y onnxruntime onnxruntime-gpu && pip install onnxruntime-gpu" in cli("doctor").out


@pytest.mark.parametrize(("text", "expected"), [("150000 100000", 1.5), ("max 100000", None)])
def test_container_quota(tmp_path, text, expected):
    (tmp_path / "cpu.max").write_text(text)
    assert threads.quota(tmp_path) == expected
