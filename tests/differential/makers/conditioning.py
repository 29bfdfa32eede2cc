"""Graphs in which a change of rounding shows: rough inputs, and ops that magnify small errors."""

import numpy as np
import tensorflow as tf

from . import cases
from .conv_networks import ACTIVATIONS, conv
from .fusion import F32, constant

WINDOWS = [(3, 3)] * 4 + [(5, 5), (1, 7), (7, 1), (1, 3), (4, 2)]


def image_shape(d, channels):
    return [1, d.integer(14, 26), d.integer(14, 26), channels]


def rough_image(d, channels, low=-3):
    return d.input(d.rough_values(image_shape(d, channels), low), form="full")


@cases()
def rough_convolution(d):
    """Nothing follows that would keep Winograd's method away, so its own guard is tested."""
    d.each_element = True
    x = rough_image(d, d.choice([16, 24, 33, 64]))
    y = conv(d, x, d.choice(WINDOWS), d.choice([32, 40, 64]), dilation=d.choice([1, 1, 2]))
    if d.flag():
        y += constant(d, y.shape[-1:])
    return d.choice(ACTIVATIONS[:3])(y)


@cases()
def channels_of_unlike_sizes(d):
    """A feature that was never normalised is large everywhere, and has small weights."""
    d.each_element = True
    values = d.rough_values(image_shape(d, 32))
    kernel = d.values(F32, [3, 3, 32, 32], -0.1, 0.1)
    values[..., 0], kernel[:, :, 0] = 1e7, kernel[:, :, 0] * 1e-7
    return tf.nn.conv2d(d.input(values, form="full"), kernel, 1, "SAME")


@cases()
def masked_convolution(d):
    """Its filter ignores the later pixels, or the other group of channels."""
    d.each_element = True
    kernel = d.values(F32, [3, 3, 32, 32], -0.1, 0.1)
    values = d.rough_values(image_shape(d, 32))
    if d.flag():
        kernel[2] = kernel[1, 1:] = 0
    else:
        kernel[:, :, :16, 16:] = kernel[:, :, 16:, :16] = 0
        values[..., :16] = d.values(F32, values[..., :16].shape)
    return tf.nn.conv2d(d.input(values, form="full"), kernel, 1, "SAME")


@cases()
def causal_convolution(d):
    """Huge values follow the steps that are asked for."""
    steps, dilation = d.integer(90, 140), d.choice([1, 1, 2, 4])
    now, size = d.integer(40, steps - 9), d.choice([3, 3, 4, 5, 7])
    values = d.values(F32, [1, steps, 64])
    values[:, now:] *= 1e6
    x = tf.pad(d.input(values, form="full"), [[0, 0], [(size - 1) * dilation, 0], [0, 0]])
    y = tf.nn.convolution(x, constant(d, [size, 64, 64], -0.1, 0.1), dilations=dilation)
    return d.choice([tf.identity, tf.tanh])(y)[:, :now]


@cases()
def pole_after_convolution(d):
    d.each_element = True
    x = rough_image(d, 32, low=0)
    kernel = constant(d, [*d.choice(WINDOWS), 32, 32], 0.01, 0.1)

    def average(image):
        return tf.nn.conv2d(image, kernel, 1, "SAME")

    options = [
        lambda: tf.sqrt(average(x * x)),
        lambda: tf.math.rsqrt(average(x) + 1e-12),
        lambda: tf.math.log(average(average(x)) + 1e-20),
        lambda: average(x) / (average(tf.sign(x)) + 1e-8),
        lambda: tf.pow(average(x), 0.3),
    ]
    return d.choice(options)()


STEPS = (
    lambda y: tf.cast(y, tf.int32),
    tf.floor,
    tf.math.ceil,
    tf.round,
    lambda y: tf.sign(y - 3),
    lambda y: y > 2,
    lambda y: y >= 1,
    lambda y: tf.equal(y, 0),
    lambda y: y % 2,
    lambda y: tf.where(y < 4, y, 0.0) > 0,
)


