"""Elementwise ops of two operands."""

from ..draw import NUMBERS
from . import cases


@cases("Add", "AddV2", "Sub", "Mul")
def arithmetic(d, op):
    dtype = d.dtype(NUMBERS)
    x, y = (d.tensor(dtype, shape, special=True) for shape in d.broadcast_shapes())
    return op(x=x, y=y)
