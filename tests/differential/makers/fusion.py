"""Graphs of several ops that the optimiser should fuse, and near misses that it must not."""

import numpy as np
import tensorflow as tf

from . import cases

F32 = tf.float32


def constant(d, shape, low=-1.5, high=1.5):
    return tf.constant(d.values(F32, shape, low, high))


def fed(d, shape, **options):
    """Its channels are mostly known, as they are in real models."""
    form = d.choice(["full", "full", "full", "partial", "unknown"])
    return d.input(d.values(F32, shape, **options), form=form)


def operand_shape(d, shape):
    """Mostly one value for each channel, but at times a shape that only looks like that."""
    channels = shape[-1]
    options = [[channels]] * 4 + [[], [1], [1, channels], shape, d.broadcastable(shape)]
    options += [[shape[-2], 1], [1] * len(shape) + [channels]]
    return d.choice(options)


def arithmetic(d, x, shape):
    op = d.choice([tf.add, tf.add, tf.multiply, tf.multiply, tf.subtract, tf.divide])
    if op is tf.divide:
        return x / (constant(d, operand_shape(d, shape), 0.5, 2) * d.choice([1, -1]))
    other = constant(d, operand_shape(d, shape))
    return op(x, other) if d.chance(0.7) else op(other, x)


def clamp(d, x, shape):
    bound = constant(d, d.choice([[], [], [], [1], shape[-1:]]), -3, 3)
    options = [
        lambda: tf.nn.relu(x),
        lambda: tf.nn.relu6(x),
        lambda: tf.maximum(x, bound),
        lambda: tf.minimum(bound, x),
        lambda: tf.raw_ops.ClipByValue(t=x, clip_value_min=d.real(-2, 1), clip_value_max=1.5),
    ]
    return d.choice(options)()


def residual(d, x, shape):
    other = d.choice(
        [lambda: fed(d, shape), lambda: fed(d, d.broadcastable(shape)), lambda: x, lambda: -x * 3]
    )()
    return d.choice([tf.add, tf.add, tf.subtract])(*[x, other][:: d.choice([1, -1])])


def chain(d, x, shape):
    """The end of some random steps, and some of the values on the way."""
    outputs = []
    for _ in range(d.integer(1, 5)):
        if d.chance(0.12):
            outputs.append(x if d.flag() else tf.tanh(x))
        x = d.choice([arithmetic, arithmetic, arithmetic, clamp, residual])(d, x, shape)
    return [x, *outputs]


def filter_for(d, shape):
    return constant(d, shape) if d.chance(0.85) else d.tensor(F32, shape)


def image_shape(d):
    """Often with equal sizes, so that a bias can broadcast along the wrong axis."""
    size = d.integer(3, 6)
    return [d.integer(1, 2)] + [size if d.flag() else d.integer(3, 9) for _ in range(3)]


