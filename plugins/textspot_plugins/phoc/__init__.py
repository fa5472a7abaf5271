"""The thesis's word spotting: Soft-PHOC, strong character labels and PHOC."""

from textspot.plugin import hookimpl


@hookimpl
def textspot_descriptors() -> list[type]:
    from textspot_plugins.phoc.descriptors import PhocVectors, SoftPhocMaps, StrongLabelMaps

    return [SoftPhocMaps, StrongLabelMaps, PhocVectors]


@hookimpl
def textspot_line_proposers() -> list[type]:
    from textspot_plugins.phoc.lines import HoughLines

    return [HoughLines]


@hookimpl
def textspot_scorers() -> list[type]:
    from textspot_plugins.phoc.box_histograms import BoxHistograms
    from textspot_plugins.phoc.cosine import Cosine
    from textspot_plugins.phoc.warping import TimeWarping

    return [TimeWarping, BoxHistograms, Cosine]
