"""What `textspot doctor` reports. It must work when the libraries that it asks about do not import."""

import platform
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec

from textspot import __version__, threads

_PACKAGES = ("numpy", "numba", "pillow", "av", "pydantic", "torch", "ray")
# Builds that install into the same folder. The first of each is what textspot asks for.
_RIVALS = (
    ("opencv-python-headless", "opencv-python", "opencv-contrib-python", "opencv-contrib-python-headless"),
    ("onnxruntime", "onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-openvino"),
)


def diagnose() -> tuple[dict[str, str], list[str]]:
    """Facts by name, and problems with their cures."""
    facts = {
        "textspot": __version__,
        "python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
    }
    facts |= {name: _version(name) or "not installed" for name in _PACKAGES}
    problems = []
    for rivals in _RIVALS:
        installed = {name: found for name in rivals if (found := _version(name))}
        facts |= installed
        if len(installed) > 1:
            keep = list(installed)[-1] if rivals[0] == "onnxruntime" else rivals[0]
            cure = f"pip uninstall -y {' '.join(installed)} && pip install {keep}"
            problems.append(f"{' and '.join(installed)} overwrite each other's files. Run `{cure}`")
        if "5.0.0.93" in installed.values():
            problems.append(f"OpenCV 5.0.0.93 has a broken MSER. Run `pip install --upgrade {next(iter(installed))}`")
    quota = threads.quota()
    limits = f"CPU affinity {threads.affinity()}, container quota {'none' if quota is None else f'{quota:g}'}"
    facts["threads"] = f"{threads.thread_budget()} ({limits})"
    try:
        for module in "cv2", "numba":
            import_module(module)
        from textspot.inference import has_cuda
        from textspot.registry import all_stages

        facts["onnx providers"] = ", ".join(import_module("onnxruntime").get_available_providers())
        facts["onnx devices"] = "cpu, cuda" if has_cuda("onnx") else "cpu"
        if find_spec("torch") and find_spec("safetensors"):
            facts["torch devices"] = "cpu, cuda" if has_cuda("torch") else "cpu"
        problems += map(str, all_stages()[1])
    except Exception as error:
        problems.append(f"a library does not load: {type(error).__name__}: {error}. Reinstall it")
    return facts, problems


def _version(name: str) -> str | None:
    try:
        return version(name)
    except PackageNotFoundError:
        return None
