"""Times `forge build` from an empty cache, for a second model, and with nothing changed.

The toolchain and the sources are fetched first, and are not timed.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path


def time_build(forge: Path, target: str, graph: Path, folder: Path) -> float:
    command = [str(forge), "build", "--target", target, "--graph", str(graph), "--name", "model"]
    environment = os.environ | {"FORGE_CACHE": str(folder / "cache")}
    start = time.perf_counter()
    subprocess.run(
        [*command, "--out", str(folder / "out")], env=environment, capture_output=True, check=True
    )
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("first", type=Path, help="the graph that warms the cache")
    add("second", type=Path, help="a graph with other kernels")
    add("--target", default="ios-arm64")
    add("--forge", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "forge")
    arguments = parser.parse_args()

    subprocess.run(
        [arguments.forge, "deps", "--target", arguments.target], capture_output=True, check=True
    )
    builds = [
        ("empty cache", arguments.first),
        ("another model, warm cache", arguments.second),
        ("nothing changed", arguments.second),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for label, graph in builds:
            seconds = time_build(arguments.forge, arguments.target, graph, Path(folder))
            print(f"{label:<28}{seconds:6.1f} s")


if __name__ == "__main__":
    main()
