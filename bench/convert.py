"""Converts a case for the peers, in every form that their converters offer.

A frozen graph gets FORM.tflite and FORM.onnx, or FORM.tflite.failed and FORM.onnx.failed with the
reason. A .tflite or .onnx file is taken as it is. Each .onnx file then gives ncnn a FORM.ncnn.
A recurrent model has three forms: its own loop, the peer's fused op, and unrolled.
"""

import argparse
import functools
import importlib.metadata
import math
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnx
import onnxruntime
import tensorflow as tf
import tf2onnx
import tf_keras
from cases import Case
from networks import RECURRENT
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

# The first with LayerNormalization, which tf2onnx then looks for.
OPSET = 17


def with_erf_in_gelu(graph: Any) -> Any:
    """Respells erfc(-x * c) as erf(x / sqrt(2)) + 1.

    TensorFlow writes GELU in the first way. tf2onnx has no Erfc, and ONNX Runtime fuses the second.
    """
    result = tf.compat.v1.GraphDef()
    result.CopyFrom(graph)
    nodes = {node.name: node for node in result.node}

    def add(name: str, op: str, *inputs: str) -> Any:
        node = result.node.add(name=name, op=op, input=inputs)
        node.attr["dtype" if op == "Const" else "T"].type = tf.float32.as_datatype_enum
        return node

    def constant(name: str, value: float) -> str:
        add(name, "Const").attr["value"].tensor.CopyFrom(tf.make_tensor_proto(value, tf.float32))
        return name

    for node in nodes.values():
        if node.op != "Erfc" or "/Gelu/" not in node.name:
            continue
        x = nodes[nodes[node.input[0]].input[0]].input[0]
        root = constant(f"{node.name}/root", math.sqrt(2))
        erf = add(f"{node.name}/erf", "Erf", add(f"{node.name}/scaled", "RealDiv", x, root).name)
        node.op = "AddV2"
        node.input[:] = [erf.name, constant(f"{node.name}/one", 1)]
    return result


def without_xla(graph: Any) -> Any:
    """Keras gives grouped convolutions to XLA, in functions that tf2onnx would then not inline."""
    for marked in (*graph.node, *graph.library.function):
        for mark in ("_XlaMustCompile", "_noinline"):
            marked.attr.pop(mark, None)
    return graph


def graph_to_litert(case: Case) -> bytes:
    shapes = {name.removesuffix(":0"): x.shape for name, x in case.arrays("inputs").items()}
    outputs = [name.removesuffix(":0") for name in case.files("outputs")]
    converter = tf.compat.v1.lite.TFLiteConverter.from_frozen_graph(
        str(case.graph), list(shapes), outputs, shapes
    )
    return bytes(converter.convert())


def graph_to_onnx(case: Case) -> bytes:
    graph = tf.compat.v1.GraphDef.FromString(case.graph.read_bytes())
    model, _ = tf2onnx.convert.from_graph_def(
        with_erf_in_gelu(without_xla(graph)),
        input_names=list(case.files("inputs")),
        output_names=list(case.files("outputs")),
        shape_override={name: list(x.shape) for name, x in case.arrays("inputs").items()},
        opset=OPSET,
    )
    return bytes(model.SerializeToString())


def onnx_to_ncnn(case: Case, model: Path) -> bytes:
    """Gives the graph, and leaves the weights beside the model."""
    pnnx = importlib.metadata.distribution("pnnx").locate_file("pnnx/pnnx")
    shapes = ",".join(
        f"[{','.join(map(str, x.shape))}]{x.dtype.kind}{8 * x.itemsize}"
        for x in case.arrays("inputs").values()
    )
    with tempfile.TemporaryDirectory() as folder:
        # pnnx would leave the batch norms that tf2onnx writes as separate layers.
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = f"{folder}/model.onnx"
        onnxruntime.InferenceSession(model, options)
        command = [str(pnnx), "model.onnx", "fp16=0", f"inputshape={shapes}"]
        if subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode:
            raise RuntimeError("pnnx cannot convert it")
        shutil.move(f"{folder}/model.ncnn.bin", model.with_suffix(".bin"))
        return Path(folder, "model.ncnn.param").read_bytes()


def rebuild(case: Case, library: Any, unroll: bool) -> Any:
    model = RECURRENT[case.name](library, unroll)
    model.set_weights(list(np.load(case.folder / "weights.npz").values()))
    return model


def write_unrolled_case(case: Case, folder: Path) -> Case:
    model = rebuild(case, keras, unroll=True)
    function = tf.function(lambda x: model(x, training=False))
    frozen = convert_variables_to_constants_v2(
        function.get_concrete_function(tf.TensorSpec(model.input_shape, name="input"))
    )
    folder.mkdir(exist_ok=True)
    (folder / "model.pb").write_bytes(frozen.graph.as_graph_def().SerializeToString())
    for file in ("case.json", "input.npy", "output.npy"):
        (folder / file).write_bytes((case.folder / file).read_bytes())
    return Case(folder, folder)


def attempt(file: Path, convert: Callable[[], bytes]) -> None:
    try:
        file.write_bytes(convert())
    except Exception as error:  # the converters raise errors of every kind
        lines = str(error).strip().splitlines() or [type(error).__name__]
        file.with_name(f"{file.name}.failed").write_text(lines[0][:200])


def convert_recurrent(case: Case, out: Path) -> None:
    unrolled = write_unrolled_case(case, out / "unrolled")
    attempt(out / "unrolled.tflite", lambda: graph_to_litert(unrolled))
    attempt(out / "unrolled.onnx", lambda: graph_to_onnx(unrolled))

    model = rebuild(case, tf_keras, unroll=False)
    signature = [tf.TensorSpec(model.input_shape, name="input")]
    function = tf.function(lambda x: model(x, training=False), input_signature=signature)
    converter = tf.lite.TFLiteConverter.from_concrete_functions(
        [function.get_concrete_function()], model
    )
    attempt(out / "fused.tflite", converter.convert)
    attempt(
        out / "fused.onnx",
        lambda: tf2onnx.convert.from_function(function, signature, OPSET)[0].SerializeToString(),
    )


def convert_case(case: Case) -> None:
    case.work.mkdir(parents=True, exist_ok=True)
    if case.graph.suffix == ".pb":
        attempt(case.work / "frozen.tflite", lambda: graph_to_litert(case))
        attempt(case.work / "frozen.onnx", lambda: graph_to_onnx(case))
    elif case.graph.suffix == ".onnx":
        onnx.save(onnx.load(case.graph), case.work / "given.onnx")  # with any external weights
    else:
        shutil.copyfile(case.graph, case.work / "given.tflite")
    if (case.folder / "weights.npz").exists():
        convert_recurrent(case, case.work)
    for model in case.work.glob("*.onnx"):
        attempt(model.with_suffix(".ncnn"), functools.partial(onnx_to_ncnn, case, model))
    (case.work / "converted").touch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path, metavar="CASE")
    parser.add_argument("--out", type=Path, required=True, help="files go to OUT/NAME")
    arguments = parser.parse_args()
    for folder in arguments.cases:
        convert_case(Case(folder, arguments.out / folder.name))


if __name__ == "__main__":
    main()
