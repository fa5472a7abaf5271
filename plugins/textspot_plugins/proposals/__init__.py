"""TextProposals (Gomez and Karatzas, 2017)."""

from textspot.plugin import hookimpl


@hookimpl
def textspot_proposers() -> list[type]:
    from textspot_plugins.proposals.proposer import TextProposals

    return [TextProposals]
