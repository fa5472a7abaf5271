"""Pictures of large or clear text, each with its words. Pillow draws them, not the training renderer."""

import string
from functools import cache
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps


def write(image, text, at, height, fill, font, **style):
    """Centred, and shrunk to fit."""
    draw, face = ImageDraw.Draw(image), ImageFont.truetype(font, height)
    face = face.font_variant(size=height * min(0.9 * image.width / draw.textlength(text, face), 1))
    draw.text(at, text, fill, face, "mm", **style)


@cache
def scenery(path):
    return ImageOps.fit(Image.open(path).convert("RGB"), (1280, 960))


class Drawings:
    def __init__(self, fonts, pictures, words, seed):
        self.fonts, self.pictures, self.words, self.random = fonts, pictures, words, Random(seed)
        self.used, self.codes = [], []

    def near_miss(self, word, pool):
        """Distractors that differ in one character keep the task from being trivial."""
        at = self.random.randrange(len(word))
        return word[:at] + self.random.choice(pool) + word[at + 1 :]

    def some_words(self, count):
        chosen = []
        for _ in range(count):
            chosen.append(
                self.near_miss(self.random.choice(self.used), string.ascii_lowercase)
                if self.used and self.random.random() < 0.4
                else self.random.choice(self.words)
            )
            self.used.append(chosen[-1])
        return chosen

    def mounted(self, board, width):
        """A board seen at an angle, in front of some scenery."""
        half = np.array([width, width * board.height / board.width]) / 2
        corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        target = (
            (640, 480)
            + corners * half
            + [[self.random.gauss(0, 0.1 * half[1] + 0.02 * width) for _ in range(2)] for _ in range(4)]
        )
        pose = cv2.getPerspectiveTransform(np.float32((corners + 1) / 2 * board.size), np.float32(target))
        pixels = cv2.warpPerspective(
            np.asarray(board),
            pose,
            (1280, 960),
            np.array(scenery(self.random.choice(self.pictures))),
            borderMode=cv2.BORDER_TRANSPARENT,
        )
        return Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(self.random.uniform(0.5, 1.5)))

    def screenshot(self):
        dark, shown = self.random.random() < 0.3, []
        image = Image.new("RGB", (1280, 720), (30, 32, 36) if dark else "white")
        for y in range(30, 700, 110):
            shown += (line := self.some_words(5))
            write(
                image,
                " ".join(line).capitalize(),
                (self.random.randint(400, 880), y),
                self.random.choice((12, 14, 16, 22)),
                "silver" if dark else "black",
                self.random.choice(self.fonts),
            )
        return image, shown

    def cover(self):
        image, shown = scenery(self.random.choice(self.pictures)).resize((900, 1350)), self.some_words(4)
        for text, y, height in (
            (shown[0].upper(), 250, 260),
            (shown[1].title(), 560, 170),
            (" ".join(shown[2:]).title(), 1200, 70),
        ):
            write(
                image,
                text,
                (450, y),
                height,
                self.random.choice(("white", "gold")),
                self.random.choice(self.fonts),
                stroke_width=3,
                stroke_fill="black",
            )
        return image, shown

    def plate(self):
        fresh = "".join(self.random.choices(string.ascii_lowercase, k=3) + self.random.choices(string.digits, k=4))
        self.codes.append(
            self.near_miss(self.random.choice(self.codes), string.digits)
            if self.codes and self.random.random() < 0.5
            else fresh
        )
        board = Image.new("RGB", (520, 120), self.random.choice(("white", "gold")))
        ImageDraw.Draw(board).rounded_rectangle((3, 3, 516, 116), 12, outline="black", width=4)
        write(board, self.codes[-1].upper(), (260, 60), 100, "black", self.random.choice(self.fonts), stroke_width=2)
        return self.mounted(board, self.random.uniform(250, 800)), self.codes[-1:]

    def close_up(self):
        board, shown, font = (
            Image.new("RGB", (1000, 560), self.random.choice(("darkgreen", "navy", "firebrick"))),
            self.some_words(2),
            self.random.choice(self.fonts),
        )
        for word, y in zip(shown, (160, 400), strict=True):
            write(
                board,
                self.random.choice((str.upper, str.title))(word),
                (500, y),
                220,
                "white",
                font,
                stroke_width=self.random.choice((0, 3)),
            )
        return self.mounted(board, self.random.uniform(800, 1200)), shown
