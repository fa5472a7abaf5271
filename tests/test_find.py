import os
import subprocess
import sys

import pytest
from PIL import Image

import textspot
from pictures import EXAMPLES, centre, sign


def scores(pipeline, query, text, **options):
    return [hit.score for hit in pipeline.find(query, sign(text, (640, 240), (320, 120)), **options)]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("exit", "EXIT"),
        ("CAFÉ", "cafe"),
        ("ｅｘｉｔ", "Exit"),
        ("2049", "Gate 2049"),
        ("off", "70%OFF"),
        ("70%", "70% OFF"),
        ("$5.99", "only $5.99"),
        ("don’t", "don't walk"),
        ("fire exit", "Fire exit"),
        ("  fire   exit ", "FIRE\nEXIT"),
        ("keep to the left", "Please keep to the left"),
        ("coffee", "COFFEE"),
    ],
)
def test_whole_words_match(pipeline, query, text):
    (score,) = scores(pipeline, query, text, whole_words=True)
    assert score > 0.6


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("sale", "wholesale"),
        ("sale", "SALES"),
        ("exit", "EDIT"),
        ("exit fire", "fire exit"),
        ("2049", "2048"),
        ("application", "applications"),
        ("installations", "installation"),
        ("distribution", "distribation"),
        ("main entrances", "Main entrance"),
        ("c++", "plan C"),
    ],
)
def test_other_words_do_not(pipeline, query, text):
    assert scores(pipeline, query, text, whole_words=True) == []


def test_a_match_inside_a_word_ranks_below_whole_words_and_outlines_only_itself(pipeline):
    whole, part = pipeline.find("market", sign("supermarket\n\nmarket", (640, 240), (320, 120)))
    assert (whole.text, part.text) == ("market", "supermarket")
    assert whole.score > part.score >= 0.5
    assert part.box[0] == pytest.approx(312, abs=14)


def test_every_occurrence_is_found_once(pipeline):
    hits = pipeline.find("sale", sign("SALE SALE SALE", (640, 240), (320, 120)))
    assert sorted(centre(hit)[0] for hit in hits) == pytest.approx([222, 320, 418], abs=12)


def test_read_gives_words_in_reading_order(pipeline):
    image = sign("Keep this door\nclosed after dark", (640, 240), (320, 120))
    assert " ".join(hit.text for hit in pipeline.read(image)).lower() == "keep this door closed after dark"


def test_the_readme_example(cli):
    ran = cli("find", "exit", EXAMPLES, "--json")
    assert ran.status == 0
    assert [os.path.basename(hit["path"]) for hit in ran.json] == ["station.jpg", "street.jpg"]
    assert set(ran.json[0]) == {"query", "path", "score", "polygon", "text"}
    assert [os.path.basename(hit.path) for hit in textspot.find("Café", EXAMPLES)] == ["shops.jpg"]


def test_the_api_goes_on_past_a_bad_file_but_raises_if_nothing_can_be_read():
    assert len(list(textspot.find("exit", ["missing.jpg", EXAMPLES]))) == 2
    with pytest.raises(textspot.InputError, match=r"missing\.jpg: No such file"):
        list(textspot.find("exit", "missing.jpg"))


def test_exit_status_follows_grep(cli):
    assert cli("find", "zebra", EXAMPLES).status == 1
    assert cli("find", "exit").status == 2
    assert cli("find", " ", EXAMPLES).status == 2


def test_several_queries_and_top(cli, tmp_path):
    (tmp_path / "q.txt").write_bytes("\ufeffexit\r\n\r\n  Sale \r\n".encode())
    ran = cli("find", "-f", tmp_path / "q.txt", "-e", "tickets", EXAMPLES, "--top", 1, "--json")
    assert [hit["query"] for hit in ran.json] == ["tickets", "exit", "Sale"]
    best = cli("find", "exit", EXAMPLES, "--min-score", 0, "--top", 5, "--json").json
    assert [hit["score"] for hit in best] == sorted((hit["score"] for hit in best), reverse=True)


@pytest.mark.parametrize(
    ("query", "named", "points_to_ppocr"), [("出口", "出 口", True), ("выход", "в ы х о д", False)]
)
def test_an_unreadable_script_is_an_error(cli, query, named, points_to_ppocr):
    ran = cli("find", query, EXAMPLES)
    assert (ran.status, named in ran.err, "--pipeline ppocr" in ran.err) == (2, True, points_to_ppocr)


def test_save_never_overwrites_and_its_pictures_are_not_searched(cli, tmp_path):
    for folder in "a", "b":
        (tmp_path / folder).mkdir()
        sign().save(tmp_path / folder / "x.jpg")
    before = (tmp_path / "a/x.jpg").read_bytes()
    for _ in range(2):
        assert len(cli("find", "exit", tmp_path, "--save", tmp_path / "a", "--json").json) == 2
    assert sorted(os.listdir(tmp_path / "a")) == ["x-2.textspot.jpg", "x.jpg", "x.textspot.jpg"]
    assert (tmp_path / "a/x.jpg").read_bytes() == before


def test_file_names_cannot_drive_the_terminal(cli, tmp_path):
    sign().save(tmp_path / "a\x1b[31m\n[bold].png")
    sign().save(tmp_path / os.fsdecode(b"latin\xe9.png"))
    (tmp_path / "b\x1b[2J.png").touch()
    ran = cli("find", "exit", tmp_path)
    assert "\x1b" not in ran.out + ran.err
    assert len(ran.out.splitlines()) == 2


@pytest.mark.parametrize("name", ["default", "soft-phoc", "early-pruning"])
def test_inspect(cli, tmp_path, name):
    assert cli("inspect", EXAMPLES / "station.jpg", "exit", "-o", tmp_path / "a.png", "-p", name).status == 0
    with Image.open(tmp_path / "a.png") as sheet:
        assert sheet.height > 1000


def test_help_loads_no_heavy_library():
    code = "import sys, textspot.cli; print(*{'numpy', 'pydantic', 'cv2', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_closed_pipe_ends_the_run_quietly():
    command = [sys.executable, "-m", "textspot", "read", *[EXAMPLES / "shops.jpg"] * 200]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_onnx_runtime_keeps_no_telemetry_identifier(tmp_path):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    command = [sys.executable, "-m", "textspot", "find", "exit", EXAMPLES]
    ran = subprocess.run(command, env=environment | {"HOME": str(tmp_path)}, capture_output=True)
    assert (ran.returncode, ran.stderr, [p for p in tmp_path.rglob("*") if "onnx" in str(p.name).lower()]) == (
        0,
        b"",
        [],
    )
