"""Makes wheels with forge, and imports them."""

import sys
from importlib import import_module
from pathlib import Path

import pytest
from libraries import run


def package(forge, graph, out, *flags):
    report = forge.json("package", "wheel", "--graph", graph, "--out", out, *flags)
    return list(map(Path, report["written"]))


def unpack(wheel, folder):
    """This also checks each file against RECORD."""
    run(sys.executable, "-m", "wheel", "unpack", wheel, "--dest", folder)
    return next(folder.iterdir())


def load(forge, graph, name, folder, *flags):
    (wheel,) = package(forge, graph, folder, "--name", name, *flags)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(unpack(wheel, folder / "unpacked"))
        return import_module(name)
