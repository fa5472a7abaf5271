"""Pairing images with their ground truth and their lexicons."""

from collections.abc import Callable
from pathlib import Path

from textspot.errors import InputError, QueryError
from textspot.queries import Queries
from textspot.scoring import Example
from textspot.sources import expand, is_video
from textspot.textfiles import TextFile, read_lines
from textspot.truth import files_by_image, image_key, read_labels

_SHOWN = 5


def read_examples(
    images: Path, truth: Path, lexicon: Path | None = None, on_unpaired: Callable[[InputError], None] | None = None
) -> list[Example]:
    """The images of a folder that have ground truth, in order of name.

    Images without ground truth, and ground truth without an image, go to `on_unpaired`, or else are raised.
    """
    if not images.is_dir():
        raise InputError(f"{images}: not a folder")
    pictures: dict[str, Path] = {}
    for found in expand(images):
        if isinstance(found, InputError):
            raise found
        path = Path(str(found))
        if not is_video(str(path)) and (first := pictures.setdefault(image_key(path.name), path)) != path:
            raise InputError(f"{first} and {path} would share one ground-truth file; rename one")
    truths = files_by_image(truth)
    if not pictures.keys() & truths.keys():
        raise InputError(
            f"{truth}: no ground truth for any image in {images}; img_7.jpg needs gt_img_7.txt or img_7.txt"
        )
    for problem in (
        unpaired(f"{images}: no ground truth for", [p.name for key, p in pictures.items() if key not in truths]),
        unpaired(f"{truth}: no image for", [file.name for key, file in truths.items() if key not in pictures]),
    ):
        if problem and not on_unpaired:
            raise problem
        if problem and on_unpaired:
            on_unpaired(problem)
    lexicons = _lexicons(lexicon) if lexicon else lambda _: None
    return [Example(path, read_labels(truths[key]), lexicons(key)) for key, path in pictures.items() if key in truths]


def unpaired(lead: str, names: list[str]) -> InputError | None:
    """An error that names files which have no partner, if there are any."""
    more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    return InputError(f"{lead} {', '.join(names[:_SHOWN])}{more}") if names else None


def _lexicons(source: Path) -> Callable[[str], Queries | None]:
    """One file serves every image; a folder or a ZIP has a file for each."""
    if not source.is_dir() and source.suffix.lower() != ".zip":
        shared = _read_lexicon(source)
        return lambda _: shared
    files = files_by_image(source)

    def lexicon(key: str) -> Queries:
        if key not in files:
            raise InputError(f"{source}: no lexicon for the image {key}")
        return _read_lexicon(files[key])

    return lexicon


def _read_lexicon(file: TextFile) -> Queries:
    words = [line for _, line in read_lines(file) if not line.startswith("#")]
    if not words:
        raise InputError(f"{file}: the lexicon holds no words")
    try:
        return Queries(words, whole_words=True)
    except QueryError as error:
        raise InputError(f"{file}: {error}") from None
