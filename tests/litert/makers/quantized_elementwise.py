"""Elementwise ops on quantized tensors, and conversions between types, written op by op."""

import ctypes
import ctypes.util
import math

import numpy as np

from .. import quantized as q
from ..writer import options
from . import written

# By op: its types, and the largest result for inputs up to a given size.
UNARY = {
    "ABS": (q.SIGNED, lambda x: x),
    "ELU": ((np.int8,), lambda x: x),
    "EXP": (q.SIGNED, np.exp),
    "GELU": (q.ALL_WIDTHS, lambda x: x),
    "HARD_SWISH": (q.BYTES, lambda x: x),
    "LEAKY_RELU": (q.ALL_WIDTHS, lambda x: x),
    "LOG": (q.SIGNED, lambda x: 5),
    "NEG": (q.SIGNED, lambda x: x),
    "RELU": (q.ALL_WIDTHS, lambda x: x),
    "RELU6": (q.ALL_WIDTHS, lambda x: 6),
    "RELU_0_TO_1": (q.BYTES, lambda x: 1),
    "RELU_N1_TO_1": (q.BYTES, lambda x: 1),
    "RSQRT": (q.SIGNED, lambda x: 8 / np.sqrt(x)),
    "SQRT": (q.SIGNED, np.sqrt),
}


def gelu_steps(x, output, is_approximate, in_float32):
    """At the points of an int16 table, with the C library's float32 functions or exact ones."""
    name = "tanh" if is_approximate else "erfc"
    function = getattr(math, name)
    if in_float32:
        function = ctypes.CFUNCTYPE(ctypes.c_float, ctypes.c_float)(
            (f"{name}f", ctypes.CDLL(ctypes.util.find_library("m")))
        )
    first, last = np.float32([-32768, 32767]) * x.scale
    starts = first + np.arange(513, dtype=np.float32) * ((last - first) / 512)
    points = np.concatenate([starts, starts + (last - first) / 1024])
    if is_approximate:
        arguments = np.float32(math.sqrt(2 / math.pi)) * (
            points + np.float32(0.044715) * points * points * points
        )
    else:
        arguments = points * np.float32(-math.sqrt(0.5))
    results = (
        points
        / 2
        * (np.float32([function(each) for each in arguments]) + np.float32(is_approximate))
    )
    steps = results * (
        65536 / (output.scale * np.float32(32767) + output.scale * np.float32(32768))
    )
    return np.round([*steps, *((np.round(steps[:512]) + steps[1:513]) / 2)])


def depends_on_the_c_library(x, output, table):
    """LiteRT's int16 GELU then differs from one system to the next."""
    both = [gelu_steps(x, output, table.approximate, in_float32) for in_float32 in (False, True)]
    return not np.array_equal(*both)


@written(*UNARY)
def function(d, m):
    types, largest = UNARY[d.name]
    x = q.spanning(d, q.width(d, types), 2 ** d.real(-2, 1) if d.name == "EXP" else None)
    values = q.every_integer(d, x.dtype)
    if d.name.endswith("SQRT"):  # LiteRT fails on a negative number
        values = values[values >= x.zero_point]
    table = None
    if d.name == "GELU":
        table = options("Gelu", approximate=d.flag())
    if d.name == "LEAKY_RELU":
        table = options("LeakyRelu", alpha=d.choice([0.2, 0.01, 0.5, 0, -0.7, 3.1]))
    output = x if d.chance(0.1) else q.for_results(d, x.dtype, largest(x.reach))
    while d.name == "GELU" and x.dtype == np.int16 and depends_on_the_c_library(x, output, table):
        output = q.spanning(d, x.dtype, x.reach * d.real(1, 4))
    return m.op(d.name, [x.input(m, values)], output.output(m), table)


@written("LOGISTIC", "TANH")
def squashing_function(d, m):
    x = q.spanning(d, q.width(d), 2 ** d.real(0, 5))
    if x.dtype == np.int16:
        output = q.Quantized(np.int16, 2**-15)
    elif d.name == "LOGISTIC":
        output = q.Quantized(x.dtype, 1 / 256, np.iinfo(x.dtype).min)
    else:
        output = (
            q.Quantized(x.dtype, 1 / 128, np.iinfo(x.dtype).min + 128)
            if d.flag()
            else q.spanning(d, x.dtype, 1)
        )
    return m.op(d.name, [x.input(m, q.every_integer(d, x.dtype))], output.output(m))


