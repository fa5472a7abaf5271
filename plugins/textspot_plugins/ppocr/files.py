"""Finding PP-OCR's model files, in a folder or on the Hugging Face Hub."""

import os
from pathlib import Path

from textspot.plugin import Device, ModelError, Options

FOLDER_VARIABLE = "TEXTSPOT_PPOCR_DIR"
_PINNED = {
    "det": ("PaddlePaddle/PP-OCRv6_small_det_onnx", "28fe5895c24fd108c19eb3e8479f4ab385fbfc62"),
    "rec": ("PaddlePaddle/PP-OCRv6_small_rec_onnx", "b8f84f0b80c529de40b4fbb3544b84fa7233a513"),
}


class ModelOptions(Options):
    """Where a PP-OCR model comes from."""

    path: Path | None = None
    """An ONNX file, or a folder that holds one. Default: `TEXTSPOT_PPOCR_DIR` if that is set, or else a download."""
    repo: str | None = None
    """Another Hugging Face repository that holds `inference.onnx` and `inference.yml`."""
    revision: str | None = None
    """Its revision. The default models are pinned."""
    device: Device = "auto"
    """`auto` takes CUDA if ONNX Runtime can use it. `--device` overrides this."""


def model_file(options: ModelOptions, role: str) -> Path:
    """The ONNX file of the `det` or the `rec` model. Its `inference.yml`, if it has one, is beside it."""
    folder = options.path or (None if options.repo else os.environ.get(FOLDER_VARIABLE))
    if folder:
        return _local(Path(folder).expanduser(), role, own=options.path is not None)
    from huggingface_hub import hf_hub_download

    repo, revision = (options.repo, None) if options.repo else _PINNED[role]
    revision = options.revision or revision
    try:
        hf_hub_download(repo, "inference.yml", revision=revision)
        return Path(hf_hub_download(repo, "inference.onnx", revision=revision))
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and the system's.
        reason = str(error).strip().partition("\n")[0][:200]
        raise ModelError(
            f"cannot download {repo}: {reason}\nFetch inference.onnx and inference.yml from "
            f"https://huggingface.co/{repo}/tree/{revision or 'main'}, put them in FOLDER/{role}/, "
            f"and set {FOLDER_VARIABLE}=FOLDER, or the stage's `path`"
        ) from None


def _local(path: Path, role: str, *, own: bool) -> Path:
    if path.is_file():
        return path
    found = [*path.glob(f"*{role}*.onnx"), *path.glob(f"*{role}*/inference.onnx")]
    found = found or list(path.glob("inference.onnx") if own else ())
    if len(found) != 1:
        seen = f"found {', '.join(sorted(str(f.relative_to(path)) for f in found))}" if found else "found none"
        raise ModelError(
            f"{path}: expected one {role}/inference.onnx or *{role}*.onnx, and {seen}; the stage's `path` can name one"
        )
    return found[0]
