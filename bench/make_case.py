"""Writes keras.applications models as case folders, with TensorFlow's outputs as the expected ones.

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
from numpy.typing import NDArray
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

Floats = NDArray[np.float32]

DEFAULT_SIZE = 224
CALIBRATION_IMAGES = 4
# Two images must give outputs this far apart: a hundred times the tolerance of a case.
LEAST_DIFFERENCE = 1e-2
# And the input's last bit may move them by half that tolerance at most. With few pixels left to
# take statistics from, batch norms magnify rounding until no two implementations agree.
MOST_NOISE = 5e-5


def draw_images(rng: np.random.Generator, count: int, size: int) -> Floats:
    """Patches of colour under noise: noise alone would look the same after pooling."""
    patches = tf.image.resize(rng.uniform(0, 200, (count, 4, 4, 3)), (size, size)).numpy()
    return np.asarray(patches + rng.uniform(0, 55, patches.shape), np.float32)


def draw_weights(rng: np.random.Generator, layer: Any, variable: Any) -> Floats:
    shape = tuple(variable.shape)
    if "kernel" in variable.name:
        is_depthwise = "depthwise" in (variable.name + type(layer).__name__).lower()
        fan_in = np.prod(shape[:-2] if is_depthwise else shape[:-1])
        return rng.standard_normal(shape, np.float32) * np.float32(np.sqrt(1.5 / fan_in))
    low, high = {"bias": (-0.1, 0.1), "beta": (0.0, 1.0)}.get(variable.name, (0.4, 1.0))
    return rng.uniform(low, high, shape).astype(np.float32)


def seed_weights(model: Any, rng: np.random.Generator, images: Floats) -> None:
    """Draws the trainable weights, and takes each batch norm's statistics from the images."""
    for layer in model._flatten_layers():
        for variable in layer._trainable_variables:
            variable.assign(draw_weights(rng, layer, variable))
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(images, training=True)


def write_frozen(model: Any, image: Floats, folder: Path) -> tuple[str, str, str]:
    """Gives the graph's file, its input and its output."""
    function = tf.function(lambda image: model(image, training=False))
    frozen = convert_variables_to_constants_v2(
        function.get_concrete_function(tf.TensorSpec(image.shape, name="image"))
    )
    (folder / "model.pb").write_bytes(frozen.graph.as_graph_def().SerializeToString())
    return "model.pb", frozen.inputs[0].op.name, frozen.outputs[0].op.name


def write_saved_model(model: Any, folder: Path) -> tuple[str, str, str]:
    """As write_frozen(), with the names of the signature."""
    signature = [tf.TensorSpec(model.input_shape, name="image")]
    model.export(str(folder / "model"), input_signature=signature, verbose=False)
    return "model", "image", "output_0"


def write_case(name: str, folder: Path, size: int | None, saved_model: bool) -> None:
    keras.utils.set_random_seed(0)
    rng = np.random.default_rng(0)
    application = getattr(keras.applications, name)
    model = application(weights=None, input_shape=(size, size, 3) if size else None)
    preprocess = sys.modules[application.__module__].preprocess_input
    images = preprocess(draw_images(rng, CALIBRATION_IMAGES, model.input_shape[1] or DEFAULT_SIZE))
    seed_weights(model, rng, images)

    expected = model(images[:1], training=False).numpy()

    def change_for(image: Floats) -> float:
        output = model(image, training=False).numpy()
        return float(np.abs(output - expected).max() / np.abs(expected).max())

    difference = change_for(images[1:2])
    if not difference >= LEAST_DIFFERENCE:
        sys.exit(f"{name}: two images give outputs only {difference:.1e} apart")
    noise = change_for(np.nextafter(images[:1], np.float32(np.inf)))
    if not noise <= MOST_NOISE:
        sys.exit(f"{name}: rounding alone moves the output by {noise:.1e}; try a larger --size")

    folder.mkdir(parents=True, exist_ok=True)
    graph, input_name, output_name = (
        write_saved_model(model, folder) if saved_model else write_frozen(model, images[:1], folder)
    )
    np.save(folder / "input.npy", images[:1])
    np.save(folder / "output.npy", expected)
    case = {
        "graph": graph,
        "inputs": {input_name: "input.npy"},
        "outputs": {output_name: "output.npy"},
        "about": f"keras.applications.{name} with seeded weights",
    }
    (folder / "case.json").write_text(json.dumps(case, indent=2) + "\n")
    print(f"{folder}: two images give outputs {difference:.2f} apart")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", default=["MobileNetV2", "ResNet50"], help="default: %(default)s")
    add("--out", type=Path, required=True, metavar="DIR", help="each case goes to DIR/NAME")
    add("--size", type=int, help="the image's height and width; by default the model's own")
    add("--saved-model", action="store_true", help="use model.export(), and do not freeze")
    arguments = parser.parse_args()
    for name in arguments.names:
        if not name[:1].isupper() or not hasattr(keras.applications, name):
            parser.error(f"keras.applications has no model named '{name}'")
    for name in arguments.names:
        write_case(name, arguments.out / name, arguments.size, arguments.saved_model)


if __name__ == "__main__":
    main()
