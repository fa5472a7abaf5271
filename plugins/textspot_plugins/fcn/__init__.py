"""Fully convolutional networks: the detectors, word shapes, the heat map pruner, the strip reader and the restorer."""

from textspot.plugin import hookimpl


@hookimpl
def textspot_detectors() -> list[type]:
    from textspot_plugins.fcn.detector import FcnDetector
    from textspot_plugins.fcn.segmenter import Segmenter

    return [FcnDetector, Segmenter]


@hookimpl
def textspot_proposers() -> list[type]:
    from textspot_plugins.fcn.shapes import WordShapes

    return [WordShapes]


@hookimpl
def textspot_pruners() -> list[type]:
    from textspot_plugins.fcn.pruner import HeatMapPruner

    return [HeatMapPruner]


@hookimpl
def textspot_descriptors() -> list[type]:
    from textspot_plugins.fcn.reader import StripReader

    return [StripReader]


@hookimpl
def textspot_restorers() -> list[type]:
    from textspot_plugins.fcn.restorer import JpegRestorer

    return [JpegRestorer]
