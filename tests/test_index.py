import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textspot
from pictures import EXAMPLES, sign, steady, write_video
from textspot.index import Changes
from textspot.index.packing import pack, unpack
from textspot.plugin import Alphabet, Reading, Regions, assemble

TEXTSPOT = [sys.executable, "-m", "textspot"]


@pytest.fixture
def photos(tmp_path):
    return Path(shutil.copytree(EXAMPLES, tmp_path / "photos"))


@pytest.fixture
def index(tmp_path):
    with textspot.Index(tmp_path / "a.db", create=True) as opened:
        yield opened


def names(hits):
    return sorted(os.path.basename(hit.path) for hit in hits)


@pytest.mark.parametrize("options", [{}, {"whole_words": True}, {"min_score": 0}, {"min_score": 0.05, "top": 2}])
def test_search_gives_what_find_does(pipeline, index, photos, options):
    write_video(photos / "v.mp4", steady((1, sign()), (1, sign("")), (1, sign("fire exit"))))
    index.update(photos)
    queries = ["exit", "fire exit", "tick", "70%", "24", "platform tickets", "zebra"]
    found = list(pipeline.find(queries, photos, **options))
    assert len(found) > 6
    assert sorted(index.search(queries, **options), key=repr) == sorted(found, key=repr)


def test_signatures_lose_almost_nothing_on_real_photos(index, data):
    index.update([data / f"icdar2015/train_images/img_{n}.jpg" for n in range(901, 961)])
    words = {
        line.split(",")[-1]
        for n in range(901, 961)
        for line in (data / f"icdar2015/train_gt/gt_img_{n}.txt").read_text().splitlines()
    }
    queries = sorted(word for word in words if word.isalnum() and word.isascii())
    full = set(index.search(queries, full_scan=True))
    screened = {hit for query in queries for hit in index.search(query)}
    assert screened <= full
    assert len(screened) >= 0.99 * len(full) > 100


@given(st.integers(0, 2**32 - 1), st.integers(1, 4))
def test_packing_is_lossless(seed, count):
    random, alphabet = np.random.default_rng(seed), Alphabet(("", " ", *map(chr, range(0x4E00, 0x5000))))
    low = random.uniform(-50, 90000, (count, 2))
    regions = Regions.from_boxes(np.hstack([low, low + 40]), random.random(count))
    readings = [Reading.from_logits(random.normal(0, 9, (7, len(alphabet))).astype(np.float32)) for _ in range(count)]
    strips = assemble(alphabet, regions, readings, random.random(count))
    again = unpack([pack(strips)] * 2, alphabet, np.repeat([False, True], len(strips.regions)))
    for name in "starts", "classes", "costs", "margins", "continued", "alternative":
        assert np.array_equal(getattr(again, name), getattr(strips, name))
    assert np.array_equal(again.regions.polygons, strips.regions.polygons)
    assert np.array_equal(again.regions.scores, strips.regions.scores)


def test_new_changed_and_deleted_files(index, photos):
    assert index.update(photos) == Changes(3, 0, 0, 0, 0)
    assert index.update([photos, photos / "shops.jpg"]) == Changes(0, 3, 0, 0, 0)
    assert names(index.search("exit")) == ["station.jpg", "street.jpg"]
    (photos / "street.jpg").unlink()
    sign("closed").save(photos / "station.jpg")
    sign().save(photos / os.fsdecode(b"new\xff'.png"))
    assert index.update(photos) == Changes(2, 1, 1, 0, 0)
    assert names(index.search("exit")) == [os.fsdecode(b"new\xff'.png")]


def test_another_folder_is_left_alone(index, photos, tmp_path):
    index.update(photos)
    (tmp_path / "photo").mkdir()
    sign().save(tmp_path / "photo/a.png")
    index.update(tmp_path / "photo")
    assert len(index.search("exit")) == 3


@pytest.mark.parametrize("how", ["missing", "empty mount point", "dead link", "unmounted"])
def test_an_unplugged_drive_keeps_its_entries(index, photos, tmp_path, monkeypatch, how):
    top = photos
    if how in ("dead link", "unmounted"):
        top = tmp_path / "top"
        top.mkdir()
        sign("other").save(top / "a.png")
        (top / "drive").symlink_to(photos)
    with monkeypatch.context() as patch:
        if how == "unmounted":
            patch.setattr(os.path, "ismount", lambda path: str(path) in (str(photos), "/"))
        index.update(top)
    photos.rename(tmp_path / "away")
    if how in ("empty mount point", "unmounted"):
        photos.mkdir()
    assert index.update(top).offline == 3
    assert len(index.search("exit")) == 2
    assert index.update(top, prune=True).removed == 3
    assert index.search("exit") == []


