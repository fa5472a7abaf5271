"""Draw the scenes in examples/ with the training renderer. It needs the `train` extra and fonts-dejavu-core."""

from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from textspot_plugins.training import camera
from textspot_plugins.training.corpus import Corpus
from textspot_plugins.training.fonts import Fonts
from textspot_plugins.training.materials import Materials
from textspot_plugins.training.scenes import Scene, Scenes
from textspot_plugins.training.typeset import arched, typeset

# Each sign has its text, its height in pixels, and the angle of its arch.
SIGNS = {
    "station": [("FIRE EXIT", 52, 0), ("Platform 9\nTickets", 36, 0), ("Way out", 24, 0)],
    "shops": [("SUMMER SALE\n70% OFF", 56, 0), ("Café Lumière", 44, 1.2), ("Open daily", 22, 0)],
    "street": [("Harbour Road", 46, 0), ("Exit 24", 30, 0), ("No parking", 26, 0)],
}

fonts = Fonts([Path("/usr/share/fonts/truetype/dejavu")])
for name, signs in SIGNS.items():
    random = Random(f"{name} 2")
    scenes = Scenes(Materials(fonts, Corpus([]), [], []), random, 540)
    shade = 25 * camera.clouds(random, 540, 960, 6) + 5 * camera.clouds(random, 540, 960, 90)
    scene = Scene(camera.to_bytes(shade[..., None] + np.array([random.uniform(110, 190) for _ in range(3)])))
    for text, height, arch in signs:
        block = typeset([line.split() for line in text.split("\n")], fonts.pick(random), random)
        while not scenes.add_sign(scene, arched(block, arch) if arch else block, height):
            continue
    pixels = camera.shake(scene.pixels, random, 5) if name == "street" else scene.pixels
    Image.fromarray(pixels).save(Path(__file__).parent.parent / "examples" / f"{name}.jpg", quality=80)
