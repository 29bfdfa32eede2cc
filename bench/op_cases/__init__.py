"""The cases of bench/ops.py, a file for each family. Every file in this folder is loaded."""

import importlib
import inspect
import os
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

# Read when TensorFlow is imported. As in the tests, its own kernels are the reference.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import tensorflow as tf

# The first use of TensorFlow fixes the size of its pool for the whole process.
tf.config.threading.set_intra_op_parallelism_threads(1)

__all__ = ["OpCase", "load_cases", "raw_op", "sweep", "tf"]


def raw_op(name: str) -> Callable[..., Any]:
    """Its function in tf.raw_ops, which here also takes arguments by position."""

    def op(*operands: Any, **named: Any) -> Any:
        function = getattr(tf.raw_ops, name)
        return function(**inspect.signature(function).bind(*operands, **named).arguments)

    return op


def _call(op: Callable[..., Any], *operands: Any, **named: Any) -> Any:
    return op(*operands, **named)


@dataclass(frozen=True)
class OpCase:
    ops: list[str]  # the one that it is named for, and then any others whose work it times
    operands: tuple[Any, ...]
    named: dict[str, Any] = field(default_factory=dict)
    build: Callable[..., Any] = _call
    tolerance: float | None = None
    compared: Callable[[list[Any]], list[Any]] = list
    family: str = ""

    @classmethod
    def idle(cls) -> Self:
        return cls(["Const"], (), build=lambda _: tf.constant(0))

    @property
    def label(self) -> str:
        words = [*map(repr, self.operands), *(f"{k}={v!r}" for k, v in self.named.items())]
        form = "" if self.build is _call else f"{self.build.__name__.replace('_', ' ')}: "
        return form + ", ".join(word.replace(", ", ",") for word in words)


_cases: list[OpCase] = []


def sweep(
    ops: str,
    *operands: Any,
    build: Callable[..., Any] = _call,
    tolerance: float | None = None,
    compared: Callable[[list[Any]], list[Any]] = list,
    **named: Any,
) -> None:
    """Adds a case for each word of `ops`, whose graph is that op on these arguments.

    Those that are Operands become tensors, and the others are constants or attributes. For a graph
    of several ops, `build` gets the op and then the arguments, and a word such as "A+B" names all
    that it times. `compared` maps outputs that may rightly differ to ones that may not.
    """
    for word in ops.split():
        _cases.append(OpCase(word.split("+"), operands, named, build, tolerance, compared))


def load_cases() -> list[OpCase]:
    for module in pkgutil.iter_modules(__path__):
        first = len(_cases)
        importlib.import_module(f"{__name__}.{module.name}")
        _cases[first:] = [replace(case, family=module.name) for case in _cases[first:]]
    return _cases
