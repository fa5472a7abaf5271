"""The parts of a picture that are worth a closer look."""

import cv2
import numpy as np
from numpy.typing import NDArray


def windows_around(hot: NDArray[np.bool_], margin: int) -> NDArray[np.intp]:
    """(x0, y0, x1, y1) boxes that hold every hot cell with a margin of cells. No cell is in two of them."""
    mask = cv2.dilate(hot.view(np.uint8), np.ones((2 * margin + 1,) * 2, np.uint8))
    while True:
        boxes = cv2.connectedComponentsWithStats(mask)[2][1:, :4].astype(np.intp)
        boxes[:, 2:] += boxes[:, :2]
        before = cv2.countNonZero(mask)
        for x0, y0, x1, y1 in boxes.tolist():
            mask[y0:y1, x0:x1] = 1
        if cv2.countNonZero(mask) == before:
            return boxes
