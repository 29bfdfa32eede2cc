"""Times forge's host archive beside TensorFlow on one thread, for frozen cases from make_case.py.

They take turns, so that both meet the same load, and each is given its fastest run. TensorFlow is
timed with and without oneDNN, and the faster counts. The exit status is 1 if an output is wrong, or
if forge is the slower in geometric mean.
"""

import argparse
import contextlib
import functools
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

TOLERANCE = 1e-4
SECONDS_A_TURN = 1.0


@dataclass(frozen=True)
class Case:
    folder: Path

    @property
    def description(self) -> Any:
        return json.loads((self.folder / "case.json").read_text())

    @property
    def graph(self) -> Path:
        return self.folder / str(self.description["graph"])

    def files(self, kind: str) -> dict[str, Path]:
        return {name: self.folder / file for name, file in self.description[kind].items()}


@functools.cache
def tensorflow_runner(case: Case, one_dnn: bool) -> Callable[[], Any]:
    """In a process of its own, as TensorFlow reads this setting when it is imported."""
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = str(int(one_dnn))
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    import tensorflow as tf

    with tf.Graph().as_default() as graph:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(case.graph.read_bytes()), name="")
    config = tf.compat.v1.ConfigProto(
        intra_op_parallelism_threads=1, inter_op_parallelism_threads=-1
    )
    inputs, outputs = case.files("inputs"), case.files("outputs")
    run = tf.compat.v1.Session(graph=graph, config=config).make_callable(
        [f"{name}:0" for name in outputs], [f"{name}:0" for name in inputs]
    )
    runner = functools.partial(run, *map(np.load, inputs.values()))
    for actual, expected in zip(runner(), map(np.load, outputs.values()), strict=True):
        np.testing.assert_allclose(actual, expected, 0, TOLERANCE * np.abs(expected).max())
    return runner


def time_tensorflow(case: Case, one_dnn: bool) -> float:
    run = tensorflow_runner(case, one_dnn)
    seconds: list[float] = []
    while sum(seconds) < SECONDS_A_TURN:
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    return 1000 * min(seconds)


def run_forge(forge: Path, *arguments: object) -> Any:
    command = [str(part) for part in (forge, *arguments, "--target", "host", "--json")]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return json.loads(result.stdout)


def time_forge(forge: Path, case: Case) -> float:
    feeds = [f"--feed={name}={file}" for name, file in case.files("inputs").items()]
    outputs = [f"--output={name}" for name in case.files("outputs")]
    result = run_forge(forge, "bench", "--graph", case.graph, *feeds, *outputs, "--threads", 1)
    return float(result["min_ms"])


def compare(forge: Path, case: Case, rounds: int) -> float:
    """Prints a line of the table, and gives how many times as fast forge is."""
    run_forge(forge, "verify", "--case", case.folder)
    with contextlib.ExitStack() as stack:
        context = multiprocessing.get_context("spawn")
        workers = [stack.enter_context(ProcessPoolExecutor(1, context)) for _ in range(2)]
        turns = [
            [time_forge(forge, case)]
            + [workers[flag].submit(time_tensorflow, case, flag).result() for flag in (False, True)]
            for _ in range(rounds)
        ]
    own, eigen, one_dnn = (min(times) for times in zip(*turns, strict=True))
    ratio: float = min(eigen, one_dnn) / own
    print(f"{case.folder.name:<20}{own:>10.2f}{eigen:>12.2f}{one_dnn:>13.2f}{ratio:>8.2f}x")
    return ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("cases", nargs="+", type=Path, metavar="DIR")
    add("--rounds", type=int, default=5, help="turns for each (%(default)s)")
    add("--forge", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "forge")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    cases = [Case(folder) for folder in arguments.cases]
    for case in cases:
        if not (case.folder / "case.json").is_file() or not case.graph.is_file():
            parser.error(f"{case.folder} is not a frozen case; write one with make_case.py")

    print(f"{'milliseconds':<20}{'forge':>10}{'TensorFlow':>12}{'with oneDNN':>13}{'ratio':>9}")
    mean = statistics.geometric_mean(
        [compare(arguments.forge, case, arguments.rounds) for case in cases]
    )
    print(f"{'geometric mean':<55}{mean:>8.2f}x")
    return 0 if mean >= 1 else 1


if __name__ == "__main__":
    sys.exit(main())
