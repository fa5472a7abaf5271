import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

import textspot
from pictures import sign
from textspot.truth import read_labels
from textspot_plugins.metrics.retrieval import average_precision

BOX = "208,50,292,50,292,90,208,90"


@pytest.fixture
def dataset(tmp_path):
    for folder in "images", "truth", "results":
        (tmp_path / folder).mkdir()
    for number, word in enumerate(["EXIT", "Gate"], 1):
        sign(word).save(tmp_path / f"images/img_{number}.jpg")
        (tmp_path / f"truth/gt_img_{number}.txt").write_text(f"{BOX},{word}\n0,0,9,0,9,9,0,9,###\n")
    return "--images", tmp_path / "images", "--truth", tmp_path / "truth"


@pytest.mark.parametrize("task", ["localisation", "end-to-end", "word-spotting"])
def test_agrees_with_the_official_scripts(cli, data, task):
    expected = json.loads((data / "protocol-check/expected.json").read_text())[task]
    test = "--images", data / "icdar2015/test_images", "--truth", data / "icdar2015/test_gt"
    ran = cli("eval", task, *test, "--results", data / "protocol-check/results.zip", "--json")
    assert (ran.status, ran.json) == (0, [pytest.approx(expected, abs=1e-5)])


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), min_size=1).filter(lambda rows: any(r for r, _ in rows)))
def test_average_precision_agrees_with_scikit_learn(rows):
    relevant, scores = map(np.array, zip(*rows, strict=True))
    assert average_precision(relevant, scores) == pytest.approx(average_precision_score(relevant, scores))


@given(
    st.lists(st.integers(-99, 9999), min_size=8, max_size=8),
    st.sampled_from(["word", "2049", "a,b", "1,000", "$1,200", "1,000,000", "12,5", "###", "Café", ",", "", "3.5"]),
    st.sampled_from(["\n", "\r\n", "\r\n\r\n", ""]),
    st.sampled_from(["", "\ufeff"]),
)
def test_ground_truth_as_published(tmp_path_factory, numbers, text, end, mark):
    file = tmp_path_factory.getbasetemp() / "gt.txt"
    file.write_bytes(f"{mark}{','.join(map(str, numbers))},{text}{end}".encode())
    (label,) = read_labels(file)
    assert (label.polygon.ravel().tolist(), label.text) == (numbers, text)


@pytest.mark.parametrize(
    "line", ["1,2,3,4,word", "1,2,3,4,5,6,7,x8,word", "1,2,3,4,5,6,7,word", "word", "1;2;3;4;5;6;7;8;a", BOX]
)
def test_a_malformed_line_is_named(tmp_path, line):
    (tmp_path / "gt.txt").write_text(f"{BOX},fine\n\n{line}\n")
    with pytest.raises(textspot.InputError, match=r"gt\.txt:3: expected x1,y1"):
        read_labels(tmp_path / "gt.txt")


@pytest.mark.parametrize(
    ("task", "figure"),
    [
        ("localisation", "hmean"),
        ("end-to-end", "hmean"),
        ("word-spotting", "hmean"),
        ("retrieval", "map"),
        ("proposals", "rate@10/iou0.5"),
        ("lines", "strict_hmean@0.7"),
    ],
)
def test_a_pipeline_and_its_own_submission_score_alike(cli, dataset, tmp_path, task, figure):
    ran = cli("eval", task, *dataset, "--json", "--submission", tmp_path / "s.zip", "--report", tmp_path / "r.html")
    assert ran.json[0][figure] == 1
    assert zipfile.ZipFile(tmp_path / "s.zip").namelist() == ["res_img_1.txt", "res_img_2.txt"]
    assert cli("eval", task, *dataset, "--json", "--results", tmp_path / "s.zip").json[0][figure] == 1
    assert "detector, ms an image" in (tmp_path / "r.html").read_text()


def test_a_tiny_line_is_right_only_in_the_lenient_form(cli, dataset, tmp_path):
    (tmp_path / "results/res_img_1.txt").write_text("240,60,250,60,250,80,240,80,exit")
    (figures,) = cli("eval", "lines", *dataset, "--results", tmp_path / "results", "--json").json
    assert (figures["lenient@0.7"], figures["strict_recall@0.3"]) == (1, 0)


def test_a_lexicon_decides_the_spelling(cli, dataset, tmp_path):
    (tmp_path / "words.txt").write_text("# a comment\nEDIT\nEXIT\nHATE\n")
    cli("eval", "end-to-end", *dataset, "--lexicon", tmp_path / "words.txt", "--submission", tmp_path / "out")
    assert (tmp_path / "out/res_img_1.txt").read_text().strip().endswith(",EXIT")
    assert "GATE" not in (tmp_path / "out/res_img_2.txt").read_text().upper()


def test_unpaired_and_broken_files_are_reported(cli, dataset, tmp_path):
    sign().save(tmp_path / "images/img_3.jpg")
    (tmp_path / "truth/gt_img_4.txt").touch()
    (tmp_path / "images/img_1.jpg").write_text("broken")
    ran = cli("eval", "localisation", *dataset, "--json")
    assert ran.status == 2
    assert all(name in ran.err for name in ("img_3.jpg", "gt_img_4.txt", "img_1.jpg"))
    assert ran.json[0]["recall"] == 0.5


def test_pipelines_side_by_side(cli, dataset):
    ran = cli("eval", "retrieval", *dataset, "-p", "default", "-p", "phoc")
    assert ran.out.splitlines()[0].split() == ["retrieval", "default", "phoc"]


def test_accuracy_on_photos_unlike_the_training_ones(cli, data):
    ran = cli(
        "eval", "retrieval", "--images", data / "totaltext-dev/images", "--truth", data / "totaltext-dev/gt", "--json"
    )
    assert ran.json[0]["queries"] == 951
    assert ran.json[0]["map"] > 0.8
    assert ran.json[0]["precision"] > 0.9
