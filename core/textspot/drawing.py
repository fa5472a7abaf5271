"""Marked-up pictures."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

from textspot.errors import InputError, cause
from textspot.sources import SAVED_SUFFIX, pixels_at
from textspot.threads import ordered_map
from textspot.values import Hit

GREEN, ORANGE = (0, 230, 118), (255, 145, 0)


def outlined(
    pixels: NDArray[np.uint8], shapes: Iterable[tuple[ArrayLike, str]], colour: tuple[int, int, int] = GREEN
) -> Image.Image:
    """A copy of a picture with polygons or lines on it, each under its label."""
    image = Image.fromarray(pixels)
    draw, weight = ImageDraw.Draw(image), max(round(min(image.size) / 360), 1)
    for polygon, label in shapes:
        points = [(x, y) for x, y in np.asarray(polygon).tolist()]
        for fill, width in ("black", weight + 2), (colour, weight):
            draw.line([*points, points[0]], fill, width, "curve")
        if label:
            face = font(6 * weight + 4)
            x = max(min(min(x for x, _ in points), image.width - draw.textlength(label, face)), 0)
            y = max(min(y for _, y in points) - weight - 2, 6 * weight + 8)
            draw.text((x, y), label, colour, face, anchor="ld", stroke_width=2, stroke_fill="black")
    return image


@lru_cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own font."""
    return ImageFont.load_default(size)


def by_frame(hits: Iterable[Hit]) -> dict[tuple[str, float | None], list[Hit]]:
    """Hits by their path and time."""
    frames: dict[tuple[str, float | None], list[Hit]] = {}
    for hit in hits:
        frames.setdefault((hit.path, hit.time), []).append(hit)
    return frames


def save_pictures(hits: Sequence[Hit], folder: Path, threads: int) -> list[InputError]:
    """Write each photo or best frame with its hits drawn on it. Their names cannot be those of the originals."""
    frames, targets, taken = by_frame(hits), {}, dict[str, int]()
    for path, time in frames:
        stem = Path(path).stem[:60] + ("" if time is None else f"-{time:.2f}s")
        while (count := taken.get(stem.lower(), 0)) and f"{stem}-{count + 1}".lower() in taken:
            taken[stem.lower()] += 1
        taken[stem.lower()] = count + 1
        stem += f"-{count + 1}" if count else ""
        taken.setdefault(stem.lower(), 1)
        targets[path, time] = folder / (stem + SAVED_SUFFIX)

    def save(frame: tuple[str, float | None]) -> InputError | None:
        try:
            shapes = [
                (hit.polygon, f"{' '.join((hit.query or hit.text or '').split())} {hit.score:.2f}")
                for hit in frames[frame]
            ]
            outlined(pixels_at(*frame), shapes).save(targets[frame], quality=90)
        except InputError as error:
            return error
        except (OSError, ValueError) as error:
            return InputError(f"{targets[frame]}: {cause(error)}")
        return None

    return [error for error in ordered_map(save, frames, threads) if error]
