"""Ops on the diagonals of matrices."""

import tensorflow as tf

from ..draw import ALL, INDICES
from . import cases
from .shape import anything


def versions(name):
    return name, f"{name}V2", f"{name}V3"


def band(d):
    """Gives the shapes of some matrices and of a band of theirs, and the arguments that name it."""
    batch, rows, columns = d.shape(max_rank=2, limit=20), d.size(empty=False), d.size(empty=False)
    low = high = 0
    arguments = {}
    if d.name.endswith(("V2", "V3")):
        low, high = sorted(d.integer(1 - rows, columns - 1) for _ in range(2))
        high = d.choice([low, high, high])
        k = d.choice([low, [low], [low, low]]) if low == high else [low, high]
        arguments["k"] = d.index(k, tf.int32)
    if d.name.endswith("V3"):
        arguments["align"] = "_".join(d.choice(["LEFT", "RIGHT"]) for _ in range(2))
    longest = min(rows + min(high, 0), columns - max(low, 0))
    return [*batch, rows, columns], batch + [high - low + 1] * (high > low) + [longest], arguments


@cases(*versions("MatrixDiag"))
def unpack_band(d, op):
    dtype = d.dtype(ALL)
    matrices, packed, arguments = band(d)
    if arguments:
        arguments["num_rows"] = d.index(d.choice([-1, matrices[-2]]), tf.int32)
        arguments["num_cols"] = d.index(d.choice([-1, matrices[-1]]), tf.int32)
        arguments["padding_value"] = d.tensor(dtype, [])
    return op(diagonal=d.tensor(dtype, packed), **arguments)


@cases(*versions("MatrixDiagPart"))
def pack_band(d, op):
    dtype = d.dtype(ALL)
    matrices, _, arguments = band(d)
    if arguments:
        arguments["padding_value"] = d.tensor(dtype, [])
    return op(input=d.tensor(dtype, matrices), **arguments)


@cases(*versions("MatrixSetDiag"))
def set_band(d, op):
    dtype = d.dtype(ALL)
    matrices, packed, arguments = band(d)
    return op(input=d.tensor(dtype, matrices), diagonal=d.tensor(dtype, packed), **arguments)


@cases("MatrixBandPart")
def band_part(d, op):
    shape, dtype = d.shape(min_rank=2), d.dtype(INDICES)
    lower, upper = (d.index(d.integer(-1, size), dtype) for size in shape[-2:])
    return op(input=anything(d, shape), num_lower=lower, num_upper=upper)


@cases("Diag")
def diag(d, op):
    return op(diagonal=anything(d, min_rank=1, max_rank=3, limit=60))


@cases("DiagPart")
def diag_part(d, op):
    return op(input=anything(d, 2 * d.shape(min_rank=1, max_rank=3, limit=60)))
