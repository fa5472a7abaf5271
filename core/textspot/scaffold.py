"""Writing a new plugin package."""

import keyword
import re
import sys
from importlib.util import find_spec
from pathlib import Path

from textspot import __version__
from textspot.errors import InputError
from textspot.reports import render


def write_plugin(folder: Path) -> None:
    """Write a package named after its folder. `textspot-acme` and `acme` both give the stage `acme.edges`."""
    name = folder.name
    prefix = name.lower().replace("_", "-").removeprefix("textspot-")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name) or prefix in ("textspot", "plugins"):
        raise InputError(f"{name!r} cannot name a plugin: use letters, digits and hyphens, and start with a letter")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already exists; choose another name")
    module = name.lower().replace("-", "_")
    if keyword.iskeyword(module) or module in sys.stdlib_module_names or module == "tests" or _is_installed(module):
        module = f"textspot_{module}"
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        "pipeline.yaml": "pipeline.yaml",
        f"src/{module}/__init__.py": "stage.py",
        "tests/test_plugin.py": "test.py",
    }
    for target, template in files.items():
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        text = render(f"plugin.{template}", name=name, prefix=prefix, module=module, version=__version__)
        (folder / target).write_text(text, "utf-8")
    (folder / "src" / module / "py.typed").touch()


def _is_installed(module: str) -> bool:
    found = find_spec(module)
    return bool(found and found.origin)
