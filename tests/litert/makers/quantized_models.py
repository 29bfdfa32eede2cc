"""Layers and small networks as TensorFlow's converter quantizes them."""

import numpy as np
import tensorflow as tf

from .. import quantized as q
from . import converted
from .conv import finished, window_for

INTEGER_MODES = ("int8", "uint8", "int16x8")
# The converter leaves fewer weights than this as floats in a dynamic-range model.
MIN_HYBRID_WEIGHTS = 1024


def fed(d, shape, low=None, high=None):
    """Of a range of its own, so that the operands' scales and zero points differ."""
    reach = 2 ** d.real(-2, 3)
    low = -reach * d.choice([0, 0.3, 1]) if low is None else low
    return d.input(d.values(tf.float32, shape, low, high or reach), form="full")


def image(d, channels=None):
    return fed(
        d, [d.choice([1, 1, 2]), d.integer(3, 14), d.integer(3, 14), channels or q.channels(d)]
    )


def filter_of(d, shape):
    """Its output channels differ in their ranges."""
    spread = 2 ** d.rng.uniform(-2, 1, shape[-1]) / np.sqrt(np.prod(shape[:-1]))
    return np.float32(d.constant(shape) * spread)


def channels_for(d, other_weights):
    least = -(-MIN_HYBRID_WEIGHTS // int(other_weights)) if d.mode == "dynamic" else 0
    return least + q.channels(d)


@converted("CONV_2D", "DEPTHWISE_CONV_2D", modes=(*INTEGER_MODES, "dynamic"))
def convolution(d):
    is_depthwise = d.name == "DEPTHWISE_CONV_2D"
    w = window_for(d, dilate=True, square=is_depthwise)
    d.tolerance = 0
    filters = d.choice([1, 1, 1, 2]) if is_depthwise else q.channels(d)
    channels = channels_for(d, np.prod(w.window) * filters)
    op = tf.raw_ops.DepthwiseConv2dNative if is_depthwise else tf.raw_ops.Conv2D
    kernel = filter_of(d, [*w.window, channels, filters])
    y = op(
        input=fed(d, w.input_shape(channels)),
        filter=kernel,
        dilations=w.per_axis(w.dilations),
        **w.attributes(),
    )
    return finished(d, y, y.shape[-1])


@converted("TRANSPOSE_CONV", modes=(*INTEGER_MODES, "dynamic"))
def transposed_convolution(d):
    w, outputs = window_for(d), q.channels(d)
    inputs = channels_for(d, np.prod(w.window) * outputs)
    kernel = filter_of(d, [*w.window, outputs, inputs])
    x = fed(d, w.output_shape(inputs))
    return finished(
        d, tf.nn.conv2d_transpose(x, kernel, w.input_shape(outputs), w.strides, w.padding), outputs
    )


@converted("FULLY_CONNECTED", modes=(*INTEGER_MODES, "dynamic"))
def dense(d):
    units = q.channels(d)
    depth = channels_for(d, units)
    d.tolerance = 0
    x = fed(d, [*d.shape(1, 2, limit=20), depth])
    return finished(d, x @ filter_of(d, [depth, units]), units)


@converted("BATCH_MATMUL", modes=INTEGER_MODES)
def batch_matmul(d):
    batches, depth = d.shape(1, 2, limit=6), q.channels(d)
    a, b = fed(d, [*batches, d.size(), depth]), fed(d, [*batches, d.size(), depth])
    return tf.matmul(a, b, transpose_b=True)


BINARY = {
    "ADD": tf.add,
    "SUB": tf.subtract,
    "MUL": tf.multiply,
    "MAXIMUM": tf.maximum,
    "MINIMUM": tf.minimum,
}


@converted(*BINARY, modes=INTEGER_MODES)
def binary(d):
    shape = [*d.shape(0, 3, limit=100), q.channels(d)]
    x, other = fed(d, shape), d.broadcastable(shape)
    return BINARY[d.name](x, fed(d, other) if d.chance(0.7) else d.constant(other, -2, 2))


@converted("SQUARED_DIFFERENCE", "LESS", "GREATER_EQUAL", "NOT_EQUAL", modes=("int8",))
def binary_of_bytes(d):
    op = {
        "SQUARED_DIFFERENCE": tf.math.squared_difference,
        "LESS": tf.less,
        "GREATER_EQUAL": tf.greater_equal,
        "NOT_EQUAL": tf.not_equal,
    }[d.name]
    return op(*(fed(d, shape) for shape in d.broadcast_shapes()))


UNARY = {
    "ABS": tf.abs,
    "EXP": tf.exp,
    "LEAKY_RELU": tf.nn.leaky_relu,
    "LOGISTIC": tf.sigmoid,
    "RELU": tf.nn.relu,
    "RELU6": tf.nn.relu6,
    "SOFTMAX": tf.nn.softmax,
    "TANH": tf.tanh,
}
UNARY_OF_BYTES = {
    "GELU": tf.nn.gelu,
    "HARD_SWISH": lambda x: x * tf.nn.relu6(x + 3) * (1 / 6),
    "L2_NORMALIZATION": lambda x: tf.nn.l2_normalize(x, x.shape.rank - 1),
    "LOG_SOFTMAX": tf.nn.log_softmax,
}


@converted(*UNARY, modes=INTEGER_MODES)
@converted(*UNARY_OF_BYTES, modes=("int8", "uint8"))
def unary(d):
    return (UNARY | UNARY_OF_BYTES)[d.name](fed(d, [d.integer(1, 9), q.channels(d)]))


@converted("LOG", "RSQRT", modes=("int8", "int16x8"))
def unary_of_positives(d):
    x = fed(d, [d.integer(1, 9), q.channels(d)], 0.05, 2 ** d.real(0, 4))
    return tf.math.log(x) if d.name == "LOG" else tf.math.rsqrt(x)


@converted("AVERAGE_POOL_2D", "MAX_POOL_2D", modes=INTEGER_MODES)
def pool(d):
    w = window_for(d)
    op = tf.nn.max_pool2d if d.name == "MAX_POOL_2D" else tf.nn.avg_pool2d
    return op(fed(d, w.input_shape(q.channels(d))), w.window, w.strides, w.padding)


@converted("MEAN", "SUM", "REDUCE_MAX", modes=INTEGER_MODES)
def reduction(d):
    op = {"MEAN": tf.reduce_mean, "SUM": tf.reduce_sum, "REDUCE_MAX": tf.reduce_max}[d.name]
    return op(image(d), [1, 2] if d.flag() else d.axes(4), keepdims=d.flag())


@converted("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR", modes=INTEGER_MODES)
def resize(d):
    method = "bilinear" if d.name == "RESIZE_BILINEAR" else "nearest"
    return tf.image.resize(image(d), [d.integer(1, 28), d.integer(1, 28)], method)


def conv(d, x, filters, size=1, stride=1):
    kernel = filter_of(d, [size, size, x.shape[-1], filters])
    return tf.nn.conv2d(x, kernel, stride, "SAME") + d.constant([filters], -0.2, 0.2)


def depthwise(d, x, stride=1):
    size, channels = d.choice([3, 3, 5]), x.shape[-1]
    padding = "SAME"
    if stride == 2 and d.flag():  # as Keras's MobileNets pad
        before, after = size // 2 - d.integer(0, 1), size // 2
        x, padding = tf.pad(x, [[0, 0], [before, after + 1], [before, after + 1], [0, 0]]), "VALID"
    kernel = filter_of(d, [size, size, 1, channels]).reshape([size, size, channels, 1])
    return tf.nn.depthwise_conv2d(x, kernel, [1, stride, stride, 1], padding) + d.constant(
        [channels], -0.2, 0.2
    )


def prelu(d, x):
    return tf.nn.relu(x) + d.constant(x.shape[-1:], -0.5, 0.1) * tf.nn.relu(-x)


def activated(d, x):
    functions = [tf.nn.relu, tf.nn.relu6, tf.nn.silu]
    if d.mode != "int16x8":
        functions += [UNARY_OF_BYTES["HARD_SWISH"], lambda x: prelu(d, x)]
    return d.choice(functions)(x)


def inverted_residual(d, x):
    stride = d.choice([1, 1, 2])
    y = activated(d, depthwise(d, activated(d, conv(d, x, q.channels(d))), stride))
    if d.chance(0.4):
        squeezed = tf.nn.relu(conv(d, tf.reduce_mean(y, [1, 2], keepdims=True), d.size()))
        gate = conv(d, squeezed, y.shape[-1])
        y *= tf.sigmoid(gate) if d.flag() else tf.nn.relu6(gate + 3) * (1 / 6)
    return x + conv(d, y, x.shape[-1]) if stride == 1 else conv(d, y, q.channels(d))


def residual(d, x):
    y = conv(d, tf.nn.relu(conv(d, x, q.channels(d), 3)), x.shape[-1], d.choice([1, 3]))
    return tf.nn.relu(x + y)


def down_and_up(d, x):
    y = tf.nn.relu(conv(d, tf.nn.max_pool2d(x, 2, 2, "SAME"), q.channels(d), 3))
    if d.flag():
        y = tf.image.resize(y, x.shape[1:3])
    else:
        size, filters = d.integer(2, 4), q.channels(d)
        kernel = filter_of(d, [size, size, filters, y.shape[-1]])
        y = tf.nn.conv2d_transpose(y, kernel, [*x.shape[:3], filters], 2, "SAME")
    return conv(d, tf.concat([x, y], 3), q.channels(d), 3)


@converted(modes=INTEGER_MODES)
def network(d):
    x = activated(d, conv(d, image(d, d.choice([1, 3])), q.channels(d), 3, d.integer(1, 2)))
    for _ in range(d.integer(1, 3)):
        x = d.choice([inverted_residual, inverted_residual, residual, down_and_up])(d, x)
    if d.flag():
        return x
    features = tf.reduce_mean(x, [1, 2])
    return tf.nn.softmax(features @ filter_of(d, [x.shape[-1], q.channels(d)]))


@converted(modes=("int8",))
def attention(d):
    tokens, width = d.integer(2, 20), q.channels(d) + 1
    x = fed(d, [1, tokens, width])
    mean = tf.reduce_mean(x, -1, keepdims=True)
    variance = tf.reduce_mean(tf.math.squared_difference(x, mean), -1, keepdims=True)
    normal = (x - mean) * tf.math.rsqrt(variance + 1e-3)
    queries, keys, values = (normal @ filter_of(d, [width, width]) for _ in range(3))
    return x + tf.nn.softmax(tf.matmul(queries, keys, transpose_b=True)) @ values
