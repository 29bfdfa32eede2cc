"""Tensors for the cases. Their values are made only when a case runs."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from . import tf

# A megabyte of float32, and a layer from the middle of an image model.
MATRIX = (256, 1024)
FEATURES = (1, 56, 56, 64)
PHOTO = (1, 480, 640, 3)
# The graph's collection of its variables' names and first values.
SAVED = "saved"


def storage_type(dtype: Any) -> np.dtype[Any]:
    """NumPy's type for the elements: a plain integer for a quantized type."""
    dtype = tf.as_dtype(dtype)
    storage: np.dtype[Any] = np.dtype(
        dtype.name[1:] if dtype.is_quantized else dtype.as_numpy_dtype
    )
    return storage


@dataclass(frozen=True)
class Operand:
    dtype: str
    shape: tuple[int, ...]
    make: Callable[[Generator], Any]
    note: str = ""
    is_fed: bool = True

    def values(self, seed: int) -> NDArray[Any]:
        made = self.make(np.random.default_rng(seed))
        return np.asarray(made, storage_type(self.dtype), order="C").reshape(self.shape)

    def __repr__(self) -> str:
        words = "" if self.is_fed else "constant", self.note, f"{self.dtype}{list(self.shape)}"
        return " ".join(filter(None, words))


def constant(operand: Operand) -> Operand:
    return replace(operand, is_fed=False)


def given(values: Any, dtype: str) -> Operand:
    return Operand(dtype, np.shape(values), lambda _: values)


def floats(*shape: int, low: float = -3, high: float = 3, dtype: str = "float32") -> Operand:
    return Operand(dtype, shape, lambda rng: rng.uniform(low, high, shape))


def weights(*shape: int, dtype: str = "float32") -> Operand:
    return constant(floats(*shape, low=-0.1, high=0.1, dtype=dtype))


def complexes(*shape: int, dtype: str = "complex64") -> Operand:
    return Operand(dtype, shape, lambda rng: rng.uniform(-2, 2, (*shape, 2)).view(complex))


def ints(*shape: int, low: int = 0, high: int = 100, dtype: str = "int32") -> Operand:
    """From `low`, and less than `high`."""
    return Operand(dtype, shape, lambda rng: rng.integers(low, high, shape), f"{low}..{high}")


def numbers(*shape: int, dtype: str) -> Operand:
    """Of any type of number, and positive."""
    if dtype.startswith("complex"):
        return complexes(*shape, dtype=dtype)
    if "float" in dtype:
        return floats(*shape, low=0.5, high=3, dtype=dtype)
    return replace(ints(*shape, low=1, dtype=dtype), note="")


def bools(*shape: int, share: float = 0.5) -> Operand:
    return Operand("bool", shape, lambda rng: rng.random(shape) < share, f"{share:.0%}")


def ascending(operand: Operand) -> Operand:
    """Along the last axis."""
    return replace(operand, make=lambda rng: np.sort(operand.make(rng)), note="sorted")


def distinct(*shape: int, high: int, dtype: str = "int32") -> Operand:
    count = math.prod(shape)
    return Operand(dtype, shape, lambda rng: rng.permutation(high)[:count], "distinct")


def coordinates(count: int, *sizes: int, dtype: str = "int32") -> Operand:
    """Of that many different places in a tensor of those sizes."""

    def make(rng: Generator) -> Any:
        places = rng.choice(math.prod(sizes), count, replace=False)
        return np.stack(np.unravel_index(places, sizes), -1)

    return Operand(dtype, (count, len(sizes)), make)


def boxes(*shape: int, size: float = 0.3) -> Operand:
    """Their corners are between 0 and 1."""

    def make(rng: Generator) -> Any:
        corners = rng.uniform(0, 1 - size, (*shape, 2))
        return np.concatenate([corners, corners + rng.uniform(size / 4, size, (*shape, 2))], -1)

    return Operand("float32", (*shape, 4), make)


def variable(*shape: int, value: float = 0.5, dtype: str = "float32", resource: bool = True) -> Any:
    """For use while a graph is built. Its name stands for its contents in the one checkpoint."""
    name = "_".join(map(str, (dtype, value, *shape)))
    contents = np.broadcast_to(np.array(value, dtype), shape)
    tf.compat.v1.add_to_collection(SAVED, (name, contents))
    first = tf.fill(shape, tf.constant(value, dtype))
    return tf.compat.v1.Variable(first, name=name, use_resource=resource)


def word(number: int) -> bytes:
    """A different one for each number, of 2 to 9 letters."""
    letters = bytes(ord("a") + int(digit) for digit in str(number))
    return b"Worst"[: 1 + number % 4] + letters


def words(*shape: int, vocabulary: int = 20_000) -> Operand:
    def make(rng: Generator) -> Any:
        return list(map(word, rng.integers(0, vocabulary, math.prod(shape)).tolist()))

    return Operand("string", shape, make, "words")


def sentences(count: int, *, accented: bool = False) -> Operand:
    """Of 20 words."""
    end = " Déjà vu, 猫." if accented else "."

    def make(rng: Generator) -> Any:
        return [b" ".join(row) + end.encode() for row in words(count, 20).values(count)]

    return Operand("string", (count,), make, "accented sentences" if accented else "sentences")
