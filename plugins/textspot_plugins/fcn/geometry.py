"""What the detector's eight channels mean, and how to paint them from true outlines.

Each cell describes the word only where it crosses it, so long and curved words are no harder than short ones. No
channel changes when a word is turned upside down: the reader settles which way it reads.
"""

import numpy as np
from numpy.typing import NDArray

from textspot.jit import kernel
from textspot.plugin import Floats

STRIDE = 4
WORD = 0  # logit: inside a word
CORE = 1  # logit: inside a word's shrunken core, which never touches its neighbour's
TO_CENTRE = 2  # x and y: the way to the centre line, in quarter heights
LOG_HEIGHT = 4  # 2 log(height / UNIT_HEIGHT)
UPRIGHT = 5  # cosine and sine of twice the angle of the letters' stems
TO_END = 7  # the distance along the word to its nearer end, in half heights, up to FAR
CHANNELS = 8

UNIT_HEIGHT = 28.0
FAR = 3.0


@kernel
def paint(outlines: Floats, known: NDArray[np.bool_], rows: int, columns: int) -> NDArray[np.float32]:
    """Targets, (rows, columns, 10): the channels above, then the loss weights of the logits and of the geometry.

    Cells inside an outline that is not `known` get no weight. Small words weigh more, cell for cell, than large ones.
    """
    target = np.zeros((rows, columns, CHANNELS + 2), np.float32)
    target[:, :, CHANNELS] = 1
    half = outlines.shape[1] // 2
    for word in np.argsort(known.astype(np.int8)):
        top, bottom = outlines[word, :half], outlines[word, : half - 1 : -1]
        centre, up = (top + bottom) / 2, (top - bottom) / 2
        steps = np.hypot(centre[1:, 0] - centre[:-1, 0], centre[1:, 1] - centre[:-1, 1])
        length, before = steps.sum(), 0.0
        for k in range(half - 1):
            xs = (top[k, 0], top[k + 1, 0], bottom[k, 0], bottom[k + 1, 0])
            ys = (top[k, 1], top[k + 1, 1], bottom[k, 1], bottom[k + 1, 1])
            dx, dy = centre[k + 1, 0] - centre[k, 0], centre[k + 1, 1] - centre[k, 1]
            for row in range(max(int(min(ys) / STRIDE) - 1, 0), min(int(max(ys) / STRIDE) + 2, rows)):
                for column in range(max(int(min(xs) / STRIDE) - 1, 0), min(int(max(xs) / STRIDE) + 2, columns)):
                    px, py = (column + 0.5) * STRIDE - centre[k, 0], (row + 0.5) * STRIDE - centre[k, 1]
                    s, v, ux, uy = 0.5, 0.0, 0.0, 0.0
                    for _ in range(3):  # solve p = s d + v u(s)
                        ux, uy = up[k, 0] + s * (up[k + 1, 0] - up[k, 0]), up[k, 1] + s * (up[k + 1, 1] - up[k, 1])
                        determinant = dx * uy - dy * ux + 1e-9
                        s, v = (px * uy - py * ux) / determinant, (dx * py - dy * px) / determinant
                    height = 2 * np.hypot(ux, uy) + 1e-6
                    if not (-0.02 <= s <= 1.02 and abs(v) <= (1.0 if known[word] else 1 + STRIDE / height)):
                        continue
                    cell = target[row, column]
                    if not known[word]:
                        cell[CHANNELS] = 0
                        continue
                    along = before + s * steps[k]
                    to_end = min(along, length - along)
                    inside = min(max(0.25 * height, 2.6) - abs(v) * height / 2, to_end - 0.25 * min(height, length))
                    core = min(max(0.5 + inside / 3, 0.0), 1.0)
                    if cell[WORD] and core <= cell[CORE]:
                        continue
                    cell[WORD], cell[CORE] = 1, core
                    cell[TO_CENTRE], cell[TO_CENTRE + 1] = -4 * v * ux / height, -4 * v * uy / height
                    cell[LOG_HEIGHT] = 2 * np.log(height / UNIT_HEIGHT)
                    cell[UPRIGHT], cell[UPRIGHT + 1] = 4 * (uy * uy - ux * ux) / height**2, -8 * ux * uy / height**2
                    cell[TO_END] = min(2 * to_end / height, FAR)
                    weight = min(max(1.5 * (1600 / (height * length + 1)) ** 0.5, 0.3), 3.0)
                    cell[CHANNELS], cell[CHANNELS + 1] = weight, weight * (0.15 + core)
            before += steps[k]
    return target
