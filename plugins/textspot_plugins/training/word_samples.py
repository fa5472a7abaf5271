"""Strips for the readers: synthetic words, real words and things that are not words, all badly outlined."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from textspot import ribbons
from textspot.plugin import Floats
from textspot_plugins.fcn import strips
from textspot_plugins.training import camera
from textspot_plugins.training.camera import Picture, log_uniform
from textspot_plugins.training.fonts import Font
from textspot_plugins.training.materials import Materials, Photo
from textspot_plugins.training.typeset import POINTS, emboldened, squeezed, typeset, typeset_marks

_ALONG = np.linspace(0, 1, POINTS, dtype=np.float32)[:, None]
_ARCH = 4 * _ALONG * (1 - _ALONG)
_NO_WORDS = np.zeros((0, 2 * POINTS, 2), np.float32)
_REAL, _EMPTY, _MARKS = 0.11, 0.035, 0.025  # shares of the samples
_LEGIBLE = 0.66  # the least correlation between the strokes of a strip and those of its photograph


@dataclass(frozen=True)
class Sample:
    """A strip and its words. The geometry is in the coordinates of the picture that the strip was cut from."""

    strip: Picture
    words: list[str]
    view: Floats  # the ribbon that the strip shows
    outlines: Floats  # (words, 2 POINTS, 2)
    characters: Floats | None = None  # (characters, 4, 2), upright, if the words are synthetic


class WordSamples:
    """An endless, seeded source of samples."""

    def __init__(self, materials: Materials, random: Random) -> None:
        self.materials, self.random = materials, random
        self.real = [(photo, i) for photo in materials.photos for i in range(len(photo.words)) if _usable(photo, i)]
        self.scenery = materials.photos + materials.backgrounds

    def batches(self, size: int) -> Iterator[list[Sample]]:
        """Batches whose strips have one width."""
        waiting = defaultdict(list)
        while True:
            sample = self.sample()
            width = sample.strip.shape[1]
            waiting[width].append(sample)
            if len(waiting[width]) == size:
                yield waiting.pop(width)

    def sample(self) -> Sample:
        """One standardised strip, in either polarity."""
        kind = self.random.random()
        if kind < _REAL and self.real:
            sample = self._real()
        elif kind > 1 - _EMPTY and self.scenery:
            strip = self._scenery(self.random.choice((48, 64, 80, 96, 128, 192)), largest=5)
            sample = Sample(strip, [], _NO_WORDS.sum(axis=0), _NO_WORDS, _NO_WORDS[:, :4])
        else:
            sample = self._synthetic()
        strip = np.asarray(sample.strip if self.random.random() < 0.5 else -sample.strip, np.float32)
        return replace(sample, strip=strips.standardise(strip))

    def _cut(self, pixels: NDArray[np.uint8], outline: Floats, error: float) -> tuple[Picture, Floats]:
        """A strip and its ribbon, as a detector might give them: each side is off by about `error` heights."""
        gauss = self.random.gauss
        top, bottom = ribbons.edges(outline)
        up, along = top - bottom, top[-1] - top[0]
        length, height = max(float(np.hypot(*along)), 1.0), max(float(np.hypot(*up[POINTS // 2])), 1.0)
        along = along * (height / length)
        before, after = (max(strips.END_MARGIN + gauss(0, 2 * error), -0.05) for _ in range(2))
        above, below = (max(strips.EDGE_MARGIN + gauss(0, error), -0.15) for _ in range(2))
        drift = gauss(0, 1.3 * error) * (_ALONG - 0.5) + gauss(0, 0.6 * error) * (_ARCH - 0.6)
        slide, lean = (_ALONG * (before + after) - before) * along, gauss(0, 1.3 * error) * along
        ribbon = ribbons.from_edges(
            top + (above + drift) * up + slide + lean, bottom + (drift - below) * up + slide - lean
        )
        width = strips.strip_width(length, height, log_uniform(self.random, 0.85, 1.18))
        axis = strips.contrast_axis(pixels, ribbon) if pixels.shape[2] == 3 else np.ones(1)
        strip = strips.rectify(pixels, ribbon, strips.HEIGHT, width, axis)
        return np.clip(strip - min(strip.min(), 0), 0, 255), ribbon

    def _real(self) -> Sample:
        random = self.random
        photo, word = random.choice(self.real)
        chosen = [word, *(_next_word(photo, word) if random.random() < 0.5 else ())]
        outlines = photo.outlines[chosen]
        ends = np.concatenate([outlines[0, :1], outlines[-1, POINTS - 1 : POINTS + 1], outlines[0, -1:]])
        outline = ribbons.section(ends, points=POINTS) if len(chosen) > 1 else outlines[0]
        strip, view = self._cut(photo.pixels, outline, random.uniform(0.03, 0.11))
        if random.random() < 0.3:
            strip = self._wobbled(strip)
        strip = 255 * (strip / 255) ** log_uniform(random, 0.5, 2)
        if random.random() < 0.4:
            strip += self._scenery(strip.shape[1]) * (random.uniform(-0.4, 0.4) * min(strip.std() / 40, 1))
        if random.random() < 0.4:
            strip = self._photographed(self._occluded(strip), random.uniform(14, 32), 0.6)
        return Sample(strip, [photo.words[i] for i in chosen], view, outlines)

    def _scenery(self, width: int, largest: float = 2.5) -> Picture:
        """A patch of a picture, clear of its words."""
        random = self.random
        for _ in range(10 if self.scenery else 0):
            photo = random.choice(self.scenery)
            scale = log_uniform(random, 0.4, largest)
            x, y = random.uniform(0, photo.pixels.shape[1] - 40), random.uniform(0, photo.pixels.shape[0] - 20)
            box = np.array([x, y, x + width * scale, y + strips.HEIGHT * scale], np.float32)
            taken = ribbons.bounds(photo.outlines)
            if not ((taken[:, :2] < box[2:]) & (taken[:, 2:] > box[:2])).all(axis=1).any():
                patch = photo.pixels[int(y) : int(box[3]), int(x) : int(box[2])]
                return cv2.resize(cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY), (width, strips.HEIGHT)).astype(np.float32)
        return 128 + 30 * camera.clouds(random, strips.HEIGHT, width, 4)

    def _synthetic(self) -> Sample:
        random, corpus = self.random, self.materials.corpus
        stacked = random.random() < 0.015
        count = 1 if stacked else random.choices((1, 2, 3), (90, 8, 2))[0]
        before, after = (int(not stacked and random.random() < 0.35) for _ in range(2))
        above, below = ([corpus.line(random, 2)] if random.random() < 0.25 else [] for _ in range(2))
        line = corpus.line(random, before + count + after)
        line = [word.upper() for word in line] if stacked else line
        block = typeset([*above, line, *below], self.materials.fonts.pick(random), random, stacked=stacked)
        first = 2 * len(above) + before
        if not stacked and random.random() < _MARKS and (font := self._font_of_marks()):
            marks = random.choices(font.icons or font.ideographs, k=random.choice((1, 1, 2, 3, 4)))
            block, first, count = typeset_marks(marks, font, random.uniform(0, 12)), 0, 1
        words, outline = block.words[first : first + count], block.outlines[first]
        text, skipped = " ".join(words), sum(map(len, block.words[:first]))
        if count > 1:
            points = block.outlines[first : first + count].reshape(-1, 2)
            outline = ribbons.section(ribbons.from_boxes(ribbons.bounds(points)), points=POINTS)
        if random.random() < 0.012 and len(text) > 3:  # Upside-down text reads as nothing, so it can be tried again.
            words, outline = [], ribbons.turned(outline)
        if random.random() < 0.2:
            block = emboldened(block, random)
        # Perspective squeezes a word: the same ink is then outlined as if it were shorter.
        squeeze = random.choice((1.0, log_uniform(random, 0.7, 1.3), log_uniform(random, 0.42, 1.0)))
        squeeze = 1.0 if stacked else max(squeeze, 13 * len(text) / max(float(np.ptp(outline[:, 0])), 1))
        if squeeze != 1:
            block, outline = squeezed(block, squeeze), outline * np.array([squeeze, 1], np.float32)
        alpha, view = self._cut(block.ink[..., None], outline, random.uniform(0.02, 0.11))
        if random.random() < 0.3:
            alpha = self._wobbled(alpha)
        medium = random.random()
        strip = _on_screen(alpha / 255, random) if medium < 0.1 else self._occluded(self._painted(alpha / 255))
        if medium > 0.23:
            strip = self._photographed(strip, log_uniform(random, 11.5, 36), 1.0)
        characters = block.characters[skipped : skipped + sum(map(len, words))]
        return Sample(strip, words, view, block.outlines[first : first + len(words)], characters)

    def _font_of_marks(self) -> Font | None:
        """A font of things that look like text, and must read as nothing."""
        fonts = self.random.choice((self.materials.fonts.icons, self.materials.fonts.chinese))
        return self.random.choice(fonts) if fonts else None

    def _wobbled(self, strip: Picture) -> Picture:
        """A gentle elastic warp, which makes new letter shapes from the same fonts."""
        random, (height, width) = self.random, strip.shape
        x, y = (camera.clouds(random, height, width, random.randint(3, 6)) * random.uniform(0.4, 1.2) for _ in range(2))
        x += np.arange(width, dtype=np.float32)
        y += np.arange(height, dtype=np.float32)[:, None]
        return cv2.remap(strip, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def _painted(self, alpha: Picture) -> Picture:
        """Ink on a surface, in one of the styles of sign writing."""
        random, (height, width) = self.random, alpha.shape
        contrast = log_uniform(random, 35, 170)
        surface = self._scenery(width, 6) if random.random() < 0.55 else camera.clouds(random, height, width, 2) * 20
        busy = random.choice((0.25, 0.25, 0.25, 0.5))
        surface = (surface - surface.mean()) * (contrast * random.uniform(0, busy) / (surface.std() + 10))
        if random.random() < 0.3:  # the edge of the sign
            edge, slope = random.choice((random.uniform(-2, 3), random.uniform(29, 34))), random.gauss(0, 2)
            ends = (0, round(edge - slope)), (width, round(edge + slope))
            cv2.line(surface, *ends, (random.uniform(-1, 1.3) * contrast,), random.randint(1, 5))
        if random.random() < 0.15:
            x = random.choice((random.randint(0, 5), width - random.randint(0, 5)))
            cv2.line(surface, (x, 0), (x + random.randint(-3, 3), height), (random.uniform(-1, 1.3) * contrast,), 4)
        fill: Picture | float = contrast
        style = random.random()
        if style < 0.1:  # a shadow
            shadow = np.roll(alpha, (random.randint(-2, 3), random.randint(-3, 3)), (0, 1))
            surface += (contrast * random.uniform(-1, 0.6) - surface) * camera.defocus(shadow, random.uniform(0.3, 1.5))
        elif style < 0.17:  # raised letters, whose sides may stand out more than their faces
            way = np.array([random.uniform(-1, 1), random.uniform(-1, 1)])
            sides = np.max([np.roll(alpha, np.rint(way * n).astype(int), (0, 1)) for n in (1, 2, 3)], axis=0)
            surface += (contrast * random.uniform(-1, 0.7) - surface) * sides
            fill = contrast * random.choice((1, 1, random.uniform(-0.2, 0.6)))
        elif style < 0.28:  # outlined, and sometimes hollow
            rim = cv2.dilate(alpha, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (random.choice((3, 3, 5, 7)),) * 2))
            surface += (-contrast * random.uniform(0.5, 1.2) - surface) * rim
            fill = contrast * random.choice((0, 0.3, 1, 1))
        elif style < 0.31:  # worn, or cut from a pattern
            alpha = alpha * np.clip(0.9 + 0.5 * camera.clouds(random, height, width, random.randint(8, 24)), 0, 1)
        elif style < 0.38:  # lit from inside
            surface += camera.defocus(alpha, random.uniform(1.5, 3.5)) * (contrast * random.uniform(0.4, 1.2))
        elif style < 0.395:  # a dot matrix
            pitch = random.choice((3, 4))
            alpha[::pitch] *= 0.2
            alpha[:, ::pitch] *= 0.2
        if random.random() < 0.3:
            fill = fill * (1 + random.uniform(0.05, 0.3) * camera.clouds(random, height, width, random.randint(2, 8)))
        return surface + (fill - surface) * alpha + random.uniform(25, max(250 - contrast, 110))

    def _occluded(self, strip: Picture) -> Picture:
        """Sometimes a wire, a pole or a reflection crosses the word."""
        random, (height, width) = self.random, strip.shape
        if random.random() < 0.1:
            x = random.randrange(width)
            ends = (x, -4), (x + round(random.gauss(0, 25)), height + 4)
            cv2.line(strip, *ends, (random.uniform(float(strip.min()), float(strip.max())),), random.randint(1, 4))
        if random.random() < 0.25:
            strip = strip * (1 + random.uniform(0.03, 0.15) * camera.clouds(random, height, width, 2))
        return strip

    def _photographed(self, strip: Picture, pixels_tall: float, harshness: float) -> Picture:
        """The strip as a camera sees it when it is so many pixels tall.

        A shot that loses most of the strokes is taken again more gently: its label would only be noise to learn from.
        """
        shot = self._shot(strip, pixels_tall, harshness)
        before, after = (np.diff(camera.defocus(picture, 1.0)[6:-6]).ravel() for picture in (strip, shot))
        kept = before @ after > _LEGIBLE * np.sqrt((before @ before) * (after @ after))
        return shot if kept else self._shot(strip, pixels_tall + 3, 0.7 * harshness)

    def _shot(self, strip: Picture, pixels_tall: float, harshness: float) -> Picture:
        random, (height, width) = self.random, strip.shape
        if random.random() < 0.35:
            strip = camera.shake(strip, random, harshness * random.uniform(2, 8))
        strip = camera.defocus(strip, max(harshness * random.uniform(0.2, 1.6), 11 / pixels_tall))
        scale = pixels_tall / height
        small = cv2.resize(strip, (round(width * max(scale * random.uniform(0.75, 1), 0.33)), round(pixels_tall)))
        small = small + camera.noise(random, small.shape) * (harshness * random.uniform(0, 0.16) * small.std())
        if random.random() < 0.3:
            small = camera.sharpen(small, random)
        if random.random() < 0.3:  # Bright letters bloom, and dark ones thin.
            low, high = small.min(), small.max() + 1
            small = low + (high - low) * ((small - low) / (high - low)) ** log_uniform(random, 0.5, 2)
        if random.random() < 0.6:
            small = camera.jpeg(camera.to_bytes(small), random.randint(25, 90)).astype(np.float32)
        return cv2.resize(small, (width, height))


def _on_screen(alpha: Picture, random: Random) -> Picture:
    """Small, crisp text on a flat ground. Rasterisers differ in how dark they make the strokes' edges."""
    if random.random() < 0.1:  # a link
        alpha[random.randint(24, 29)] = 1
    zoom = random.uniform(0.3, 0.7)
    small = cv2.resize(alpha, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) ** log_uniform(random, 0.6, 1.7)
    return cv2.resize(small, alpha.shape[::-1]) * log_uniform(random, 60, 255)


def _next_word(photo: Photo, word: int) -> list[int]:
    """The readable word that follows closely in the same line, if any: a detector may well join the two."""
    end = photo.outlines[word, POINTS - 1 : POINTS + 1]
    gaps = np.linalg.norm(photo.outlines[:, [0, -1]] - end, axis=-1)
    height = np.linalg.norm(end[0] - end[1])
    close = (gaps.max(axis=1) < 0.6 * height) & (np.abs(photo.outlines[:, -1, 1] - end[1, 1]) < 0.25 * height)
    return [i for i in np.flatnonzero(close).tolist() if i != word and _usable(photo, i)][:1]


def _usable(photo: Photo, word: int) -> bool:
    """Whether a word is readable, and not vertical: nothing says which way those read."""
    dx, dy = photo.outlines[word, POINTS - 1] - photo.outlines[word, 0]
    return bool(photo.words[word]) and bool(abs(dy) < 2 * abs(dx))
