"""A converted float model is fused as well as the TensorFlow graph that it came from."""

import collections
import json

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from tests.litert.reference import run_litert
from tests.litert.writer import Writer, options, to_bytes

SEQUENCE, IMAGE = (6, 64), (24, 24, 16)
# They copy nothing.
VIEWS = {"Reshape", "ExpandDims", "Squeeze", "MergeAxes", "SplitProduct"}


def transformer(x):
    attended = layers.MultiHeadAttention(4, 16, bias_initializer="random_normal")(x, x)
    x = layers.LayerNormalization(gamma_initializer="random_normal")(x + attended)
    return layers.LayerNormalization()(x + layers.Dense(64)(layers.Dense(128, "gelu")(x)))


def inverted_residual(activation, gate):
    def block(x):
        y = layers.Activation(activation)(layers.BatchNormalization()(layers.Conv2D(48, 1)(x)))
        y = layers.DepthwiseConv2D(3, activation=activation)(layers.ZeroPadding2D()(y))
        squeezed = layers.Conv2D(8, 1, activation="relu")(layers.GlobalAvgPool2D(keepdims=True)(y))
        return x + layers.Conv2D(16, 1)(y * layers.Conv2D(48, 1, activation=gate)(squeezed))

    return block


def prelu(x):
    slopes = layers.PReLU("random_normal", shared_axes=[1, 2])
    return layers.Conv2DTranspose(8, 3, 2, activation="relu")(slopes(layers.Conv2D(64, 3)(x)))


NETWORKS = {
    "MobileNetV3": (IMAGE, inverted_residual("hard_swish", "hard_sigmoid")),
    "EfficientNet": (IMAGE, inverted_residual("swish", "sigmoid")),
    "PRELU": (IMAGE, prelu),
    "transformer": (SEQUENCE, transformer),
    "LSTM": (SEQUENCE, lambda x: layers.LSTM(8)(layers.LSTM(32, return_sequences=True)(x))),
    "GRU": (SEQUENCE, layers.Bidirectional(layers.GRU(16, return_sequences=True))),
    "dilated": (
        SEQUENCE,
        layers.Conv1D(8, 3, dilation_rate=2, padding="causal", activation="relu"),
    ),
}


def steps_of(forge, graph):
    steps = forge.json("inspect", "--graph", graph)["steps"]
    ops = [step["kernel"].partition(".")[0] for step in steps]
    return collections.Counter(op for op in ops if op not in VIEWS)


def expect_litert_results(forge, folder, content, x):
    (folder / "model.tflite").write_bytes(content)
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", run_litert(content, [x])[1][0])
    case = {"graph": "model.tflite", "inputs": {"x": "x.npy"}, "outputs": {"Identity": "y.npy"}}
    (folder / "case.json").write_text(json.dumps(case))
    forge("verify", "--case", folder)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_converted_network_needs_no_step_that_its_twin_lacks(forge, tmp_path, name):
    shape, build = NETWORKS[name]
    keras.utils.set_random_seed(0)
    inputs = keras.Input(shape)
    model = keras.Model(inputs, build(inputs))
    function = tf.function(model).get_concrete_function(tf.TensorSpec([1, *shape], name="x"))
    frozen = convert_variables_to_constants_v2(function, lower_control_flow=False)
    (tmp_path / "twin.pb").write_bytes(frozen.graph.as_graph_def().SerializeToString())
    content = tf.lite.TFLiteConverter.from_concrete_functions([frozen]).convert()

    x = np.random.default_rng(0).standard_normal((1, *shape), np.float32)
    expect_litert_results(forge, tmp_path, content, x)
    assert not steps_of(forge, tmp_path / "model.tflite") - steps_of(forge, tmp_path / "twin.pb")


def test_a_fused_lstm_is_one_recurrence(forge, tmp_path):
    m, rng = Writer(), np.random.default_rng(0)
    x = rng.standard_normal((1, *SEQUENCE), np.float32)

    def gates(*shape):
        return [m.constant(rng.uniform(-0.2, 0.2, shape), np.float32) for _ in range(4)]

    weights = [*gates(8, 64), *gates(8, 8), None, None, None, *gates(8), None, None]
    operands = [m.input(x, name="x"), *weights, m.state([1, 8]), m.state([1, 8])]
    table = options("UnidirectionalSequenceLSTM", fusedActivationFunction=4, cellClip=10)
    m.finish(m.op("UNIDIRECTIONAL_SEQUENCE_LSTM", operands, m.tensor(name="Identity"), table))

    expect_litert_results(forge, tmp_path, to_bytes(m.model), x)
    steps = steps_of(forge, tmp_path / "model.tflite")
    assert set(steps) == {"ReadVariable", "PackedMatMul", "Recurrence", "AssignVariable"}
