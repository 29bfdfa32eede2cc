"""Keras's recurrent and transformer layers are fused, and give what Keras does."""

import json

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
from tf_cases import floats, write_frozen_case

STEPS, FEATURES = 6, 16


def masked(layer):
    return lambda x: layer(layers.Masking()(x))


def attend(x, **options):
    return layers.MultiHeadAttention(2, 8, bias_initializer="random_normal")(x, x, **options)


NORM = {"gamma_initializer": "random_normal", "beta_initializer": "random_normal"}
LAYERS = {
    "lstm": (lambda x: layers.LSTM(32)(layers.LSTM(80, return_sequences=True)(x)), "Recurrence"),
    "gru": (layers.GRU(16, go_backwards=True), "Recurrence"),
    "gru that resets first": (layers.GRU(7, reset_after=False), "Recurrence"),
    "simple": (masked(layers.SimpleRNN(5)), "Recurrence"),
    "both ways": (
        masked(layers.Bidirectional(layers.LSTM(16, return_sequences=True))),
        "Recurrence",
    ),
    "attention": (attend, "Attention"),
    "causal attention": (lambda x: attend(x, use_causal_mask=True), "Attention"),
    "masked attention": (masked(attend), "Attention"),
    "layer norm": (layers.LayerNormalization(**NORM), "LayerNorm"),
}
UNFUSED = {"While", "Softmax", "BatchedMatMul", "Rsqrt"}


@pytest.mark.filterwarnings("ignore:.*does not support masking")
@pytest.mark.parametrize("batch", [1, None])
@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_is_fused_and_matches_keras(forge, tmp_path, name, batch):
    build, kernel = LAYERS[name]
    keras.utils.set_random_seed(0)
    inputs = keras.Input((STEPS, FEATURES))
    model = keras.Model(inputs, build(inputs))
    function = tf.function(lambda x: tf.identity(model(x), "y")).get_concrete_function(
        tf.TensorSpec([batch, STEPS if batch else None, FEATURES], name="x")
    )
    graph = convert_variables_to_constants_v2(function).graph.as_graph_def()
    (tmp_path / "model.pb").write_bytes(graph.SerializeToString())
    x = np.random.default_rng(0).standard_normal((batch or 3, STEPS, FEATURES), np.float32)
    x[0, -2:] = 0
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", function(tf.constant(x)))
    case = {"graph": "model.pb", "inputs": {"x": "x.npy"}, "outputs": {"y": "y.npy"}}
    (tmp_path / "case.json").write_text(json.dumps(case))

    forge.json("verify", "--case", tmp_path)
    report = forge.json("inspect", "--graph", tmp_path / "model.pb", "--output=y")
    kernels = {name.partition(".")[0] for name in report["kernels"]}
    assert kernel in kernels
    assert not kernels & UNFUSED


def test_nested_recurrent_loops_match_tensorflow(forge, tmp_path):
    inner_weights, outer_weights = floats(4, 4, seed=1) / 2, floats(4, 4, seed=2) / 2

    def step(i, state):
        _, inner = tf.while_loop(
            lambda j, _: j < i,
            lambda j, h: (j + 1, tf.tanh(h @ inner_weights)),
            (0, tf.ones([1, 4])),
        )
        return i + 1, tf.tanh(state @ outer_weights + inner)

    function = tf.function(lambda x: tf.while_loop(lambda i, _: i < 3, step, (0, x))[1])
    case = write_frozen_case(tmp_path, function, {"x": floats(2, 4)}, lower_control_flow=False)
    forge("verify", "--case", case)