def linear_layer(d, x, shape):
    """Any of the ops that take an epilogue, with the shape of its result."""
    in_channels, out_channels = shape[-1], d.choice([shape[-1], shape[-2], d.size(empty=False)])
    kind, size = d.integer(0, 3), d.choice([1, 3])
    if kind == 0:
        y = tf.nn.conv2d(x, filter_for(d, [size, size, in_channels, out_channels]), 1, "SAME")
    elif kind == 1:
        out_channels = in_channels * d.integer(1, 2)
        kernel = filter_for(d, [size, size, in_channels, out_channels // in_channels])
        y = tf.nn.depthwise_conv2d(x, kernel, [1] * 4, "SAME")
    elif kind == 2:
        shape = [shape[0], 2 * shape[1], 2 * shape[2], out_channels]
        y = tf.nn.conv2d_transpose(x, filter_for(d, [3, 2, out_channels, in_channels]), shape, 2)
    else:
        flipped = d.flag()
        kernel = filter_for(
            d, [out_channels, in_channels] if flipped else [in_channels, out_channels]
        )
        y = tf.raw_ops.BatchMatMulV2(x=x, y=kernel, adj_y=flipped)
    return y, [*shape[:-1], out_channels]


@cases()
def epilogue(d):
    shape = image_shape(d)
    return chain(d, *linear_layer(d, fed(d, shape), shape))


@cases()
def nan_through_clamps(d):
    values = d.values(F32, [d.integer(1, 9), 5])
    values[0, 0] = d.choice([np.nan, np.inf, -np.inf])
    shape = [len(values), d.size(empty=False)]
    y = tf.matmul(d.input(values, form="full"), constant(d, [5, shape[1]]))
    return clamp(d, clamp(d, y + constant(d, shape[1:]), shape), shape)


@cases()
def infinite_scale(d):
    scale = d.values(F32, [6])
    scale[:2] = d.choice([np.inf, 0.0]), -0.0
    y = tf.matmul(fed(d, [3, 7]), constant(d, [7, 6]))
    return d.choice([tf.multiply, tf.divide])(y, scale)


@cases()
def two_branches(d):
    """Both operands of the sum are convolutions or matmuls, and they may share a filter."""
    shape = image_shape(d)
    x = fed(d, shape)
    kernels = [constant(d, [3, 3, shape[-1], shape[-1]]) for _ in range(2)]
    sources = [x, d.choice([x, tf.tanh(x)])]
    branches = [chain(d, tf.nn.conv2d(s, d.choice(kernels), 1, "SAME"), shape) for s in sources]
    return chain(d, branches[0][0] + branches[1][0], shape) + branches[0][1:] + branches[1][1:]


@cases()
def scale_before_pool(d):
    shape = image_shape(d)
    y, shape = linear_layer(d, fed(d, shape), shape)
    y = tf.nn.max_pool2d(y * constant(d, shape[-1:]), 2, 1, "SAME")
    return chain(d, y, shape)


@cases()
def padding(d):
    shape = image_shape(d)
    pads = [[d.integer(0, 3) * (0 < axis < 3 or d.chance(0.1)) for _ in "ab"] for axis in range(4)]
    x = tf.pad(fed(d, shape), pads, constant_values=d.choice([0, 0, 0, 1.5]))
    stride, mode = d.integer(1, 2), d.choice(["VALID", "VALID", "SAME"])
    if d.flag():
        y = tf.nn.conv2d(x, filter_for(d, [3, 2, shape[3] + sum(pads[3]), 5]), stride, mode)
    else:
        y = d.choice([tf.nn.max_pool2d, tf.nn.avg_pool2d])(x, d.integer(1, 3), stride, mode)
    return [y, x] if d.chance(0.2) else y


@cases()
def dilation(d):
    """As tf.nn.atrous_conv2d builds it, at times with crops, strides or blocks that differ."""
    block = np.array([d.integer(1, 3), d.integer(2, 3)])
    pads = d.rng.integers(0, 3, [2, 2])
    sizes = block * d.rng.integers(5, 8, 2) - pads.sum(1)
    x = tf.space_to_batch(fed(d, [d.integer(1, 2), *sizes, 4]), block, pads)
    stride, mode = d.choice([(1, "VALID")] * 4 + [(2, "VALID"), (1, "SAME")])
    conv = d.choice([tf.nn.conv2d, tf.nn.depthwise_conv2d])
    y = conv(x, filter_for(d, [3, 2, 4, 2]), [1, stride, stride, 1], mode)
    crops = d.rng.integers(0, (pads if d.chance(0.8) else 1) + 1, [2, 2])
    return tf.nn.relu(tf.batch_to_space(y, block if d.chance(0.9) else block[::-1], crops))


@cases()
def conv_1d(d):
    shape = [d.integer(1, 2), d.integer(8, 20), d.size(empty=False)]
    x, rate, out_channels = fed(d, shape), d.integer(1, 3), d.size(empty=False)
    x.set_shape([None, shape[1] if d.flag() else None, shape[2]])
    kernel = filter_for(d, [3, shape[2], out_channels])
    if d.flag():
        y = tf.nn.conv1d(
            tf.pad(x, [[0, 0], [2 * rate, 0], [0, 0]]), kernel, 1, "VALID", "NWC", rate
        )
    else:
        y = tf.nn.convolution(
            x, tf.ensure_shape(kernel, [3, shape[2], out_channels]), 1, "SAME", None, rate
        )
    return chain(d, y, [*shape[:2], out_channels])


def channels_first_step(d, x, earlier):
    shape, axis = x.shape.as_list(), d.choice([1, 1, -3, 2, 3, 0])
    pads = d.rng.integers(0, 2, [4, 2])
    twins = [value for value in earlier if value.shape == x.shape]
    options = [
        lambda: tf.nn.bias_add(x, constant(d, shape[1:2]), "NCHW"),
        lambda: x * constant(d, d.broadcastable(shape)),
        lambda: x + d.choice(twins),
        lambda: x - d.input(d.values(F32, d.broadcastable(shape)), form="full"),
        lambda: d.choice([tf.nn.relu, tf.sigmoid, tf.nn.softmax])(x),
        lambda: tf.concat([x, d.choice(twins)], axis),
        lambda: tf.split(x, [shape[axis] // 2, -1], axis)[1],
        lambda: tf.pad(x, pads),
        lambda: tf.slice(x, [0, shape[1] // 2, 0, 0], [-1, -1, 1, -1]),
        lambda: x * tf.reduce_mean(x, d.axes(4), keepdims=True),
        lambda: tf.expand_dims(tf.reduce_max(x, axis), d.choice([axis, d.axis(4)])),
        lambda: tf.expand_dims(tf.squeeze(tf.reduce_sum(x, axis, keepdims=True), axis), axis),
        lambda: tf.transpose(x, d.rng.permutation(4)),
        lambda: tf.cumsum(x, axis),
        lambda: channels_first_conv(d, x),
        lambda: channels_first_conv(d, x),
    ]
    return d.choice(options)()


def channels_first_conv(d, x):
    kernel = constant(d, [3, 3, x.shape[1], d.integer(2, 6)], -0.5, 0.5)
    y = tf.nn.conv2d(tf.transpose(x, [0, 2, 3, 1]), kernel, 1, "SAME")
    return tf.transpose(y, [0, 3, 1, 2])


@cases()
def channels_first(d):
    values = [channels_first_conv(d, d.input(d.values(F32, image_shape(d)), form="full"))]
    for _ in range(d.integer(2, 7)):
        values.append(channels_first_step(d, values[-1], values))
    return [values[-1], d.choice(values)]


@cases()
def channels_first_shape(d):
    shape = image_shape(d)
    y = tf.nn.relu(tf.transpose(fed(d, shape), [0, 3, 1, 2]))
    return tf.shape(y), tf.reduce_mean(y, [2, 3])
