"""Ops that move elements, in the forms that older converters and other tools write."""

import itertools

import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from tensorflow.compiler.tf2xla.python import xla

from ...differential.draw import INDICES
from ..writer import options
from . import converted, written


@converted("DYNAMIC_UPDATE_SLICE")
def dynamic_update(d):
    shape = d.shape(1, 4)
    dtype = d.dtype((tf.float32, tf.int32, tf.bool))
    update = [d.integer(1, size) for size in shape]
    start = d.input([d.integer(-1, size + 1) for size in shape], tf.int32, form="full")
    return xla.dynamic_update_slice(d.tensor(dtype, shape), d.tensor(dtype, update), start)


@converted("SPACE_TO_BATCH_ND", "BATCH_TO_SPACE_ND")
def batch_shuffle(d):
    blocks = np.array([d.integer(1, 3) for _ in range(d.integer(1, 2))])
    edges = d.values(tf.int32, [len(blocks), 2], 0, 1)
    sizes, dtype = d.values(tf.int32, blocks.shape, 3, 5), d.dtype((tf.float32, tf.int32, tf.uint8))
    if d.name == "SPACE_TO_BATCH_ND":
        x = d.tensor(dtype, [2, *(sizes * blocks - edges.sum(1)), d.size()])
        return tf.space_to_batch(x, blocks.tolist(), d.index(edges, tf.int32))
    x = d.tensor(dtype, [2 * blocks.prod(), *sizes, d.size()])
    return tf.batch_to_space(x, blocks.tolist(), d.index(edges, tf.int32))


@converted("SHAPE", "SQUEEZE")
def of_free_sizes(d):
    shape = [d.choice([1, size]) for size in d.shape(2, 4)]
    x = d.input(d.values(d.dtype((tf.float32, tf.int32, tf.bool)), shape), form="partial")
    if d.name == "SHAPE":
        return tf.shape(x, d.dtype(INDICES))
    units = [axis - len(shape) * d.flag() for axis, size in enumerate(shape) if size == 1]
    return tf.squeeze(x, units[: d.integer(0, len(units))])


@converted("SEGMENT_SUM")
def segment_sum(d):
    shape = d.shape(1, 3)
    ids = np.cumsum([0, *d.values(tf.int32, [shape[0] - 1], 0, 1)], dtype=np.int32)
    return tf.math.segment_sum(d.tensor(d.dtype((tf.float32, tf.int32)), shape), d.input(ids))


@written("RANK")
def rank(d, m):
    return m.op(d.name, [m.input(d.values(tf.float32, d.shape()))], m.tensor(np.int32))


@written("RESHAPE")
def shape_in_the_options(d, m):
    shape = d.shape()
    sizes = [*d.rng.permutation(shape)[1:].tolist(), -1] if shape else d.choice([[0], [1, 1]])
    x = m.input(d.values(tf.float32, shape))
    return m.op(d.name, [x], table=options("Reshape", newShape=sizes))


@written("TRANSPOSE")
def negative_axes(d, m):
    shape = d.shape(1, 5)
    order = [axis - len(shape) * d.flag() for axis in d.rng.permutation(len(shape))]
    axes = (m.input if d.flag() else m.constant)(np.array(order, np.int32))
    return m.op(d.name, [m.input(d.values(tf.float32, shape)), axes])


@written("SUM", "MEAN", "REDUCE_MAX")
def repeated_axes(d, m):
    shape = d.shape(1, 4)
    axes = m.constant([d.axis(len(shape)) for _ in range(d.integer(2, 5))], np.int32)
    x = m.input(d.values(tf.float32, shape))
    return m.op(d.name, [x, axes], table=options("Reducer", keepDims=d.flag()))


@written("STRIDED_SLICE")
def ends_as_offsets(d, m):
    shape = d.shape(1, 4)
    begin = [d.integer(0, size - 1) for size in shape]
    lengths = [d.integer(1, size - first) for size, first in zip(shape, begin, strict=True)]
    strides = [d.integer(1, 2) for _ in shape]
    inputs = [m.input(d.values(tf.float32, shape)), m.input(np.array(begin, np.int32))]
    inputs += [m.constant(lengths, np.int32), m.constant(strides, np.int32)]
    return m.op(d.name, inputs, table=options("StridedSlice", offset=True))


@written("STRIDED_SLICE")
def begin_mask_on_a_removed_axis(d, m):
    shape = [d.integer(2, 5), d.integer(2, 5)]
    begin = np.array([size - 1 for size in shape], np.int32)
    inputs = [m.input(d.values(tf.float32, shape)), m.input(begin)]
    inputs += [m.constant(shape, np.int32), m.constant([1, 1], np.int32)]
    mask = d.integer(1, 2)
    return m.op(d.name, inputs, table=options("StridedSlice", beginMask=mask, shrinkAxisMask=mask))