def flat_patches(d, shape, highest):
    """Whole numbers, in patches of one value."""
    patches = d.rng.integers(0, highest + 1, [shape[0], 4, 4, *shape[3:]])
    rows, columns = (np.arange(size) * 4 // size for size in shape[1:3])
    return patches[:, rows][:, :, columns].astype(np.float32)


def through_data_movement(d, y):
    """Ops that keep the values, which an analysis has to see through."""
    options = [
        lambda: y,
        lambda: y,
        lambda: tf.transpose(tf.nn.relu(y), [0, 3, 1, 2]),
        lambda: tf.concat([y, y[..., :1]], -1),
        lambda: tf.cond(d.input(True, form="full"), lambda: y, lambda: -y),
        lambda: tf.while_loop(lambda i, _: i < 2, lambda i, z: (i + 1, -z), [0, y])[1],
    ]
    return d.choice(options)()


@cases()
def step_after_count(d):
    """Sums of small whole numbers are exact in TensorFlow, whatever their order."""
    d.tolerance = 0
    channels = d.choice([16, 32])
    x = d.input(flat_patches(d, image_shape(d, channels), 1), form="full")
    for _ in range(d.integer(1, 2)):
        kernel = d.rng.integers(d.choice([-1, 0, -9]), 2, [*d.choice(WINDOWS), channels, channels])
        x = tf.nn.conv2d(x, kernel.astype(np.float32), 1, "SAME")
    return d.choice(STEPS)(through_data_movement(d, x))


@cases()
def step_after_scaled_sum(d):
    """A box filter or a sum of channels, and then constants that the optimiser must not fold in."""
    d.tolerance, d.optimised = 0, True
    size = d.choice([3, 3, 5, 7])
    x = d.input(flat_patches(d, image_shape(d, size * size), 255), form="full")
    if d.flag():
        y = tf.nn.depthwise_conv2d(x, tf.ones([size, size, size * size, 1]), [1] * 4, "SAME")
    else:
        y = tf.matmul(x, tf.ones([size * size, 4]))
    options = [
        lambda: y / (size * size),
        lambda: y * (1 / size),
        lambda: y / size + 0.5,
        lambda: y * 0.1 - 0.3,
        lambda: tf.nn.relu6(y / 64 + 3) / 6 * 255,
    ]
    return d.choice(STEPS)(through_data_movement(d, d.choice(options)()))


@cases()
def step_after_average(d):
    """The mean of equal whole numbers is that number."""
    d.tolerance = 0
    x = d.input(flat_patches(d, [1, 28, 28, d.choice([3, 16])], 255), form="full")
    size = d.choice([3, 5, 7])
    options = [
        lambda: tf.nn.avg_pool2d(x, size, 1, d.choice(["SAME", "VALID"])),
        lambda: tf.nn.avg_pool2d(tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]]), size, 2, "VALID"),
        lambda: tf.reduce_mean(x[:, :size, :size], [1, 2]),
        lambda: tf.image.resize(x, [45, 39])[:, :9, :8],
        lambda: tf.nn.conv2d_transpose(x, tf.ones([3, 3, 2, x.shape[-1]]), [1, 56, 56, 2], 2) * 0.1,
    ]
    return d.choice(STEPS)(d.choice(options)())


@cases()
def small_bias_after_exact_sum(d):
    """The sum cancels to zero, and only the bias is left."""
    x = d.input(flat_patches(d, image_shape(d, 8), 9), form="full")
    kernel = np.tile(np.array([-1, 0, 1], np.float32)[:, None, None], [3, 1, 8, 1])
    return 1 / (tf.nn.depthwise_conv2d(x, kernel, [1] * 4, "VALID") + 1e-8)


@cases()
def local_maxima(d):
    """Equal windows give equal sums, so every pixel of a flat patch is a maximum."""
    x = d.input(flat_patches(d, [1, 32, 32, 32], 9), form="full")
    y = conv(d, tf.nn.relu(conv(d, x, (3, 3), 32, padding="VALID")), (1, 1), 8)
    # Only the middle of a patch is flat, and only there is the answer free of rounding.
    return tf.equal(y, tf.nn.max_pool2d(y, 3, 1, "SAME"))[:, 1:5, 1:5]
