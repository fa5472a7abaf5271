"""Scenes for the dense networks: crops of real photos, and synthetic signs on photos, wallpapers and graphics."""

from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from textspot import ribbons
from textspot.plugin import Floats
from textspot_plugins.fcn.detector import halved
from textspot_plugins.fcn.strips import LUMA
from textspot_plugins.training import camera
from textspot_plugins.training.camera import Picture, log_uniform
from textspot_plugins.training.fonts import CAP_HEIGHT
from textspot_plugins.training.materials import Materials, Photo
from textspot_plugins.training.paint import colour, paint, project
from textspot_plugins.training.typeset import POINTS, Block, arched, emboldened, squeezed, typeset, typeset_marks


@dataclass
class Scene:
    """A picture being made. Only synthetic words have their characters' quadrilaterals."""

    pixels: Picture
    outlines: Floats = field(default_factory=lambda: np.zeros((0, 2 * POINTS, 2), np.float32))
    words: list[str] = field(default_factory=list)
    characters: dict[int, Floats] = field(default_factory=dict)


class Scenes:
    """An endless, seeded source of square scenes, with words whose height is within `heights`.

    A `zoom` below 1 shows photos and prose as a coarser level of the detector's pyramid does.
    """

    def __init__(
        self,
        materials: Materials,
        random: Random,
        side: int,
        *,
        heights: tuple[float, float] = (10, 110),
        zoom: float = 1.0,
        real: float = 0.42,
        photographed: bool = True,
    ) -> None:
        self.materials, self.random, self.side = materials, random, side
        self.heights, self.zoom, self.real, self.photographed = heights, zoom, real, photographed
        self.words = [(photo, i) for photo in materials.photos for i, word in enumerate(photo.words) if word]

    def sample(self) -> Scene:
        """One scene."""
        random, photos, backgrounds = self.random, self.materials.photos, self.materials.backgrounds
        if self.words and random.random() < self.real:
            photo, word = random.choice(self.words)
            scene = self._crop(photo, word) if random.random() < 0.72 else self._crop(random.choice(photos))
            signs, harshness = int(random.random() < 0.2), 0.5
        else:
            kind = random.random()
            pictures = photos if kind < 0.45 else backgrounds if kind < 0.8 else []
            scene = self._crop(random.choice(pictures)) if pictures else Scene(self._graphic())
            signs, harshness = random.choice((0, 2, 3, 4, 5, 6)), 1.0
            if not pictures and random.random() < 0.5:
                harshness = 0.3
                self._add_prose(scene)
            if self.materials.fonts.icons and random.random() < 0.2:
                self._add_icons(scene)
        for _ in range(signs):
            self.add_sign(scene)
        if self.photographed:
            scene.pixels = self._photographed(scene.pixels, harshness * self.zoom**2)
        return scene

    def _crop(self, photo: Photo, word: int | None = None) -> Scene:
        random, side = self.random, self.side
        rows, columns, _ = photo.pixels.shape
        scale = self.zoom * (log_uniform(random, 0.6, 1.7) if random.random() < 0.75 else log_uniform(random, 0.1, 3))
        if word is None:
            reach = side / 2 / scale
            centre = np.array([random.uniform(min(reach, n / 2), max(n - reach, n / 2)) for n in (columns, rows)])
        else:
            height = max(float(ribbons.size(photo.outlines[word])[1]), 1.0)
            scale = float(np.clip(scale * height, 1.15 * self.heights[0], self.heights[1])) / height
            centre = photo.outlines[word].mean(axis=0) + [random.uniform(-0.4, 0.4) * side / scale for _ in range(2)]
        angle = random.gauss(0, 0.1) if random.random() < 0.93 else random.uniform(-np.pi, np.pi)
        linear = scale * _rotation(angle) @ [[log_uniform(random, 0.75, 1.33), 0], [random.gauss(0, 0.08), 1]]
        shift = side / 2 - linear @ centre
        matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])  # OpenCV counts from pixel centres.
        source = photo.pixels
        for _ in range(int(-np.log2(scale))):  # Averaged first, as a pyramid's levels are.
            source, matrix = halved(source), matrix @ [[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]]
        pixels = cv2.warpAffine(source, matrix, (side, side), borderValue=colour(random))
        outlines = (photo.outlines @ linear.T + shift).astype(np.float32)
        boxes = ribbons.bounds(outlines)
        seen = np.flatnonzero((boxes[:, :2] < side).all(axis=1) & (boxes[:, 2:] > 0).all(axis=1))
        return Scene(pixels, outlines[seen], [photo.words[i] for i in seen])

    def _graphic(self) -> Picture:
        """Panels, rules, grids and dots, as on screens and packaging. None of it is text."""
        random, side = self.random, self.side
        pixels = cv2.rectangle(np.empty((side, side, 3), np.uint8), (0, 0), (side, side), colour(random), -1)
        for _ in range(random.choice((0, 1, 3, 6))):
            x, y, ink, kind = random.randrange(side), random.randrange(side), colour(random), random.random()
            width, height = (round(log_uniform(random, 2, side)) for _ in range(2))
            stroke, gap = random.choice((-1, -1, 1, 2, 4)), random.randint(2, 20)
            for n in range(random.choice((1, 1, 12))):
                left = x + n * (width + gap) - side // 4
                if kind < 0.6:
                    cv2.rectangle(pixels, (left, y), (left + width, y + height), ink, stroke)
                elif kind < 0.8:
                    cv2.circle(pixels, (left, y), width // 2, ink, -1, cv2.LINE_AA)
                else:
                    cv2.line(pixels, (left, y), (left + height - 40, y + width), ink, abs(stroke), cv2.LINE_AA)
        return pixels

    def _add_prose(self, scene: Scene) -> None:
        """A paragraph of small, crisp, level text, as in a screenshot or a scan."""
        random, scale = self.random, self.zoom * log_uniform(self.random, 0.23, 0.5)
        lines = [self.materials.corpus.line(random, 6) for _ in range(random.randint(2, 9))]
        if random.random() < 0.25:  # a list or a table, whose rows start alike
            start = [word[: random.randint(2, 6)] for word in lines[0][: random.randint(1, 3)]]
            lines = [start + line[: random.randint(0, 3)] for line in lines]
        block = typeset(lines, self.materials.fonts.pick(random), random)
        pose = np.array([[scale, 0, random.uniform(-60, 40)], [0, scale, random.uniform(0, self.side / 2)], [0, 0, 1]])
        self._paint(scene, block, pose, scale, crisp=True)

    def _add_icons(self, scene: Scene) -> None:
        random = self.random
        font = random.choice(self.materials.fonts.icons)
        for _ in range(random.randint(1, 3)):
            block = typeset_marks(
                random.choices(font.icons, k=random.choice((1, 1, 3, 6))), font, random.uniform(4, 40)
            )
            self.add_sign(scene, block, log_uniform(random, 12, 80))

    def add_sign(self, scene: Scene, block: Block | None = None, height: float | None = None) -> bool:
        """Paint a block of text, by default a random one, where the scene has no words. Says if there was room."""
        random, (rows, columns, _) = self.random, scene.pixels.shape
        height = height or min(log_uniform(random, *self.heights), log_uniform(random, self.heights[0], 4 * self.side))
        whole = block is not None
        curved = not whole and height > 13 and random.random() < 0.2
        block = block or (self._arch() if curved else self._block(height))
        scale = height / (CAP_HEIGHT + 9)
        pose = self._pose(block, scale, random.uniform(-1.6, 1.6) if curved and random.random() < 0.4 else 0)
        local = ribbons.bounds(project(pose, block.outlines)) + np.array([-1, -1, 1, 1]) * 0.12 * height
        low, high = local[:, :2].min(axis=0), local[:, 2:].max(axis=0)
        taken = ribbons.bounds(scene.outlines)[:, None]
        for _ in range(6):
            shift = np.array([random.uniform(0.1, 0.9) * columns, random.uniform(0.05, 0.95) * rows])
            if whole and ((low + shift < 0).any() or (high + shift > (columns, rows)).any()):
                continue
            if not ((taken[..., :2] < high + shift) & (taken[..., 2:] > low + shift)).all(axis=-1).any():
                pose[:2] += shift[:, None] * pose[2]
                self._paint(scene, block, pose, scale)
                return True
        return False

    def _block(self, height: float) -> Block:
        random, corpus = self.random, self.materials.corpus
        if random.random() < 0.04:
            return typeset([[corpus.word(random).upper()]], self.materials.fonts.pick(random), random, stacked=True)
        lines = random.choice((1, 1, 2, 3, 6 if height < 24 else 2))
        most = 4 if height < 24 else 3 if height < 45 else 2
        text = [corpus.line(random, random.randint(1, most)) for _ in range(lines)]
        return self._set([[word.upper() for word in line] for line in text] if random.random() < 0.2 else text)

    def _arch(self) -> Block:
        random = self.random
        block = self._set([self.materials.corpus.line(random, random.choice((1, 1, 2, 2, 3)))])
        return arched(block, random.choice((-1, 1, 1)) * random.uniform(0.4, 2.2 + 0.6 * len(block.words)))

    def _set(self, lines: list[list[str]]) -> Block:
        random = self.random
        block = typeset(lines, self.materials.fonts.pick(random), random)
        block = emboldened(block, random) if random.random() < 0.2 else block
        return squeezed(block, log_uniform(random, 0.55, 1.3)) if random.random() < 0.3 else block

    def _pose(self, block: Block, scale: float, turn: float) -> NDArray[np.float64]:
        """A homography that centres the block on the origin."""
        random, (rows, columns) = self.random, block.ink.shape
        kind, pose = random.random(), np.eye(3)
        angle = 0.0 if kind < 0.3 else random.gauss(0, 0.12) if kind < 0.8 else random.uniform(-1, 1)
        if kind > 0.92:
            angle = random.choice((-1, 1)) * np.pi / 2 + random.gauss(0, 0.15)
        pose[:2, :2] = scale * _rotation(turn or angle)
        if random.random() < 0.5:  # seen from the side: the stems stay upright
            pose[:2, :2] @= [[log_uniform(random, 0.5, 1.15), random.gauss(0, 0.07)], [random.gauss(0, 0.17), 1]]
            pose[2, 0] = random.uniform(-0.35, 0.35) / columns
        pose[:, 2] -= pose[:, :2] @ (columns / 2, rows / 2)
        return pose

    def _paint(
        self, scene: Scene, block: Block, pose: NDArray[np.float64], scale: float, *, crisp: bool = False
    ) -> None:
        if not paint(scene.pixels, block, pose, scale, self.random, crisp=crisp) or not block.words:
            return
        ends = np.cumsum([len(word) for word in block.words[:-1]], dtype=int)
        scene.characters.update(enumerate(np.split(project(pose, block.characters), ends), len(scene.words)))
        scene.outlines = np.concatenate([scene.outlines, project(pose, block.outlines)])
        scene.words += block.words

    def _photographed(self, pixels: Picture, harshness: float) -> Picture:
        random = self.random
        if random.random() < 0.75:
            mix = np.eye(3)[random.sample(range(3), 3)] if random.random() < 0.4 else np.eye(3)
            vivid, gain = random.uniform(0.2, 1.4), log_uniform(random, 0.5, 1.35)
            mix = gain * (vivid * mix + (1 - vivid) * LUMA) * [[random.uniform(0.9, 1.1)] for _ in range(3)]
            offset = (1 - gain) * random.uniform(0, 170) + random.uniform(-15, 15)
            if random.random() < 0.12:
                mix, offset = -mix, 255 - offset
            pixels = cv2.transform(pixels, np.column_stack([mix, np.full(3, offset)]).astype(np.float32))
        kind = random.random() / harshness
        if kind < 0.2:
            pixels = camera.shake(pixels, random, random.uniform(2, 6))
        elif kind < 0.4:
            pixels = camera.defocus(pixels, random.uniform(0.5, 1.2))
        if random.random() < 0.35:
            grain = camera.noise(random, pixels.shape)
            pixels = cv2.addWeighted(pixels, 1, grain, random.uniform(1, 8), 0, dtype=cv2.CV_8U)
        if random.random() < 0.4 * harshness:
            pixels = camera.jpeg(pixels, random.randint(15, 85))
        return pixels


def _rotation(angle: float) -> NDArray[np.float64]:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
