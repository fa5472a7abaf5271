"""Detection rate against the number of proposals."""

from collections.abc import Iterable, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from textspot import ribbons
from textspot.plugin import Answer, Curve, Evaluation, Example, Floats, Mistake, Options, Stage


class ProposalOptions(Options):
    """Options of the `proposals` evaluator."""

    ious: tuple[Annotated[float, Field(gt=0, le=1)], ...] = Field((0.5, 0.7, 0.9), min_length=1)
    """The overlaps at which a word counts as found."""
    counts: tuple[PositiveInt, ...] = (10, 100, 1000, 10000)
    """The numbers of proposals to report at."""


class ProposalRecall(Stage[ProposalOptions]):
    """The share of readable words that one of an image's top N distinct upright boxes overlaps."""

    name = "proposals"

    def evaluate(self, examples: Sequence[Example], answers: Iterable[Answer]) -> Evaluation:
        ious, ranks, total, misses = self.options.ious, [], 0, []
        for example, answer in zip(examples, answers, strict=True):
            boxes = np.ascontiguousarray(answer.proposals().boxes, np.float32)
            boxes = boxes[np.sort(np.unique(boxes.view("V16"), return_index=True)[1])]
            total += len(boxes)
            for label in (label for label in example.labels if label.readable):
                overlaps = iou(ribbons.bounds(label.polygon), boxes)
                ranks.append([np.append(np.flatnonzero(overlaps >= least) + 1, np.inf)[0] for least in ious])
                if (best := overlaps.max(initial=0)) < ious[0]:
                    misses.append((best, Mistake(example.path, label.polygon, f"{label.text}: best IoU {best:.2f}")))
        figures, curves = dict[str, float](), {}
        table: Floats = np.array(ranks or [[np.inf] * len(ious)])
        for least, needed in zip(ious, table.T, strict=True):
            figures |= {f"rate@{n}/iou{least}": float((needed <= n).mean()) for n in self.options.counts}
            figures[f"rate@all/iou{least}"] = float(np.isfinite(needed).mean())
            counts = np.unique(np.geomspace(1, max(self.options.counts, default=1), 60).round()).tolist()
            points = [(n, float((needed <= n).mean())) for n in counts]
            curves[f"IoU {least}"] = Curve("proposals", "detection rate", points, logarithmic=True)
        figures["boxes_per_image"] = round(total / len(examples))
        return Evaluation(figures, curves, [mistake for _, mistake in sorted(misses, key=lambda pair: pair[0])])


def iou(box: Floats, boxes: Floats) -> Floats:
    """The intersection over union of one (x0, y0, x1, y1) box with many."""
    x0, y0, x1, y1 = boxes.T
    shared = (np.minimum(x1, box[2]) - np.maximum(x0, box[0])).clip(0) * (
        np.minimum(y1, box[3]) - np.maximum(y0, box[1])
    ).clip(0)
    return np.asarray(shared / np.maximum((x1 - x0) * (y1 - y0) + (box[2] - box[0]) * (box[3] - box[1]) - shared, 1e-9))
