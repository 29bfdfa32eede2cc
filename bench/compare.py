"""Times forge's host archive beside LiteRT, ONNX Runtime and TensorFlow.

They take turns, so that all meet the same load. Each is given its fastest run in its best setting,
if its outputs are right. The exit status is 1 if forge's are not.
"""

import argparse
import contextlib
import os
import re
import subprocess
import sys
from pathlib import Path

from cases import DEFAULT_FORGE
from prepare import BENCH, build_library, count_multiplies, list_entrants, make_cases
from report import Result, failures, speed_table
from turns import Referee

MAIN_MODELS = [
    "MobileNetV2",
    "ResNet50",
    "EfficientNetB0",
    "InceptionV3",
    "Transformer",
    "LSTM",
    "DS-CNN",
    "U-Net",
]
# To show whether what is tuned on those carries over.
OTHER_MODELS = [
    "MobileNetV3Large",
    "DenseNet121",
    "Xception",
    "ConvNeXtTiny",
    "SmallVGG",
    "TinyYOLO",
    "ViT",
    "GRU",
    "TCN",
]
SETS = {"main": MAIN_MODELS, "others": OTHER_MODELS}
PEERS = {"litert": "LiteRT", "onnxruntime": "ONNX Runtime", "tensorflow": "TensorFlow"}


def measure_peak(work: Path) -> tuple[float, str]:
    """One core's GFLOP/s, and the instruction set that reaches them."""
    program = work / f"peak-{os.getpid()}"
    flags = ["-O2", "-march=native", "-ffp-contract=fast"]
    subprocess.run(["cc", *flags, BENCH / "peak.c", "-o", program], check=True)
    gflops, instruction_set = subprocess.check_output([program], text=True).split()
    program.unlink()
    return float(gflops), instruction_set


def processor_name() -> str:
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if "cpu family" not in fields:
        return os.uname().machine
    return "{model name} (family {cpu family}, model {model})".format_map(fields)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "models",
        nargs="*",
        default=["main"],
        metavar="MODEL",
        help="main (the default), others, a name for make_case.py, or a case's path with a /",
    )
    add("--threads", type=positive, nargs="+", default=[1, 2], help="default: 1 2")
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="default: all")
    add("--rounds", type=positive, default=5, help="turns for each (%(default)s)")
    add("--seconds", type=float, default=0.25, help="of a turn (%(default)s)")
    add("--forge", type=Path, default=DEFAULT_FORGE)
    add("--work", type=Path, default=DEFAULT_FORGE.parent / "bench", help="keeps what is made")
    add("--prepare", action="store_true", help="make the models and libraries, and time nothing")
    add("-v", "--verbose", action="store_true", help="show each setting's time")
    arguments = parser.parse_args()
    if not arguments.forge.is_file():
        parser.error(f"there is no {arguments.forge}; build it with scripts/forge, or give --forge")
    if max(arguments.threads) > len(os.sched_getaffinity(0)):
        parser.error("there are fewer cores than threads; give --threads")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    forge, work = arguments.forge.resolve(), arguments.work.resolve()
    peers = [PEERS[peer] for peer in arguments.peers]
    models = [model for name in arguments.models for model in SETS.get(name, [name])]
    cases = make_cases(models, work, convert=bool(set(peers) - {"TensorFlow"}))
    libraries = {case: build_library(forge, case) for case in cases}
    multiplies = {case: count_multiplies(forge, case) for case in cases}
    if arguments.prepare:
        return 0

    peak, instruction_set = measure_peak(work)
    print(f"{processor_name()}, {instruction_set}: {peak:.0f} GFLOP/s a core")
    results: list[Result] = []
    for threads in arguments.threads:
        with contextlib.closing(Referee(threads)) as referee:
            for case in cases:
                entrants = list_entrants(case, libraries[case], peers)
                referee.race(case, entrants, arguments.rounds, arguments.seconds)
                results.append(Result(case.name, threads, multiplies[case], entrants))
                for entrant in entrants if arguments.verbose else []:
                    outcome = entrant.failure or f"{entrant.milliseconds:.3f} ms"
                    print(case.name, entrant.engine, entrant.setting, outcome, file=sys.stderr)
        print(f"\n{speed_table(results[-len(cases) :], peers, peak)}", flush=True)
    if lines := failures(results):
        print("", *lines, sep="\n")
    return 0 if all(result.best("forge") for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