def draw_pair(d, dtype, b_dtype=None):
    """Two arrays that broadcast, at times to many of the pairs of bytes."""
    if d.chance(0.2):
        shapes = [[d.integer(100, 200), 1], [d.integer(100, 200)]]
    elif d.chance(0.4):  # as in convolutional models
        shape = [*d.shape(rank=3, limit=200), q.channels(d)]
        shapes = [shape, d.choice([shape, shape, shape[-1:], [shape[0], 1, 1, shape[3]], []])]
    else:
        shapes = d.broadcast_shapes()
    return q.integers(d, dtype, shapes[0]), q.integers(d, b_dtype or dtype, shapes[1])


def write_pair(d, m, kinds, values, output, table=None):
    first = kinds[0].input(m, values[0])
    if (
        d.chance(0.05)
        and kinds[0].dtype == kinds[1].dtype
        and d.name not in ("DIV", "FLOOR_DIV", "FLOOR_MOD")
    ):
        return m.op(d.name, [first, first], output, table)
    return m.op(d.name, [first, kinds[1].operand(d, m, values[1])], output, table)


@written("ADD", "SUB")
def add(d, m):
    dtype = q.width(d)
    a, b = q.spanning(d, dtype), q.spanning(d, dtype)
    table = options(d.name.title(), fusedActivationFunction=d.choice(q.CLAMPS), potScaleInt16=False)
    output = q.for_results(d, dtype, a.reach + b.reach)
    return write_pair(d, m, [a, b], draw_pair(d, dtype), output.output(m), table)


@written("ADD", "SUB")
def add_at_powers_of_two(d, m):
    output = q.Quantized(np.int16, 2.0 ** d.integer(-15, -8))
    kinds = [output, q.Quantized(np.int16, output.scale / 2 ** d.integer(0, 5))]
    shape = d.shape()  # LiteRT's kernel for these does not broadcast
    values = [q.integers(d, np.int16, shape) for _ in kinds]
    table = options(d.name.title(), fusedActivationFunction=d.choice(q.CLAMPS), potScaleInt16=True)
    return write_pair(d, m, kinds[:: d.choice([1, -1])], values, output.output(m), table)


@written("MUL")
def multiply(d, m):
    dtype = q.width(d)
    a, b = q.spanning(d, dtype), q.spanning(d, dtype)
    values, output = draw_pair(d, dtype), q.for_results(d, dtype, a.reach * b.reach)
    if dtype == np.int16 and d.chance(0.2):  # as in the first quantized LSTMs
        a = b = q.Quantized(np.int16, 2**-15)
        values = [q.integers(d, dtype, values[0].shape) for _ in range(2)]
        output = q.Quantized(np.uint8, 1 / 128, 128)
    table = options("Mul", fusedActivationFunction=d.choice(q.CLAMPS))
    return write_pair(d, m, [a, b], values, output.output(m), table)


@written("DIV")
def divide(d, m):
    dtype = q.width(d)
    a, b = q.spanning(d, dtype), q.spanning(d, dtype)
    dividends, divisors = draw_pair(d, dtype)
    # LiteRT fails on either kind of zero.
    other = next(value for value in (1, 2) if value != b.zero_point)
    divisors = np.where((divisors == 0) | (divisors == b.zero_point), other, divisors)
    output = q.for_results(d, dtype, 8 * a.reach / b.reach)
    table = options("Div", fusedActivationFunction=d.choice(q.CLAMPS))
    return write_pair(d, m, [a, b], [dividends, divisors], output.output(m), table)


@written("SQUARED_DIFFERENCE")
def squared_difference(d, m):
    a, b = q.spanning(d, np.int8), q.spanning(d, np.int8)
    output = q.for_results(d, np.int8, (a.reach + b.reach) ** 2)
    return write_pair(d, m, [a, b], draw_pair(d, np.int8), output.output(m))


@written("PRELU")
def prelu(d, m):
    x = q.spanning(d, q.width(d))
    slope = q.spanning(d, np.uint8 if x.dtype == np.uint8 else np.int8, 2 ** d.real(-6, 1))
    shape = [*d.shape(0, 3, limit=200), q.channels(d)]
    values = (
        q.integers(d, x.dtype, shape),
        q.integers(d, slope.dtype, shape[-1:] if d.flag() else d.broadcastable(shape)),
    )
    return write_pair(d, m, [x, slope], values, q.for_results(d, x.dtype, x.reach).output(m))


