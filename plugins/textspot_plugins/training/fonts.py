"""The fonts that the renderer draws with, and their glyphs, each rendered once."""

import logging
import re
import string
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

import cv2
import numpy as np
from fontTools.ttLib import TTFont, TTLibError
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from textspot.plugin import InputError

CAP_HEIGHT = 30
# Fonts that put pictures or other scripts where the Latin letters belong.
_NOT_LETTERS = ("d050000l", "symbol", "math", "initial", "keyboard", "dingbat", "icons", "_k.", "_i.", "emoji", "lyx")
_ILLEGIBLE = ("abecedario_", "alfa-beta", "ellhnikh", "bm euljiro ora", "ecolier")
# The families nearest to those that real signs use. They get nearly half of the draws.
_SIGNAGE = (
    "arimo", "nimbus sans", "tex gyre heros", "tex gyre adventor", "roboto", "open sans", "lato", "gillius", "inter",
    "urw gothic", "league spartan", "bebas", "carlito", "pt sans", "clear sans", "switzera", "universalis", "tinos",
    "liberation", "freesans", "dejavu sans", "manrope", "sora", "cabin", "p052", "linux biolinum", "play",
    "montserrat", "poppins", "oswald", "barlow", "jost", "libre franklin", "archivo", "source sans", "hind", "nunito",
    "overpass", "anton", "league gothic", "marcellus", "cinzel", "libre bodoni", "libre baskerville", "fira sans",
)  # fmt: skip
# Script faces are few among free fonts, and common on shop fronts. They get a tenth.
_SCRIPT = (
    "dancing", "kaushan", "lobster", "leckerli", "z003", "tex gyre chorus", "havana", "elegante", "lemonada", "kristi",
    "pacifico", "great vibes", "satisfy", "courgette", "sacramento", "yellowtail", "cookie", "allura", "alex brush",
    "parisienne", "damion", "marck", "oleo", "playball", "grand hotel", "norican", "berkshire", "niconne", "rochester",
    "arizonia", "yesteryear", "lily script", "caveat", "merienda",
)  # fmt: skip
_SUFFIXES = ".ttf", ".otf", ".woff"
_WEIGHT_NAME = re.compile(r" (thin|(extra|semi)?(light|bold)|medium|black)\b")


@dataclass(frozen=True)
class Glyph:
    """A character's ink, placed from the pen's position on the baseline."""

    ink: NDArray[np.uint8]
    left: int
    top: int
    advance: float

    def scaled(self, factor: float) -> "Glyph":
        """The glyph at a larger size."""
        ink = np.asarray(cv2.resize(self.ink, None, fx=factor, fy=factor), np.uint8)
        return Glyph(ink, round(self.left * factor), round(self.top * factor), self.advance * factor)


class Font:
    """One font file, sized so that its capitals are `CAP_HEIGHT` tall."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._glyphs: dict[str, Glyph] = {}
        with TTFont(path, lazy=True, fontNumber=0) as tables:
            codes = sorted(tables.getBestCmap() or ())
            self.characters = frozenset(chr(code) for code in codes if code < 0x250)
            self.family = _WEIGHT_NAME.sub("", str(tables["name"].getBestFamilyName()).lower())
            unusual = tables["post"].italicAngle or ("OS/2" in tables and tables["OS/2"].usWeightClass < 300)
        self.icons = [chr(code) for code in codes if code >= 0xF000] if self.family == "fontawesome" else []
        self.ideographs = [chr(code) for code in codes if 0x4E00 <= code < 0x9FA0][::8]
        self.weight = 0.25 if unusual else 1.0

    @cached_property
    def _face(self) -> ImageFont.FreeTypeFont:
        probe = ImageFont.truetype(self.path, 100, layout_engine=ImageFont.Layout.BASIC)
        return probe.font_variant(
            size=100 * CAP_HEIGHT / (85 if self.icons else max(-probe.getbbox("H", anchor="ls")[1], 30))
        )

    def glyph(self, character: str) -> Glyph:
        """The glyph of a character."""
        if character not in self._glyphs:
            left, top, right, bottom = map(int, self._face.getbbox(character, anchor="ls"))
            image = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
            ImageDraw.Draw(image).text((-left, -top), character, 255, self._face, anchor="ls")
            box = image.getbbox() or (0, 0, 1, 1)
            ink = np.asarray(image.crop(box))
            self._glyphs[character] = Glyph(ink, left + box[0], top + box[1], self._face.getlength(character))
        return self._glyphs[character]


class Fonts:
    """Every Latin font in some folders. Families are drawn evenly, however many styles they have."""

    def __init__(self, folders: Sequence[Path]) -> None:
        families = defaultdict(list)
        self.icons: list[Font] = []
        logging.getLogger("fontTools").setLevel(logging.ERROR)
        for path in sorted(path for folder in folders for path in folder.rglob("*")):
            if path.suffix.lower() not in _SUFFIXES or any(word in path.name.lower() for word in _NOT_LETTERS):
                continue
            try:
                font = Font(path)
            except (TTLibError, OSError, KeyError):
                continue
            self.icons += [font] * bool(font.icons)
            if font.characters.issuperset(string.ascii_letters + string.digits) and not font.family.startswith(
                _ILLEGIBLE
            ):
                families[font.family].append(font)
        if not families:
            raise InputError(f"{', '.join(map(str, folders))}: no Latin fonts here; name a folder with --fonts")
        self.chinese = [font for fonts in families.values() for font in fonts if font.ideographs]
        self._families = list(families.values())
        self._signage = [fonts for name, fonts in families.items() if name.startswith(_SIGNAGE)] or self._families
        self._script = [fonts for name, fonts in families.items() if name.startswith(_SCRIPT)] or self._families

    def pick(self, random: Random) -> Font:
        """A font at random."""
        family = random.choice(random.choices((self._signage, self._script, self._families), (40, 10, 50))[0])
        return random.choices(family, [font.weight for font in family])[0]
