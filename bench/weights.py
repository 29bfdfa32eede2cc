"""Measures what --weights gains and costs, and prints the tables of docs/guides/weights.md.

The modes take turns in one process, on one thread. It wants a machine that is doing nothing else.
"""

import argparse
import tempfile
import timeit
from pathlib import Path
from typing import Any

import numpy as np
from cases import DEFAULT_FORGE, Case, run_forge
from engines import Forge
from numpy.typing import NDArray
from prepare import build_library, make_cases
from report import table

ROOT = Path(__file__).resolve().parents[1]
MODES = ["fp32", "fp16", "int8", "int4"]
ROUNDS = 30


def archive_bytes(forge: Path, case: Case, target: str, mode: str) -> int:
    with tempfile.TemporaryDirectory() as out:
        flags = [f"--target={target}", f"--weights={mode}", f"--out={out}"]
        return int(
            run_forge(forge, "build", *case.model_flags(), *flags)["libraries"][0]["archive_bytes"]
        )


def cost_table(forge: Path, case: Case) -> str:
    engines = {mode: Forge(case, build_library(forge, case, mode), 1) for mode in MODES}
    fastest = dict.fromkeys(MODES, float("inf"))
    for mode in MODES * ROUNDS:
        fastest[mode] = min(fastest[mode], *timeit.repeat(engines[mode].run, number=1, repeat=10))

    rows = [[case.name, "iOS archive", "x86-64 archive", "time of a run", "a session holds"]]
    targets = ("ios-arm64", "host")
    sizes = {(t, mode): archive_bytes(forge, case, t, mode) for t in targets for mode in MODES}
    for mode in MODES:
        bench = run_forge(forge, "bench", *case.model_flags(), f"--weights={mode}", "--runs=1")
        archives = [
            f"{sizes[t, mode] / 1e6:.2f} MB, {sizes[t, 'fp32'] / sizes[t, mode]:.2f}x"
            for t in targets
        ]
        time = f"{fastest[mode] / fastest['fp32']:.1%}"
        rows.append([mode, *archives, time, f"{bench['session_bytes'] / 1e6:.1f} MB"])
    return table(rows)


def accuracy_cells(
    forge: Path, graph: Path, images: NDArray[Any], labels: NDArray[Any]
) -> list[str]:
    best = {}
    with tempfile.TemporaryDirectory() as folder:
        (port,) = run_forge(forge, "export", "--graph", graph, "--out", f"{folder}/p")["inputs"]
        np.save(f"{folder}/images.npy", images.reshape(-1, *port["shape"][1:]).astype(np.float32))
        for mode in MODES:
            flags = [f"--feed={port['name']}={folder}/images.npy", f"--weights={mode}"]
            run_forge(forge, "run", "--graph", graph, *flags, "--save", folder)
            best[mode] = np.load(f"{folder}/out0.npy").argmax(axis=1)
    changed = {mode: f", {(best[mode] != best['fp32']).sum()} changed" for mode in MODES[1:]}
    right = {mode: (best[mode] == labels).sum() for mode in MODES}
    return [
        f"{len(labels):,}",
        *(f"{right[mode]:,} right{changed.get(mode, '')}" for mode in MODES),
    ]


def accuracy_table(forge: Path) -> str:
    from sklearn.datasets import load_digits
    from sklearn.model_selection import train_test_split

    digits = load_digits()
    # The images that examples/train_digits.py holds out.
    _, images, _, labels = train_test_split(
        digits.images, digits.target, test_size=0.2, stratify=digits.target, random_state=0
    )
    rows = [["top-1", "images", *MODES]]
    rows.append(["digits", *accuracy_cells(forge, ROOT / "examples/digits.pb", images, labels)])
    return table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("model", nargs="?", default="MobileNetV2", help="as compare.py takes it")
    add("--forge", type=Path, default=DEFAULT_FORGE)
    add("--work", type=Path, default=ROOT / "build" / "bench")
    arguments = parser.parse_args()
    (case,) = make_cases([arguments.model], arguments.work, convert=False)
    print(cost_table(arguments.forge, case), end="\n\n")
    print(accuracy_table(arguments.forge))


if __name__ == "__main__":
    main()
