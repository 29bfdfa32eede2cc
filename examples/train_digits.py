"""Trains a small convolutional net on handwritten digits and freezes it as digits.pb.

The data is scikit-learn's copy of "Optical Recognition of Handwritten Digits" by E. Alpaydin and
C. Kaynak (UCI Machine Learning Repository, 1998, CC BY 4.0): 1,797 images of 8 x 8 pixels.
A fifth is held out, of which the committed digits.pb classifies 353 of 360 correctly.
"""

import argparse
from pathlib import Path

import keras
import tensorflow as tf
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

FULL_INK = 16


def make_model() -> keras.Model:
    return keras.Sequential(
        [
            keras.Input((8, 8, 1)),
            keras.layers.Rescaling(1 / FULL_INK),
            keras.layers.Conv2D(16, 3, padding="same", activation="relu"),
            keras.layers.Conv2D(32, 3, padding="same", activation="relu"),
            keras.layers.MaxPooling2D(),
            keras.layers.Flatten(),
            keras.layers.Dropout(0.3),
            keras.layers.Dense(10, activation="softmax"),
        ]
    )


def freeze(model: keras.Model) -> bytes:
    """A GraphDef with the input `image` and the output `scores`."""
    predict = tf.function(lambda image: model(image, training=False))
    image = tf.TensorSpec((None, 8, 8, 1), tf.float32, name="image")
    frozen = convert_variables_to_constants_v2(predict.get_concrete_function(image))
    graph = frozen.graph.as_graph_def()
    (output,) = (node for node in graph.node if node.name == frozen.outputs[0].op.name)
    output.name = "scores"
    return bytes(graph.SerializeToString(deterministic=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("digits.pb"))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    keras.utils.set_random_seed(arguments.seed)
    tf.config.experimental.enable_op_determinism()

    digits = load_digits()
    images = digits.images.astype("float32").reshape(-1, 8, 8, 1)
    train_images, test_images, train_labels, test_labels = train_test_split(
        images, digits.target, test_size=0.2, stratify=digits.target, random_state=0
    )

    model = make_model()
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(train_images, train_labels, epochs=30, verbose=0)
    correct = (model.predict(test_images, verbose=0).argmax(axis=1) == test_labels).sum()
    print(f"{correct} of {len(test_labels)} held-out images are classified correctly")
    arguments.out.write_bytes(freeze(model))


if __name__ == "__main__":
    main()
