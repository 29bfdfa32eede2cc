"""Builds graphs of two sizes, ten times apart, for the last table in docs/reference/performance.md.

The cache is warm, so the time is that of reading, compiling and writing the model.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from cases import DEFAULT_FORGE
from report import table

WIDTH = 2500  # a matrix of this side takes 25 MB
RANDOM = np.random.default_rng(0)


def weights(*shape: int) -> Any:
    return RANDOM.standard_normal(shape, np.float32)


def frozen(path: Path, width: int, compute: Callable[[Any], Any]) -> None:
    with tf.Graph().as_default() as graph:
        tf.identity(compute(tf.compat.v1.placeholder(tf.float32, [None, width], "x")), "y")
    path.write_bytes(graph.as_graph_def().SerializeToString())


def chain(*layers: Callable[[Any], Any], nodes_each: int = 1) -> Callable[[Path, int], None]:
    def write(path: Path, nodes: int) -> None:
        def compute(x: Any) -> Any:
            for _, layer in zip(range(nodes // nodes_each), cycle(layers)):
                x = layer(x)
            return x

        frozen(path, 8, compute)

    return write


def dense_layer(x: Any) -> Any:
    return tf.nn.relu(tf.nn.bias_add(x @ weights(8, 8), weights(8)))


def branches(path: Path, nodes: int) -> None:
    frozen(path, 8, lambda x: tf.add_n([tf.nn.softmax(x * weights(8)) for _ in range(nodes // 3)]))


def frozen_weights(path: Path, megabytes: int) -> None:
    matmul_chain = [weights(WIDTH, WIDTH) for _ in range(megabytes // 25)]
    frozen(path, WIDTH, lambda x: through(x, matmul_chain))


def one_table(path: Path, megabytes: int) -> None:
    rows = weights(megabytes * 1000, 250)
    frozen(path, 1, lambda x: tf.gather(rows, tf.cast(x, tf.int32)))


def saved_weights(path: Path, megabytes: int) -> None:
    model = tf.Module()
    model.matrices = [tf.Variable(weights(WIDTH, WIDTH)) for _ in range(megabytes // 25)]
    model.serve = tf.function(
        lambda x: through(x, model.matrices), input_signature=[tf.TensorSpec([None, WIDTH])]
    )
    tf.saved_model.save(model, str(path), model.serve)


def through(x: Any, matrices: list[Any]) -> Any:
    for matrix in matrices:
        x = tf.tanh(x @ matrix)
    return x


NODES = (10_000, 100_000)
MEGABYTES = (100, 1000)
MODELS = {
    "nodes in a chain of elementwise ops": (chain(tf.tanh, tf.negative, tf.sigmoid), NODES),
    "nodes in a chain of dense layers": (chain(dense_layer, nodes_each=5), NODES),
    "nodes in parallel branches": (branches, NODES),
    "MB of matrices, frozen": (frozen_weights, MEGABYTES),
    "MB of matrices, in a SavedModel": (saved_weights, MEGABYTES),
    "MB in one embedding table": (one_table, MEGABYTES),
}


def build(forge: Path, graph: Path, folder: Path) -> str:
    """Through GNU time, as a child of this process would count this one's memory."""
    command: list[str | Path] = ["time", "--format=%e %M", "--output", folder / "usage"]
    command += [forge, "build", "--graph", graph, "--target", "ios-arm64", "--out", folder / "out"]
    environment = ["env", f"FORGE_CACHE={folder}/cache"]
    subprocess.run([*environment, *command], check=True, capture_output=True)
    seconds, kibibytes = (folder / "usage").read_text().split()
    return f"{seconds} s, {int(kibibytes) * 1024 / 1e6:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forge", type=Path, default=DEFAULT_FORGE)
    parser.add_argument("--only", default="", metavar="WORD", help="the rows that hold this")
    arguments = parser.parse_args()
    rows = [["model", "the smaller", "the larger"]]
    for label, (write, (small, large)) in MODELS.items():
        if arguments.only not in label:
            continue
        with tempfile.TemporaryDirectory() as name:
            cells = []
            for size in (small // 2, small, large):  # the first warms the cache
                write(Path(name, "model"), size)
                cells.append(build(arguments.forge, Path(name, "model"), Path(name)))
        rows.append([f"{small:,} and {large:,} {label}", *cells[1:]])
    print(table(rows))


if __name__ == "__main__":
    main()
