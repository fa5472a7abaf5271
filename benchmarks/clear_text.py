"""textspot beside RapidOCR on drawn pictures unlike ICDAR's: screenshots, covers, plates and close-ups of signs.

Pillow draws them, not the training renderer. Give it a folder of fonts and text-free pictures that are new to it.
"""

import argparse
import string
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

import peer
import textspot
from common import print_table
from textspot_plugins.metrics.retrieval import average_precision

EACH = 30
random = Random(0)


def near_miss(word, pool):
    """Distractors that differ in one character keep the task from being trivial."""
    at = random.randrange(len(word))
    return word[:at] + random.choice(pool) + word[at + 1 :]


def some_words(count):
    chosen = []
    for _ in range(count):
        chosen.append(
            near_miss(random.choice(used), string.ascii_lowercase)
            if used and random.random() < 0.4
            else random.choice(words)
        )
        used.append(chosen[-1])
    return chosen


def write(image, text, at, height, fill, font, **style):
    """Centred, and shrunk to fit."""
    draw, face = ImageDraw.Draw(image), ImageFont.truetype(font, height)
    face = face.font_variant(size=height * min(0.9 * image.width / draw.textlength(text, face), 1))
    draw.text(at, text, fill, face, "mm", **style)


@cache
def scenery(path):
    return ImageOps.fit(Image.open(path).convert("RGB"), (1280, 960))


def screenshot():
    dark, shown = random.random() < 0.3, []
    image = Image.new("RGB", (1280, 720), (30, 32, 36) if dark else "white")
    for y in range(30, 700, 110):
        shown += (line := some_words(5))
        write(
            image,
            " ".join(line).capitalize(),
            (random.randint(400, 880), y),
            random.choice((12, 14, 16, 22)),
            "silver" if dark else "black",
            random.choice(fonts),
        )
    return image, shown


def cover():
    image, shown = scenery(random.choice(pictures)).resize((900, 1350)), some_words(4)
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
            random.choice(("white", "gold")),
            random.choice(fonts),
            stroke_width=3,
            stroke_fill="black",
        )
    return image, shown


def mounted(board, width):
    """A board seen at an angle, in front of some scenery."""
    half = np.array([width, width * board.height / board.width]) / 2
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    target = (
        (640, 480)
        + corners * half
        + [[random.gauss(0, 0.1 * half[1] + 0.02 * width) for _ in range(2)] for _ in range(4)]
    )
    pose = cv2.getPerspectiveTransform(np.float32((corners + 1) / 2 * board.size), np.float32(target))
    pixels = cv2.warpPerspective(
        np.asarray(board),
        pose,
        (1280, 960),
        np.array(scenery(random.choice(pictures))),
        borderMode=cv2.BORDER_TRANSPARENT,
    )
    return Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(random.uniform(0.5, 1.5)))


def plate():
    fresh = "".join(random.choices(string.ascii_lowercase, k=3) + random.choices(string.digits, k=4))
    codes.append(near_miss(random.choice(codes), string.digits) if codes and random.random() < 0.5 else fresh)
    board = Image.new("RGB", (520, 120), random.choice(("white", "gold")))
    ImageDraw.Draw(board).rounded_rectangle((3, 3, 516, 116), 12, outline="black", width=4)
    write(board, codes[-1].upper(), (260, 60), 100, "black", random.choice(fonts), stroke_width=2)
    return mounted(board, random.uniform(250, 800)), codes[-1:]


def close_up():
    board, shown, font = (
        Image.new("RGB", (1000, 560), random.choice(("darkgreen", "navy", "firebrick"))),
        some_words(2),
        random.choice(fonts),
    )
    for word, y in zip(shown, (160, 400), strict=True):
        write(
            board,
            random.choice((str.upper, str.title))(word),
            (500, y),
            220,
            "white",
            font,
            stroke_width=random.choice((0, 3)),
        )
    return mounted(board, random.uniform(800, 1200)), shown


arguments = argparse.ArgumentParser(description=__doc__)
arguments.add_argument("materials", type=Path)
arguments.add_argument("--words", type=Path, default=Path("/usr/share/dict/american-english-large"))
arguments = arguments.parse_args()
fonts = sorted(arguments.materials.rglob("*.[ot]tf"))
fonts = [font for font in fonts if "key" not in font.name.lower()]
pictures = sorted(
    p for p in arguments.materials.rglob("*") if p.suffix in (".jpg", ".webp") and p.stat().st_size > 60_000
)
words = [
    word
    for word in arguments.words.read_text().split()
    if word.isascii() and word.isalpha() and word.islower() and 2 < len(word) < 11
]
pipeline, ocr, rows, used, codes = textspot.load(), peer.engine(), [], [], []
for kind in screenshot, cover, plate, close_up:
    used.clear()
    images, shown = zip(*(kind() for _ in range(EACH)), strict=True)
    queries = sorted({word for some in shown for word in some})
    relevant = np.array([[query in some for some in shown] for query in queries])
    ours = np.zeros(relevant.shape)
    for hit in pipeline.find(queries, images, whole_words=True, min_score=0):
        place = queries.index(hit.query), int(hit.path.strip("<image >"))
        ours[place] = max(ours[place], hit.score)
    lines = [peer.read(ocr, image) for image in images]
    theirs, exact = (
        np.array([match(queries, found) for found in lines]).T for match in (peer.fuzzy_scores, peer.exact_matches)
    )
    rows.append(
        [
            kind.__name__.replace("_", "-").capitalize() + "s",
            *(f"{100 * np.mean(list(map(average_precision, relevant, scores))):.1f}" for scores in (ours, theirs)),
            *(f"{relevant[found].mean():.2f}, {found[relevant].mean():.2f}" for found in (ours >= 0.5, exact)),
        ]
    )
print_table(["", "mAP, textspot", "mAP, RapidOCR", "Precision and recall, textspot", "The same, RapidOCR"], rows)
asked = random.sample(words, 1000)
false = list(pipeline.find(asked, pictures))
print(
    f"{len(false)} hits for {len(asked):,} words in {len(pictures)} text-free pictures",
    *(f"{Path(h.path).name}: {h.query}" for h in false),
    sep="\n",
)
