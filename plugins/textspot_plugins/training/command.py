"""`textspot train`."""

import re
from enum import StrEnum
from itertools import islice
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

if TYPE_CHECKING:
    from textspot_plugins.training.materials import Photo
    from textspot_plugins.training.task import Task

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

_FONT_FOLDERS = (
    "/usr/share/fonts", "/usr/local/share/fonts", "/usr/share/texmf/fonts", "/System/Library/Fonts", "C:/Windows/Fonts",
)  # fmt: skip
_WORD_LIST = Path("/usr/share/dict/words")
_CALIBRATION_BATCHES = 24


class ModelName(StrEnum):
    """What can be trained."""

    detector = "detector"
    reader = "reader"
    characters = "characters"
    restorer = "restorer"
    ranker = "ranker"


class DeviceName(StrEnum):
    """Where."""

    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


@app.command()
def train(
    model: ModelName,
    out: Annotated[Path, Option(metavar="DIR", help="Where weights go. A checkpoint here is resumed.")] = Path("runs"),
    images: Annotated[Path | None, Option(metavar="DIR", help="Real photos to mix with synthetic text.")] = None,
    truth: Annotated[Path | None, Option(metavar="DIR|ZIP", help="Their ground truth, in the ICDAR format.")] = None,
    hold_out: Annotated[
        float, Option(min=0, max=0.9, help="The share of the photos, the last by name, kept to validate.")
    ] = 0.1,
    start: Annotated[
        str, Option("--from", metavar="shipped|scratch|FILE", help="The weights to start from.")
    ] = "shipped",
    steps: Annotated[int, Option(min=1, help="The step to stop at.")] = 1000,
    rate: Annotated[
        float | None, Option(min=0, help="The learning rate. Default: 0.003 from scratch, else 0.0005.")
    ] = None,
    decay: Annotated[float, Option(min=0, max=1, help="The share of the steps over which the rate falls to 0.")] = 0.5,
    fonts: Annotated[list[Path] | None, Option(metavar="DIR", help="Font folders. Default: the system's.")] = None,
    words: Annotated[list[Path] | None, Option(metavar="FILE", help="Word lists. Default: the system's.")] = None,
    backgrounds: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Text-free pictures, or folders of them.")
    ] = None,
    seed: int = 0,
    device: DeviceName = DeviceName.auto,
    threads: Annotated[int | None, Option(min=1, help="Default: every core.")] = None,
) -> None:
    """Train or fine-tune a model, and export it. Use the result with `--set STAGE.weights=DIR`."""
    from textspot.plugin import Context, InputError

    if (images is None) != (truth is None) or (model == "ranker" and images is None):
        raise InputError("give --images and --truth together; the ranker needs them")
    for path in (
        *(fonts or ()),
        *(words or ()),
        *(backgrounds or ()),
        *([] if start in ("shipped", "scratch") else [Path(start)]),
    ):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
    out.mkdir(parents=True, exist_ok=True)
    photos = _photos(images, truth) if images and truth else []
    kept = len(photos) - round(hold_out * len(photos))
    if model == "ranker":
        from textspot_plugins.training.ranker import train_ranker

        train_ranker(photos[:kept], out / "ranker.npy", seed)
        return

    import cv2
    import torch

    from textspot_plugins.training import export, loop, materials
    from textspot_plugins.training.corpus import Corpus
    from textspot_plugins.training.fonts import Fonts

    context, task = Context(), _task(model)
    chosen, threads = context.choose("torch", device.value), threads or context.threads
    typer.echo(f"training the {model} on {chosen}, with {kept} real photos", err=True)
    torch.set_num_threads(threads if chosen == "cpu" else 1)
    cv2.setNumThreads(0)
    supplies = materials.Materials(
        Fonts(fonts or [Path(folder) for folder in _FONT_FOLDERS]),
        Corpus(
            words or ([_WORD_LIST] if _WORD_LIST.exists() else []), [word for p in photos[:kept] for word in p.words]
        ),
        materials.read_backgrounds(
            [f for path in backgrounds or () for f in (sorted(path.rglob("*")) if path.is_dir() else [path])]
        ),
        photos[:kept],
    )
    weights = {"scratch": None, "shipped": task.shipped.with_suffix(".safetensors")}.get(start, Path(start))
    rate = (0.0005 if weights else 0.003) if rate is None else rate
    workers = threads - 1 if chosen == "cuda" else threads // 4
    plan = loop.Plan(out / model.value, steps, rate, decay, seed, chosen, workers, weights)
    network = loop.train(task, supplies, photos[kept:], plan)
    inputs = [batch[0] for batch in islice(task.batches(supplies, Random(seed)), _CALIBRATION_BATCHES)]
    export.export(network, inputs, plan.stem, task.dynamic_axes)
    typer.echo(f"wrote {plan.stem}.safetensors, .onnx and .int8.onnx", err=True)


def _photos(images: Path, truth: Path) -> list["Photo"]:
    from textspot.plugin import InputError, read_examples, read_image
    from textspot_plugins.training.materials import Photo

    def report(error: InputError) -> None:
        typer.echo(re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", f"textspot: left out: {error}"), err=True)

    photos = []
    for example in read_examples(images, truth, on_unpaired=report):
        try:
            photos.append(Photo.labelled(read_image(example.path), example.labels))
        except InputError as error:
            report(error)
    return photos


def _task(model: ModelName) -> "Task":
    from textspot_plugins.training import characters_task, detector_task, reader_task, restorer_task

    tasks: dict[str, Task] = {
        "detector": detector_task.DetectorTask(),
        "reader": reader_task.ReaderTask(),
        "characters": characters_task.CharactersTask(),
        "restorer": restorer_task.RestorerTask(),
    }
    return tasks[model]
