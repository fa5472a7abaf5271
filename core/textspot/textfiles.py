"""Reading text files, singly or from a folder or ZIP."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from textspot.errors import InputError, cause

MAX_BYTES = 64 << 20
TextFile = Path | zipfile.Path


def read_text(file: TextFile) -> str:
    """The text of a UTF-8 file, without its BOM and with any kind of line end as a newline."""
    try:
        with file.open("r", encoding="utf-8-sig") as stream:
            text: str = stream.read(MAX_BYTES + 1)
    except UnicodeDecodeError:
        raise InputError(f"{file}: not UTF-8 text; save it as UTF-8") from None
    except (OSError, zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(f"{file}: {cause(error)}") from None
    if len(text) > MAX_BYTES:
        raise InputError(f"{file}: larger than the limit of {MAX_BYTES >> 20} MB for a text file")
    if "\0" in text:
        raise InputError(f"{file}: not UTF-8 text; save it as UTF-8")
    return text


def read_lines(file: TextFile) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number."""
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if stripped := line.strip().lstrip("\ufeff"):
            yield number, stripped


def text_files(source: Path) -> list[TextFile]:
    """The `.txt` files in a folder or a ZIP, at any depth."""
    try:
        if source.is_dir():
            files: list[TextFile] = [*sorted(source.rglob("*"))]
        else:
            archive = zipfile.ZipFile(source)
            files = [zipfile.Path(archive, name) for name in sorted(archive.namelist())]
    except zipfile.BadZipFile:
        raise InputError(f"{source}: neither a folder nor a ZIP file") from None
    except OSError as error:
        raise InputError(f"{source}: {cause(error)}") from None
    return [file for file in files if file.name.lower().endswith(".txt") and not file.name.startswith(".")]
