"""Times forge's host archive beside LiteRT with XNNPACK, on the same int8 .tflite files.

They take turns, as in compare.py. forge must give exactly the integers of LiteRT's reference
kernels, or the exit status is 1. XNNPACK does not, and is timed all the same.
"""

import argparse
import contextlib
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from arm_guest import CORES
from cases import Case, run_forge
from compare import parse_arguments
from cycles import cycles_table, digest, estimate, name_of
from engines import Forge, LiteRT
from footprint import ios_code_bytes
from numpy.typing import NDArray
from prepare import build_library, run_script
from processor import processor_name
from report import Result, failures, speed_table, table, threads_label
from turns import Entrant, Referee

SETS = {
    "main": [
        *("MobileNetV2", "MobileNetV3Small", "MobileNetV3Large", "ResNet50", "EfficientNetB0"),
        *("InceptionV3", "DS-CNN", "U-Net"),
    ],
    "others": ["DenseNet121", "Xception", "SmallVGG", "TinyYOLO"],
}


def find_models(names: list[str], work: Path) -> list[Path]:
    """Makes those that are not paths, unless an earlier run left them."""
    names = [model for name in names for model in SETS.get(name, [name])]
    files = {
        name: Path(name).resolve() if name.endswith(".tflite") else work / f"{name}.tflite"
        for name in names
    }
    missing = [name for name, file in files.items() if not file.is_file()]
    for name in missing:
        if name.endswith(".tflite"):
            sys.exit(f"there is no file {name}")
    run_script("make_int8.py", missing, work)
    return list(files.values())


def input_for(port: dict[str, Any], sample: Path, rng: np.random.Generator) -> NDArray[Any]:
    """The floats that make_int8.py left beside the model, or else noise."""
    if not np.issubdtype(port["dtype"], np.integer):
        return np.asarray(rng.standard_normal(port["shape"]), port["dtype"])
    limits = np.iinfo(port["dtype"])
    if not sample.exists():
        noise = rng.integers(limits.min, limits.max, port["shape"], endpoint=True)
        return np.asarray(noise, port["dtype"])
    scale, zero_point = port["quantization"]
    values = np.round(np.load(sample) / scale) + zero_point
    return np.asarray(np.clip(values, limits.min, limits.max), port["dtype"])


def record_case(model: Path, work: Path) -> Case:
    """With the results of LiteRT's reference kernels."""
    folder = work / "cases" / digest(model) / name_of(model)
    case = Case(folder, folder)
    if (folder / "case.json").exists():
        return case
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.tflite").write_bytes(model.read_bytes())
    interpreter = Interpreter(str(model), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    rng = np.random.default_rng(0)
    description: dict[str, Any] = {"graph": "model.tflite", "inputs": {}, "outputs": {}}

    def save(side: str, port: dict[str, Any], array: NDArray[Any]) -> None:
        file = description[side][port["name"]] = f"{side}{len(description[side])}.npy"
        np.save(folder / file, array)

    for port in interpreter.get_input_details():
        array = input_for(port, model.with_suffix(".npy"), rng)
        interpreter.set_tensor(port["index"], array)
        save("inputs", port, array)
    interpreter.invoke()
    for port in interpreter.get_output_details():
        save("outputs", port, interpreter.get_tensor(port["index"]))
    (folder / "case.json").write_text(json.dumps(description, indent=2) + "\n")
    return case


def time_cases(arguments: argparse.Namespace, cases: list[Case], threads: int) -> list[Result]:
    results = []
    with contextlib.closing(Referee(threads)) as referee:
        for case in cases:
            entrants = [
                Entrant("forge", "", Forge, build_library(arguments.forge, case)),
                Entrant("LiteRT", "XNNPACK", LiteRT, case.graph, is_checked=False),
            ]
            referee.race(case, entrants, arguments.rounds, arguments.seconds)
            results.append(Result(case.name, threads, None, entrants))
    return results


def footprint_table(forge: Path, cases: list[Case], thread_counts: list[int]) -> str:
    rows = [["kB", "iOS code", *(f"session, {threads_label(count)}" for count in thread_counts)]]
    for case in cases:
        flags = [*case.model_flags(), "--runs=1"]
        reports = [run_forge(forge, "bench", *flags, f"--threads={n}") for n in thread_counts]
        sizes = [ios_code_bytes(forge, case), *(report["session_bytes"] for report in reports)]
        rows.append([case.name, *(f"{size / 1e3:,.0f}" for size in sizes)])
    return table(rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "models",
        nargs="*",
        default=["main"],
        metavar="MODEL",
        help="main (the default), others, a name for make_int8.py, or the path of a .tflite file",
    )
    add("--prepare", action="store_true", help="make the models and libraries, and time nothing")
    add("--arm", action="store_true", help="also give the estimates of cycles.py")
    add("--footprint", action="store_true", help="also give iOS code size and a session's memory")
    arguments = parse_arguments(parser)
    models = find_models(arguments.models, arguments.work / "int8")
    cases = [record_case(model, arguments.work / "int8") for model in models]
    for case in cases:
        build_library(arguments.forge, case)
    if arguments.prepare:
        return 0

    print(processor_name())
    results: list[Result] = []
    for threads in arguments.threads:
        results += time_cases(arguments, cases, threads)
        print(f"\n{speed_table(results[-len(cases) :], ['LiteRT'])}", flush=True)
    if lines := failures(results):
        print("", *lines, sep="\n")
    for core in CORES if arguments.arm else []:
        estimates = estimate(arguments.forge, models, core, arguments.work / "arm")
        print(f"\n{cycles_table(estimates, core)}", flush=True)
    if arguments.footprint:
        print(f"\n{footprint_table(arguments.forge, cases, arguments.threads)}")
    return 0 if all(result.best("forge") for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
