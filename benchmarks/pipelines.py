"""Named pipelines compared on the ICDAR 2015 test photos. Times are wall time with every core busy."""

import tempfile
from dataclasses import replace
from pathlib import Path

from PIL import Image

import peer
import textspot
from common import examples, parser, print_table, timed, use_the_peers_models
from textspot.dataset import read_examples
from textspot.evaluation import PipelineAnswer, load_evaluator, pipeline_answers
from textspot.plugin import Queries
from textspot.reports import plot
from textspot_plugins.metrics.counting import all_queries

STRATEGIES = ("textproposals", "fcn-rerank", "late-suppression", "early-pruning")


def milliseconds(pipeline, photos, **options):
    """For each photo, after a warm-up."""
    paths = [photo.path for photo in photos]
    list(pipeline.run(paths[:2], lambda _: None, **options))
    return 1000 * timed(lambda: list(pipeline.run(paths, lambda _: None, **options)))[0] / len(paths)


def peer_milliseconds(photos):
    ocr = peer.engine()
    peer.read(ocr, photos[0].path)
    return 1000 * timed(lambda: [peer.read(ocr, photo.path) for photo in photos])[0] / len(photos)


def proposals(data, photos):
    """Detection rates. Three strategies share the same MSER trees, so those are made once."""
    pipelines = {name: textspot.load(name, {"descriptor": None, "scorer": None}) for name in STRATEGIES}
    evaluator, answers = load_evaluator("proposals"), {name: [] for name in STRATEGIES}

    def strategies(frame):
        plain, early = (pipelines[name].look(frame) for name in STRATEGIES[::3])
        late = [pipelines[name].stages["pruner"].prune(plain.regions, early.text_map) for name in STRATEGIES[1:3]]
        return plain.regions, *late, early.regions

    reader = textspot.load("default", {"pruner": None, "descriptor": None, "scorer": None})
    for _, found in reader.run([photo.path for photo in photos], lambda look: strategies(look.frame)):
        for name, regions in zip(STRATEGIES, found, strict=True):
            answers[name].append(PipelineAnswer(pipelines[name], regions, None, None, None))
    for count in 100, len(photos):
        results = {name: evaluator.evaluate(photos[:count], answers[name][:count]) for name in STRATEGIES}
        keys = [f"rate@{n}/iou0.5" for n in (10, 100, 1000, 10000, "all")] + ["rate@1000/iou0.7"]
        rows = [
            [f"`{name}`", *(f"{r.figures[k]:.3f}" for k in keys), r.figures["boxes_per_image"]]
            for name, r in results.items()
        ]
        print_table([f"{count} photos", "10", "100", "1,000", "10,000", "all", "1,000 at IoU 0.7", "Boxes"], rows)
    curves = {name: result.curves["IoU 0.5"] for name, result in results.items()}
    Path(__file__).parent.parent.joinpath("docs/proposals.svg").write_text(plot("ICDAR 2015 test, IoU 0.5", curves))


def proposal_times(data, photos):
    """On the first 100 photos, with the FCN counted."""
    theirs = peer_milliseconds(photos[:100])
    times = {name: milliseconds(textspot.load(name), photos[:100], describe=False) for name in STRATEGIES}
    rows = [
        [f"`{name}`", f"{t:.0f}", f"{t / theirs:.2f}", f"{times['textproposals'] / t:.1f}"] for name, t in times.items()
    ]
    print_table(["", "ms a photo", "Over RapidOCR's time", "Speed over `textproposals`"], rows)


def compression(data, photos):
    """Retrieval mAP after JPEG compression."""
    rows = []
    for quality in 10, 20, 30:
        with tempfile.TemporaryDirectory() as folder:
            harmed = [replace(photo, path=Path(folder, photo.path.name)) for photo in photos]
            for photo, copy in zip(photos, harmed, strict=True):
                Image.open(photo.path).save(copy.path, quality=quality)
            rows.append(
                [quality, *(f"{mean_precision(textspot.load(name), harmed):.1f}" for name in ("default", "compressed"))]
            )
    print_table(["JPEG quality", "`default`", "`compressed`"], rows)


def mean_precision(pipeline, photos):
    return 100 * load_evaluator("retrieval").evaluate(photos, pipeline_answers(pipeline, photos)).figures["map"]


def spotting(data, photos):
    """Retrieval, word spotting with the strong lexicon, lines, and time."""
    strong = data / "icdar2015/lexicons/ch4_test_vocabularies_per_image.zip"
    photos, rows = read_examples(photos[0].path.parent, data / "icdar2015/test_gt", strong), []
    for name in "default", "phoc", "soft-phoc", "strong-label":
        pipeline, queries = textspot.load(name), all_queries(photos)
        looking = milliseconds(pipeline, photos[:100])
        answers = list(pipeline_answers(pipeline, photos))
        answers[0].find(queries, 0.5)
        asking = timed(lambda some=answers[:100], queries=queries: [answer.find(queries, 0.5) for answer in some])[0]
        single = [Queries(query, whole_words=True) for query in queries.texts[::50]]
        alone = timed(lambda some=answers[:100], single=single: [a.find(q, 0.5) for a in some for q in single])[0]
        tasks = "retrieval", "word-spotting", "lines"
        found, spotted, lines = (load_evaluator(task).evaluate(photos, answers).figures for task in tasks)
        rows.append(
            [
                f"`{name}`",
                f"{100 * found['map']:.1f}",
                f"{100 * found['map_top100']:.1f}",
                f"{spotted['hmean']:.3f}",
                *(
                    " / ".join(f"{lines[f'{form}@{o}']:.2f}" for o in (0.3, 0.5, 0.7))
                    for form in ("strict_hmean", "lenient")
                ),
                f"{looking:.0f}",
                f"{10 * asking / len(queries):.4f}",
                f"{10 * alone / len(single):.2f}",
            ]
        )
    header = "", "mAP", "Top 100", "Word spotting", "Lines, strict", "Lines, lenient"
    print_table([*header, "Look, ms", "A further query, ms", "A query alone, ms"], rows)


def ppocr(data, photos):
    """PP-OCR's stages, mixed with ours."""
    use_the_peers_models()
    curved, theirs, rows = examples(data, "totaltext"), peer_milliseconds(photos[:50]), []
    ours, its = textspot.load().spec.to_json(), textspot.load("ppocr").spec.to_json()
    for title, pipeline in (
        ("`ppocr`", textspot.load("ppocr")),
        (
            "Our detector, its reader",
            textspot.load(
                "ppocr",
                {"detector": ours["detector"], "proposer": {"use": "shapes", "threshold": 0.4, "min_score": 0.55}},
            ),
        ),
        ("Its detector, our reader", textspot.load("default", {kind: its[kind] for kind in ("detector", "proposer")})),
    ):
        scores = (f"{mean_precision(pipeline, some):.1f}" for some in (photos, curved))
        rows.append([title, *scores, f"{theirs / milliseconds(pipeline, photos[:50]):.1f}×"])
    print_table(["", "mAP, ICDAR 2015 test", "mAP, totaltext-dev", "Speed over RapidOCR"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (proposals, proposal_times, compression, spotting, ppocr)}
    arguments = parser(__doc__)
    arguments.add_argument("part", choices=parts)
    arguments = arguments.parse_args()
    parts[arguments.part](arguments.data, examples(arguments.data, "test"))
