"""Quantized pools, reductions, normalisations and moves of elements, written op by op."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ...differential.makers.conv import draw_window
from .. import quantized as q
from ..writer import options
from . import written


def some_input(d, m, kind, shape):
    return kind.input(m, q.integers(d, kind.dtype, shape))


@written("AVERAGE_POOL_2D", "MAX_POOL_2D")
def pool(d, m):
    w = draw_window(d, 2)
    w.batch = d.choice([1, 1, 2])
    if d.chance(0.25):  # windows of more pixels than 16 bits can sum
        w.sizes = [d.integer(12, 30), d.integer(12, 30)]
        w.window = [size - d.choice([0, 0, 1, 5]) for size in w.sizes]
        w.strides = [d.integer(4, 9), d.integer(4, 9)]
    table = options(
        "Pool2D",
        padding=getattr(schema.Padding, w.padding),
        strideH=w.strides[0],
        strideW=w.strides[1],
        filterHeight=w.window[0],
        filterWidth=w.window[1],
        fusedActivationFunction=d.choice(q.CLAMPS),
    )
    kind = q.spanning(d, q.width(d))
    return m.op(
        d.name, [some_input(d, m, kind, w.input_shape(q.channels(d)))], kind.output(m), table
    )


@written("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN")
def reduction(d, m):
    if d.flag():
        shape, axes = (
            [d.integer(1, 2), d.integer(1, 24), d.integer(1, 24), q.channels(d)],
            d.choice([[1, 2], [1, 2], [3]]),
        )
    else:
        shape = d.shape(1, 5)
        axes = d.axes(len(shape))
    x = q.spanning(d, q.width(d))
    reach = x.reach * (np.prod([shape[axis] for axis in axes]) ** 0.75 if d.name == "SUM" else 0.5)
    output = x if d.name.startswith("REDUCE") or d.chance(0.2) else q.for_results(d, x.dtype, reach)
    inputs = [
        some_input(d, m, x, shape),
        (m.constant if d.chance(0.85) else m.input)(np.array(axes, np.int32)),
    ]
    return m.op(d.name, inputs, output.output(m), options("Reducer", keepDims=d.flag()))


@written("REDUCE_PROD")
def product(d, m):
    shape = [d.integer(1, 3) for _ in range(d.integer(1, 3))] + [d.integer(1, 30)]
    axes = d.axes(len(shape) - 1)
    x = q.spanning(d, q.width(d, q.SIGNED), d.real(1, 2))
    output = q.spanning(d, x.dtype, (0.7 * x.reach) ** np.prod([shape[axis] for axis in axes]))
    inputs = [some_input(d, m, x, shape), m.constant(axes, np.int32)]
    return m.op(d.name, inputs, output.output(m), options("Reducer", keepDims=d.flag()))


def rows(d, max_rank=3):
    return [*d.shape(0, max_rank, limit=30), d.choice([q.channels(d), d.integer(1, 1200)])]


@written("SOFTMAX")
def softmax(d, m):
    x = q.spanning(d, q.width(d), 2 ** d.real(-1, 7))
    if x.dtype == np.int16:
        output = q.Quantized(np.int16, 2**-15)
    else:
        dtype = np.int16 if d.chance(0.2) else x.dtype
        output = q.Quantized(dtype, 1 / q.levels(dtype), np.iinfo(dtype).min)
    table = options("Softmax", beta=d.choice([1, 1, d.real(0.1, 3)]))
    return m.op(d.name, [some_input(d, m, x, rows(d))], output.output(m), table)


@written("LOG_SOFTMAX")
def log_softmax(d, m):
    x = q.spanning(d, q.width(d, q.BYTES), 2 ** d.real(-1, 7))
    output = q.Quantized(x.dtype, 1 / 16, np.iinfo(x.dtype).max)
    return m.op(d.name, [some_input(d, m, x, rows(d))], output.output(m))


@written("L2_NORMALIZATION")
def l2_normalization(d, m):
    x = q.spanning(d, q.width(d, q.BYTES))
    limits, spread = np.iinfo(x.dtype), d.choice([1, 5, 255])
    values = q.integers(
        d,
        x.dtype,
        rows(d),
        max(x.zero_point - spread, limits.min),
        min(x.zero_point + spread, limits.max),
    )
    output = q.Quantized(x.dtype, 1 / 128, limits.min + 128)
    return m.op(d.name, [x.input(m, values)], output.output(m), options("L2Norm"))


@written("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR")
def resize(d, m):
    shape = [d.integer(1, 2), d.integer(1, 12), d.integer(1, 12), q.channels(d)]
    size = (
        [size * 2 for size in shape[1:3]] if d.chance(0.3) else [d.integer(1, 30), d.integer(1, 30)]
    )
    corners, centers = d.choice([(False, False), (True, False), (False, True)])
    table = options(d.name.title().replace("_", ""), alignCorners=corners, halfPixelCenters=centers)
    kind = q.spanning(d, q.width(d))
    return m.op(
        d.name, [some_input(d, m, kind, shape), m.constant(size, np.int32)], kind.output(m), table
    )


@written("CONCATENATION")
def concatenation(d, m):
    shape, output = d.shape(1), q.spanning(d, q.width(d))
    axis, parts = d.axis(len(shape)), []
    for _ in range(d.integer(1, 4)):
        shape[axis] = d.size()
        is_rescaled = output.dtype != np.int8 and d.chance(0.7)
        parts.append(
            some_input(
                d, m, q.spanning(d, output.dtype, output.reach) if is_rescaled else output, shape
            )
        )
    return m.op(d.name, parts, output.output(m), options("Concatenation", axis=axis))


@written("PAD", "PADV2", "MIRROR_PAD", "SPACE_TO_BATCH_ND")
def pad(d, m):
    shape, kind = [size + 2 for size in d.shape(rank=4, limit=300)], q.spanning(d, q.width(d))
    inputs, widths = [some_input(d, m, kind, shape)], d.rng.integers(0, 3, [4, 2])
    if d.name == "SPACE_TO_BATCH_ND":
        widths[:, 1] += (shape + widths.sum(1)) % 2
        inputs += [m.constant([2, 2], np.int32), m.constant(widths[1:3], np.int32)]
    else:
        inputs.append(m.constant(widths, np.int32))
    if d.name == "PADV2":
        inputs.append(kind.operand(d, m, q.integers(d, kind.dtype, []), 0.7))
    table = options("MirrorPad", mode=d.integer(0, 1)) if d.name == "MIRROR_PAD" else None
    return m.op(d.name, inputs, kind.output(m), table)


@written("ARG_MAX", "GATHER", "MATRIX_DIAG", "SCATTER_ND", "TOPK_V2", "TRANSPOSE")
def between_unsigned_ops(d, m):
    """forge holds uint8 as int8 from one op to the next, unless the integers themselves matter."""
    shape, kind = d.shape(rank=2), q.spanning(d, np.uint8)
    x = m.op("RELU", [some_input(d, m, kind, shape)], kind.output(m))
    places = m.constant(d.rng.permutation(shape[0])[:, None], np.int32)
    if d.name == "ARG_MAX":
        table = options("ArgMax", outputType=schema.TensorType.INT32)
        return m.op(d.name, [x, m.constant(1, np.int32)], m.tensor(np.int32), table)
    if d.name == "TOPK_V2":
        return m.op(d.name, [x, m.constant(1, np.int32)], [kind.output(m), m.tensor(np.int32)])
    inputs = {
        "GATHER": [x, places],
        "MATRIX_DIAG": [x],
        "SCATTER_ND": [places, x, m.constant([shape[0] + 2, shape[1]], np.int32)],
        "TRANSPOSE": [x, m.constant([1, 0], np.int32)],
    }[d.name]
    moved = m.op(d.name, inputs, kind.output(m), options("Gather") if d.name == "GATHER" else None)
    return [moved, m.op("RELU6", [moved], kind.output(m))]


@written("EMBEDDING_LOOKUP")
def embedding_lookup(d, m):
    d.tolerance = 0
    # LiteRT takes each row of a packed table to start at a byte.
    shape = [d.size(), *d.shape(0, 2, limit=20), 4 * d.size()]
    name = d.choice(["INT8", "INT8", "UINT8", *q.PACKED_BITS])
    reach = 2 ** (q.PACKED_BITS.get(name, 8) - 1)
    values = q.integers(d, np.int8, shape, -reach, reach - 1)
    kind = q.Quantized(
        np.uint8 if name == "UINT8" else np.int8, q.near(d, np.full(d.choice([1, shape[0]]), 0.1))
    )
    is_packed = name in q.PACKED_BITS
    table = (
        q.packed(m, values, name, **kind.fields())
        if is_packed
        else kind.constant(m, values.view(kind.dtype))
    )
    stays_quantized = not is_packed and kind.scale.size == 1 and d.flag()
    ids = m.input(d.rng.integers(0, shape[0], d.size(), np.int32))
    return m.op(d.name, [ids, table], kind.output(m) if stays_quantized else None)
