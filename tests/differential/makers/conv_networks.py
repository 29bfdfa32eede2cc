"""Convolutions large enough for Winograd's method, sliding windows and chains."""

import numpy as np
import tensorflow as tf

from . import cases
from .fusion import F32, constant

ACTIVATIONS = (
    tf.identity,
    tf.nn.relu,
    tf.nn.relu6,
    tf.nn.elu,
    tf.sigmoid,
    tf.tanh,
    tf.nn.silu,
    tf.nn.gelu,
    lambda x: tf.nn.gelu(x, approximate=True),
    lambda x: tf.nn.leaky_relu(x, -0.3),
    lambda x: x * tf.nn.relu6(x + 3) / 6,
    lambda x: x * tf.tanh(tf.nn.softplus(x)),
    lambda x: tf.tanh(tf.nn.relu(x)),
    lambda x: tf.nn.relu(tf.sigmoid(x) - 0.5),
)


def image(d, channels, largest=24):
    """Its channels are known. At times it holds a NaN."""
    shape = [d.integer(1, 2), d.integer(1, largest), d.integer(1, largest), channels]
    values = d.values(F32, shape)
    if d.chance(0.15):
        values.flat[d.integer(0, values.size - 1)] = np.nan
    x = d.input(values, form=d.choice(["full", "full", "partial"]))
    return tf.ensure_shape(x, [None, None, None, channels])


def finished(d, y):
    if d.chance(0.8):
        y += constant(d, y.shape[-1:])
    return d.choice(ACTIVATIONS)(y)


def conv(d, x, window, filters, stride=1, padding="SAME", dilation=1):
    reach = np.sqrt(3 / (np.prod(window) * x.shape[-1]))
    kernel = constant(d, [*window, x.shape[-1], filters], -reach, reach)
    return tf.nn.conv2d(x, kernel, stride, padding, dilations=dilation)


def depthwise(d, x):
    size, stride = d.choice([3, 3, 3, 5, 7, 4]), d.choice([1, 1, 2])
    dilation = d.choice([1, 1, 2]) if stride == 1 else 1
    kernel = constant(d, [size, size, x.shape[-1], d.choice([1] * 6 + [2])], -2 / size, 2 / size)
    return (
        tf.raw_ops.DepthwiseConv2dNative(
            input=x,
            filter=kernel,
            strides=[1, stride, stride, 1],
            padding="SAME",
        )
        if dilation == 1
        else tf.nn.depthwise_conv2d(x, kernel, [1] * 4, "SAME", dilations=[2, 2])
    )


@cases()
def winograd(d):
    x = image(d, d.choice([16, 24, 33, 64]))
    window = d.choice([(3, 3)] * 4 + [(5, 5), (1, 7), (7, 1), (1, 3), (4, 2), (3, 5)])
    pads = [[0, 0], *d.rng.integers(3, 5, [2, 2]).tolist(), [0, 0]]
    y = conv(d, x, window, d.choice([x.shape[-1], 40, 70]), 1, d.choice(["SAME", "SAME", pads]))
    return finished(d, y + x if y.shape.is_fully_defined() and y.shape == x.shape else y)


@cases()
def few_outputs(d):
    x = image(d, d.choice([1, 8, 19, 40]))
    window = d.choice([(1, 1), (3, 3), (5, 5), (1, 9)])
    return finished(d, conv(d, x, window, d.integer(1, 4), d.integer(1, 2)))


@cases()
def separable_blocks(d):
    """Some of the values between the convolutions have a second use."""
    x = image(d, d.choice([3, 8, 16, 24]), largest=d.choice([12, 60]))
    outputs = []
    if x.shape[-1] == 3:
        x = finished(d, conv(d, x, (3, 3), 16, d.integer(1, 2)))
    for _ in range(d.integer(1, 3)):
        y = finished(d, conv(d, x, (1, 1), d.choice([8, 40, 96, 20]))) if d.flag() else x
        y = finished(d, depthwise(d, y))
        if d.chance(0.1):
            outputs.append(y)
        y = conv(d, y, (1, 1), d.choice([x.shape[-1], x.shape[-1], 24]))
        x = y + x if y.shape.is_fully_defined() and y.shape == x.shape else finished(d, y)
    return [x, *outputs]


@cases()
def activated_matmul(d):
    k = d.choice([5, 40, 700])
    x = d.input(d.values(F32, [d.integer(1, 20), k]), form="full")
    y = tf.matmul(x, constant(d, [k, d.choice([17, 64, 200])], -0.1, 0.1))
    return [finished(d, y), y] if d.chance(0.15) else finished(d, y)


@cases()
def strided_readers(d):
    """A block of a residual network, whose readers may not all skip the same pixels."""
    x = image(d, 6, largest=11)
    window = d.choice([(3, 3), (2, 4), (1, 1)])
    y = finished(d, conv(d, x, window, 4, dilation=d.integer(1, 2)))
    y = tf.nn.relu(conv(d, y, (1, 1), 6) + x)
    stride = d.choice([[2, 2], [2, 2], [3, 1]])
    second = d.choice([((1, 1), stride)] * 4 + [((1, 1), [2, 3]), ((3, 3), stride)])
    outputs = [conv(d, y, (1, 1), 5, stride, d.choice(["SAME", "VALID"]))]
    outputs.append(conv(d, y, second[0], 3, second[1]))
    return [*outputs, y] if d.chance(0.15) else outputs
