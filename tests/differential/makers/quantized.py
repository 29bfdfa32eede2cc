"""Fake quantization, and the ops on quantized values, whose integers must match exactly."""

import numpy as np
import tensorflow as tf

from . import cases

LEVELS = (tf.quint8, tf.qint8, tf.quint16, tf.qint16, tf.qint32)
MODES = ("MIN_COMBINED", "MIN_FIRST", "SCALED")


def bounds(d, shape=(), dtype=tf.float32):
    """A range that mostly holds zero."""
    low = d.values(dtype, shape, *d.choice([(-4, 0), (-4, 0), (0, 0), (0, 1)]))
    high = np.maximum(low, 0) + d.values(dtype, shape, 0.5, 8)
    return d.input(low, dtype), d.input(high, dtype)


def whole_or_axis(d, shape):
    """An axis, and the shape of the bounds that go with it."""
    axis = d.integer(0, len(shape) - 1) if shape and d.flag() else -1
    return axis, [] if axis == -1 else [shape[axis]]


def images(d, dtype):
    return d.tensor(dtype, [d.integer(1, 2), d.integer(3, 9), d.integer(3, 9), d.size(False)])


def window(d):
    stride = d.integer(1, 5)
    return {"strides": [1, stride, stride, 1], "padding": d.choice(["SAME", "VALID"])}


@cases("FakeQuantWithMinMaxArgs", "FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel")
def fake_quant(d, op):
    shape = d.shape(1, 4)
    if d.name.endswith("Args"):
        low, high = d.choice([(-6.0, 6.0), (d.real(-3, 0.5), d.real(1, 3))])
    else:
        low, high = bounds(d, shape[-1:] if "Channel" in d.name else [])
    x = d.tensor(tf.float32, shape, -7, 7, special=True, ties=True)
    bits = d.choice([8, d.integer(2, 16)])
    d.tolerance = 1e-6
    return op(inputs=x, min=low, max=high, num_bits=bits, narrow_range=d.flag())


@cases("QuantizeAndDequantize", "QuantizeAndDequantizeV2")
@cases("QuantizeAndDequantizeV3", "QuantizeAndDequantizeV4")
def round_trip(d, op):
    dtype, shape = d.dtype((tf.float32, tf.float64)), d.shape(empty=False)
    x, bits = d.tensor(dtype, shape, ties=True), d.choice([8, d.integer(2, 12)])
    common = {"signed_input": d.flag(), "range_given": d.flag()}
    if d.name == "QuantizeAndDequantize":
        d.old_version(21)
        return op(input=x, num_bits=bits, input_min=-1.5, input_max=d.real(0.5, 3), **common)
    axis, bounds_shape = whole_or_axis(d, shape)
    low, high = bounds(d, bounds_shape, dtype)
    if d.name.endswith("V3"):
        common["num_bits"] = d.index(bits, tf.int32)
    else:
        common |= {"num_bits": bits, "round_mode": d.choice(["HALF_TO_EVEN", "HALF_UP"])}
    return op(input=x, input_min=low, input_max=high, axis=axis, narrow_range=d.flag(), **common)


@cases("QuantizeV2")
def quantize(d, op):
    shape, mode = d.shape(empty=False), d.choice(MODES)
    axis, bounds_shape = whole_or_axis(d, shape)
    low, high = bounds(d, bounds_shape)
    # TensorFlow's other modes overflow at the top of qint32's range.
    dtype = d.dtype(LEVELS if mode == "MIN_FIRST" else LEVELS[:-1])
    return op(
        input=d.tensor(tf.float32, shape, -5, 5, ties=True),
        min_range=low,
        max_range=high,
        T=dtype,
        mode=mode,
        round_mode="HALF_TO_EVEN" if mode == "SCALED" and d.flag() else "HALF_AWAY_FROM_ZERO",
        narrow_range=d.flag(),
        axis=axis,
        ensure_minimum_range=d.choice([0.01, 0.0, 2.0]),
    )


@cases("Dequantize")
def dequantize(d, op):
    shape = d.shape(empty=False)
    axis, bounds_shape = whole_or_axis(d, shape)
    low, high = bounds(d, bounds_shape)
    return op(
        input=d.tensor(d.dtype(LEVELS), shape),
        min_range=low,
        max_range=high,
        mode=d.choice(MODES),
        narrow_range=d.flag(),
        axis=axis,
        dtype=d.choice(4 * [tf.float32] + [tf.bfloat16]),
    )


@cases("Requantize", "RequantizationRange", "QuantizeDownAndShrinkRange")
def requantize(d, op):
    reach, used = d.real(1e3, 1e5), d.choice([10**4, 10**6, 2**31])
    arguments = {
        "input": d.tensor(tf.qint32, d.shape(empty=False), -used, used),
        "input_min": d.input(-reach, tf.float32),
        "input_max": d.input(reach, tf.float32),
    }
    if d.name == "Requantize":
        arguments["requested_output_min"], arguments["requested_output_max"] = bounds(d)
    if d.name != "RequantizationRange":
        arguments["out_type"] = tf.quint8
    return op(**arguments)


