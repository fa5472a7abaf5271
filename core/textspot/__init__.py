"""textspot: grep for photos and video.

>>> import textspot
>>> for hit in textspot.find("exit", "photos/"):
...     print(hit.path, hit.score, hit.polygon)

Plugins import from `textspot.plugin`, and their tests from `textspot.testing`.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from textspot.errors import InputError, ModelError, PluginError, QueryError, SpecError, TextspotError

if TYPE_CHECKING:
    from textspot.api import find, load, read
    from textspot.index import Index
    from textspot.pipeline import Pipeline, Watch
    from textspot.sources import Sampling
    from textspot.values import Hit

# Searching private footage must contact nobody. ONNX Runtime reads this once, as it starts.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.2.0"
__all__ = [
    "Hit",
    "Index",
    "InputError",
    "ModelError",
    "Pipeline",
    "PluginError",
    "QueryError",
    "Sampling",
    "SpecError",
    "TextspotError",
    "Watch",
    "find",
    "load",
    "read",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use, so that `textspot --help` need not wait for NumPy."""
        if name not in __all__:
            raise AttributeError(f"module 'textspot' has no attribute {name!r}")
        return getattr(import_module("textspot.index" if name == "Index" else "textspot.api"), name)