@written("MAXIMUM", "MINIMUM", "FLOOR_DIV", "FLOOR_MOD")
def on_the_integers(d, m):
    kind = q.spanning(d, q.width(d, q.SIGNED if d.name.startswith("FLOOR") else q.ALL_WIDTHS))
    a, b = draw_pair(d, kind.dtype)
    return write_pair(d, m, [kind, kind], [a, np.where(b == 0, 3, b)], kind.output(m))


@written("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")
def comparison(d, m):
    dtype = q.width(d)
    kinds = [q.spanning(d, dtype, 2 ** d.real(-6, 8)) for _ in range(2)]
    if d.chance(0.3):
        kinds[1] = kinds[0]
    a, b = draw_pair(d, dtype)
    if dtype == np.int16:  # or few would be equal
        a, b = a // 512, b // 512
    return write_pair(d, m, kinds, [a, b], m.tensor("BOOL"))


def per_channel_at_times(d, kind, shape):
    if not shape or d.chance(0.7):
        return kind
    axis = d.integer(0, len(shape) - 1)
    return q.Quantized(
        kind.dtype, q.near(d, np.full(shape[axis], kind.scale)), kind.zero_point, axis
    )


@written("QUANTIZE")
def quantize(d, m):
    shape, kind = d.shape(), q.spanning(d, q.width(d))
    steps = d.rng.uniform(-0.7, 0.7, shape) * q.levels(kind.dtype)
    values = np.asarray((np.round(steps * 2) / 2 if d.flag() else steps) * kind.scale, np.float32)
    if d.chance(0.3):  # just off the ties
        values = np.nextafter(values, np.float32(d.choice([0, np.inf, -np.inf])))
    output = m.tensor(kind.dtype, shape, **per_channel_at_times(d, kind, shape).fields())
    return m.op(d.name, [m.input(values)], output)


@written("QUANTIZE")
def quantize_to_four_bits(d, m):
    d.tolerance = 0
    narrow = m.tensor("INT4", scale=q.near(d, 0.25), zero_point=d.integer(-3, 3))
    return m.op("DEQUANTIZE", [m.op(d.name, [m.input(q.floats(d, d.shape(1)))], narrow)])


@written("QUANTIZE")
def requantize(d, m):
    pairs = [(a, b) for a in q.BYTES for b in q.BYTES] + [
        (a, b) for a in (np.int16, np.int32) for b in q.SIGNED
    ]
    source, target = d.choice([*pairs, (np.int16, np.int32)])
    x = q.spanning(d, source)
    output = q.for_results(d, target, x.reach * (2**12 if target == np.int32 else 1))
    if d.chance(0.3) and q.levels(source) == 256:  # only the sign changes
        output = q.Quantized(
            target, x.scale, x.zero_point - np.iinfo(source).min + np.iinfo(target).min
        )
    return m.op(d.name, [x.input(m, q.every_integer(d, source))], output.output(m))


@written("DEQUANTIZE")
def dequantize(d, m):
    d.tolerance = 0
    shape, kind = d.shape(), q.spanning(d, q.width(d))
    if kind.dtype != np.int16:
        kind = per_channel_at_times(d, kind, shape)
    return m.op(d.name, [kind.input(m, q.integers(d, kind.dtype, shape))])


@written("DEQUANTIZE")
def dequantize_weights(d, m):
    d.tolerance = 0
    shape = d.shape(1)
    kind = per_channel_at_times(d, q.Quantized(np.int8, q.near(d, 0.1)), shape)
    name = d.choice(["INT8", *q.PACKED_BITS])
    reach = 2 ** (q.PACKED_BITS.get(name, 8) - 1)
    values = q.integers(d, np.int8, shape, -reach, reach - 1)
    weights = (
        kind.constant(m, values) if name == "INT8" else q.packed(m, values, name, **kind.fields())
    )
    return m.op("MUL", [m.input(q.floats(d, shape)), m.op(d.name, [weights])], None, options("Mul"))


@written("CAST")
def cast(d, m):
    """It takes the integers as they are."""
    x = q.spanning(d, q.width(d))
    return m.op(
        d.name,
        [x.input(m, q.every_integer(d, x.dtype))],
        m.tensor(d.choice([np.float32, np.int32])),
    )
