"""The options that every network's stage takes, and loading the network that they describe."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from textspot.plugin import Backend, Context, Device, Model, ModelError, Options

if TYPE_CHECKING:
    from torch import nn

_SUFFIXES = (".int8.onnx", ".onnx", ".safetensors")


class BackendOptions(Options):
    """Where a network runs."""

    backend: Backend = "onnx"
    """What runs the network. `torch` needs the `torch` extra."""
    device: Device = "auto"
    """`auto` takes CUDA if the back end can use it. `--device` overrides this."""


class NetworkOptions(BackendOptions):
    """Which weights run, and where."""

    weights: Path | None = None
    """Your own weights: the folder that `textspot train` wrote, or one of its files."""
    precision: Literal["auto", "int8", "float32"] = "auto"
    """Which ONNX export to run. `auto` is `int8` on the CPU and `float32` on CUDA."""


def load_network(options: NetworkOptions, context: Context, shipped: Path, architecture: str) -> Model:
    """Load a network from the user's weights, or else from the `shipped` ones, which is a path without a suffix."""
    device = context.choose(options.backend, options.device)
    small = options.precision == "int8" or (options.precision == "auto" and device == "cpu")
    suffix = _SUFFIXES[2 if options.backend == "torch" else 0 if small else 1]
    path = options.weights or shipped.parent
    if path.is_dir():
        path /= shipped.name + suffix
    if options.backend == "torch":
        return context.torch(lambda: build(architecture), path, device)
    if path.suffix == ".safetensors":
        raise ModelError(f"{path}: safetensors weights need `backend: torch`")
    model = context.onnx(path, device)
    if model.metadata.get("textspot.model", shipped.name) != shipped.name:
        raise ModelError(f"{path}: these are weights of the {model.metadata['textspot.model']}, not the {shipped.name}")
    return model


def build(architecture: str) -> "nn.Module":
    """A new torch network, by its name in the `textspot.architectures` entry point group."""
    from importlib.metadata import entry_points

    known = entry_points(group="textspot.architectures")
    if architecture not in known.names:
        raise ModelError(
            f"no architecture named {architecture!r} is registered; choose from {', '.join(sorted(known.names))}"
        )
    network: nn.Module = known[architecture].load()()
    return network
