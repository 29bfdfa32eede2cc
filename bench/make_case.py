"""Writes models of keras.applications or networks.py as case folders, with TensorFlow's outputs.

The weights are seeded, not trained. Keras's own initial weights let the signal die out, so that a
wrong result would look right: these are scaled until the output depends on the input.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from networks import NETWORKS, RECURRENT, VOCABULARY
from numpy.typing import NDArray
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

Floats = NDArray[np.float32]

DEFAULT_SIZE = 224
CALIBRATION_INPUTS = 4
# Two inputs must give outputs this far apart: a hundred times the tolerance of a case.
LEAST_DIFFERENCE = 1e-2
# And the input's last bit may move them by half that tolerance at most. With few pixels left to
# take statistics from, batch norms magnify rounding until no two implementations agree.
MOST_NOISE = 5e-5


def draw_images(rng: np.random.Generator, count: int, size: int) -> Floats:
    """Patches of colour under noise: noise alone would look the same after pooling."""
    patches = tf.image.resize(rng.uniform(0, 200, (count, 4, 4, 3)), (size, size)).numpy()
    return np.asarray(patches + rng.uniform(0, 55, patches.shape), np.float32)


def draw_inputs(rng: np.random.Generator, model: Any) -> NDArray[Any]:
    """For a model of networks.py."""
    shape = (CALIBRATION_INPUTS, *model.input_shape[1:])
    if model.inputs[0].dtype == "int32":
        return rng.integers(0, VOCABULARY, shape, np.int32)
    if shape[-1] == 3:
        return draw_images(rng, shape[0], shape[1]) / np.float32(127.5) - np.float32(1)
    return rng.standard_normal(shape, np.float32)


def draw_weights(rng: np.random.Generator, layer: Any, variable: Any) -> Floats:
    shape = tuple(variable.shape)
    if variable.name == "embeddings":
        return rng.standard_normal(shape, np.float32) * np.float32(0.5)
    if "kernel" in variable.name:
        is_depthwise = "depthwise" in (variable.name + type(layer).__name__).lower()
        fan_in = np.prod(shape[:-2] if is_depthwise else shape[:-1])
        if layer.name in ("query", "key", "value"):
            fan_in = shape[0]
        return rng.standard_normal(shape, np.float32) * np.float32(np.sqrt(1.5 / fan_in))
    low, high = {"bias": (-0.1, 0.1), "beta": (0.0, 1.0)}.get(variable.name, (0.4, 1.0))
    return rng.uniform(low, high, shape).astype(np.float32)


def seed_weights(model: Any, rng: np.random.Generator, samples: NDArray[Any]) -> None:
    """Draws the trainable weights, and takes each batch norm's statistics from the samples."""
    for layer in model._flatten_layers():
        for variable in layer._trainable_variables:
            variable.assign(draw_weights(rng, layer, variable))
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(samples[: model.input_shape[0]], training=True)


def write_frozen(model: Any, sample: NDArray[Any], folder: Path) -> tuple[str, str, str]:
    """Gives the graph's file, its input and its output."""
    function = tf.function(lambda sample: model(sample, training=False))
    frozen = convert_variables_to_constants_v2(
        function.get_concrete_function(tf.TensorSpec(sample.shape, sample.dtype, name="input"))
    )
    (folder / "model.pb").write_bytes(frozen.graph.as_graph_def().SerializeToString())
    return "model.pb", frozen.inputs[0].op.name, frozen.outputs[0].op.name


def write_saved_model(model: Any, folder: Path) -> tuple[str, str, str]:
    """As write_frozen(), with the names of the signature."""
    signature = [tf.TensorSpec(model.input_shape, model.inputs[0].dtype, name="input")]
    model.export(str(folder / "model"), input_signature=signature, verbose=False)
    return "model", "input", "output_0"


def build(name: str, size: int | None, rng: np.random.Generator) -> tuple[Any, NDArray[Any]]:
    """Gives the model, and some inputs for it."""
    if name in NETWORKS:
        model = NETWORKS[name](keras)
        return model, draw_inputs(rng, model)
    application = getattr(keras.applications, name)
    model = application(weights=None, input_shape=(size, size, 3) if size else None)
    preprocess = sys.modules[application.__module__].preprocess_input
    size = model.input_shape[1] or DEFAULT_SIZE
    return model, preprocess(draw_images(rng, CALIBRATION_INPUTS, size))


def write_case(name: str, folder: Path, size: int | None, saved_model: bool) -> None:
    keras.utils.set_random_seed(0)
    rng = np.random.default_rng(0)
    model, samples = build(name, size, rng)
    seed_weights(model, rng, samples)

    expected = model(samples[:1], training=False).numpy()

    def change_for(sample: NDArray[Any]) -> float:
        output = model(sample, training=False).numpy()
        return float(np.abs(output - expected).max() / np.abs(expected).max())

    difference = change_for(samples[1:2])
    if not difference >= LEAST_DIFFERENCE:
        sys.exit(f"{name}: two inputs give outputs only {difference:.1e} apart")
    is_float = samples.dtype == np.float32
    noise = change_for(np.nextafter(samples[:1], np.float32(np.inf))) if is_float else 0
    if not noise <= MOST_NOISE:
        sys.exit(f"{name}: rounding alone moves the output by {noise:.1e}; try a larger --size")

    folder.mkdir(parents=True, exist_ok=True)
    graph, input_name, output_name = (
        write_saved_model(model, folder)
        if saved_model
        else write_frozen(model, samples[:1], folder)
    )
    np.save(folder / "input.npy", samples[:1])
    np.save(folder / "output.npy", expected)
    if name in RECURRENT:  # from which convert.py builds the model in other forms
        np.savez(folder / "weights.npz", *model.get_weights())
    case = {
        "graph": graph,
        "inputs": {input_name: "input.npy"},
        "outputs": {output_name: "output.npy"},
        "about": f"{name} with seeded weights",
    }
    (folder / "case.json").write_text(json.dumps(case, indent=2) + "\n")
    print(f"{folder}: two inputs give outputs {difference:.2f} apart")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", default=["MobileNetV2", "ResNet50"], help="default: %(default)s")
    add("--out", type=Path, required=True, metavar="DIR", help="each case goes to DIR/NAME")
    add("--size", type=int, help="the image's height and width; by default the model's own")
    add("--saved-model", action="store_true", help="use model.export(), and do not freeze")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name in NETWORKS and arguments.size:
            parser.error(f"{name} has one size; --size is for keras.applications")
        if name not in NETWORKS and not (name[:1].isupper() and hasattr(keras.applications, name)):
            parser.error(f"'{name}' is not in keras.applications, nor one of {', '.join(NETWORKS)}")
    for name in arguments.names:
        write_case(name, arguments.out / name, arguments.size, arguments.saved_model)


if __name__ == "__main__":
    main()
