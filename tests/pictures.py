"""Pictures and videos whose words are known."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"


def sign(text="EXIT", size=(400, 240), at=(250, 70), height=40, ink="black", paper="white", mode="RGB", font=None):
    image = Image.new(mode, size, paper)
    face = ImageFont.truetype(font, height) if font else ImageFont.load_default(height)
    ImageDraw.Draw(image).text(at, text, ink, face, "mm", align="center")
    return image


def centre(hit):
    points = np.array(hit["polygon"] if isinstance(hit, dict) else hit.polygon)
    return tuple((points.min(axis=0) + points.max(axis=0)) / 2)


def steady(*scenes, rate=10):
    """(time, picture) at a steady rate, from (seconds, picture) scenes."""
    pictures = [picture for seconds, picture in scenes for _ in range(round(seconds * rate))]
    return [(i / rate, picture) for i, picture in enumerate(pictures)]


def write_video(path, frames, codec="libx264", rotation=0, rate=10, **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(
            codec, rate, options={"g": "10"} | ({"preset": "ultrafast"} if codec == "libx264" else {})
        )
        codec = stream.codec_context
        codec.width, codec.height = frames[0][1].size
        codec.pix_fmt, codec.time_base = "yuv420p", Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for time, picture in frames:
            frame = av.VideoFrame.from_image(picture)
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
