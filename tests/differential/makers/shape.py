"""Ops that tell or change a shape, or make a tensor of a given one."""

import numpy as np
import tensorflow as tf

from ..draw import ALL, FLOATS, INDICES, INTEGERS
from . import cases


def anything(d, shape=None, **options):
    """A tensor of any type."""
    return d.tensor(d.dtype(ALL), d.shape(**options) if shape is None else shape, special=True)


@cases("Shape", "Size")
def sizes(d, op):
    return op(input=anything(d), out_type=d.dtype(INDICES))


@cases("ShapeN")
def several_shapes(d, op):
    dtype = d.dtype(ALL)
    tensors = [d.tensor(dtype, d.shape()) for _ in range(d.integer(1, 3))]
    return op(input=tensors, out_type=d.dtype(INDICES))


@cases("Rank")
def rank(d, op):
    return op(input=anything(d))


@cases("Reshape")
def reshape(d, op):
    shape = d.shape(max_rank=5)
    target = [int(size) for size in d.rng.permutation(shape)]
    if len(target) > 1 and d.flag():
        target[:2] = [target[0] * target[1]]
    if target and d.flag():
        target[d.axis(len(target))] = -1
    return op(tensor=anything(d, shape), shape=d.index(target))


@cases("ExpandDims")
def expand_dims(d, op):
    shape = d.shape()
    axis = d.axis(len(shape) + 1)
    return op(input=anything(d, shape), axis=d.index(d.choice([axis, [axis]])))


@cases("Squeeze")
def squeeze(d, op):
    shape = [1 if d.flag() else size for size in d.shape(max_rank=5)]
    return op(input=anything(d, shape), axis=[a for a in d.axes(len(shape)) if shape[a] == 1])


@cases("EnsureShape")
def ensure_shape(d, op):
    shape = d.shape()
    partial = [None if d.flag() else size for size in shape]
    return op(input=anything(d, shape), shape=d.choice([shape, partial]))


@cases("Fill")
def fill(d, op):
    return op(dims=d.index(d.shape()), value=anything(d, []))


@cases("ZerosLike", "OnesLike")
def like(d, op):
    return op(x=anything(d))


@cases("Empty")
def empty(d, op):
    return op(shape=d.index(d.shape(), tf.int32), dtype=d.dtype(ALL), init=True)


@cases("Range")
def ranges(d, op):
    dtype = d.dtype((*INDICES, *FLOATS))
    start, limit = d.values(dtype, [2], -40, 40, ties=True)
    step = d.choice([0.1, 0.25, 1, 2.7]) if dtype.is_floating else d.integer(1, 7)
    if dtype.size == 2:  # TensorFlow counts the elements in this narrow type
        start, limit, step = round(float(start)), round(float(limit)), d.choice([0.5, 1, 2])
    delta = step if start <= limit else -step
    return op(start=d.input(start, dtype), limit=d.input(limit, dtype), delta=d.input(delta, dtype))


@cases("LinSpace")
def lin_space(d, op):
    dtype = d.dtype((tf.float32, tf.float64))
    return op(start=d.tensor(dtype, []), stop=d.tensor(dtype, []), num=d.index(d.size(empty=False)))


@cases("BroadcastTo")
def broadcast_to(d, op):
    shape = d.shape(max_rank=5)
    return op(input=anything(d, d.broadcastable(shape)), shape=d.index(shape))


@cases("BroadcastArgs", "BroadcastGradientArgs")
def broadcast_args(d, op):
    dtype = d.dtype(INDICES)
    first, second = d.broadcast_shapes()
    return op(s0=d.index(first, dtype), s1=d.index(second, dtype))


@cases("Bitcast")
def bitcast(d, op):
    source, target = d.dtype((tf.float32, *INTEGERS)), d.dtype(INTEGERS)
    shape = d.shape(max_rank=3) + [target.size // source.size] * (target.size > source.size)
    return op(input=d.tensor(source, shape), type=target)


@cases()
def sizes_from_shapes(d):
    """What exported models do with a free batch: take a shape apart, and build others from it."""
    shape = d.shape(rank=3, empty=False)
    x = d.input(d.values(tf.float32, shape), form="partial")
    dims = tf.raw_ops.Shape(input=x, out_type=d.dtype(INDICES))
    batch, rows, columns = d.choice(
        [tf.unstack(dims), [dims[i] for i in range(3)], [tf.gather(dims, i) for i in range(3)]]
    )
    flat = tf.reshape(x, d.choice([[batch, -1], [-1, rows * columns], [batch, rows * columns]]))
    one = np.ones([], dims.dtype.as_numpy_dtype)
    return [
        flat,
        tf.reshape(flat, tf.concat([dims[:1], [columns, -one]], 0)),
        tf.fill([batch, 2], 1.5),
        tf.tile(x[:1], [batch, one, 2 * one]),
        tf.broadcast_to(x[..., :1], dims),
        tf.range(rows),
    ]
