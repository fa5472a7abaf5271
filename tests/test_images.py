import io
import os
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

import textspot
from pictures import centre, sign
from textspot.images import read_image


def only(pipeline, source, word="exit"):
    (hit,) = pipeline.find(word, source)
    return hit


def sixteen_bits(peak):
    return Image.fromarray((np.asarray(sign(mode="L", ink=40)) * (peak / 255)).astype(np.uint16))


FORMS = {
    "palette.png": lambda: sign().quantize(16),
    "one-bit.png": lambda: sign().convert("1", dither=Image.Dither.NONE),
    "sixteen.png": lambda: sixteen_bits(65535),
    "twelve.tif": lambda: sixteen_bits(4095),
    "float.tif": lambda: Image.fromarray(np.asarray(sign(mode="L"), np.float32) / 255),
    "cmyk.jpg": lambda: sign().convert("CMYK"),
    "dark-on-clear.png": lambda: sign(mode="RGBA", paper=(0, 0, 0, 0)),
    "white-on-clear.png": lambda: sign(mode="RGBA", ink="white", paper=(255, 255, 255, 0)),
    "grey-on-clear.png": lambda: sign(mode="LA", ink=(128, 255), paper=(128, 0)),
    "clear.gif": lambda: sign(mode="RGBA", paper=(0, 0, 0, 0)),
    **dict.fromkeys(("a.avif", "a.webp", "a.tiff", "a.bmp", "a.gif", "A.JPG", "фото 写真.png"), sign),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_photo_gives_the_same_hit(pipeline, tmp_path, name):
    FORMS[name]().save(tmp_path / name)
    assert centre(only(pipeline, tmp_path)) == pytest.approx((250, 70), abs=6)


def test_heic(pipeline, tmp_path):
    heif = pytest.importorskip("pillow_heif")
    heif.from_pillow(sign()).save(tmp_path / "a.HEIC")
    assert centre(only(pipeline, tmp_path)) == pytest.approx((250, 70), abs=6)


def test_white_and_black_text_on_one_transparent_picture(pipeline):
    image = sign(mode="RGBA", paper=(0, 0, 0, 0))
    image.alpha_composite(sign("market", at=(120, 170), mode="RGBA", ink="white", paper=(255, 255, 255, 0)))
    assert {hit.text for hit in pipeline.read(image)} == {"EXIT", "market"}


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp"])
@pytest.mark.parametrize(("orientation", "undo"), [(2, 0), (3, 3), (5, 5), (6, 2), (8, 4)])
def test_coordinates_are_in_the_upright_image(pipeline, tmp_path, suffix, orientation, undo):
    exif = Image.Exif()
    exif[0x0112] = orientation
    sign().transpose(Image.Transpose(undo)).save(tmp_path / f"a.{suffix}", exif=exif)
    assert centre(only(pipeline, tmp_path)) == pytest.approx((250, 70), abs=6)


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"subsampling": 0}, {"keep_rgb": True}])
def test_a_jpeg_has_the_pixels_that_pillow_gives(tmp_path, orientation, options):
    exif = Image.Exif()
    exif[0x0112] = orientation
    noise = np.random.default_rng(0).integers(0, 256, (37, 53, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "a.jpg", exif=exif, **options)
    with Image.open(tmp_path / "a.jpg") as image:
        assert np.array_equal(read_image(tmp_path / "a.jpg"), ImageOps.exif_transpose(image))


def test_a_jpeg_with_stray_bytes_is_read(tmp_path):
    sign().save(tmp_path / "a.jpg")
    (tmp_path / "b.jpg").write_bytes((tmp_path / "a.jpg").read_bytes().replace(b"\xff\xda", b"\0\0\xff\xda", 1))
    assert np.array_equal(read_image(tmp_path / "b.jpg"), read_image(tmp_path / "a.jpg"))


@pytest.mark.parametrize("name", ["png.jpg", "png.mp4", "no-suffix", "png.dat"])
def test_content_counts_for_more_than_the_name(pipeline, tmp_path, name):
    sign().save(tmp_path / name, "PNG")
    assert only(pipeline, tmp_path).start is None


@pytest.mark.parametrize(
    ("size", "at", "height"),
    [
        ((600, 12000), (300, 11500), 16),  # a long screenshot
        ((8000, 6000), (7001, 2403), 22),  # small print in 48 megapixels
        ((2600, 300), (1280, 150), 30),  # across the seam between tiles
        ((1500, 560), (750, 280), 650),  # filling the picture
        ((84, 32), (42, 16), 36),  # tight crops
        ((36, 14), (18, 7), 15),
    ],
)
def test_every_size(pipeline, size, at, height):
    hit = only(pipeline, sign(size=size, at=at, height=height))
    assert centre(hit) == pytest.approx(at, abs=0.3 * height)


@pytest.mark.parametrize("at", [(30, 9), (1251, 711), (641, 333), (1247, 10), (28, 707)])
def test_scouting_keeps_small_words_and_spares_most_of_the_picture(at):
    image, looked = sign("Harbour", (1279, 719), at, height=12), []
    pipeline = textspot.load()
    detector = pipeline.stages["detector"]
    model = detector.model
    detector.model = lambda batch: looked.append(batch[..., 0].size) or model(batch)
    assert centre(only(pipeline, image, "harbour")) == pytest.approx(at, abs=4)
    assert sum(looked) < 0.4 * 1279 * 719


@pytest.mark.parametrize("angle", [30, 90, 180, 270, -50])
def test_turned_text(pipeline, angle):
    image = sign("Harbour", (400, 400), (200, 200)).rotate(angle, Image.Resampling.BICUBIC, fillcolor="white")
    hit = only(pipeline, image, "harbour")
    dx, dy = np.subtract(hit.polygon[1], hit.polygon[0])
    assert np.cos(np.arctan2(-dy, dx) - np.radians(angle)) > 0.95


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (640, 480)])
def test_no_text_gives_nothing(pipeline, size):
    assert list(pipeline.read(Image.new("RGB", size, "teal"))) == []


