"""The StableHLO ops that LiteRT runs."""

import numpy as np
import tensorflow as tf

from ..writer import options
from . import written

OPERATIONS = ["STABLEHLO_ADD", "STABLEHLO_MAXIMUM", "STABLEHLO_MINIMUM", "STABLEHLO_MULTIPLY"]


def numbers(d, count, low, high):
    return [d.integer(low, high) for _ in range(count)]


def some_axes(d, rank, count=None):
    """Distinct, in any order."""
    return d.rng.permutation(rank)[: d.integer(0, rank) if count is None else count].tolist()


def combining_body(m, operation, dtype):
    """With no operation, it gives its second input."""
    body = m.subgraph()
    pair = [body.input(np.zeros((), dtype)) for _ in range(2)]
    return body.finish(body.op(operation, pair, body.tensor(dtype)) if operation else pair[1])


@written(*OPERATIONS, "STABLEHLO_AND", "STABLEHLO_SHIFT_LEFT")
def binary(d, m):
    is_bitwise = d.name not in OPERATIONS
    dtype = d.choice(
        [tf.int32, tf.int16, tf.int8] if is_bitwise else [tf.float32, tf.int32, tf.bool]
    )
    shape = d.shape(1, 4)
    a, b = d.values(dtype, shape), d.values(dtype, shape, 0, 3)
    return m.op(d.name, [m.input(a), m.input(b)], m.tensor(a.dtype, shape))


@written("DILATE")
def dilate(d, m):
    x = d.values(d.choice([tf.float32, tf.int8]), d.shape(1, 4, limit=200))
    steps = m.constant(numbers(d, x.ndim, 1, 3), np.int32)
    return m.op(d.name, [m.input(x), steps, m.constant(7, x.dtype)], m.tensor(x.dtype))


@written("STABLEHLO_PAD")
def pad(d, m):
    x = d.values(tf.float32, [size + 2 for size in d.shape(1, 3, limit=60)])
    table = options(
        "StablehloPad",
        edgePaddingLow=numbers(d, x.ndim, -1, 2),
        edgePaddingHigh=numbers(d, x.ndim, -1, 2),
        interiorPadding=numbers(d, x.ndim, 0, 2),
    )
    return m.op(d.name, [m.input(x), m.input(np.float32(7))], table=table)


@written("REDUCE_WINDOW", "STABLEHLO_REDUCE_WINDOW")
def reduce_window(d, m):
    x = d.constant([size + 6 for size in d.shape(1, 3, limit=30)], 0.5, 1.5)
    sizes, strides, dilations = (numbers(d, x.ndim, 1, high) for high in (3, 3, 2))
    inputs = [m.input(x), m.constant(d.real(0.5, 1.5), np.float32)]
    if d.name == "REDUCE_WINDOW":
        inputs += [m.constant(values, np.int64) for values in (sizes, strides, dilations)]
        return m.op(d.name, inputs, table=options("ReduceWindow", reduceFunction=d.integer(1, 4)))
    table = options(
        "StablehloReduceWindow",
        windowDimensions=sizes,
        windowStrides=strides,
        windowDilations=dilations,
        baseDilations=numbers(d, x.ndim, 1, 2),
        padding=numbers(d, 2 * x.ndim, -1, 2),
        bodySubgraphIndex=combining_body(m, d.choice(OPERATIONS), x.dtype),
    )
    return m.op(d.name, inputs, table=table)


class Windows:
    """What a gather and a scatter share."""

    def __init__(self, d, m, reach):
        self.x = d.values(tf.float32, d.shape(1, 4, limit=200))
        rank = self.x.ndim
        self.dropped = sorted(some_axes(d, rank))
        self.sizes = [
            1 if axis in self.dropped else d.choice([size, d.integer(1, size)])
            for axis, size in enumerate(self.x.shape)
        ]
        self.started = some_axes(d, rank, d.integer(1, rank))
        self.batch = d.shape(1, 2, limit=12)
        self.vector_axis = d.integer(0, len(self.batch))
        starts = [
            d.values(tf.int32, self.batch, 0, self.x.shape[axis] - self.sizes[axis] + reach)
            for axis in self.started
        ]
        self.inputs = [m.input(self.x), m.input(np.stack(starts, self.vector_axis))]
        spans = [size for axis, size in enumerate(self.sizes) if axis not in self.dropped]
        self.window_axes = sorted(some_axes(d, len(self.batch) + len(spans), len(spans)))
        self.shape = list(self.batch)
        for axis, size in zip(self.window_axes, spans, strict=True):
            self.shape.insert(axis, size)


@written("STABLEHLO_GATHER")
def gather(d, m):
    w = Windows(d, m, reach=2)
    table = options(
        "StablehloGather",
        offsetDims=w.window_axes,
        collapsedSliceDims=w.dropped,
        startIndexMap=w.started,
        indexVectorDim=w.vector_axis,
        sliceSizes=w.sizes,
    )
    return m.op(d.name, w.inputs, m.tensor(shape=w.shape), table)


@written("STABLEHLO_SCATTER")
def scatter(d, m):
    w = Windows(d, m, reach=1)
    operation = d.choice([None, *OPERATIONS[:3]])
    table = options(
        "StablehloScatter",
        updateWindowDims=w.window_axes,
        insertedWindowDims=w.dropped,
        scatterDimsToOperandDims=w.started,
        indexVectorDim=w.vector_axis,
        updateComputationSubgraphIndex=combining_body(m, operation, np.float32),
    )
    # Which of two updates to one place wins is not defined.
    updates = d.values(tf.float32, w.shape) if operation else np.full(w.shape, 7, np.float32)
    return m.op(d.name, [*w.inputs, m.input(updates)], table=table)
