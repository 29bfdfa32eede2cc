"""Prints the accuracy table of docs/guides/quantizing.md.

It trains three small classifiers on Fashion-MNIST, and quantizes each with forge and with LiteRT's
converter, from the same training images. Debian's dataset-fashion-mnist package has the data.
"""

import argparse
import gzip
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from cases import DEFAULT_FORGE, run_forge
from keras import layers
from numpy.typing import NDArray
from report import table
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = 200
TRAINING_IMAGES = 40_000


def read_images(folder: Path, part: str) -> tuple[NDArray[Any], NDArray[Any]]:
    def read(kind: str, header: int) -> NDArray[Any]:
        data = gzip.decompress((folder / f"{part}-{kind}-ubyte.gz").read_bytes())
        return np.frombuffer(data, np.uint8, offset=header)

    images = read("images-idx3", 16).reshape(-1, 28, 28, 1).astype(np.float32) / 255
    return images, read("labels-idx1", 8)


def normalized(x: Any, activation: str | None) -> Any:
    return layers.Activation(activation)(layers.BatchNormalization(momentum=0.9)(x))


def inverted_residual(x: Any, channels: int, stride: int, activation: str, excites: bool) -> Any:
    wide = 3 * x.shape[-1]
    y = normalized(layers.Conv2D(wide, 1, use_bias=False)(x), activation)
    y = normalized(layers.DepthwiseConv2D(3, stride, "same", use_bias=False)(y), activation)
    if excites:
        gate = layers.GlobalAveragePooling2D(keepdims=True)(y)
        gate = layers.Conv2D(wide // 4, 1, activation="relu")(gate)
        y = layers.Multiply()([y, layers.Conv2D(wide, 1, activation="hard_sigmoid")(gate)])
    y = normalized(layers.Conv2D(channels, 1, use_bias=False)(y), None)
    return layers.Add()([x, y]) if x.shape == y.shape else y


def mobile_features(x: Any, activation: str, excites: bool) -> Any:
    x = normalized(layers.Conv2D(8, 3, 2, "same", use_bias=False)(x), activation)
    for channels, stride in [(16, 2), (16, 1), (32, 2), (32, 1)]:
        x = inverted_residual(x, channels, stride, activation, excites)
    x = normalized(layers.Conv2D(96, 1, use_bias=False)(x), activation)
    return layers.GlobalAveragePooling2D()(x)


def plain_features(x: Any) -> Any:
    for channels in (8, 16):
        x = layers.MaxPooling2D()(layers.Conv2D(channels, 3, activation="relu")(x))
    return layers.Dense(64, activation="relu")(layers.Flatten()(x))


NETWORKS: dict[str, Callable[[Any], Any]] = {
    "plain CNN": plain_features,
    "MobileNetV2 blocks": lambda x: mobile_features(x, "relu6", excites=False),
    "MobileNetV3 blocks": lambda x: mobile_features(x, "hard_swish", excites=True),
}


def train(name: str, images: NDArray[Any], labels: NDArray[Any]) -> Any:
    keras.utils.set_random_seed(0)
    image = keras.Input((28, 28, 1), name="image")
    model = keras.Model(image, layers.Dense(10, activation="softmax")(NETWORKS[name](image)))
    rate = keras.optimizers.schedules.CosineDecay(0.01, len(images) // 64)
    model.compile(keras.optimizers.Adam(rate), "sparse_categorical_crossentropy")
    model.fit(images, labels, batch_size=64, verbose=0)
    return model


def convert(model: Any, samples: NDArray[Any]) -> bytes:
    function = tf.function(lambda image: model(image, training=False))
    frozen = convert_variables_to_constants_v2(
        function.get_concrete_function(tf.TensorSpec(samples[:1].shape))
    )
    converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample[None]] for sample in samples)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    return bytes(converter.convert())


def litert_classes(model: Path, images: NDArray[Any]) -> NDArray[Any]:
    interpreter = Interpreter(str(model), num_threads=1)
    interpreter.allocate_tensors()
    (fed,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    classes = []
    for image in images:
        interpreter.set_tensor(fed["index"], image[None])
        interpreter.invoke()
        classes.append(interpreter.get_tensor(result["index"]).argmax())
    return np.array(classes)


def forge_classes(forge: Path, model: Path, images: Path, *flags: str) -> NDArray[Any]:
    with tempfile.TemporaryDirectory() as out:
        report = run_forge(forge, "run", str(model), f"--feed={images}", f"--save={out}", *flags)
        return np.asarray(np.load(report["outputs"][0]["file"]).argmax(-1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forge", type=Path, default=DEFAULT_FORGE)
    parser.add_argument("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    parser.add_argument("--work", type=Path, default=ROOT / "build/bench/calibration")
    arguments = parser.parse_args()
    work: Path = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    training_images, training_labels = read_images(arguments.data, "train")
    images, labels = read_images(arguments.data, "t10k")
    samples = training_images[:SAMPLES]
    np.save(work / "samples.npy", samples)
    np.save(work / "images.npy", images)

    rows = [[f"top-1 of {len(images):,} images", "float32", "forge int8", "LiteRT int8"]]
    for name in NETWORKS:
        model, converted = (work / (name.replace(" ", "_") + end) for end in (".keras", ".tflite"))
        if not converted.exists():
            trained = train(
                name, training_images[:TRAINING_IMAGES], training_labels[:TRAINING_IMAGES]
            )
            trained.save(model)
            converted.write_bytes(convert(trained, samples))
        exact = forge_classes(arguments.forge, model, work / "images.npy")
        int8 = ["--precision=int8", f"--calibrate={work / 'samples.npy'}"]
        quantized = [
            forge_classes(arguments.forge, model, work / "images.npy", *int8),
            litert_classes(converted, images),
        ]
        cells = [f"{np.mean(c == labels):.2%}, {np.sum(c != exact)} changed" for c in quantized]
        rows.append([name, f"{np.mean(exact == labels):.2%}", *cells])
    print(table(rows))


if __name__ == "__main__":
    main()
