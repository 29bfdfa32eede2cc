"""Times forge's host archive beside LiteRT, ONNX Runtime, OpenVINO, ncnn and TensorFlow.

They take turns, so that all meet the same load. Each is given its fastest run in its best setting,
if its outputs are right. The exit status is 1 if forge's are not.
"""

import argparse
import contextlib
import os
import sys
from pathlib import Path

from cases import DEFAULT_FORGE, Case
from footprint import footprint_table, memory_table
from prepare import DOWNLOADED_MODELS, build_library, count_macs, list_entrants, make_cases
from processor import build_avx512_hider, measure_processor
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
    "MobileNetV3Small",
    "MobileNetV3Large",
    "RegNet",
    "DenseNet121",
    "Xception",
    "ConvNeXtTiny",
    "SmallVGG",
    "TinyYOLO",
    "ViT",
    "GRU",
    "TCN",
]
SETS = {"main": MAIN_MODELS, "others": OTHER_MODELS, "downloaded": DOWNLOADED_MODELS}
PEERS = {
    "litert": "LiteRT",
    "onnxruntime": "ONNX Runtime",
    "openvino": "OpenVINO",
    "ncnn": "ncnn",
    "tensorflow": "TensorFlow",
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """With the options that page.py shares."""
    add = parser.add_argument
    add("--threads", type=positive, nargs="+", default=[1, 2], help="default: 1 2")
    add("--rounds", type=positive, default=4, help="turns for each (%(default)s)")
    add("--seconds", type=float, default=0.15, help="of a turn (%(default)s)")
    add("--forge", type=Path, default=DEFAULT_FORGE)
    add("--work", type=Path, default=DEFAULT_FORGE.parent / "bench", help="keeps what is made")
    add("-v", "--verbose", action="store_true", help="show each setting's time")
    arguments = parser.parse_args()
    if not arguments.forge.is_file():
        parser.error(f"there is no {arguments.forge}; build it with scripts/forge, or give --forge")
    if max(arguments.threads) > len(os.sched_getaffinity(0)):
        parser.error("there are fewer cores than threads; give --threads")
    arguments.forge, arguments.work = arguments.forge.resolve(), arguments.work.resolve()
    return arguments


def prepare(arguments: argparse.Namespace, models: list[str], peers: list[str]) -> list[Case]:
    cases = make_cases(models, arguments.work, convert=bool(set(peers) - {"TensorFlow"}))
    for case in cases:
        build_library(arguments.forge, case)
        count_macs(arguments.forge, case)
    return cases


def time_cases(
    arguments: argparse.Namespace,
    cases: list[Case],
    peers: list[str],
    threads: int,
    avx2: bool = False,
) -> list[Result]:
    results = []
    hider = build_avx512_hider(arguments.work) if avx2 else None
    with contextlib.closing(Referee(threads, hider)) as referee:
        for case in cases:
            entrants = list_entrants(case, build_library(arguments.forge, case), peers)
            referee.race(case, entrants, arguments.rounds, arguments.seconds)
            macs = count_macs(arguments.forge, case)
            results.append(Result(case.name, threads, macs, entrants))
            for entrant in entrants if arguments.verbose else []:
                outcome = entrant.failure or f"{entrant.milliseconds:.3f} ms"
                print(case.name, entrant.engine, entrant.setting, outcome, file=sys.stderr)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "models",
        nargs="*",
        default=["main"],
        metavar="MODEL",
        help="main (the default), others, downloaded, a model's name, or a case's path with a /",
    )
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="default: all")
    add("--prepare", action="store_true", help="make the models and libraries, and time nothing")
    add("--avx2", action="store_true", help="hide AVX-512 from every engine, forge included")
    add("--footprint", action="store_true", help="also give code size, arena and time to create")
    arguments = parse_arguments(parser)
    peers = [PEERS[peer] for peer in arguments.peers]
    models = [model for name in arguments.models for model in SETS.get(name, [name])]
    cases = prepare(arguments, models, peers)
    if arguments.prepare:
        return 0

    processor = measure_processor(arguments.work)
    print(processor)
    results: list[Result] = []
    for threads in arguments.threads:
        results += time_cases(arguments, cases, peers, threads, arguments.avx2)
        peak = 0 if arguments.avx2 else processor.peak_gflops
        print(f"\n{speed_table(results[-len(cases) :], peers, peak)}", flush=True)
    if lines := failures(results):
        print("", *lines, sep="\n")
    if arguments.footprint:
        print(f"\n{footprint_table(arguments.forge, cases)}")
        print(f"\n{memory_table(arguments.forge, cases, arguments.threads)}")
    return 0 if all(result.best("forge") for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
