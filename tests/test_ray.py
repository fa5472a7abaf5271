import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import textspot
from pictures import EXAMPLES, sign, steady, write_video

ray = pytest.importorskip("ray")
SEALED = "TEXTSPOT_TEST_SEALED"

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


def test_on_a_cluster_that_can_reach_only_loopback(tmp_path):
    """Runs the next test in a network namespace of its own."""
    sealed = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*sealed, "true"], capture_output=True).returncode:
        pytest.skip("needs Linux network namespaces, and iproute2")
    # Without this file, Ray's head asks the clouds' metadata services where it is, even with usage statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    environment = {SEALED: "1", "HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0"}
    environment["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On any system, this binds Ray to 127.0.0.1.
    command = [
        *sealed,
        sys.executable,
        "-m",
        "pytest",
        "-q",
        f"--basetemp={tmp_path}/inner",
        f"{__file__}::sealed_test",
    ]
    ran = subprocess.run(
        [*command, "-o", "python_functions=sealed_*"],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert "1 passed" in ran.stdout, ran.stdout + ran.stderr


def sealed_test(tmp_path, install, monkeypatch):
    """Ray stores what a local run does, though a worker dies."""
    assert os.environ[SEALED]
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
