"""The evaluators, to the protocols in `docs/evaluation.md`."""

from textspot.plugin import hookimpl


@hookimpl
def textspot_evaluators() -> list[type]:
    from textspot_plugins.metrics.icdar import EndToEnd, Localisation, WordSpotting
    from textspot_plugins.metrics.lines import LineEvaluator
    from textspot_plugins.metrics.proposals import ProposalRecall
    from textspot_plugins.metrics.retrieval import Retrieval

    return [Localisation, EndToEnd, WordSpotting, Retrieval, ProposalRecall, LineEvaluator]
