"""Keras 3 models of recurrent, attention and less common convolution layers."""

import pytest
from tf_cases import floats, write_frozen_case, write_saved_model_case


def attention(layers, x):
    x = x + layers.MultiHeadAttention(2, 8, dropout=0.1)(x, x, use_causal_mask=True)
    return layers.Dense(5, "gelu")(layers.LayerNormalization()(x))


def embedding(layers, x):
    ids = layers.Discretization([-1.0, 0.0, 1.0])(x)
    return layers.LSTM(5)(layers.Embedding(4, 6)(ids))


# The shape of one example, and the layers.
MODELS = {
    "lstm": ([7, 5], lambda k, x: k.LSTM(9)(k.LSTM(8, return_sequences=True)(x))),
    "lstm_with_dropout": ([7, 5], lambda k, x: k.LSTM(9, dropout=0.2)(x)),
    "gru": ([7, 5], lambda k, x: k.GRU(9, go_backwards=True, return_sequences=True)(x)),
    "bidirectional": ([7, 5], lambda k, x: k.Bidirectional(k.LSTM(6, return_sequences=True))(x)),
    "embedding": ([7], embedding),
    "attention": ([7, 16], attention),
    "conv3d": ([6, 7, 8, 3], lambda k, x: k.MaxPool3D()(k.Conv3D(5, 3, padding="same")(x))),
    "conv2d_transpose": (
        [5, 6, 3],
        lambda k, x: k.Conv2DTranspose(2, 3)(k.Conv2DTranspose(7, 4, 2, "same")(x)),
    ),
    "conv1d": ([20, 3], lambda k, x: k.Conv1D(4, 3, padding="causal", dilation_rate=2)(x)),
}


@pytest.mark.parametrize(
    ("name", "form"),
    [
        (name, form)
        for name in MODELS
        for form in ["saved_model", "frozen", "frozen_with_frames"]
        # It assigns its seed, so TensorFlow cannot freeze it.
        if form == "saved_model" or name != "lstm_with_dropout"
    ],
)
def test_a_keras_model_matches_tensorflow(forge, tmp_path, name, form):
    import keras
    import tensorflow as tf

    keras.utils.set_random_seed(0)
    shape, apply_layers = MODELS[name]
    x = keras.Input(shape, name="x")
    model = keras.Model(x, apply_layers(keras.layers, x))
    model.set_weights([w + 0.2 * floats(*w.shape) for w in model.get_weights()])
    inputs = {"x": floats(2, *shape)}
    if form == "saved_model":
        model.export(str(tmp_path / "model"), verbose=False)
        write_saved_model_case(tmp_path, inputs)
    else:
        function = tf.function(lambda x: model(x, training=False))
        write_frozen_case(tmp_path, function, inputs, lower_control_flow=form != "frozen")
    forge("verify", "--case", tmp_path)
