"""Elementwise ops of several operands."""

import numpy as np
import tensorflow as tf

from ..draw import ALL, FLOATS, INEXACT, INTEGERS, NUMBERS, REALS
from . import cases


def pair(d, types, low=None, high=None, **options):
    dtype = d.dtype(types)
    shapes = d.broadcast_shapes(max_rank=5)
    return [d.tensor(dtype, shape, low, high, **options) for shape in shapes]


@cases("Add", "AddV2", "Sub", "Mul", "SquaredDifference", "Maximum", "Minimum")
def arithmetic(d, op):
    x, y = pair(d, NUMBERS, special=True)
    return op(x=x, y=y)


@cases("Add", "Less")
def large_broadcast(d, op):
    """Large enough to be split among threads in the middle of a row."""
    shape = [d.integer(2, 5), d.integer(30, 50), d.integer(30, 50), d.integer(3, 35)]
    return op(x=d.tensor(tf.float32, shape), y=d.tensor(tf.float32, d.broadcastable(shape)))


@cases("Div", "RealDiv", "FloorDiv", "TruncateDiv", "Mod", "FloorMod", "TruncateMod")
def division(d, op):
    dtype = d.dtype(NUMBERS)
    x, y = (d.values(dtype, shape, special=True, ties=True) for shape in d.broadcast_shapes())
    if not dtype.is_floating:
        y = np.where(y == 0, np.ones_like(y), y)
    return op(x=d.input(x, dtype), y=d.input(y, dtype))


@cases("FloorDiv", "TruncateDiv")
def half_division(d, op):
    """Some quotients round up to a whole number before their fraction is dropped."""
    x, y = (d.tensor(tf.bfloat16, [300], 1, high) for high in (6, 2))
    return op(x=x, y=y)


@cases("DivNoNan", "MulNoNan", "Xdivy", "Xlogy", "Xlog1py")
def guarded(d, op):
    dtype = d.dtype(INEXACT)
    x, y = pair(d, [dtype], special=True, ties=not dtype.is_complex)
    return op(x=x, y=y)


@cases("Pow")
def power(d, op):
    dtype = d.dtype(NUMBERS)
    base, exponent = d.broadcast_shapes()
    x = d.tensor(dtype, base, special=True)
    if d.chance(0.3):
        return op(x=x, y=tf.constant(d.integer(1, 4), dtype))
    return op(x=x, y=d.tensor(dtype, exponent, 0 if dtype.is_integer else None, ties=True))


@cases("Atan2")
def atan2(d, op):
    y, x = pair(d, FLOATS, special=True)
    return op(y=y, x=x)


@cases("NextAfter")
def next_after(d, op):
    d.tolerance = 0
    x1, x2 = pair(d, FLOATS[:2], 1, 3, ties=True)
    return op(x1=x1, x2=x2)


@cases("Igamma", "Igammac")
def incomplete_gamma(d, op):
    a, x = pair(d, FLOATS[:2], -0.5, d.choice([3, 30]), ties=True)
    return op(a=a, x=x)


@cases("Polygamma")
def polygamma(d, op):
    dtype = d.dtype(FLOATS[:2])
    orders, shape = d.broadcast_shapes()
    a = d.input(d.values(tf.int32, orders, 0, 4), dtype)
    return op(a=a, x=d.tensor(dtype, shape, 0.5, 20))


@cases("Zeta")
def zeta(d, op):
    x, q = pair(d, FLOATS[:2], d.choice([0.5, -2]), 6, ties=True)
    return op(x=x, q=q)


@cases("Betainc")
def incomplete_beta(d, op):
    dtype, shape = d.dtype(FLOATS[:2]), d.shape()
    a, b = (d.tensor(dtype, d.choice([shape, []]), -0.5, 12) for _ in range(2))
    return op(a=a, b=b, x=d.tensor(dtype, shape, 0, 1, ties=True))


@cases("Less", "LessEqual", "Greater", "GreaterEqual")
def order(d, op):
    x, y = pair(d, REALS, special=True, ties=True)
    return op(x=x, y=y)


@cases("Equal", "NotEqual")
def equality(d, op):
    x, y = pair(d, ALL, -1, 1, special=True, ties=True)
    if d.chance(0.2):
        x, y = d.tensor(x.dtype, [2, 3]), d.tensor(x.dtype, [4])
    return op(x=x, y=y, incompatible_shape_error=d.flag())


@cases("ApproximateEqual")
def approximate_equality(d, op):
    dtype, shape = d.dtype(FLOATS[:2]), d.shape()
    x, y = (d.tensor(dtype, shape, special=True, ties=True) for _ in range(2))
    return op(x=x, y=y, tolerance=d.choice([1e-5, 0.5, 1.3]))


@cases("LogicalAnd", "LogicalOr")
def logical(d, op):
    x, y = pair(d, [tf.bool])
    return op(x=x, y=y)


@cases("BitwiseAnd", "BitwiseOr", "BitwiseXor", "LeftShift", "RightShift")
def bitwise(d, op):
    x, y = pair(d, INTEGERS, -70, 70, special=True)
    return op(x=x, y=y)


@cases("Complex")
def make_complex(d, op):
    real, imag = pair(d, [tf.float32])
    return op(real=real, imag=imag)


@cases("Cross")
def cross(d, op):
    dtype, shape = d.dtype(REALS), [*d.shape(max_rank=2), 3]
    return op(a=d.tensor(dtype, shape), b=d.tensor(dtype, shape))


@cases("AddN", "AccumulateNV2")
def add_n(d, op):
    dtype, shape = d.dtype(NUMBERS), d.shape()
    inputs = [d.tensor(dtype, shape) for _ in range(d.integer(1, 5))]
    return op(inputs=inputs) if d.name == "AddN" else op(inputs=inputs, shape=shape)


@cases("ClipByValue")
def clip(d, op):
    dtype, shape = d.dtype(NUMBERS), d.shape()
    low = d.tensor(dtype, d.choice([[], [], shape]), -3, 0)
    high = d.tensor(dtype, d.choice([[], [], shape]), 0, 3)
    return op(t=d.tensor(dtype, shape, special=True), clip_value_min=low, clip_value_max=high)


@cases("Select")
def select(d, op):
    dtype, shape = d.dtype(ALL), d.shape()
    condition = d.tensor(tf.bool, d.choice([[], shape[:1], shape]))
    return op(condition=condition, x=d.tensor(dtype, shape), y=d.tensor(dtype, shape))


@cases("SelectV2")
def select_broadcast(d, op):
    dtype = d.dtype(ALL)
    condition, t, e = d.broadcast_shapes(3)
    return op(condition=d.tensor(tf.bool, condition), t=d.tensor(dtype, t), e=d.tensor(dtype, e))
