"""Times `forge build` from an empty cache, after another model, with new weights, and unchanged.

The toolchain and the sources are fetched first, and are not timed.
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tensorflow.core.framework import graph_pb2, types_pb2

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Builder:
    forge: Path
    target: str
    jobs: int
    folder: Path

    def run(self, *words: str | Path) -> str:
        """Returns the log."""
        result = subprocess.run(
            [self.forge, *words, "--target", self.target, f"-j{self.jobs}", "--explain"],
            env=os.environ | {"FORGE_CACHE": str(self.folder / "cache")},
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            raise SystemExit(result.stderr)
        return result.stderr

    def build(self, graph: Path, name: str) -> str:
        return self.run("build", "--graph", graph, "--name", name, "--out", self.folder / "out")

    def start_afresh(self) -> None:
        for part in ("cache", "out"):
            shutil.rmtree(self.folder / part, ignore_errors=True)

    def report(self, label: str, graph: Path) -> None:
        start = time.perf_counter()
        log = self.build(graph, "model")
        seconds = time.perf_counter() - start
        sources = re.findall(rf"^compile .* for {re.escape(self.target)}: ", log, re.MULTILINE)
        print(f"| {label} | {seconds:.2f} | {len(sources)} |", flush=True)


def with_new_weights(graph_file: Path) -> bytes:
    graph = graph_pb2.GraphDef.FromString(graph_file.read_bytes())
    constants = [node.attr["value"].tensor for node in graph.node if node.op == "Const"]
    weights = [
        tensor
        for tensor in constants
        if tensor.dtype == types_pb2.DT_FLOAT and len(tensor.tensor_shape.dim) > 1
    ]
    if not any(tensor.tensor_content for tensor in weights):
        raise SystemExit(f"{graph_file} holds no float32 weights; give a frozen graph")
    for tensor in weights:
        values = np.frombuffer(tensor.tensor_content, np.float32)
        tensor.tensor_content = (values * np.float32(0.99)).tobytes()
    return bytes(graph.SerializeToString())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("graph", type=Path, help="the frozen .pb to time")
    add("--after", type=Path, default=ROOT / "examples" / "digits.pb", help="warms the cache")
    add("--target", default="ios-arm64")
    add("--jobs", type=int, default=2)
    add("--forge", type=Path, default=ROOT / "build" / "forge")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        retrained = folder / "retrained.pb"
        retrained.write_bytes(with_new_weights(arguments.graph))
        builder = Builder(arguments.forge, arguments.target, arguments.jobs, folder)
        builder.build(arguments.after, "other")

        print("| build | seconds | sources compiled |\n|---|---|---|")
        builder.report("another model, warm cache", arguments.graph)
        builder.report("new weights, same graph", retrained)
        builder.report("nothing changed", retrained)
        builder.start_afresh()
        builder.report("empty cache", arguments.graph)


if __name__ == "__main__":
    main()