def test_text_as_bright_as_its_ground(pipeline):
    assert only(pipeline, sign(ink=(230, 40, 40), paper=(30, 135, 50))).text == "EXIT"


def test_arrays(pipeline):
    rgb = np.asarray(sign())
    for array in rgb, rgb[..., 0], rgb / 255, np.asarray(sign(mode="RGBA")), np.asfortranarray(rgb), rgb[..., 0] > 128:
        assert only(pipeline, array).text == "EXIT"


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_huge_image_is_refused_from_its_header(tmp_path):
    stream = io.BytesIO()
    Image.new("L", (8, 8)).save(stream, "PNG")
    png = bytearray(stream.getvalue())
    png[16:24] = struct.pack(">II", 13000, 13000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "huge.png").write_bytes(png)
    with pytest.raises(textspot.InputError, match=r"huge\.png: larger than the limit of 160 megapixels"):
        read_image(tmp_path / "huge.png")


def test_a_messy_folder(cli, tmp_path):
    sign().save(tmp_path / "good.jpg")
    for name in "notes.txt", ".DS_Store", "._good.jpg", "code.ts":
        (tmp_path / name).write_bytes(b"\0\5\26\7 not a picture")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "up").symlink_to(tmp_path.parent)
    os.mkfifo(tmp_path / "pipe.jpg")
    ran = cli("find", "exit", tmp_path, "-l")
    assert (ran.status, ran.out, ran.err) == (0, f"{tmp_path}/good.jpg\n", "")

    (tmp_path / "cut.jpg").write_bytes((tmp_path / "good.jpg").read_bytes()[:900])
    (tmp_path / "empty.png").touch()
    (tmp_path / "bad.mp4").write_text("no video")
    ran = cli("find", "exit", tmp_path, tmp_path / "missing.jpg", "-l")
    assert (ran.status, ran.out) == (2, f"{tmp_path}/good.jpg\n")
    named = [line.split(": ")[1] for line in ran.err.splitlines()]
    assert named == [str(tmp_path / name) for name in ("bad.mp4", "cut.jpg", "empty.png", "missing.jpg")]
