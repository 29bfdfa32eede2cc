"""Case makers, a file for each family of ops. Every file in this folder is found and loaded.

A maker is registered for some of LiteRT's ops, and `draw.name` tells it which one to make. A case
that turns out not to hold that op is left out, as is one that LiteRT or its converter refuses.
With no ops, a maker makes graphs of any ops.
"""

import dataclasses
import importlib
import pkgutil
from collections.abc import Callable

WRITTEN = "written"


@dataclasses.dataclass
class Maker:
    make: Callable
    op: str | None
    mode: str  # a key of converter.MODES, or WRITTEN


_makers = {}


def _register(ops, modes):
    def register(make):
        family = make.__module__.rpartition(".")[2]
        for op in ops or [None]:
            for mode in modes:
                name = ".".join(filter(None, [family, make.__name__, op, mode]))
                _makers[name] = Maker(make, op, mode)
        return make

    return register


def converted(*ops, modes=("float",)):
    """Registers maker(draw), which builds a TensorFlow graph and returns its outputs."""
    return _register(ops, modes)


def written(*ops):
    """Registers maker(draw, writer), which writes a subgraph and returns its outputs."""
    return _register(ops, [WRITTEN])


def load_makers():
    """All makers, by "family.maker.OP.mode" or "family.maker.mode"."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return _makers
