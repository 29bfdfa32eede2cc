"""Small quantized .tflite models, and LiteRT's results for them."""

import json

import numpy as np

from tests.litert.reference import run_litert
from tests.litert.writer import Writer, options, to_bytes


def write(writer, outputs, path):
    writer.finish(outputs)
    path.write_bytes(to_bytes(writer.model))
    return path


def write_dense(path, input_scale=0.05, output_zero_point=-3):
    """int8 [4, 40] "x" to int8 [4, 24] "y", through the integer GEMM."""
    rng, model = np.random.default_rng(0), Writer()
    x = model.input(np.zeros((4, 40), np.int8), scale=input_scale, zero_point=5, name="x")
    weights = model.constant(rng.integers(-127, 128, (24, 40)), np.int8, scale=0.01)
    bias = model.constant(rng.integers(-500, 500, 24), np.int32, scale=input_scale * 0.01)
    y = model.tensor(np.int8, (4, 24), scale=0.5, zero_point=output_zero_point, name="y")
    model.op("FULLY_CONNECTED", [x, weights, bias], y, options("FullyConnected"), version=4)
    return write(model, y, path)


def write_dense_case(folder):
    folder.mkdir(exist_ok=True)
    graph = write_dense(folder / "dense.tflite")
    x = np.random.default_rng(1).integers(-128, 128, (4, 40), np.int8)
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", run_litert(graph.read_bytes(), [x])[1][0])
    files = {"inputs": {"x": "x.npy"}, "outputs": {"y": "y.npy"}}
    (folder / "case.json").write_text(json.dumps({"graph": graph.name, **files}))
    return folder


def write_identities(path, inputs, shape=(1, 4, 6, 3)):
    """`inputs` gives each name a type, a scale and a zero point. Its output is NAME_out."""
    model, outputs = Writer(), []
    for name, (dtype, scale, zero_point) in inputs.items():
        quantization = {"scale": scale, "zero_point": zero_point}
        given = model.input(np.zeros(shape, dtype), name=name, **quantization)
        outputs.append(model.tensor(dtype, shape, name=f"{name}_out", **quantization))
        model.op("RESHAPE", [given, model.constant(shape, np.int32)], outputs[-1])
    return write(model, outputs, path)
