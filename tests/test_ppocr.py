import http.server
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import yaml

import textspot
from pictures import EXAMPLES, centre, sign

CJK_FONT = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")


def test_words_get_their_own_polygons(ppocr_models):
    image = sign("Keep this door closed", (640, 240), (320, 120))
    words = list(textspot.load("ppocr").read(image))
    assert [word.text for word in words] == ["Keep", "this", "door", "closed"]
    assert [centre(word)[0] for word in words] == pytest.approx([168, 256, 342, 456], abs=14)


def test_chinese_and_japanese_but_not_cyrillic(ppocr_models):
    if not CJK_FONT.exists():
        pytest.skip("needs fonts-wqy-microhei")
    pipeline, image = textspot.load("ppocr"), sign("安全出口\n\nタクシー", (400, 300), (200, 150), font=CJK_FONT)
    assert {hit.query for hit in pipeline.find(["出口", "入口", "タクシー"], image)} == {"出口", "タクシー"}
    for query in "выход", "출구", "خروج":
        with pytest.raises(textspot.QueryError, match="cannot read"):
            pipeline.find(query, image)


@pytest.mark.parametrize(
    "mix",
    [("default", "descriptor", "ppocr"), ("ppocr", "descriptor", "strips"), ("early-pruning", "detector", "ppocr")],
)
def test_mixed_pipelines(ppocr_models, mix):
    assert len(list(textspot.load(mix[0], {mix[1]: mix[2]}).find("harbour", sign("Harbour")))) == 1


@pytest.fixture
def hub(ppocr_models, tmp_path):
    """A stand-in for the Hub. As there, the recogniser's characters are in inference.yml only."""
    onnx = pytest.importorskip("onnx")
    recogniser = onnx.load(next(ppocr_models.glob("*rec*.onnx")))
    characters = next(p.value for p in recogniser.metadata_props if p.key == "character").splitlines()
    del recogniser.metadata_props[:]
    det = "/PaddlePaddle/PP-OCRv6_small_det_onnx/resolve/28fe5895c24fd108c19eb3e8479f4ab385fbfc62/inference"
    rec = "/PaddlePaddle/PP-OCRv6_small_rec_onnx/resolve/b8f84f0b80c529de40b4fbb3544b84fa7233a513/inference"
    files = {
        f"{det}.onnx": next(ppocr_models.glob("*det*.onnx")).read_bytes(),
        f"{det}.yml": b"{}",
        f"{rec}.onnx": recogniser.SerializeToString(),
        f"{rec}.yml": yaml.safe_dump({"PostProcess": {"character_dict": characters}}).encode(),
    }

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path in files else 404)
            if self.path in files:
                self.send_header("X-Repo-Commit", self.path.split("/")[4])
                self.send_header("ETag", f'"{len(files[self.path])}"')
            self.send_header("Content-Length", str(len(files.get(self.path, b""))))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(files.get(self.path, b""))

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "TEXTSPOT_"))}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        command = [sys.executable, "-m", "textspot", "find", "tickets", EXAMPLES / "station.jpg", "-p", "ppocr"]
        yield files, lambda: subprocess.run(command, env=environment, capture_output=True, text=True)
        server.shutdown()


def test_models_download_once(hub):
    files, find = hub
    assert "Tickets" in find().stdout
    files.clear()
    assert "Tickets" in find().stdout


def test_a_failed_download_says_which_files_to_put_where(hub):
    files, find = hub
    files.clear()
    ran = find()
    assert ran.returncode == 2
    assert all(part in ran.stderr for part in ("inference.onnx and inference.yml", "FOLDER/det/", "TEXTSPOT_PPOCR_DIR"))
