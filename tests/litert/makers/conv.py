"""Convolutions, pools and matrix products."""

import numpy as np
import tensorflow as tf

from ...differential.makers.conv import draw_window
from ..writer import options
from . import converted, written

FLOAT_MODES = ("float", "float16")
FUSED_ACTIVATIONS = (tf.identity, tf.nn.relu, tf.nn.relu6, lambda x: tf.clip_by_value(x, -1, 1))


def window_for(d, rank=2, **choices):
    window = draw_window(d, rank, **choices)
    window.batch = max(window.batch, 1)
    return window


def finished(d, x, channels):
    """With a bias and an activation, at times, which the converter fuses."""
    return d.choice(FUSED_ACTIVATIONS)(x + d.constant([channels]) if d.chance(0.7) else x)


def weights(d, shape):
    return d.input(d.constant(shape), form="constant" if d.chance(0.8) else "full")


@converted("CONV_2D", "DEPTHWISE_CONV_2D", "CONV_3D", modes=FLOAT_MODES)
def convolution(d):
    is_depthwise, rank = d.name == "DEPTHWISE_CONV_2D", 3 if d.name == "CONV_3D" else 2
    w = window_for(d, rank, dilate=True, square=is_depthwise)
    groups = d.integer(2, 4) if d.name == "CONV_2D" and d.chance(0.3) else 1
    channels = d.size()
    filters = d.choice([1, 1, 2, 3]) if is_depthwise else groups * d.size()
    shape = w.input_shape(groups * channels)
    x = d.input(d.values(tf.float32, shape), form="full" if groups > 1 else None)
    op = {
        "CONV_2D": tf.raw_ops.Conv2D,
        "CONV_3D": tf.raw_ops.Conv3D,
        "DEPTHWISE_CONV_2D": tf.raw_ops.DepthwiseConv2dNative,
    }[d.name]
    kernel = weights(d, [*w.window, channels, filters])
    y = op(input=x, filter=kernel, dilations=w.per_axis(w.dilations), **w.attributes())
    return finished(d, y, filters * channels if is_depthwise else filters)


@converted("AVERAGE_POOL_2D", "MAX_POOL_2D")
def pool(d):
    w = window_for(d)
    op = tf.nn.max_pool2d if d.name == "MAX_POOL_2D" else tf.nn.avg_pool2d
    y = op(d.tensor(tf.float32, w.input_shape(d.size())), w.window, w.strides, w.padding)
    return d.choice(FUSED_ACTIVATIONS)(y)


@written("L2_POOL_2D")
def l2_pool(d, m):
    w = window_for(d)
    table = options(
        "Pool2D",
        padding=int(w.padding == "VALID"),
        strideH=w.strides[0],
        strideW=w.strides[1],
        filterHeight=w.window[0],
        filterWidth=w.window[1],
        fusedActivationFunction=d.integer(0, 3),
    )
    return m.op(d.name, [m.input(d.values(tf.float32, w.input_shape(d.size())))], table=table)


@converted("TRANSPOSE_CONV", "CONV_3D_TRANSPOSE", modes=FLOAT_MODES)
def transposed(d):
    rank = 2 if d.name == "TRANSPOSE_CONV" else 3
    w = window_for(d, rank)
    channels, filters = d.size(), d.size()
    x = d.tensor(tf.float32, w.output_shape(filters))
    kernel = weights(d, [*w.window, channels, filters])
    sizes = d.index(w.input_shape(channels), tf.int32)
    op = tf.raw_ops.Conv2DBackpropInput if rank == 2 else tf.raw_ops.Conv3DBackpropInputV2
    return finished(
        d, op(input_sizes=sizes, filter=kernel, out_backprop=x, **w.attributes()), channels
    )


@written("Convolution2DTransposeBias")
def mediapipe_transposed(d, m):
    d.delegates = True
    is_same, channels, filters = d.flag(), d.size(), d.size()
    sizes, strides = [d.integer(1, 6), d.integer(1, 6)], [d.integer(1, 3), d.integer(1, 3)]
    window = np.array([stride + d.integer(0, 2) for stride in strides])
    area = np.multiply(sizes, strides) + (0 if is_same else window - strides)
    x = m.input(d.values(tf.float32, [1, *sizes, channels]))
    kernel = m.constant(d.constant([filters, *window, channels]))
    table = np.array([1 if is_same else 2, strides[1], strides[0]], np.int32).tobytes()
    y = m.tensor(shape=[1, *area, filters])
    return m.op(d.name, [x, kernel, m.constant(d.constant([filters]))], y, table)


@converted("FULLY_CONNECTED", modes=FLOAT_MODES)
def dense(d):
    shape, units = d.shape(2, 4, limit=600), d.size()
    x = d.tensor(tf.float32, shape)
    return finished(d, tf.matmul(x, d.constant([shape[-1], units])), units)


@converted("DENSIFY", modes=["sparse"])
def pruned(d):
    depth, units = 4 * d.integer(4, 12), 4 * d.integer(4, 12)
    kernel = d.constant([depth, units]) * (d.constant([depth, units]) > 0.7)
    return tf.nn.conv2d(d.tensor(tf.float32, [1, 3, 3, depth]), kernel[None, None], 1, "SAME")


@converted("DEQUANTIZE", modes=["float16"])
def half_constant(d):
    shape = d.shape(1, 3)
    return d.tensor(tf.float32, shape) * d.constant(shape)


@written("FULLY_CONNECTED")
def flattening_dense(d, m):
    shape, units, keeps_rank = d.shape(1, 4, limit=600), d.size(), d.flag()
    depth = np.prod(shape[-1 if keeps_rank else d.integer(0, len(shape) - 1) :])
    x = m.input(d.values(tf.float32, shape))
    kernel = (m.input if d.chance(0.2) else m.constant)(d.constant([units, depth]))
    bias = m.constant(d.constant([units])) if d.flag() else None
    activation = d.integer(0, 3)
    table = options("FullyConnected", keepNumDims=keeps_rank, fusedActivationFunction=activation)
    return m.op(d.name, [x, kernel, bias], table=table, version=6)


@converted("BATCH_MATMUL")
def batch_matmul(d):
    rows, depth, columns, adjoint_a, adjoint_b = d.size(), d.size(), d.size(), d.flag(), d.flag()
    batch_a, batch_b = d.broadcast_shapes(min_rank=1, max_rank=3, limit=12)
    a = d.tensor(tf.float32, batch_a + [rows, depth][:: -1 if adjoint_a else 1])
    b = d.tensor(tf.float32, batch_b + [depth, columns][:: -1 if adjoint_b else 1])
    return tf.raw_ops.BatchMatMulV2(x=a, y=b, adj_x=adjoint_a, adj_y=adjoint_b)
