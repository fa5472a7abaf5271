"""Running networks: the choice of device, and sessions that share the thread budget."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from textspot.errors import ModelError
from textspot.threads import thread_budget

if TYPE_CHECKING:
    import torch

Device = Literal["auto", "cpu", "cuda"]
Backend = Literal["onnx", "torch"]

log = logging.getLogger("textspot")
_CUDA = "CUDAExecutionProvider"
_CURES = {
    "onnx": "ONNX Runtime cannot use CUDA here. With an NVIDIA GPU, run "
    "`pip uninstall -y onnxruntime onnxruntime-gpu && pip install 'onnxruntime-gpu[cuda,cudnn]'`",
    "torch": "torch cannot use CUDA here. With an NVIDIA GPU, install a CUDA build of torch",
}


@dataclass(frozen=True)
class Model:
    """A network with one input and one output. Threads may call it at once."""

    run: Callable[[NDArray[Any]], NDArray[np.float32]]
    device: str
    metadata: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, batch: NDArray[Any]) -> NDArray[np.float32]:
        return self.run(batch)


@dataclass(frozen=True)
class Context:
    """What the engine lends to stages. Each network runs on one thread, as the runner gives every core a frame."""

    threads: int = field(default_factory=thread_budget)
    device: Device = "auto"
    _announced: set[str] = field(default_factory=set, repr=False, compare=False)

    def choose(self, backend: Backend, device: Device = "auto") -> Literal["cpu", "cuda"]:
        """Where a stage that asks for `device` will run. The run's own device, if it is not `auto`, comes first."""
        wanted = device if self.device == "auto" else self.device
        if wanted == "cpu":
            return "cpu"
        chosen: Literal["cpu", "cuda"] = "cuda" if has_cuda(backend) else "cpu"
        if wanted == "cuda" and chosen != "cuda":
            raise ModelError(f"device cuda was asked for, but {_CURES[backend]}. Otherwise use --device cpu")
        if wanted == "auto" and backend not in self._announced:
            self._announced.add(backend)
            log.log(
                logging.WARNING if chosen == "cuda" else logging.INFO, "device auto: %s runs on %s", backend, chosen
            )
        return chosen

    def onnx(self, path: Path, device: Device = "auto") -> Model:
        """Load an ONNX file."""
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # for Windows, where its environment variable has no effect
        chosen = self.choose("onnx", device)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        options.enable_mem_pattern = False  # It would keep a block of memory for every input shape.
        providers: list[Any] = ["CPUExecutionProvider"]
        if chosen == "cuda":
            providers.insert(0, (_CUDA, {"cudnn_conv_algo_search": "HEURISTIC"}))
        if not path.is_file():
            raise ModelError(f"{path}: no such model file")
        try:
            session = onnxruntime.InferenceSession(path, options, providers)
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise ModelError(f"{path}: not a usable ONNX model: {error}") from None
        if chosen == "cuda" and _CUDA not in session.get_providers():  # It falls back to the CPU by itself.
            raise ModelError(f"{path}: {_CURES['onnx']}. Otherwise use --device cpu")
        session.disable_fallback()
        source, outputs = session.get_inputs()[0].name, [session.get_outputs()[0].name]
        metadata = session.get_modelmeta().custom_metadata_map
        return Model(lambda batch: session.run(outputs, {source: batch})[0], chosen, metadata)

    def torch(self, build: Callable[[], "torch.nn.Module"], weights: Path, device: Device = "auto") -> Model:
        """Load safetensors weights into the network that `build` makes."""
        chosen = self.choose("torch", device)
        torch = _import_torch()
        from safetensors import SafetensorError
        from safetensors.torch import load_file

        network = build()
        try:
            network.load_state_dict(load_file(weights))
        except (OSError, SafetensorError, RuntimeError) as error:
            raise ModelError(f"{weights}: not safetensors weights for this network: {str(error)[:300]}") from None
        network.to(chosen).eval()

        def run(batch: NDArray[Any]) -> NDArray[np.float32]:
            torch.set_num_threads(1)
            with torch.inference_mode():
                return np.ascontiguousarray(network(torch.tensor(batch, device=chosen)).float().cpu().numpy())

        return Model(run, chosen)


def has_cuda(backend: Backend) -> bool:
    """Whether a back end can run on an NVIDIA GPU here."""
    if backend == "torch":
        return bool(_import_torch().cuda.is_available())
    import onnxruntime

    if _CUDA not in onnxruntime.get_available_providers() or not _gpu_count():
        return False
    onnxruntime.preload_dlls()  # the CUDA libraries that pip installed
    return True


def _gpu_count() -> int:
    """Asks the driver, because `onnxruntime-gpu` lists CUDA as available on machines without a GPU."""
    import ctypes
    import sys

    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    count = ctypes.c_int()
    return 0 if driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)) else count.value


def _import_torch() -> Any:
    try:
        import safetensors  # noqa: F401
        import torch
    except ImportError as error:
        raise ModelError(f"the torch back end needs {error.name}: install textspot's `torch` extra") from None
    return torch
