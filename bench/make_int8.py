"""Writes models of make_case.py as .tflite files that are int8 throughout, inputs and outputs too.

The weights are seeded as they are there, and the converter takes its scales from the same inputs.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from make_case import build, seed_weights
from numpy.typing import NDArray
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

# As a trained classifier's. With much less, every probability would round to zero.
LOGIT_DEVIATION = 2.5


def spread_logits(model: Any, sample: NDArray[Any]) -> None:
    """Scales the last weights of a model that ends in a softmax."""
    if getattr(model.layers[-1], "activation", None) is not keras.activations.softmax:
        return
    deviation = np.log(model(sample, training=False).numpy()).std()
    last = next(layer for layer in reversed(model.layers) if layer.trainable_weights)
    for variable in last.trainable_weights:
        variable.assign(variable * (LOGIT_DEVIATION / deviation))


def quantize(model: Any, samples: NDArray[Any]) -> bytes:
    function = tf.function(lambda sample: model(sample, training=False))
    frozen = convert_variables_to_constants_v2(
        function.get_concrete_function(tf.TensorSpec(samples[:1].shape, name="input"))
    )
    converter = tf.lite.TFLiteConverter.from_concrete_functions([frozen])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample[None]] for sample in samples)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def write_model(name: str, folder: Path) -> None:
    """NAME.tflite, and in NAME.npy an input of the kind that it was calibrated on, as floats."""
    keras.utils.set_random_seed(0)
    rng = np.random.default_rng(0)
    model, samples = build(name, None, rng)
    if samples.dtype != np.float32:
        sys.exit(f"{name} takes {samples.dtype}, which cannot be quantized")
    seed_weights(model, rng, samples)
    spread_logits(model, samples[:1])
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / f"{name}.npy", samples[:1])
    (folder / f"{name}.tflite").write_bytes(quantize(model, samples))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", help="as for make_case.py")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    for name in arguments.names:
        write_model(name, arguments.out)


if __name__ == "__main__":
    main()
