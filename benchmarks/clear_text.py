"""textspot beside RapidOCR on pictures unlike ICDAR's: large or clear text, and no text at all."""

import argparse
import re
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

import peer
import textspot
from common import print_table, timed
from drawings import Drawings
from textspot.plugin import fold
from textspot_plugins.metrics.retrieval import average_precision
from web_pages import screenshots

EACH = 50
SITES = "postgresql-doc-15", "sqlite3", "git-doc", "apache2-doc/manual/en", "python-django-doc"
# The photos of signs among OpenCV's examples. Their words are model-labelled.
SIGNS = {
    "01": "notice double parking prohibited at all times",
    "02": "sports centre wivenhoe park conference car parks",
    "03": "the copy centre",
    "04": "gm 125",
    "05": "no parking",
    "06": "priory galleries at the ship",
    "_segmented_word01": "hotel",
    "_segmented_word02": "stationery box computer",
    "_segmented_word03": "customer freephone private hire service",
    "_segmented_word04": "foster's",
    "_segmented_word05": "sanyo pro xtrax multimedia projector",
    "_word01": "china",
    "_word02": "here",
    "_word03": "riser",
    "_word04": "produkt",
}
TEXT_FREE = (
    "stellarium/landscapes/garching/*-gl?.png",
    "stellarium/landscapes/grossmugl/*leeberg_crop*.png",
    "stellarium/landscapes/guereins/guereins?.png",
    "stellarium/landscapes/hurricane/hurricane?.png",
    "stellarium/landscapes/ocean/ocean?.png",
    "stellarium/landscapes/m*/*.png",
    "palapeli/collection/*.jpg",
    *(
        f"doc/opencv-doc/examples/data/{name}.jpg"
        for name in ("aero?", "aloeL", "baboon", "building", "fruits", "home")
    ),
)


def compare(title, samples, pipeline, ocr):
    images, texts = zip(*samples, strict=True)
    shown = [set(re.findall("[a-z0-9]{3,}", fold(" ".join(words)))) for words in texts]
    queries = sorted(set().union(*shown))
    relevant = np.array([[query in words for words in shown] for query in queries])
    ours = np.zeros(relevant.shape)
    for hit in pipeline.find(queries, images, whole_words=True, min_score=0):
        place = queries.index(hit.query), int(hit.path.strip("<image >"))
        ours[place] = max(ours[place], hit.score)
    our_time = timed(lambda: list(pipeline.find(queries[0], images)))[0]
    their_time, lines = timed(lambda: [peer.read(ocr, image) for image in images])
    theirs, exact = (
        np.array([match(queries, found) for found in lines]).T for match in (peer.fuzzy_scores, peer.exact_matches)
    )
    return (
        f"{title} ({len(images)})",
        *(f"{100 * np.mean(list(map(average_precision, relevant, scores))):.1f}" for scores in (ours, theirs)),
        *(f"{relevant[found].mean():.3f}, {found[relevant].mean():.3f}" for found in (ours >= 0.5, exact)),
        f"{their_time / our_time:.0f}×",
    )


def main(materials, word_list, seed):
    share, pipeline, ocr = materials / "usr/share", textspot.load(), peer.engine()
    fonts = [*(share / "fonts").rglob("*.[ot]tf"), *(materials / "fonts").glob("*.woff")]
    fonts = sorted(font for font in fonts if "key" not in font.name.lower())
    wallpapers = sorted(
        path
        for path in (share / "backgrounds").rglob("*.*")
        if path.suffix in (".jpg", ".webp") and path.stat().st_size > 60_000
    )
    words = re.findall("^[a-z]{3,10}$", word_list.read_text(), re.MULTILINE)
    signs = share / "doc/opencv-doc/examples/text"
    kinds = {
        "Photos of signs": [(Image.open(signs / f"scenetext{name}.jpg"), [text]) for name, text in SIGNS.items()],
        "Web pages": screenshots([share / "doc" / site for site in SITES], EACH, seed),
    }
    grounds = wallpapers + sorted(share.glob("palapeli/collection/*.jpg"))
    for draw in Drawings.screenshot, Drawings.cover, Drawings.plate, Drawings.close_up:
        title = f"Drawn {draw.__name__.replace('_', '-')}s"
        kinds[title] = map(draw, [Drawings(fonts, grounds, words, seed)] * EACH)
    print_table(
        ["", "mAP, textspot", "mAP, RapidOCR", "Precision and recall, textspot", "The same, RapidOCR", "Speed"],
        [compare(title, samples, pipeline, ocr) for title, samples in kinds.items()],
    )
    photos = sorted(path for pattern in TEXT_FREE for path in share.glob(pattern))
    asked = Random(seed).sample(words, 5000)
    false = list(pipeline.find(asked, photos + wallpapers))
    print(
        f"{len(false)} hits for {len(asked):,} words in {len(photos)} text-free photos and {len(wallpapers)} wallpapers"
    )
    for hit in false:
        print(f"{Path(hit.path).name}: {hit.query}")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("materials", type=Path, help="the folder that fetch-materials.sh filled")
    arguments.add_argument("--words", type=Path, default=Path("/usr/share/dict/american-english-large"))
    arguments.add_argument("--seed", type=int, default=0)
    arguments = arguments.parse_args()
    main(arguments.materials, arguments.words, arguments.seed)
