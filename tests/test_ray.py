import os
import shutil
import sqlite3
from contextlib import closing

import pytest

import textspot
from pictures import EXAMPLES, sign, steady, write_video

os.environ |= {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}  # The second keeps it on loopback.
ray = pytest.importorskip("ray")

DIES_ONCE = """
import os, pathlib
from textspot.plugin import Options, Stage, hookimpl
class DiesOnce(Stage[Options]):
    name = "once"
    def restore(self, frame):
        fuse = pathlib.Path(__file__).with_name("fuse")
        if fuse.exists():
            fuse.unlink()
            os._exit(1)
        return frame
@hookimpl
def textspot_restorers():
    return [DiesOnce]
"""


def contents(path):
    with closing(sqlite3.connect(path)) as database:
        return list(database.iterdump())


def test_ray_stores_what_a_local_run_does_though_a_worker_dies(tmp_path, install, monkeypatch):
    install("mortal", "dies", DIES_ONCE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    photos = shutil.copytree(EXAMPLES, tmp_path / "photos")
    write_video(photos / "s.mp4", steady((1, sign()), (1, sign(""))))
    (photos / "bad.jpg").write_text("broken")
    context = ray.init(
        "local", num_cpus=1, include_dashboard=False, _node_ip_address="127.0.0.1", object_store_memory=80 << 20
    )
    try:
        assert context.address_info["gcs_address"].startswith("127.0.0.1:")
        for name, address in ("local.db", None), ("ray.db", context.address_info["gcs_address"]):
            if address:
                (tmp_path / "fuse").touch()
            errors = []
            with textspot.Index(tmp_path / name, "default", {"restorer": "dies.once"}, create=True) as index:
                assert index.update(photos, ray=address, watch=textspot.Watch(errors.append)).stored == 4
            assert [error.path for error in errors] == [str(photos / "bad.jpg")]
    finally:
        ray.shutdown()
    assert not (tmp_path / "fuse").exists()
    assert contents(tmp_path / "ray.db") == contents(tmp_path / "local.db")
