"""Gives the download size of each model's npm package, and its speed beside the host's archive.

They take turns, on one thread, and each one's time is the least CPU time of a run.
"""

import argparse
import gzip
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from cases import DEFAULT_FORGE, Case, run_forge
from engines import Forge
from prepare import BENCH, build_library, make_cases
from processor import processor_name
from report import table

MODELS = ["MobileNetV2", "DS-CNN"]
ROUNDS = 10
RUNS_IN_A_TURN = 5


def package(forge: Path, case: Case, out: str, *flags: str) -> Path:
    flags = (*case.model_flags(), "--name=model", f"--out={case.work / out}", *flags)
    return Path(run_forge(forge, "package", "npm", *flags)["written"][0])


def download_bytes(*files: Path) -> int:
    return sum(len(gzip.compress(file.read_bytes(), 6)) for file in files)


def size_cells(forge: Path, case: Case, folder: Path) -> list[str]:
    code = package(forge, case, "npm-code", "--external-weights") / "model.wasm"
    scripts = [*folder.glob("*.js"), *folder.glob("lib/*.js")]
    parts = [scripts, [code], [*scripts, folder / "model.wasm"]]
    return [f"{download_bytes(*files) / 1e3:,.0f} kB" for files in parts]


def native_milliseconds(engine: Forge) -> float:
    start = time.thread_time()
    engine.run()
    return 1000 * (time.thread_time() - start)


def speed_cells(forge: Path, case: Case, folder: Path, rounds: int) -> list[str]:
    native = Forge(case, build_library(forge, case), threads=1)
    tensors = [
        {"data": a.ravel().tolist(), "shape": a.shape} for a in case.arrays("inputs").values()
    ]
    inputs = case.work / "inputs.json"
    inputs.write_text(json.dumps(tensors))
    command = ["node", str(BENCH / "web_runs.mjs"), str(folder), str(inputs)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as node:
        assert node.stdin
        assert node.stdout
        outputs = [np.reshape(data, shape) for data, shape in json.loads(node.stdout.readline())]
        if fault := case.disagreement(outputs):
            sys.exit(f"{case.name}: {fault}")
        in_node = on_host = float("inf")
        for _ in range(rounds):
            print(RUNS_IN_A_TURN, file=node.stdin, flush=True)
            in_node = min(in_node, float(node.stdout.readline()))
            on_host = min(on_host, *(native_milliseconds(native) for _ in range(RUNS_IN_A_TURN)))
    return [f"{in_node:.2f} ms", f"{in_node / on_host:.1f}x"]


def web_table(forge: Path, cases: list[Case], rounds: int = ROUNDS) -> str:
    node = subprocess.check_output(["node", "--version"], text=True).strip()
    sizes = ["JavaScript", "WebAssembly code", "with weights"]
    rows = [[f"Node {node}", *sizes, "a run", "of the host's time"]]
    for case in cases:
        folder = package(forge, case, "npm")
        speed = speed_cells(forge, case, folder, rounds)
        rows.append([case.name, *size_cells(forge, case, folder), *speed])
    return table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "models",
        nargs="*",
        default=MODELS,
        metavar="MODEL",
        help="a name for make_case.py, or the path of a case",
    )
    parser.add_argument("--forge", type=Path, default=DEFAULT_FORGE)
    parser.add_argument("--work", type=Path, default=DEFAULT_FORGE.parent / "bench")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    arguments = parser.parse_args()

    work = arguments.work.resolve()
    cases = make_cases(arguments.models, work, convert=False)
    print(f"{processor_name()}\n\n{web_table(arguments.forge.resolve(), cases, arguments.rounds)}")


if __name__ == "__main__":
    main()
