"""The benchmark's models that keras.applications lacks.

Each function takes the Keras to build with, as the converters fuse only Keras 2's recurrent layers.
"""

from collections.abc import Callable
from typing import Any

VOCABULARY = 1000


def encoder_block(layers: Any, x: Any, heads: int, norm_first: bool) -> Any:
    width = x.shape[-1]

    def attend(x: Any) -> Any:
        return layers.MultiHeadAttention(heads, width // heads)(x, x)

    def feed_forward(x: Any) -> Any:
        return layers.Dense(width)(layers.Dense(4 * width, "gelu")(x))

    for branch in (attend, feed_forward):
        norm = layers.LayerNormalization()
        x = x + branch(norm(x)) if norm_first else norm(x + branch(x))
    return x


def add_positions(keras: Any, x: Any) -> Any:
    class Positions(keras.layers.Layer):  # type: ignore[misc]
        def build(self, shape: tuple[int, ...]) -> None:
            self.table = self.add_weight(name="embeddings", shape=shape[1:])

        def call(self, x: Any) -> Any:
            return x + self.table

    return Positions()(x)


def conv_norm(layers: Any, convolution: Any, x: Any, activation: Any = None) -> Any:
    return (activation or layers.ReLU())(layers.BatchNormalization()(convolution(x)))


def transformer(keras: Any) -> Any:
    """An encoder like BERT's: 4 layers, width 256, 4 heads, 128 tokens."""
    tokens = keras.Input((128,), dtype="int32")
    x = add_positions(keras, keras.layers.Embedding(VOCABULARY, 256)(tokens))
    for _ in range(4):
        x = encoder_block(keras.layers, x, heads=4, norm_first=False)
    return keras.Model(tokens, x)


def vision_transformer(keras: Any) -> Any:
    """Half as deep as ViT-Tiny: 6 layers, width 192, 3 heads, 196 patches."""
    layers = keras.layers
    image = keras.Input((224, 224, 3))
    x = add_positions(keras, layers.Reshape((196, 192))(layers.Conv2D(192, 16, 16)(image)))
    for _ in range(6):
        x = encoder_block(layers, x, heads=3, norm_first=True)
    x = layers.GlobalAveragePooling1D()(layers.LayerNormalization()(x))
    return keras.Model(image, layers.Dense(100, "softmax")(x))


def lstm(keras: Any, unroll: bool = False) -> Any:
    """Two layers of 256 over 100 steps of 80 features."""
    layers = keras.layers
    frames = keras.Input((100, 80), batch_size=1)
    x = layers.LSTM(256, return_sequences=True, unroll=unroll)(frames)
    x = layers.LSTM(256, unroll=unroll)(x)
    return keras.Model(frames, layers.Dense(32)(x))


def gru(keras: Any, unroll: bool = False) -> Any:
    """Two layers of 128 over 60 steps of 40 features, with an output for each step."""
    frames = x = keras.Input((60, 40), batch_size=1)
    for _ in range(2):
        x = keras.layers.GRU(128, return_sequences=True, unroll=unroll)(x)
    return keras.Model(frames, keras.layers.Dense(16)(x))


def keyword_spotter(keras: Any) -> Any:
    """DS-CNN: 49 frames of 10 features, and four separable blocks of 64 channels."""
    layers = keras.layers
    features = keras.Input((49, 10, 1))
    x = conv_norm(layers, layers.Conv2D(64, (10, 4), 2, "same"), features)
    for _ in range(4):
        x = conv_norm(layers, layers.DepthwiseConv2D(3, padding="same"), x)
        x = conv_norm(layers, layers.Conv2D(64, 1), x)
    return keras.Model(features, layers.Dense(12, "softmax")(layers.GlobalAveragePooling2D()(x)))


def u_net(keras: Any) -> Any:
    """At 128x128, with 32 to 256 channels and transposed convolutions on the way up."""
    layers = keras.layers

    def two_convolutions(x: Any, channels: int) -> Any:
        for _ in range(2):
            x = layers.Conv2D(channels, 3, padding="same", activation="relu")(x)
        return x

    image = x = keras.Input((128, 128, 3))
    skips = []
    for channels in (32, 64, 128):
        skips.append(two_convolutions(x, channels))
        x = layers.MaxPooling2D()(skips[-1])
    x = two_convolutions(x, 256)
    for skip in reversed(skips):
        x = layers.Conv2DTranspose(skip.shape[-1], 2, 2)(x)
        x = two_convolutions(layers.Concatenate()([x, skip]), skip.shape[-1])
    return keras.Model(image, layers.Conv2D(1, 1, activation="sigmoid")(x))


def small_vgg(keras: Any) -> Any:
    """Eight 3x3 convolutions at 96x96, and two dense layers."""
    layers = keras.layers
    image = x = keras.Input((96, 96, 3))
    for channels in (64, 128, 256, 256):
        for _ in range(2):
            x = layers.Conv2D(channels, 3, padding="same", activation="relu")(x)
        x = layers.MaxPooling2D()(x)
    x = layers.Dense(512, "relu")(layers.Flatten()(x))
    return keras.Model(image, layers.Dense(100, "softmax")(x))


def tiny_yolo(keras: Any) -> Any:
    """A detector at 256x256, with leaky ReLUs and one upsampled route."""
    layers = keras.layers

    def convolve(x: Any, channels: int, size: int) -> Any:
        convolution = layers.Conv2D(channels, size, padding="same", use_bias=False)
        return conv_norm(layers, convolution, x, layers.LeakyReLU(0.1))

    image = x = keras.Input((256, 256, 3))
    for channels in (16, 32, 64, 128, 256):
        route = convolve(x, channels, 3)
        x = layers.MaxPooling2D()(route)
    x = layers.UpSampling2D()(convolve(convolve(x, 512, 3), 128, 1))
    x = convolve(layers.Concatenate()([x, route]), 256, 3)
    return keras.Model(image, layers.Conv2D(75, 1)(x))


def grouped_convolutions(keras: Any) -> Any:
    """Like RegNetY-800MF: groups of 16 channels, and squeeze-and-excite in each block."""
    layers = keras.layers

    def convolve(x: Any, channels: int, size: int, stride: int = 1, groups: int = 1) -> Any:
        convolution = layers.Conv2D(channels, size, stride, "same", groups=groups, use_bias=False)
        return layers.BatchNormalization()(convolution(x))

    def block(x: Any, channels: int, stride: int) -> Any:
        y = layers.ReLU()(convolve(x, channels, 1))
        y = layers.ReLU()(convolve(y, channels, 3, stride, groups=channels // 16))
        gate = layers.GlobalAveragePooling2D(keepdims=True)(y)
        gate = layers.Conv2D(x.shape[-1] // 4, 1, activation="relu")(gate)
        y = convolve(y * layers.Conv2D(channels, 1, activation="sigmoid")(gate), channels, 1)
        return layers.ReLU()(y + (x if stride == 1 else convolve(x, channels, 1, stride)))

    image = keras.Input((224, 224, 3))
    x = layers.ReLU()(convolve(image, 32, 3, 2))
    for channels, blocks in ((64, 1), (128, 3), (320, 8), (768, 2)):
        for index in range(blocks):
            x = block(x, channels, stride=2 if index == 0 else 1)
    return keras.Model(image, layers.Dense(1000, "softmax")(layers.GlobalAveragePooling2D()(x)))


def temporal_convolutions(keras: Any) -> Any:
    """Six residual blocks of causal, dilated 1-D convolutions over 512 steps."""
    layers = keras.layers
    signal = keras.Input((512, 16))
    x = layers.Conv1D(96, 5, padding="same", activation="relu")(signal)
    for dilation in (1, 2, 4, 8, 16, 32):
        y = layers.Conv1D(96, 3, padding="causal", dilation_rate=dilation, activation="relu")(x)
        x = x + layers.Conv1D(96, 1)(y)
    return keras.Model(signal, layers.Dense(8)(x))


RECURRENT: dict[str, Callable[..., Any]] = {"LSTM": lstm, "GRU": gru}
NETWORKS: dict[str, Callable[..., Any]] = RECURRENT | {
    "Transformer": transformer,
    "ViT": vision_transformer,
    "DS-CNN": keyword_spotter,
    "U-Net": u_net,
    "SmallVGG": small_vgg,
    "TinyYOLO": tiny_yolo,
    "RegNet": grouped_convolutions,
    "TCN": temporal_convolutions,
}
