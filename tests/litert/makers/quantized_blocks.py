"""Weights with a scale for each block of elements, written op by op."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from .. import quantized as q
from ..writer import options
from . import written


def blockwise(d, m, counts, block, names=("INT8", "UINT8", *q.PACKED_BITS), is_legacy=False):
    """A constant of `counts` blocks along each axis. Its real numbers are up to about 1."""
    name, shape = d.choice(names), np.multiply(counts, block)
    reach = 2 ** (q.PACKED_BITS.get(name, 8) - 1)
    values = q.integers(d, np.int8, shape, -reach, reach - 1)
    middle = 128 if name == "UINT8" else 0
    tensor = (
        q.packed(m, values, name)
        if name in q.PACKED_BITS
        else m.constant(values.astype(int) + middle, name.lower())
    )

    details = schema.BlockwiseQuantizationT()
    scale_type = np.float16 if is_legacy else d.choice([np.float16, np.float32])
    details.scales = m.constant(q.near(d, np.full(counts, 1 / reach)), scale_type)
    details.zeroPoints = -1
    if middle or (not is_legacy and d.flag()):
        details.zeroPoints = m.constant(middle + d.rng.integers(-2, 3, counts), np.int32)
    details.blockSize = block[-1]
    details.blockShape = None if is_legacy else list(block)
    parameters = m.graph.tensors[tensor].quantization = schema.QuantizationParametersT()
    parameters.detailsType = schema.QuantizationDetails.BlockwiseQuantization
    parameters.details = details
    return tensor


def draw_blocks(d):
    """Gives the counts and the block of a matrix."""
    return [d.size(), d.integer(1, 4)], [d.choice([1, 1, 1, 2, 3]), d.choice([4, 8, 32, 36])]


@written("DEQUANTIZE")
def dequantize(d, m):
    d.tolerance = 0
    counts = d.shape(1, 3, limit=30)
    block = [d.integer(1, 4) for _ in counts]
    weights = m.op(d.name, [blockwise(d, m, counts, block)])
    return m.op(
        "MUL", [m.input(q.floats(d, np.multiply(counts, block))), weights], None, options("Mul")
    )


@written("EMBEDDING_LOOKUP")
def embedding_lookup(d, m):
    d.tolerance = 0
    counts, block = draw_blocks(d)
    if d.flag():
        table = blockwise(d, m, counts, block)
    else:
        block[0] = 1
        table = blockwise(d, m, counts, block, list(q.PACKED_BITS), is_legacy=True)
    return m.op(
        d.name, [m.input(d.rng.integers(0, counts[0] * block[0], d.size(), np.int32)), table]
    )


def rows_away_from_ties(d, shape, is_asymmetric):
    """LiteRT quantizes these inputs with another routine than other ops', which ties tell apart."""
    low = -d.integer(0, 255) if is_asymmetric else -127
    high = low + 255 if is_asymmetric else 127
    steps = d.rng.integers(low + 1, high, shape) + d.rng.uniform(-0.4, 0.4, shape)
    steps[:, :2] = low, high
    return np.float32(steps * d.rng.uniform(0.001, 0.05, [shape[0], 1]))


@written("FULLY_CONNECTED")
def hybrid_dense(d, m):
    d.tolerance = 1e-6
    counts, block = draw_blocks(d)
    units, depth = np.multiply(counts, block)
    table = options(
        "FullyConnected",
        asymmetricQuantizeInputs=d.flag(),
        fusedActivationFunction=d.choice([0, 1]),
    )
    x = m.input(rows_away_from_ties(d, [d.size(), depth], table.asymmetricQuantizeInputs))
    bias = m.constant(d.constant([units])) if d.flag() else None
    return m.op(d.name, [x, blockwise(d, m, counts, block), bias], None, table)


@written("FULLY_CONNECTED", "BATCH_MATMUL")
def integer_dense(d, m):
    counts, block = draw_blocks(d)
    units, depth = np.multiply(counts, block)
    x = q.spanning(d, np.int8)
    source = x.input(m, q.integers(d, np.int8, [*d.shape(1, 2, limit=40), depth]))
    output = q.for_results(d, np.int8, x.reach * np.sqrt(depth) * 1.5).output(m)
    if d.name == "BATCH_MATMUL":
        table = options("BatchMatMul", adjY=d.flag())
        order = 1 if table.adjY else -1
        return m.op(
            d.name, [source, blockwise(d, m, counts[::order], block[::order])], output, table
        )
    bias = None
    if d.flag():
        kind = q.Quantized(np.int32, q.near(d, np.full(d.choice([1, units]), x.scale / 16)))
        bias = kind.constant(m, d.rng.integers(-2000, 2000, units))
    table = options("FullyConnected", fusedActivationFunction=d.choice(q.CLAMPS))
    return m.op(d.name, [source, blockwise(d, m, counts, block), bias], output, table)
