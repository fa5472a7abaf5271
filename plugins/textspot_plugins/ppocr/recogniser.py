"""PP-OCR's CTC recogniser, as a descriptor."""

from pathlib import Path

import numpy as np
import yaml
from pydantic import Field

from textspot import ribbons
from textspot.plugin import (
    Alphabet,
    Context,
    Floats,
    Frame,
    ModelError,
    Reading,
    Regions,
    Stage,
    Strips,
    TextMap,
    assemble,
)
from textspot_plugins.fcn.reader import in_batches, read_either_way, shortlist
from textspot_plugins.fcn.strips import rectify, with_margins
from textspot_plugins.ppocr.files import ModelOptions, model_file

_HEIGHT = 48
_BGR = np.eye(3)[[2, 1, 0]]
_MAX_WIDTH = 3200


class RecogniserOptions(ModelOptions):
    """Options of the `ppocr` descriptor."""

    margin: float = Field(0.15, ge=0, le=1)
    """Room added at both ends of a region, in heights."""
    top: int | None = Field(None, ge=1)
    """Read only this many of the best regions, not counting near copies."""


class PpOcrRecogniser(Stage[RecogniserOptions]):
    """PP-OCRv6's recogniser: Latin, Chinese and Japanese. Another PP-OCR recogniser brings its own alphabet."""

    name = "ppocr"
    needs = ("regions",)
    gives = ("strips",)

    def __init__(self, options: RecogniserOptions, context: Context) -> None:
        super().__init__(options, context)
        path = model_file(options, "rec")
        self.model = context.onnx(path, options.device)
        listed = self.model.metadata.get("character")
        characters = listed.removesuffix("\n").split("\n") if listed else _characters(path.with_name("inference.yml"))
        self.alphabet = Alphabet(("", *characters, " "))
        classes = self.model(np.zeros((1, 3, _HEIGHT, 64), np.float32)).shape[-1]
        if classes != len(self.alphabet):
            raise ModelError(
                f"{path}: gives {classes} classes, but its list of characters implies {len(self.alphabet)}"
            )

    def describe(self, frame: Frame, text_map: TextMap, regions: Regions) -> Strips:
        regions, readings = read_either_way(
            shortlist(regions, self.options.top), lambda outlines: self._read(frame, outlines)
        )
        length, height = ribbons.size(regions.polygons)
        return assemble(self.alphabet, regions, readings, self.options.margin * height / np.maximum(length, 1))

    def _read(self, frame: Frame, outlines: Floats) -> list[Reading]:
        grown = with_margins(outlines, self.options.margin, 0.03)
        length, height = ribbons.size(grown)
        wanted = 1.1 * _HEIGHT * length / np.maximum(height, 1) + 16
        step = np.where(wanted < 320, 32, 160)
        widths = np.clip(np.ceil(wanted / step) * step, 64, _MAX_WIDTH).astype(int).tolist()

        def run(batch: list[int]) -> Floats:
            planes = [[rectify(frame.pixels, grown[i], _HEIGHT, widths[i], channel) for channel in _BGR] for i in batch]
            return self.model(np.array(planes) / np.float32(127.5) - 1)

        return in_batches(widths, run, Reading.from_probabilities)


def _characters(path: Path) -> list[str]:
    try:
        # Every entry is text, whatever else YAML might take it for.
        settings = yaml.load(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return list(settings["PostProcess"]["character_dict"])
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        raise ModelError(f"{path}: needed, with the recogniser's characters under PostProcess.character_dict") from None
