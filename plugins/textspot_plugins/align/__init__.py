"""Aligning a query against character strips."""

from textspot.plugin import hookimpl


@hookimpl
def textspot_scorers() -> list[type]:
    from textspot_plugins.align.scorer import Alignment

    return [Alignment]
