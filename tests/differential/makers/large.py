"""Ops at the sizes where their kernels turn to vector loops, buffers, sorts and hash tables."""

import numpy as np
import tensorflow as tf

from ..draw import INDICES
from . import cases

ops = tf.raw_ops

COMPUTED = (tf.float32, tf.float64, *INDICES)


@cases()
def broadcast_rows(d):
    """Rows that share a buffer, that fill one, and that take several."""
    rows, length = d.choice([(700, 3), (90, 40), (9, 130), (3, 600), (2, 2100)])
    shapes = [[rows, length], [rows, 1], [length], []]
    dtype = d.dtype((*COMPUTED, tf.uint8, tf.int16))
    x, y = (d.tensor(dtype, d.choice(shapes), special=True) for _ in range(2))
    whole = d.tensor(dtype, shapes[0])
    return tf.where(d.tensor(tf.bool, d.choice(shapes)), x, whole), x < y, tf.add(y, whole)


@cases()
def integer_division(d):
    dtype = d.dtype(INDICES)
    reach = d.choice([9, 2**31 - 1])
    x, y = (d.values(dtype, [300], -reach, reach, special=True) for _ in range(2))
    # The lowest integer over -1 traps in TensorFlow.
    y[(y == 0) | ((y == -1) & (x == dtype.min))] = 7
    x, y = d.input(x), d.input(y)
    return [op(x=x, y=y) for op in (ops.FloorDiv, ops.FloorMod, ops.TruncateDiv, ops.TruncateMod)]


@cases()
def reductions(d):
    dtype = d.dtype((*COMPUTED, tf.uint8))
    shape = [d.integer(1, 2), d.choice([70, 150, 290, 1100]), d.choice([1, 1, 2, 3, 8, 9])]
    x = d.tensor(dtype, shape, -1, 3, special=True)
    axes = d.choice([[1], [1, 2]])
    near_one = d.tensor(dtype, shape, *((0.99, 1.01) if dtype.is_floating else (1, 3)))
    return (
        *(op(input=x, axis=axes) for op in (ops.Sum, ops.Max, ops.Min)),
        ops.Prod(input=near_one, axis=axes),
        ops.Any(input=d.input(d.rng.random(shape) < 0.005), axis=axes),
    )


@cases()
def arg_extremes(d):
    shape = [4, d.choice([128, 129, 300, 1000])]
    x = d.tensor(d.dtype(COMPUTED), shape, -300, 300, special=True, ties=True)
    return tf.argmax(x, 1), tf.argmin(x, 1)


@cases()
def ranks(d):
    length, reach = d.integer(16, 900), d.choice([3, 10**9])
    x = d.tensor(d.dtype(COMPUTED), [2, length], -reach, reach, ties=True)
    k = d.choice([1, 15, d.integer(1, length), length])
    return ops.TopKV2(input=x, k=k), ops.NthElement(input=x, n=k - 1, reverse=d.flag())


@cases()
def distinct_values(d):
    dtype, reach = d.dtype((*COMPUTED, tf.int16)), d.choice([5, 300])
    x, y = (d.tensor(dtype, [n], -reach, reach, special=True, ties=True) for n in (700, 200))
    return ops.UniqueWithCounts(x=x), ops.ListDiff(x=x, y=y)


@cases()
def few_planes(d):
    planes, length = d.integer(2, 3), d.integer(30, 600)
    x = d.tensor(tf.float32, d.choice([[2, planes, length], [2, length, planes]]))
    return tf.transpose(x, [0, 2, 1]), tf.gather(x, d.integer(0, 1), axis=2)


@cases()
def long_range(d):
    """Repeated addition would drift from TensorFlow's values."""
    d.tolerance = 1e-6
    return tf.range(d.input(d.real(0, 1), tf.float32), 40.0, 0.01)


@cases()
def histogram_edges(d):
    """Values that subtraction in float32 would round into the next bin."""
    edges = np.linspace(-3, 3, 257, dtype=np.float32)
    return tf.histogram_fixed_width(d.input(np.nextafter(edges, np.float32(-4))), [-3.0, 3.0], 256)


@cases()
def random_words(d):
    """The counter's lower half overflows on the way."""
    counter = d.input([2**64 - d.integer(1, 200), d.integer(0, 9)], tf.uint64)
    stream = {"key": d.tensor(tf.uint64, [1]), "counter": counter, "alg": 1}
    dtype = d.dtype((tf.float32, tf.float64, tf.float16))
    return ops.StatelessRandomUniformV2(shape=[d.integer(250, 900)], dtype=dtype, **stream)


@cases()
def sets(d):
    a, b = (d.tensor(tf.int32, [3, d.choice([10, 60])], 0, 70) for _ in range(2))
    operation = d.choice(["a-b", "b-a", "intersection", "union"])
    return ops.DenseToDenseSetOperation(set1=a, set2=b, set_operation=operation)


@cases()
def plain_decimals(d):
    """Compared by their bits. Some lie exactly halfway between two floats."""
    dtype, bits = d.choice([(tf.float32, tf.int32), (tf.float64, tf.int64)])

    def numeral():
        digits = "".join(map(str, d.rng.integers(0, 10, d.integer(1, 21))))
        point = d.integer(0, len(digits))
        return f"{d.choice(['', '-'])}{digits[:point]}.{digits[point:]}"

    precision = np.finfo(dtype.as_numpy_dtype).nmant
    ties = [f"{2**precision + n}.5{tail}" for n in range(4) for tail in ("", "0", "01")]
    numerals = d.input([*ties, *(numeral() for _ in range(300))], tf.string)
    return tf.bitcast(tf.strings.to_number(numerals, dtype), bits)
