"""Decompositions and solvers, on one large matrix and on many small ones."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from . import sweep
from .operands import Operand, floats


def definite(*batch: int, size: int, dtype: str) -> Operand:
    """Symmetric, with eigenvalues near 1, so that a determinant is in range."""

    def make(rng: Generator) -> Any:
        noise = rng.uniform(-0.2, 0.2, (*batch, size, size)) / np.sqrt(size)
        return np.eye(size) + noise + noise.swapaxes(-1, -2)

    return Operand(dtype, (*batch, size, size), make)


def only_values(op: Callable[..., Any], matrix: Any) -> Any:
    return op(matrix, False)[0]


def first_output(outputs: list[Any]) -> list[Any]:
    """The vectors' signs are free."""
    return outputs[:1]


def sorted_magnitudes(outputs: list[Any]) -> list[Any]:
    return [np.sort(np.abs(outputs[0]))]


for batch, size, dtype in ((), 128, "float32"), ((), 128, "float64"), ((512,), 4, "float32"):
    matrix = definite(*batch, size=size, dtype=dtype)
    sides = floats(*batch, size, size // 4, dtype=dtype)
    sweep("Cholesky LogMatrixDeterminant Lu MatrixDeterminant MatrixInverse Qr", matrix)
    sweep("MatrixSolve MatrixTriangularSolve", matrix, sides)
    sweep("MatrixSolveLs", matrix, sides, 0.0)
    sweep("SelfAdjointEigV2 Svd", matrix, compared=first_output)
    sweep("SelfAdjointEigV2 Svd", matrix, build=only_values)
sweep("Qr", floats(1024, 32))
sweep("Svd", floats(1024, 32), compared=first_output)
sweep("Eig", floats(64, 64), "complex64", compared=sorted_magnitudes)


def dominant_diagonals(rng: Generator) -> Any:
    return rng.uniform(-1, 1, (16, 3, 1024)) + np.array([[0], [4], [0]])


sweep(
    "TridiagonalSolve", Operand("float32", (16, 3, 1024), dominant_diagonals), floats(16, 1024, 4)
)
