"""PP-OCRv6's detector and recogniser, which also read Chinese and Japanese."""

from textspot.plugin import hookimpl


@hookimpl
def textspot_detectors() -> list[type]:
    from textspot_plugins.ppocr.detector import PpOcrDetector

    return [PpOcrDetector]


@hookimpl
def textspot_descriptors() -> list[type]:
    from textspot_plugins.ppocr.recogniser import PpOcrRecogniser

    return [PpOcrRecogniser]