def ranges(d, *names):
    pairs = [zip((f"min_{name}", f"max_{name}"), bounds(d), strict=True) for name in names]
    return {key: bound for pair in pairs for key, bound in pair}


@cases("QuantizedAdd", "QuantizedMul")
def arithmetic(d, op):
    shape = d.shape(empty=False)
    shapes = d.rng.permutation([0, d.integer(0, len(shape))])
    x, y = (d.tensor(tf.quint8, shape[first:]) for first in shapes)
    return op(x=x, y=y, **ranges(d, "x", "y"))


@cases("QuantizedBiasAdd")
def bias_add(d, op):
    dtype, shape = d.dtype(LEVELS[:2]), d.shape(2, 4, empty=False)
    x, bias = d.tensor(dtype, shape), d.tensor(dtype, shape[-1:])
    return op(input=x, bias=bias, out_type=tf.qint32, **ranges(d, "input", "bias"))


@cases("QuantizedMatMul")
def matmul(d, op):
    m, k, n = d.size(False), d.choice([d.size(False), 700]), d.size(False)
    transpose_a, transpose_b = d.flag(), d.flag()
    a = d.tensor(tf.quint8, [k, m] if transpose_a else [m, k])
    b = d.tensor(tf.quint8, [n, k] if transpose_b else [k, n])
    return op(a=a, b=b, transpose_a=transpose_a, transpose_b=transpose_b, **ranges(d, "a", "b"))


@cases("QuantizedConv2D")
def conv(d, op):
    channels = d.size(False)
    x = d.tensor(tf.quint8, [d.integer(1, 2), d.integer(3, 9), d.integer(3, 9), channels])
    weights = d.tensor(tf.quint8, [d.integer(1, 3), d.integer(1, 3), channels, d.size(False)])
    return op(input=x, filter=weights, **window(d), **ranges(d, "input", "filter"))


@cases("QuantizedMaxPool", "QuantizedAvgPool")
def pool(d, op):
    size = [1, d.integer(1, 3), d.integer(1, 3), 1]
    return op(input=images(d, d.dtype(LEVELS[:2])), ksize=size, **window(d), **ranges(d, "input"))


@cases("QuantizedRelu", "QuantizedRelu6")
def relu(d, op):
    dtype = d.dtype((tf.quint8, tf.qint32))
    return op(features=d.tensor(dtype, d.shape()), out_type=dtype, **ranges(d, "features"))


@cases("QuantizedReshape")
def reshape(d, op):
    low, high = bounds(d)
    x = d.tensor(d.dtype((tf.quint8, tf.qint32)), [2, d.size(False), 3])
    return op(tensor=x, shape=d.index([-1, 6], tf.int32), input_min=low, input_max=high)


@cases("QuantizedResizeBilinear")
def resize(d, op):
    low, high = bounds(d)
    mode = d.choice([{}, {"align_corners": True}, {"half_pixel_centers": True}])
    x = images(d, d.dtype((tf.quint8, tf.qint32, tf.float32)))
    size = d.index([d.integer(1, 12), d.integer(1, 12)], tf.int32)
    return op(images=x, size=size, min=low, max=high, **mode)


@cases("QuantizedConcat")
def concat(d, op):
    dtype, shape = d.dtype((tf.quint8, tf.qint32)), d.shape(1, 3, empty=False)
    axis, count = d.integer(0, len(shape) - 1), d.integer(2, 4)
    shapes = [[*shape[:axis], d.size(False), *shape[axis + 1 :]] for _ in range(count)]
    shared = bounds(d)
    lows, highs = zip(*(shared if d.flag() else bounds(d) for _ in shapes), strict=True)
    values = [d.tensor(dtype, part) for part in shapes]
    return op(concat_dim=d.index(axis, tf.int32), values=values, input_mins=lows, input_maxes=highs)


@cases("QuantizedInstanceNorm")
def instance_norm(d, op):
    """The order of a float sum can move a quantized value by one, so the mean error counts."""
    low, high = bounds(d)
    given = {"output_range_given": True, "given_y_min": -1.5, "given_y_max": 2.0}
    d.mean_tolerance = 1e-4
    return op(x=images(d, tf.quint8), x_min=low, x_max=high, **(given if d.flag() else {}))


@cases("QuantizedBatchNormWithGlobalNormalization")
def batch_norm(d, op):
    shape = d.shape(rank=4, empty=False)
    arguments = {}
    for name in ("t", "m", "v", "beta", "gamma"):
        arguments[name] = d.tensor(tf.quint8, shape if name == "t" else shape[-1:])
        arguments[f"{name}_min"], arguments[f"{name}_max"] = (
            (0.0, 3.0) if name == "v" else bounds(d)
        )
    return op(
        out_type=tf.qint32, variance_epsilon=0.1, scale_after_normalization=d.flag(), **arguments
    )
