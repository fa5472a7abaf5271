"""Painting a block of text onto a colour picture, in the styles of sign writing."""

from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from textspot import ribbons
from textspot.plugin import Floats
from textspot_plugins.fcn.strips import LUMA, with_margins
from textspot_plugins.training import camera
from textspot_plugins.training.camera import Picture
from textspot_plugins.training.typeset import Block


def colour(random: Random) -> tuple[float, ...]:
    """A colour, more often nearly black, white or grey."""
    grey = random.choice((random.uniform(0, 50), random.uniform(205, 255), random.uniform(0, 255)))
    vivid = random.choice((0, 0.15, 0.6, 1))
    return tuple(grey + vivid * (random.uniform(0, 255) - grey) for _ in range(3))


def project(homography: NDArray[np.float64], points: Floats) -> Floats:
    """Points through a homography."""
    moved = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(moved[..., :2] / moved[..., 2:], np.float32)


def paint(
    pixels: Picture, block: Block, pose: NDArray[np.float64], scale: float, random: Random, *, crisp: bool
) -> bool:
    """Paint a block through a homography that enlarges it `scale` times. Says if any of it fell on the picture."""
    (rows, columns), inset = block.ink.shape, random.uniform(0, 19)
    board = project(pose, ribbons.from_boxes((inset, inset, columns - inset, rows - inset)))
    x0, y0, x1, y1 = np.clip(ribbons.bounds(board), 0, pixels.shape[1::-1] * 2).astype(int).tolist()
    if x1 - x0 < 4 or y1 - y0 < 4:
        return False
    shrink = max(int(1.2 / scale), 1)
    ink = cv2.resize(block.ink, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    to_patch = np.array([[1, 0, -x0 - 0.5], [0, 1, -y0 - 0.5], [0, 0, 1]]) @ pose
    from_ink = np.array([[shrink, 0, shrink / 2], [0, shrink, shrink / 2], [0, 0, 1]])
    alpha = cv2.warpPerspective(ink, to_patch @ from_ink, (x1 - x0, y1 - y0)).astype(np.float32) / 255
    if scale > 1.2:  # Enlarged glyphs get their sharp edges back.
        alpha = np.clip((alpha - 0.45) * scale + 0.5, 0, 1)
    patch, boards = pixels[y0:y1, x0:x1], (board - (x0, y0))[None]
    if not crisp and random.random() < 0.4:  # a banner, which follows the words closely
        boards = project(to_patch, with_margins(block.outlines, random.uniform(0.4, 1), random.uniform(0.02, 0.4)))
    ground = _lay_ground(patch, boards, scale, random)
    _letter(patch, alpha, ground, scale, random, crisp=crisp)
    return True


def _lay_ground(patch: Picture, boards: Picture, scale: float, random: Random) -> Picture:
    """Put up the boards, if the patch is too busy to write on or by chance. Gives the colour behind the letters."""
    mean, spread = cv2.meanStdDev(patch)
    if random.random() > (0.8 if spread.max() > 35 else 0.3):
        return mean[:, 0]
    ground, mask = np.array(colour(random)), np.zeros(patch.shape[:2], np.uint8)
    for board in boards:
        cv2.fillPoly(mask, [np.rint(board).astype(np.int32)], (255,))
    cover = camera.defocus(mask, 0.7) * np.float32(random.uniform(0.8, 1.15) / 255)
    if random.random() < 0.45:  # a frame
        side = 2 * max(round(random.uniform(1, 5) * scale), 1) + 1
        _blend(patch, np.array(colour(random)), cv2.dilate(cover, np.ones((side, side), np.uint8)) - cover)
    _blend(patch, ground, cover)
    return ground


def _letter(patch: Picture, alpha: Picture, ground: Picture, scale: float, random: Random, *, crisp: bool) -> None:
    fill = _against(ground, random)
    style, reach = random.random() + crisp, max(round(2 * scale), 1)
    if style < 0.1:  # a shadow
        offset = random.randint(-2 * reach, 2 * reach), random.randint(-reach, reach)
        _blend(patch, ground * random.uniform(0.2, 0.7), np.roll(alpha, offset, (0, 1)))
    elif style < 0.18:  # raised letters
        way = np.array([random.uniform(-1, 1), random.uniform(-1, 1)]) * reach
        sides = np.max([np.roll(alpha, np.rint(way * n).astype(int), (0, 1)) for n in (0.6, 1.2, 1.8)], axis=0)
        _blend(patch, random.choice((fill * 0.5, np.array(colour(random)))), sides)
    elif style < 0.31 and scale > 0.4:  # outlined, and sometimes hollow
        side = reach * random.choice((1, 1, 2)) + 2
        _blend(patch, fill, cv2.dilate(alpha, np.ones((side, side), np.uint8)))
        fill = random.choice((ground, 255 - fill, _against(fill, random)))
    elif style < 0.38:  # lit from inside
        _blend(patch, fill, camera.defocus(alpha, 1.5 * reach) * random.uniform(1, 1.6))
    if random.random() < 0.5 and not crisp:
        alpha = camera.defocus(alpha, random.uniform(0.4, 0.7 + 0.8 * min(scale, 1.5)))
    _blend(patch, fill, alpha)
    if random.random() < 0.3 and not crisp:  # uneven: worn, shaded or reflecting
        patches = camera.clouds(random, len(alpha), alpha.shape[1], random.randint(2, 12))
        _blend(patch, random.choice((ground, np.array(colour(random)))), alpha * (0.15 + 0.2 * patches))


def _against(ground: Picture, random: Random) -> Picture:
    """A colour that stands out from another, by its brightness or sometimes by its hue alone."""
    contrast, by_hue = random.uniform(22, 90), random.random() < 0.2
    while True:
        found = np.array(colour(random))
        if abs((found - ground) @ LUMA) > contrast or (by_hue and np.abs(found - ground).max() > 80):
            return found


def _blend(patch: Picture, fill: Picture, alpha: Picture) -> None:
    coat = cv2.rectangle(np.empty(patch.shape, np.uint8), (0, 0), patch.shape[1::-1], fill.tolist(), -1)
    weight = np.clip(alpha, 0, 1, dtype=np.float32)
    patch[:] = cv2.blendLinear(coat, patch, weight, 1 - weight)
