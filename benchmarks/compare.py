"""textspot beside RapidOCR in one run: accuracy, time, cold start and peak memory. Run it on an idle machine."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import peer
import textspot
from common import SETS, TEXTSPOT, examples, fastest, parser, print_table, run, timed, use_the_peers_models
from textspot_plugins.metrics.counting import all_queries, runs
from textspot_plugins.metrics.retrieval import average_precision

PEER = [sys.executable, Path(__file__).with_name("peer.py")]


def accuracy(photos, scores, shown):
    """mAP, and the precision and recall of the (query, photo) pairs that are shown by default."""
    present = [{run for label in photo.labels for run in runs(label)} for photo in photos]
    relevant = np.array([[query in words for words in present] for query in all_queries(photos).texts])
    right = (shown & relevant).sum()
    return 100 * np.mean(list(map(average_precision, relevant, scores))), right / shown.sum(), right / relevant.sum()


def our_accuracy(photos, folder, options):
    """Through the command line, as a user would ask."""
    queries = all_queries(photos).texts
    (folder / "queries.txt").write_text("\n".join(queries))
    asking = "-w", "-f", folder / "queries.txt", "--min-score", 0, "--top", 300, "--json"
    process = run(*TEXTSPOT, "find", *asking, *options, photos[0].path.parent)
    rows, columns = {q: i for i, q in enumerate(queries)}, {str(photo.path): i for i, photo in enumerate(photos)}
    scores = np.zeros((len(rows), len(columns)))
    for hit in map(json.loads, process.out.splitlines()):
        place = rows[hit["query"]], columns[hit["path"]]
        scores[place] = max(scores[place], hit["score"])
    return *accuracy(photos, scores, scores >= 0.5), process.seconds


def peer_accuracy(photos, process):
    queries, lines = all_queries(photos).texts, list(map(json.loads, process.out.splitlines()))
    tables = (
        np.array([match(queries, found) for found in lines]).T for match in (peer.fuzzy_scores, peer.exact_matches)
    )
    return accuracy(photos, *tables)


def large_photos(photos, folder):
    """12-megapixel JPEGs: the middles of the photos, enlarged, with a sensor's grain so that decoding is as slow."""
    grain = np.random.default_rng(0).normal(0, 3, (3000, 4000, 1)).astype(np.float32)
    for photo in photos:
        large = np.asarray(Image.open(photo.path).resize((4000, 3000), box=(160, 0, 1120, 720)))
        Image.fromarray((large + grain).clip(0, 255).astype(np.uint8)).save(folder / photo.path.name, quality=90)
    return [folder / photo.path.name for photo in photos]


def ratio_row(name, ours, theirs, unit="s"):
    digits = 2 if unit == "s" and ours < 10 else 1 if unit != "MB" else 0
    return name, f"{ours:.{digits}f} {unit}", f"{theirs:.{digits}f} {unit}", f"{theirs / ours:.1f}×"


def main(data, name, folder):
    test, curved, options = examples(data, "test"), examples(data, "totaltext"), ("--pipeline", name)
    paths, large = [photo.path for photo in test], large_photos(test[:20], folder)
    find = *TEXTSPOT, "find", "sale", *options
    rows = []
    for title, some, times in (
        ("500 test photos", paths, 1),
        ("20 photos of 12 MP", large, 1),
        ("one photo", paths[:1], 3),
    ):
        run(*find, some[0])  # This fills Numba's cache.
        ours, theirs = fastest(*find, *some, times=times), fastest(*PEER, *some, times=times)
        rows += [
            ratio_row(f"CLI, {title}: time", ours.seconds, theirs.seconds),
            ratio_row(f"CLI, {title}: peak memory", ours.megabytes, theirs.megabytes, "MB"),
        ]
        if some is paths:
            on_test = peer_accuracy(test, theirs)
    pipeline, ocr = textspot.load(name), peer.engine()
    for title, some in ("720p", paths[:40]), ("12 MP", large[:8]):
        list(pipeline.find("sale", some[:2])), peer.read(ocr, some[0])
        ours = timed(lambda some=some: list(pipeline.find("sale", some)))[0]
        theirs = timed(lambda some=some: [peer.read(ocr, path) for path in some])[0]
        rows.append(
            ratio_row(f"Python API, a photo of {title}", 1000 * ours / len(some), 1000 * theirs / len(some), "ms")
        )
    ours_test, ours_curved = (our_accuracy(photos, folder, options) for photos in (test, curved))
    on_curved = peer_accuracy(curved, run(*PEER, *(photo.path for photo in curved)))
    images, truth = (data / part for part in SETS["test"])
    boxes = json.loads(
        run(*TEXTSPOT, "eval", "localisation", "--images", images, "--truth", truth, "--json", *options).out
    )
    figures = []
    for title, ours, theirs in ("ICDAR 2015 test", ours_test, on_test), ("totaltext-dev", ours_curved, on_curved):
        figures += [
            (f"Retrieval mAP, {title}", f"{ours[0]:.1f}", f"{theirs[0]:.1f}", ""),
            (
                f"Precision and recall by default, {title}",
                *(f"{p:.3f}, {r:.3f}" for p, r in (ours[1:3], theirs[1:3])),
                "",
            ),
        ]
    figures.append(("Localisation H-mean, ICDAR 2015 test", f"{boxes['hmean']:.3f}", "", ""))
    rows.append(("CLI, 500 test photos, all 1,128 queries at every score", f"{ours_test[3]:.1f} s", "", ""))
    rows.append(("`textspot --help`", f"{fastest(*TEXTSPOT, '--help').seconds:.2f} s", "", ""))
    print_table(["", f"textspot `{name}`", "RapidOCR", "Ratio"], figures + rows)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--pipeline", default="default")
    arguments = arguments.parse_args()
    use_the_peers_models()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.data, arguments.pipeline, Path(scratch))
