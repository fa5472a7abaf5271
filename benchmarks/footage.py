"""Video, and the index at the size of 100,000 photos. Run it on an idle machine."""

import tempfile
from pathlib import Path

import av
import cv2
import numpy as np

import textspot
from common import TEXTSPOT, examples, fastest, parser, print_table, run, timed
from textspot.hits import Place
from textspot.index.packing import pack
from textspot.index.signatures import sign
from textspot.index.store import Entry, Known, Record, Store
from textspot.plugin import Regions, Strips, read_image
from textspot_plugins.metrics.counting import all_queries

SECONDS, PHOTOS, WORDS_A_PHOTO = 60, 100_000, 10


def video(photos, folder):
    """A minute of 720p at 30 fps that pans over one photo after another, so that no frame is like the last."""
    with av.open(str(folder / "walk.mp4"), "w") as container:
        stream = container.add_stream("libx264", 30, options={"preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height, stream.codec_context.pix_fmt = 1280, 720, "yuv420p"
        for photo in photos[:SECONDS]:
            pixels = read_image(photo.path)
            for step in range(30):
                moved = cv2.warpAffine(pixels, np.array([[1.1, 0, -4.0 * step], [0, 1.1, -2.0 * step]]), (1280, 720))
                container.mux(stream.encode(av.VideoFrame.from_ndarray(moved, "rgb24")))
        container.mux(stream.encode())
    run(*TEXTSPOT, "find", "sale", photos[0].path)
    yield (
        "720p video at 30 fps, whole process",
        f"{SECONDS / run(*TEXTSPOT, 'find', 'sale', folder / 'walk.mp4').seconds:.1f}× as fast as it plays",
    )


def real_index(photos, folder):
    command = *TEXTSPOT, "index", photos[0].path.parent, "--db", folder / "real.db"
    yield "Indexing the 500 test photos", f"{run(*command).seconds:.1f} s"
    yield "The same again, unchanged", f"{fastest(*command, times=3).seconds:.2f} s"
    yield "Index size for those photos", f"{(folder / 'real.db').stat().st_size / len(photos) / 1000:.2f} KB a photo"
    with textspot.Index(folder / "real.db") as index:
        yield "Share of a full scan's hits, on those photos", share_found(index, all_queries(photos).texts[::2])


def share_found(index, queries):
    full = set(index.search(queries, full_scan=True))
    found = {hit for query in queries for hit in index.search(query)}
    return f"{len(found & full) / len(full):.2%} of {len(full):,}"


def respelt(words, alphabet, random):
    """A frame of real strips, each with some letters swapped throughout: new words, with a real reader's doubts."""
    classes, costs = [], []
    for strips, region in words:
        span, swap = slice(*strips.starts[region : region + 2]), np.arange(len(alphabet))
        for one, other in random.choice(26, (4, 2), p=FREQUENCIES):
            for first in alphabet.symbols.index("a"), alphabet.symbols.index("A"):
                swap[[first + one, first + other]] = swap[[first + other, first + one]]
        classes.append(swap[strips.classes[span]] * (strips.costs[span] < 255))
        costs.append(strips.costs[span])
    regions = Regions.join([strips.regions[region : region + 1] for strips, region in words])
    starts, margins = np.cumsum([0, *map(len, costs)]), np.array([strips.margins[region] for strips, region in words])
    never = np.zeros(len(words), bool)
    return Strips(
        alphabet,
        regions,
        starts,
        np.concatenate(classes, dtype=np.uint16, casting="unsafe"),
        np.concatenate(costs),
        margins,
        never,
        never,
    )


FREQUENCIES = (
    np.array([82, 15, 28, 43, 127, 22, 20, 61, 70, 2, 8, 40, 24, 67, 75, 19, 1, 60, 63, 91, 28, 10, 24, 2, 20, 1])
    / 1003
)


def large_index(photos, folder):
    pipeline, random = textspot.load(), np.random.default_rng(0)
    looks = pipeline.run([photo.path for photo in photos], lambda look: look.description)
    words = [(strips, region) for _, strips in looks for region in range(len(strips.regions))]
    store = Store(folder / "large.db", create=True)
    store.set_facts(name="default", pipeline=pipeline.spec.to_json(), alphabet=pipeline.alphabet.symbols)
    with store.writing():
        for number in range(PHOTOS):
            strips = respelt(
                [words[i] for i in random.integers(len(words), size=WORDS_A_PHOTO)], pipeline.alphabet, random
            )
            entry = Entry(Place("", (1280, 720)), pack(strips), sign(strips).tobytes())
            store.put(
                Record(f"/photos/{number // 1000}/IMG_{number:06}.jpg", [entry]),
                Known("312345 1700000000000000000", "/", None),
            )
    store.close()
    queries = all_queries(photos).texts[::6]
    with textspot.Index(folder / "large.db") as index:
        index.search("warm")
        times = np.array([1000 * timed(lambda query=query: index.search(query))[0] for query in queries])
        yield (
            "A million words: a query in a running process",
            f"median {np.median(times):.0f} ms, mean {times.mean():.0f} ms, "
            f"95% under {np.quantile(times, 0.95):.0f} ms, worst {times.max():.0f} ms ({queries[times.argmax()]!r})",
        )
        yield "A million words: share of a full scan's hits", share_found(index, queries[::5])
    for query in "harbour", "sale":
        process = fastest(*TEXTSPOT, "search", query, "--db", folder / "large.db", times=3)
        yield (
            f"A million words: `search {query}` from the shell",
            f"{process.seconds:.2f} s, {len(process.out.splitlines()):,} hits",
        )
    yield "A million words: index size", f"{(folder / 'large.db').stat().st_size / PHOTOS / 1000:.2f} KB a photo"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (video, real_index, large_index)}
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=parts)
    arguments = arguments.parse_args()
    test = examples(arguments.data, "test")
    with tempfile.TemporaryDirectory() as scratch:
        chosen = [part for name, part in parts.items() if arguments.only in (None, name)]
        print_table(["", ""], [row for part in chosen for row in part(test, Path(scratch))])
