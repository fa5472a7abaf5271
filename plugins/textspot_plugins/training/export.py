"""Exporting a network to ONNX, in floats and in 8 bits."""

import logging
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnxruntime import quantization
from torch import nn

_INPUT = "pixels"


class _Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, inputs: Iterable[NDArray[Any]]) -> None:
        self.feeds = ({_INPUT: batch} for batch in inputs)

    def get_next(self) -> dict[str, NDArray[Any]] | None:
        return next(self.feeds, None)


def export(network: nn.Module, inputs: list[NDArray[Any]], stem: Path, dynamic_axes: Iterable[int]) -> None:
    """Write `stem.onnx` and `stem.int8.onnx`. `inputs` are typical batches, which set the 8-bit ranges."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        floats, small = Path(folder, "floats.onnx"), Path(folder, "small.onnx")
        example = (torch.from_numpy(inputs[0][:1]),)
        torch.onnx.export(
            network.eval(),
            example,
            floats,
            input_names=[_INPUT],
            dynamic_axes={_INPUT: {axis: ("batch", "height", "width")[axis] for axis in dynamic_axes}},
            opset_version=17,
            dynamo=False,
        )
        model = onnx.load(floats)
        last = [node.name for node in model.graph.node if node.op_type == "Conv"][-1]
        logging.disable(logging.WARNING)
        quantization.quantize_static(
            floats,
            small,
            _Samples(inputs),
            op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
            nodes_to_exclude=[last],  # The outputs need more than 256 levels.
            per_channel=True,
            reduce_range=True,  # 7-bit weights cannot overflow on processors without VNNI.
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.1},
        )
        logging.disable(logging.NOTSET)
        for suffix, result in (
            (".onnx", _halved(model)),
            (".int8.onnx", _folding_columns(_reading_bytes(onnx.load(small)))),
        ):
            helper.set_model_props(result, {"textspot.model": stem.name})
            onnx.save(result, stem.with_suffix(suffix))


def _halved(model: onnx.ModelProto) -> onnx.ModelProto:
    """Store kernels in 16 bits. They are cast back as the model loads."""
    for tensor in model.graph.initializer:
        if len(tensor.dims) == 4:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    return model


def _reading_bytes(model: onnx.ModelProto) -> onnx.ModelProto:
    """Feed the pixels straight to the first convolution: they are already 8-bit values, at the scale of `planes`."""
    nodes = list(model.graph.node)
    source = {output: node for node in nodes for output in node.output}
    dequantise = source[next(node for node in nodes if node.op_type == "Conv").input[0]]
    quantise = source[dequantise.input[0]]
    constants = {"pixels.scale": np.float32(1 / 64), "pixels.zero": np.uint8(128)}
    model.graph.initializer.extend(numpy_helper.from_array(np.array(value), name) for name, value in constants.items())
    dequantise.input[1:] = list(constants)
    quantise.CopyFrom(helper.make_node("Transpose", [_INPUT], quantise.output, perm=[0, 3, 1, 2]))
    needed = {output.name for output in model.graph.output}
    for node in reversed(nodes):
        if needed.isdisjoint(node.output):
            model.graph.node.remove(node)
        else:
            needed.update(node.input)
    for unused in [tensor for tensor in model.graph.initializer if tensor.name not in needed]:
        model.graph.initializer.remove(unused)
    del model.graph.value_info[:]
    return model


def _folding_columns(model: onnx.ModelProto) -> onnx.ModelProto:
    """Let a first convolution of stride 4 see each four pixels of a row as one, with four times the channels.

    The result is the same, but ONNX Runtime's fast kernel needs a multiple of four channels.
    """
    conv = next(node for node in model.graph.node if node.op_type == "Conv")
    settings = {attribute.name: attribute.ints for attribute in conv.attribute}
    if settings["strides"][1] != 4:
        return model
    name = next(node for node in model.graph.node if conv.input[1] in node.output).input[0]
    tensor = next(tensor for tensor in model.graph.initializer if tensor.name == name)
    kernel, pad = numpy_helper.to_array(tensor), settings["pads"][1]
    outputs, channels, height, width = kernel.shape
    kernel = np.pad(kernel, [(0, 0)] * 3 + [(4 - pad, 8 + pad - width)]).reshape(outputs, channels, height, 3, 4)
    tensor.CopyFrom(numpy_helper.from_array(kernel.transpose(0, 4, 1, 2, 3).reshape(outputs, -1, height, 3), name))
    settings["kernel_shape"][1], settings["strides"][1], settings["pads"][1], settings["pads"][3] = 3, 1, 1, 1
    model.graph.initializer.append(numpy_helper.from_array(np.array([0, 0, -1, 4 * channels]), "folded.shape"))
    next(node for node in model.graph.node if _INPUT in node.input).input[0] = "folded"
    model.graph.node.insert(0, helper.make_node("Reshape", [_INPUT, "folded.shape"], ["folded"]))
    return model
