"""PP-OCR's DB detector."""

from pydantic import Field

from textspot.plugin import Context, Frame, Stage, TextMap
from textspot_plugins.fcn.segmenter import SegmentationOptions, segment
from textspot_plugins.ppocr.files import ModelOptions, model_file


class DetectorOptions(ModelOptions):
    """Options of the `ppocr` detector."""

    unclip: float = Field(1.6, gt=0, le=10)
    """Its shrunken lines grow by this times their area over their perimeter."""
    min_side: int = Field(640, ge=0, le=4000)
    """A picture whose shorter side is shorter is enlarged towards this, by up to 4 times."""
    max_side: int = Field(1500, ge=32)
    """A picture whose shorter side is longer is reduced to this."""


class PpOcrDetector(Stage[DetectorOptions]):
    """PP-OCRv6's text line detector."""

    name = "ppocr"

    def __init__(self, options: DetectorOptions, context: Context) -> None:
        super().__init__(options, context)
        self.model = context.onnx(model_file(options, "det"), options.device)
        self.feeding = SegmentationOptions(
            colours="bgr", **options.model_dump(include={"unclip", "min_side", "max_side"})
        )

    def detect(self, frame: Frame) -> TextMap:
        return segment(self.model, frame, self.feeding)
