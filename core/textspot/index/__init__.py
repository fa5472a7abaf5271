"""The index: look at a collection once, and search it at any time. `docs/indexing.md` has the format."""

from textspot.index.collection import Changes, Index

__all__ = ["Changes", "Index"]
