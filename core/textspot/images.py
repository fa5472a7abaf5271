"""Decoding a picture as people have it into upright 8-bit RGB."""

import os
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from simplejpeg import decode_jpeg

from textspot.errors import InputError, cause

MAX_PIXELS = 160_000_000
# Named, so that a file with a wrong extension never reaches a rare decoder or Ghostscript.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "PPM", "JPEG2000", "HEIF")
# For each EXIF orientation: the axis to flip about, as OpenCV numbers them, once those from 5 up are transposed.
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}


def read_image(path: str | os.PathLike[str]) -> NDArray[np.uint8]:
    """The pixels of an image file, (height, width, 3). The content decides the format, not the name."""
    _prepare_pillow()
    too_large = f"larger than the limit of {MAX_PIXELS // 1_000_000} megapixels"
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if image.format in ("JPEG", "MPO") and image.mode == "RGB":
                with suppress(ValueError):  # The same pixels in half of Pillow's time, if the file is flawless.
                    return _upright(
                        decode_jpeg(Path(path).read_bytes()), image.getexif().get(ExifTags.Base.Orientation)
                    )
            ImageOps.exif_transpose(image, in_place=True)
            return _flatten(image)
    except UnidentifiedImageError:
        raise InputError(f"{path}: not an image in a known format") from None
    except Image.DecompressionBombError:
        raise InputError(f"{path}: {too_large}") from None
    except Exception as error:  # Decoders raise nearly anything at a damaged file.
        raise InputError(f"{path}: {cause(error)}") from None


def to_pixels(image: Image.Image | NDArray[Any]) -> NDArray[np.uint8]:
    """The pixels of a PIL image, or of a grey, RGB or RGBA array."""
    if isinstance(image, Image.Image):
        if not image.width * image.height:
            raise InputError("the image has no pixels")
        return _flatten(ImageOps.exif_transpose(image))
    shaped = image.ndim == 2 or (image.ndim == 3 and image.shape[2] in (1, 3, 4))
    if not shaped or not image.size or image.dtype.kind not in "buif":
        raise InputError(
            f"an image array is (height, width) or (height, width, 3 or 4), not {image.dtype}{image.shape}"
        )
    if image.dtype != np.uint8:
        image = _stretched(image)
    if image.shape[2:] == (3,):
        return np.ascontiguousarray(image)
    return _flatten(Image.fromarray(image[..., 0] if image.shape[2:] == (1,) else image))


def _upright(pixels: NDArray[Any], orientation: int | None) -> NDArray[np.uint8]:
    if orientation in (5, 6, 7, 8):
        pixels = cv2.transpose(pixels)
    return np.asarray(cv2.flip(pixels, _FLIPS[orientation]) if orientation in _FLIPS else pixels, np.uint8)


def _flatten(image: Image.Image) -> NDArray[np.uint8]:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to white.
        image = Image.fromarray(_stretched(np.asarray(image)))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
        if alpha.getextrema() != (255, 255):
            # The backdrop is the opposite of what is drawn, so white text shows as well as dark text does.
            drawn = cv2.mean(np.asarray(image.convert("L")), np.asarray(alpha))[0]
            image = Image.alpha_composite(Image.new("RGBA", image.size, _backdrop(image, drawn)), image)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _backdrop(image: Image.Image, drawn: float) -> tuple[int, ...]:
    """White, black or grey: whichever hides the least of what borders on the transparent parts."""
    solid = (np.asarray(image.getchannel("A")) > 64).astype(np.uint8)
    rim = solid > cv2.erode(solid, np.ones((3, 3), np.uint8))
    shades = np.asarray(image.convert("L"))[rim].astype(int) if rim.any() else np.array([drawn])
    return (min((255, 0, 128), key=lambda shade: (abs(shades - shade) < 64).sum()),) * 3


def _stretched(values: NDArray[Any]) -> NDArray[np.uint8]:
    values = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
    low, high = values.min(), values.max()
    return np.asarray((values - low) * (255 / (high - low or 1)) + 0.5, np.uint8)


@cache
def _prepare_pillow() -> None:
    import pi_heif

    pi_heif.register_heif_opener()
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_PIXELS is the limit here.
