"""Case makers, a file for each family of ops. Every file in this folder is found and loaded.

A maker builds a small graph from a Draw's choices, and returns a tensor or a sequence of them.
It may ask for what TensorFlow refuses, such as a type with no kernel: that case is left out.
"""

import functools
import importlib
import pkgutil

import tensorflow as tf

_makers = {}


def cases(*ops):
    """Registers maker(draw, op) for each named op, where op is its function in tf.raw_ops.

    With no names, registers maker(draw) under its own name: for graphs of several ops.
    """

    def register(maker):
        family = maker.__module__.rpartition(".")[2]
        for op in ops:
            bound = functools.partial(maker, op=getattr(tf.raw_ops, op))
            _makers[f"{family}.{maker.__name__}.{op}"] = bound
        if not ops:
            _makers[f"{family}.{maker.__name__}"] = maker
        return maker

    return register


def load_makers():
    """All makers, by "family.maker.Op" or "family.maker"."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return _makers
