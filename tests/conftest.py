import json
import os
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

import textspot
from textspot import registry
from textspot.cli import main

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["textspot", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Ran(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def pipeline():
    return textspot.load()


@pytest.fixture(scope="session")
def data():
    if "TEXTSPOT_DATA" not in os.environ:
        pytest.skip("set TEXTSPOT_DATA to a folder with icdar2015/ and the other real data")
    return Path(os.environ["TEXTSPOT_DATA"])


@pytest.fixture
def ppocr_models(monkeypatch):
    if not (found := find_spec("rapidocr")):
        pytest.skip("needs the models in the rapidocr package")
    folder = Path(found.origin).with_name("models")
    monkeypatch.setenv("TEXTSPOT_PPOCR_DIR", str(folder))
    return folder


@pytest.fixture
def install(tmp_path, monkeypatch):
    modules = []

    def write(package, prefix, source):
        folder = tmp_path / f"{package}-1.0.dist-info"
        folder.mkdir()
        (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        (folder / "entry_points.txt").write_text(f"[textspot]\n{prefix} = {package}\n")
        (tmp_path / f"{package}.py").write_text(source)
        modules.append(package)
        monkeypatch.syspath_prepend(tmp_path)
        registry._plugins.cache_clear()

    yield write
    registry._plugins.cache_clear()
    for module in modules:
        sys.modules.pop(module, None)