@written("EMBEDDING_LOOKUP")
def embedding(d, m):
    table = d.constant(d.shape(2, 3))
    ids = d.values(tf.int32, [d.size()], 0, len(table) - 1)
    return m.op(d.name, [m.input(ids), m.constant(table)])


@written("EMBEDDING_LOOKUP_SPARSE")
def sparse_embedding(d, m):
    table, dense_shape = d.constant(d.shape(2, 3)), d.shape(2, 3, limit=60)
    is_set = d.rng.random(dense_shape) < 0.4
    is_set.flat[0] = True
    places = np.argwhere(is_set).astype(np.int32)
    inputs = [
        m.input(d.values(tf.int32, [len(places)], 0, len(table) - 1)),
        m.input(places),
        m.input(np.array(dense_shape, np.int32)),
        m.input(d.constant([len(places)], 0.1, 2)),
        m.constant(table),
    ]
    return m.op(d.name, inputs, table=options("EmbeddingLookupSparse", combiner=d.integer(0, 2)))


@written("HASHTABLE_LOOKUP")
def sorted_table(d, m):
    keys = np.unique(d.values(tf.int32, [d.size()]))
    rows = d.constant([len(keys), *d.shape(0, 2)])
    inputs = [m.input(d.values(tf.int32, [d.size()])), m.constant(keys), m.constant(rows)]
    return m.op(d.name, inputs, [m.tensor(), m.tensor(np.uint8)])


def _index_vector(d, values):
    kind = d.choice(["Int32", "Uint16", "Uint8"][: 3 if max(values, default=0) < 256 else 2])
    vector = getattr(schema, f"{kind}VectorT")()
    vector.values = [int(value) for value in values]
    return getattr(schema.SparseIndexVector, f"{kind}Vector"), vector


def sparse_constant(d, m, dense, blocks):
    """With its axes in any order, each dense or compressed. `blocks` has a size for some axes."""
    rank = dense.ndim
    split = [(size // blocks.get(a, 1), blocks.get(a, 1)) for a, size in enumerate(dense.shape)]
    order = d.rng.permutation(rank).tolist()
    inner = [2 * axis + 1 for axis in sorted(range(rank), key=lambda axis: axis not in blocks)]
    tree = dense.reshape(np.ravel(split)).transpose([2 * axis for axis in order] + inner)
    tree = tree.reshape(tree.shape[: rank + len(blocks)])

    sparsity = schema.SparsityParametersT()
    sparsity.traversalOrder = order + list(range(rank, tree.ndim))
    sparsity.blockMap, sparsity.dimMetadata = sorted(blocks), []
    nodes = [tree]
    for level, size in enumerate(tree.shape):
        dimension = schema.DimensionMetadataT()
        dimension.format = int(level < rank and d.flag())
        kept = [[i for i in range(size) if not dimension.format or node[i].any()] for node in nodes]
        if dimension.format:
            segments = np.cumsum([0, *map(len, kept)])
            dimension.arraySegmentsType, dimension.arraySegments = _index_vector(d, segments)
            indices = list(itertools.chain(*kept))
            dimension.arrayIndicesType, dimension.arrayIndices = _index_vector(d, indices)
        else:
            dimension.denseSize = size
        sparsity.dimMetadata.append(dimension)
        nodes = [node[i] for node, children in zip(nodes, kept, strict=True) for i in children]
    data = m.buffer(np.array(nodes, dense.dtype).tobytes())
    return m.tensor(dense.dtype, dense.shape, buffer=data, sparsity=sparsity)


@written("DENSIFY")
def sparse_formats(d, m):
    shape = d.shape(1, 4, limit=200)
    blocks = {axis: d.integer(2, 4) for axis in range(len(shape)) if d.chance(0.3)}
    shape = [size * blocks.get(axis, 1) for axis, size in enumerate(shape)]
    dense = (d.constant(shape) * (d.constant(shape) > 0.6)).astype(
        d.choice([np.float32, np.float16])
    )
    dense.flat[-1] = 1
    weights = m.op(d.name, [sparse_constant(d, m, dense, blocks)], m.tensor(dense.dtype, shape))
    if dense.dtype == np.float16:
        weights = m.op("DEQUANTIZE", [weights], version=3)
    return m.op("ADD", [m.input(d.values(tf.float32, shape)), weights], table=options("Add"))
