"""Trees of elementwise ops on tensors that are large enough to be fused."""

import tensorflow as tf

from . import cases

F32 = tf.float32

# None of them magnifies an error, or has a result that is far smaller than its operands.
UNARY = [
    tf.nn.relu,
    tf.nn.relu6,
    tf.nn.leaky_relu,
    tf.nn.silu,
    tf.nn.gelu,
    tf.sigmoid,
    tf.tanh,
    tf.abs,
    tf.negative,
    lambda x: tf.where(x < 0, 0.2 * x, x),
    lambda x: tf.compat.v1.where(x >= 0, x, -x),
    lambda x: tf.exp(tf.tanh(x)),
    lambda x: tf.raw_ops.ClipByValue(t=x, clip_value_min=-1.0, clip_value_max=2.0),
]
BINARY = [
    tf.add,
    tf.add,
    tf.multiply,
    tf.multiply,
    tf.subtract,
    tf.math.squared_difference,
    lambda a, b: a / (tf.abs(b) + 1),
]
# What these give for NaN depends on the operands' order and TensorFlow's vectors.
EXTREMES = [tf.maximum, tf.minimum]


@cases()
def tree(d):
    channels = d.choice([1, 2, 3, 3, 5, 8, 24, 33, 100, 600, 1500])
    shape = [d.size(), d.integer(1, 3), 2100 // channels + d.integer(1, 9), channels]
    special = d.chance(0.3)
    extra_outputs = []

    def leaf():
        kinds = [shape, shape, [], [channels], [channels], d.broadcastable(shape)]
        return d.tensor(F32, d.choice(kinds), -2, 2, special=special)

    leaves = [d.tensor(F32, shape, -2, 2, special=special)]

    def grow(size):
        if size == 0:
            leaves.append(d.choice(leaves) if d.chance(0.4) else leaf())
            return leaves[-1]
        if d.chance(0.3):
            value = d.choice(UNARY)(grow(size - 1))
        else:
            left = d.choice([0, size - 1, d.integer(0, size - 1)])
            op = d.choice(BINARY if special else BINARY + EXTREMES)
            value = op(grow(left), grow(size - 1 - left))
        if d.chance(0.05):
            d.choice([extra_outputs, leaves]).append(value)
        return value

    return [leaves[0] + grow(d.choice([1, 2, 3, 5, 9, 24])), *extra_outputs]


@cases()
def scale_shift_and_clamp(d):
    channels = d.choice([1, 3, 7, 16, 40, 700])
    x = d.tensor(F32, [d.integer(1, 3), 2100 // channels, channels], special=True)
    y = x * d.tensor(F32, [channels]) + d.tensor(F32, [channels])
    return d.choice([tf.nn.relu, tf.nn.relu6, tf.identity])(y)


@cases()
def gate_before_a_convolution(d):
    batch, channels, size = d.integer(1, 2), d.choice([1, 3, 8, 20]), d.choice([1, 1, 1, 2])
    x = d.input(d.values(F32, [batch, 9, channels + 6, channels]), form="full")
    shapes = [[1, 1, 1, channels], [channels], [batch, 1, 1, channels], [9, 1, 1]]
    gates = d.input(d.values(F32, d.choice(shapes)), form="full")
    gated = x * gates if d.flag() else gates * x
    weights = tf.constant(d.values(F32, [size, size, channels, d.size(empty=False)]))
    y = tf.nn.relu(tf.nn.conv2d(gated, weights, d.integer(1, 2), "SAME") + 1)
    return [y, gated] if d.chance(0.1) else y
