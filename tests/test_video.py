import http.server
import json
import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import pytest
from PIL import Image

import textspot
from pictures import centre, sign, steady, write_video
from textspot.sources import Sampling, pixels_at
from textspot.video import video_shots

BLANK, EXIT = sign(""), sign()
TWICE = steady((1, BLANK), (1, EXIT), (1.1, BLANK), (0.5, EXIT), (1, BLANK))


def spans(hits):
    return [time for hit in hits for time in (hit.start, hit.end)]


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "libx264"), ("a.MOV", "mpeg4"), ("a.mkv", "libx264"), ("a.webm", "libvpx")]
)
def test_one_appearance_is_one_hit(pipeline, tmp_path, name, codec):
    write_video(tmp_path / name, TWICE, codec)
    errors = []
    hits = list(pipeline.find("exit", tmp_path, watch=textspot.Watch(errors.append)))
    assert (spans(hits), errors) == (pytest.approx([1, 2, 3.1, 3.6], abs=0.26), [])
    assert len(list(pipeline.find("exit", pixels_at(hits[1].path, hits[1].time)))) == 1


def test_a_moving_word_is_one_hit_and_two_words_are_two(pipeline, tmp_path):
    frames = [(i / 10, sign("EXIT\n\nEXIT", at=(60 + 14 * i, 120))) for i in range(20)]
    assert spans(pipeline.find("exit", write_video(tmp_path / "a.mp4", frames))) == pytest.approx([0, 2, 0, 2], abs=0.1)


def test_times_come_from_timestamps(pipeline, tmp_path):
    frames = [(0, BLANK), (0.04, BLANK), (7, BLANK), (7.05, EXIT), (12, BLANK), (12.1, BLANK)]
    assert spans(pipeline.find("exit", write_video(tmp_path / "a.mkv", frames))) == pytest.approx([7.05, 12], abs=0.01)


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_rotation_metadata(pipeline, tmp_path, rotation):
    path = write_video(tmp_path / "a.mp4", steady((0.5, EXIT.rotate(-rotation, expand=True))), rotation=rotation)
    (hit,) = pipeline.find("exit", path)
    assert centre(hit) == pytest.approx((250, 70), abs=6)


def test_a_time_range(cli, tmp_path):
    path = write_video(tmp_path / "a.mp4", TWICE)
    assert [round(hit["start"]) for hit in cli("find", "exit", path, "--start", "0:02.5", "--json").json] == [3]
    assert [hit["end"] for hit in cli("find", "exit", path, "--end", 1.5, "--json").json] == [1.5]
    assert "not a time" in cli("find", "exit", path, "--start", "soon").err


def test_only_frames_that_changed_are_looked_at(tmp_path):
    faint = sign(height=14, ink=(190, 190, 190))
    shots = list(video_shots(str(write_video(tmp_path / "a.mp4", steady((3, BLANK), (3, faint)))), Sampling()))
    assert len(shots) == 24
    assert [shot.start for shot in shots if shot.load] == [0, 3]


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})])
def test_a_truncated_video_gives_what_it_has(cli, tmp_path, name, options):
    noise = [Image.fromarray(np.random.default_rng(i).integers(0, 256, (240, 400, 3), np.uint8)) for i in range(10)]
    path = write_video(tmp_path / name, steady((1, EXIT), *((0.3, picture) for picture in noise)), **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    ran = cli("find", "exit", path, "--json")
    assert (ran.status, len(ran.json)) == (2, 1)
    assert f"{name}: damaged or truncated" in ran.err


def test_a_piped_stream_prints_hits_before_it_ends(tmp_path):
    stream = write_video(tmp_path / "a.ts", steady((1, BLANK), (3, EXIT))).read_bytes()
    command = [sys.executable, "-m", "textspot", "find", "exit", "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        process.stdin.write(stream)
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["start"] == pytest.approx(1, abs=0.26)
        watchdog.cancel()
        process.stdin.close()
        assert process.stdout.read() == b""
    assert process.returncode == 0


@pytest.fixture
def served(tmp_path):
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_slow_consumer_makes_a_stream_drop_frames(pipeline, tmp_path, served):
    write_video(tmp_path / "a.mkv", TWICE)
    assert len(list(pipeline.find("exit", f"{served}/a.mkv"))) >= 1
    starts = []
    for shot in video_shots(f"{served}/a.mkv", Sampling()):
        time.sleep(2 if not starts else 0)
        starts.append(shot.start)
    assert starts[1] >= 1.5
    assert starts[-1] > 4


def test_a_playlist_under_a_videos_name_fetches_nothing(cli, tmp_path, served):
    write_video(tmp_path / "a.ts", TWICE)
    (tmp_path / "list.mp4").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\n{served}/a.ts\n#EXT-X-ENDLIST\n")
    ran = cli("find", "exit", tmp_path / "list.mp4")
    assert (ran.status, "GET" in ran.err) == (2, False)
