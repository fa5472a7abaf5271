"""Ground truth and results in the ICDAR format: a text file for each image, with `x1,y1,...,xn,yn,text` lines."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from textspot.errors import InputError
from textspot.ribbons import Floats
from textspot.textfiles import TextFile, read_lines, text_files

UNREADABLE = "###"
_NUMBER = re.compile(r"\s*[-+]?(\d{1,9}(\.\d*)?|\.\d+)\s*", re.ASCII)
_THOUSANDS = re.compile(r"\d{1,3},(0\d\d|\d{3},\d{3}$)")  # a text such as 1,000,000 is not a fifth corner
_AFFIXES = re.compile(r"^(?:poly_gt_|gt_|res_|voc_)?(.+?)(?:\.(?:jpe?g|png|bmp|gif|tiff?|webp|hei[cf]|avif))?$")


@dataclass(frozen=True, eq=False)
class Label:
    """One outlined word."""

    polygon: Floats
    text: str

    @property
    def readable(self) -> bool:
        """Whether the word counts, rather than being marked as "don't care"."""
        return self.text != UNREADABLE


def image_key(name: str) -> str:
    """What pairs a text file with its image: `gt_img_7.txt`, `res_img_7.txt` and `img_7.jpg.txt` give `img_7`."""
    return _AFFIXES.sub(r"\1", name.lower().removesuffix(".txt"))


def files_by_image(source: Path) -> dict[str, TextFile]:
    """The text files of a folder or ZIP, by `image_key`."""
    files: dict[str, TextFile] = {}
    for file in text_files(source):
        if (first := files.setdefault(image_key(file.name), file)) is not file:
            raise InputError(f"{first} and {file} are for the same image; remove one")
    return files


def read_labels(file: TextFile, *, need_text: bool = True) -> list[Label]:
    """The words of one file. Results for localisation may leave the text out."""
    labels = []
    for number, line in read_lines(file):
        if not line.strip(", "):
            continue
        fields = line.split(",")
        numbers = next((i for i, field in enumerate(fields) if not _NUMBER.fullmatch(field)), len(fields))
        count = min(numbers, len(fields) - need_text) // 2 * 2
        if count == 10 and _THOUSANDS.match(",".join(fields[8:])):
            count = 8
        dot = count and fields[count:] == [UNREADABLE]  # Total-Text marks one unreadable word with a single point.
        if (count < 6 and not dot) or (
            count == 6 and len(fields) > 7
        ):  # not a triangle, but four corners with one mistyped
            form = "x1,y1,...,xn,yn" + (",text" if need_text else "[,text]")
            raise InputError(f"{file}:{number}: expected {form}, found {line[:60]!r}")
        text = ",".join(fields[count:]).strip()
        if len(text) > 1 and text[0] == text[-1] == '"':
            text = text[1:-1].replace('\\"', '"').replace("\\\\", "\\")
        points = np.array(fields[:count], np.float32).reshape(-1, 2)
        labels.append(Label(points if count > 4 else np.resize(points, (4, 2)), text))
    return labels
