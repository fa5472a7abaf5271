"""The shipped weights. See `docs/models.md`."""

from pathlib import Path

WEIGHTS = Path(__file__).parent
