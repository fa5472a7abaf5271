import numpy as np
import onnxruntime
import pytest

import textspot
from pictures import EXAMPLES, centre, sign
from textspot import inference
from textspot.testing import check_stage, sample_frame
from textspot_plugins.fcn.weights import WEIGHTS

torch = pytest.importorskip("torch")
NETWORKS = [("default", "detector"), ("default", "descriptor"), ("compressed", "restorer"), ("phoc", "descriptor")]


def output(name, kind, **options):
    model = textspot.load(name, {f"{kind}.{key}": value for key, value in options.items()}).stages[kind].model
    pixels = sample_frame().pixels
    return model(
        np.ascontiguousarray(pixels[None, 46:78, 388:516, :1] if kind == "descriptor" else pixels[None, :128, 304:])
    )


@pytest.mark.parametrize(("name", "kind"), NETWORKS)
def test_back_ends_agree(name, kind):
    expected = output(name, kind, backend="torch", device="cpu")
    assert np.abs(output(name, kind, precision="float32", device="cpu") - expected).max() < 0.02 * expected.std() + 0.1
    assert np.corrcoef(output(name, kind, precision="int8", device="cpu").ravel(), expected.ravel())[0, 1] > (
        0.85 if kind == "restorer" else 0.99
    )


@pytest.mark.parametrize("backend", ["onnx", "torch"])
@pytest.mark.parametrize(("name", "kind"), NETWORKS)
def test_cuda_agrees_with_the_cpu(name, kind, backend):
    if not inference.has_cuda(backend):
        pytest.skip("needs an NVIDIA GPU")
    expected = output(name, kind, backend=backend, device="cpu", precision="float32")
    assert np.abs(output(name, kind, backend=backend, device="cuda") - expected).max() < 0.05 * expected.std() + 0.1


@pytest.mark.parametrize("asking", [("--device", "cuda"), ("--set", "detector.device=cuda")])
@pytest.mark.parametrize(("backend", "cure"), [("onnx", "onnxruntime-gpu"), ("torch", "CUDA build of torch")])
def test_cuda_without_it_is_an_error(cli, monkeypatch, asking, backend, cure):
    monkeypatch.setattr(inference, "has_cuda", lambda _: False)
    ran = cli("find", "exit", EXAMPLES, *asking, "--set", f"detector.backend={backend}")
    assert (ran.status, ran.out, cure in ran.err) == (2, "", True)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_onnx_runtime_may_not_fall_back_by_itself(monkeypatch):
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("needs the CPU build")
    monkeypatch.setattr(inference, "has_cuda", lambda _: True)
    with pytest.raises(textspot.ModelError, match="cannot use CUDA"):
        textspot.load(device="cuda")


def test_auto_says_what_it_chose(cli):
    assert "device auto: onnx runs on" in cli("find", "exit", EXAMPLES, "--device", "auto").err


class Darkness(torch.nn.Module):
    def forward(self, x):
        return 3 * torch.nn.functional.max_pool2d(-x.mean(1, keepdim=True), (4, 14), 2, (1, 6))


@pytest.fixture
def foreign(tmp_path):
    axes = {"x": {2: "h", 3: "w"}}
    torch.onnx.export(
        Darkness(),
        (torch.zeros(1, 3, 64, 64),),
        tmp_path / "m.onnx",
        input_names=["x"],
        dynamic_axes=axes,
        dynamo=False,
    )
    (tmp_path / "a.yaml").write_text(
        "extends: default\ndetector: {use: segmenter, path: m.onnx, stride: 2, activation: sigmoid}"
    )
    return tmp_path / "a.yaml"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_foreign_onnx_model_works_from_yaml_alone(foreign):
    (hit,) = textspot.find("exit", sign(), pipeline=foreign)
    assert centre(hit) == pytest.approx((250, 70), abs=6)
    check_stage("detector", "segmenter", path=foreign.with_name("m.onnx"), stride=2, activation="sigmoid", unclip=1.5)
    for key, value in ("stride", 4), ("activation", "none"):
        with pytest.raises(textspot.ModelError, match=f"m.onnx: does not fit.*`{key}`"):
            textspot.load(foreign, {f"detector.{key}": value})


def test_safetensors_for_a_registered_architecture():
    detector = {
        "use": "segmenter",
        "backend": "torch",
        "architecture": "text-net",
        "path": WEIGHTS / "detector.safetensors",
    }
    detector |= {"layout": "nhwc", "dtype": "uint8", "stride": 4, "activation": "sigmoid"}
    assert [hit.text for hit in textspot.load("default", {"detector": detector}).find("exit", sign())] == ["EXIT"]


def test_wrong_weights_are_refused(tmp_path):
    torch.save({}, tmp_path / "pickled.pt")
    with pytest.raises(textspot.ModelError, match="not safetensors weights"):
        textspot.load("default", {"detector.backend": "torch", "detector.weights": tmp_path / "pickled.pt"})
    with pytest.raises(textspot.ModelError, match="weights of the reader, not the detector"):
        textspot.load("default", {"detector.weights": WEIGHTS / "reader.onnx"})