def test_a_broken_file_is_reported_each_time(cli, photos, tmp_path):
    (photos / "bad.jpg").write_text("broken")
    for stored in 3, 0:
        ran = cli("index", photos, "--db", tmp_path / "a.db", "--json")
        assert (ran.status, ran.json[0]["stored"], ran.json[0]["failed"], "bad.jpg" in ran.err) == (2, stored, 1, True)
    assert cli("search", "exit", "--db", tmp_path / "a.db", "-l").out.split() == [
        f"{photos}/station.jpg",
        f"{photos}/street.jpg",
    ]
    assert cli("search", "zebra", "--db", tmp_path / "a.db").status == 1


@pytest.fixture
def many(tmp_path):
    (tmp_path / "many").mkdir()
    for n in range(60):
        (tmp_path / f"many/{n}.jpg").symlink_to(EXAMPLES / "station.jpg")
    return tmp_path / "many"


def test_a_killed_run_resumes_and_can_be_searched_meanwhile(many, tmp_path):
    code = """import sys, time, textspot
def pause(done, total):
    if done == 20:
        print(flush=True)
        time.sleep(600)
textspot.Index(sys.argv[1], create=True).update(sys.argv[2], on_progress=pause)"""
    with subprocess.Popen([sys.executable, "-c", code, tmp_path / "a.db", many], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            with textspot.Index(tmp_path / "a.db") as index:
                assert len(index.search("exit")) == 20
        finally:
            process.kill()
    with textspot.Index(tmp_path / "a.db") as index:
        assert index.update(many) == Changes(40, 20, 0, 0, 0)
        assert len(index.search("exit")) == 60
    assert not (tmp_path / "a.db-wal").exists()


def test_a_full_disk_loses_nothing(index, photos, many):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    index.update(photos)
    ran = subprocess.run(
        [*TEXTSPOT, "index", many, "--db", index.path], preexec_fn=limit, capture_output=True, text=True
    )
    assert (ran.returncode, ran.stderr.count("\n"), "a.db" in ran.stderr) == (2, 1, True)
    assert 2 <= len(index.search("exit")) < 62
    index.update(many)
    assert len(index.search("exit")) == 62


@pytest.mark.parametrize("command", [("index", EXAMPLES), ("search", "exit")])
@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("text", "not a textspot index"),
        ("other", "not a textspot index"),
        ("newer", "upgrade textspot"),
        ("pipeline", "made by the pipeline 'default'"),
    ],
)
def test_what_does_not_fit_is_left_untouched(cli, tmp_path, command, kind, message):
    path = tmp_path / "a.db"
    if kind == "text":
        path.write_text("my notes")
    elif kind != "other":
        cli("index", EXAMPLES, "--db", path)
    if kind in ("other", "newer"):
        with closing(sqlite3.connect(path)) as database:
            database.executescript("CREATE TABLE mine (a); PRAGMA user_version = 2")
    before = path.read_bytes()
    ran = cli(*command, "--db", path, *(("-p", "ppocr") if kind == "pipeline" else ()))
    assert (ran.status, message in ran.err) == (2, True)
    assert (path.read_bytes(), os.listdir(tmp_path)) == (before, ["a.db"])


def test_nothing_is_created_for_a_mistake(cli, tmp_path):
    assert "stores character strips" in cli("index", EXAMPLES, "--db", tmp_path / "a.db", "-p", "phoc").err
    assert "No such file" in cli("search", "exit", "--db", tmp_path / "a.db").err
    assert os.listdir(tmp_path) == []


def test_an_index_of_format_1_opens(tmp_path):
    """The file was made from examples/ by the first release. It must never be made again."""
    with textspot.Index(shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path)) as index:
        assert names(index.search(["fire exit", "sale", "harbour"])) == ["shops.jpg", "station.jpg", "street.jpg"]
        assert index.update(EXAMPLES).stored == 3


def test_an_index_goes_on_however_widely_the_detector_looks(cli, tmp_path):
    db = shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path)
    assert cli("index", EXAMPLES, "--db", db, "--set", "detector.look=0").status == 0
