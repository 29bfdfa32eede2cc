"""Reductions, scans, and other ops that work along an axis."""

import tensorflow as tf

from ..draw import FLOATS, INDICES, NUMBERS, REALS
from . import cases


def accumulable(d, dtype, min_rank=0, max_rank=6):
    """TensorFlow accumulates the 16-bit floats in their own type, so they get few elements."""
    is_half = dtype in (tf.float16, tf.bfloat16)
    return d.shape(min_rank, max_rank, limit=12 if is_half else 3000)


def reduce(d, op, x, rank):
    axes = d.axes(rank)
    axis = d.index(axes[0] if len(axes) == 1 and d.flag() else axes)
    return op(input=x, axis=axis, keep_dims=d.flag())


@cases("Sum", "Mean", "EuclideanNorm")
def summed(d, op):
    dtype = d.dtype(NUMBERS)
    shape = accumulable(d, dtype)
    # A negative sum of squares has no root, and a sum that cancels has no relative accuracy.
    wraps = dtype.is_integer and d.name == "EuclideanNorm"
    if wraps and dtype.size < 4:
        shape = d.shape(limit=12)
    x = d.tensor(dtype, shape, -1, 3, special=not wraps)
    return reduce(d, op, x, len(shape))


@cases("Prod")
def product(d, op):
    dtype = d.dtype(NUMBERS)
    shape = accumulable(d, dtype) if dtype.is_integer else d.shape(limit=12)
    return reduce(d, op, d.tensor(dtype, shape, special=True), len(shape))


@cases("Max", "Min", "All", "Any")
def extreme(d, op):
    dtype = tf.bool if d.name in ("All", "Any") else d.dtype(REALS)
    shape = d.shape(max_rank=6)
    return reduce(d, op, d.tensor(dtype, shape, special=True), len(shape))


@cases("Sum", "Mean", "Max", "Min")
def long_axis(d, op):
    shape = [d.integer(1, 3), d.integer(130, 600), d.choice([1, 3, 37, 130, 300])]
    axes = d.choice([[1], [1, 2], [0, 2], [0, 1, 2]])
    return op(input=d.tensor(tf.float32, shape, -1, 3), axis=d.index(axes))


@cases("ArgMax", "ArgMin")
def arg_extreme(d, op):
    shape = d.shape(1, 5)
    x = d.tensor(d.dtype((*REALS, tf.bool)), shape, special=True, ties=True)
    axis = d.index(d.axis(len(shape)), d.dtype((*INDICES, tf.int16)))
    return op(input=x, dimension=axis, output_type=d.dtype((tf.int64, tf.int32, tf.uint16)))


@cases("Cumsum", "Cumprod", "CumulativeLogsumexp")
def scan(d, op):
    dtype = d.dtype(FLOATS if d.name == "CumulativeLogsumexp" else NUMBERS)
    shape = accumulable(d, dtype, 1, 4)
    x = d.tensor(dtype, shape, -1, 2, special=d.name != "CumulativeLogsumexp")
    return op(x=x, axis=d.index(d.axis(len(shape))), exclusive=d.flag(), reverse=d.flag())


@cases("Softmax", "LogSoftmax")
def softmax(d, op):
    dtype = d.dtype(FLOATS)
    shape = accumulable(d, dtype, 1, 4)
    if dtype == tf.float32 and d.chance(0.2):
        shape = [d.integer(1, 3), d.integer(1000, 6000)]
    reach = d.choice([3, 200]) if dtype.size >= 4 else 2
    return op(logits=d.tensor(dtype, shape, -reach, reach, special=True))


@cases("L2Loss")
def l2_loss(d, op):
    dtype = d.dtype(FLOATS)
    return op(t=d.tensor(dtype, accumulable(d, dtype), *d.choice([(0.5, 3), (-3, -0.5)])))


@cases("SoftmaxCrossEntropyWithLogits")
def cross_entropy(d, op):
    dtype = d.dtype(FLOATS)
    shape = accumulable(d, dtype, 2, 2)
    features = d.tensor(dtype, d.choice([shape, shape, [1, shape[1]], [shape[0], 1]]))
    return op(features=features, labels=d.tensor(dtype, shape, 0, 1))


@cases("SparseSoftmaxCrossEntropyWithLogits")
def sparse_cross_entropy(d, op):
    dtype = d.dtype(FLOATS)
    rows, classes = d.size(), d.integer(3, 12)
    labels = d.tensor(d.dtype(INDICES), [rows], 0, classes - 1)
    return op(features=d.tensor(dtype, [rows, classes], -1, 1), labels=labels)


@cases("TopK", "TopKV2")
def top_k(d, op):
    shape = d.shape(1, 3)
    x = d.tensor(d.dtype(REALS), shape, ties=True)
    k = d.integer(0, shape[-1])
    if d.name == "TopK":
        d.old_version(6)
        d.reference = tf.raw_ops.TopKV2(input=x, k=k)  # TensorFlow can no longer run the old op
        return op(input=x, k=k)
    types = (*INDICES, tf.int16)
    return op(input=x, k=d.index(k, d.dtype(types)), index_type=d.dtype(types))


@cases("NthElement")
def nth_element(d, op):
    shape = d.shape(1, 3)
    n = d.index(d.integer(0, shape[-1]), tf.int32)
    return op(input=d.tensor(d.dtype(REALS), shape, ties=True), n=n, reverse=d.flag())


@cases("InTopK", "InTopKV2")
def in_top_k(d, op):
    rows, classes = d.shape(rank=2)
    index_type, k = d.dtype(INDICES), d.integer(0, 4)
    return op(
        predictions=d.tensor(tf.float32, [rows, classes], special=True, ties=True),
        targets=d.tensor(index_type, [rows], -1, classes),
        k=k if d.name == "InTopK" else d.index(k, index_type),
    )
