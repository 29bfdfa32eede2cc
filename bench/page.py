"""Measures what docs/reference/performance.md shows, and rewrites its tables and chart.

It wants a machine that is doing nothing else. It stops at the first model that forge gets wrong.
"""

import argparse
import importlib.metadata
import re
import sys
from collections.abc import Callable
from pathlib import Path

import arm_speed
import int8
import web
from arm_guest import CORES
from cases import Case
from chart import speed_chart
from compare import MAIN_MODELS, OTHER_MODELS, PEERS, parse_arguments, prepare, time_cases
from cycles import cycles_table, estimate
from footprint import arm_table, code_table, footprint_table, memory_table
from onnx_speed import format_table
from prepare import DOWNLOADED_MODELS, make_cases
from processor import measure_processor
from report import Result, failures, speed_table

DOCS = Path(__file__).resolve().parents[1] / "docs" / "reference"
PACKAGES = {
    "LiteRT": "ai-edge-litert",
    "ONNX Runtime": "onnxruntime",
    "OpenVINO": "openvino",
    "ncnn": "ncnn",
    "TensorFlow": "tensorflow-cpu",
}


def with_figures(page: str, name: str, figures: str) -> str:
    """Replaces what stands between <!-- name --> and <!-- /name -->."""
    block = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)
    page, count = block.subn(lambda _: f"\n{figures}\n\n", page)
    if count != 1:
        sys.exit(f"performance.md must have one block from <!-- {name} --> to <!-- /{name} -->")
    return page


def speed_tables(panels: list[list[Result]], peers: list[str], peak_gflops: float = 0) -> str:
    results = [result for panel in panels for result in panel]
    print(*failures(results), sep="\n", file=sys.stderr)
    if not all(result.best("forge") for result in results):
        sys.exit(1)
    return "\n\n".join(speed_table(panel, peers, peak_gflops) for panel in panels)


class Figures:
    """Each block of the page, as Markdown."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.forge: Path = arguments.forge
        self.work: Path = arguments.work
        self.peers = list(PEERS.values())
        self.processor = measure_processor(self.work)

    def blocks(self) -> dict[str, Callable[[], str]]:
        peak = self.processor.peak_gflops
        public = [*DOWNLOADED_MODELS, *(str(case.resolve()) for case in self.arguments.public)]
        return {
            "machine": self.machine,
            "speed": self.speed,
            "others": lambda: speed_tables(self.race(OTHER_MODELS), self.peers, peak),
            "public": lambda: speed_tables(self.race(public), self.peers),
            "avx2": lambda: speed_tables(self.race(MAIN_MODELS, avx2=True), self.peers),
            "onnx": lambda: format_table(self.arguments, MAIN_MODELS),
            "arm-speed": self.arm_estimates,
            "arm": lambda: arm_table(self.forge, self.cases(MAIN_MODELS)[0]),
            "int8": self.int8_speed,
            "int8-arm": self.int8_arm,
            "footprint": lambda: footprint_table(self.forge, self.cases(MAIN_MODELS)),
            "code": lambda: code_table(self.forge, self.cases(MAIN_MODELS)),
            "memory": self.memory,
            "web": lambda: web.web_table(self.forge, self.cases(web.MODELS)),
        }

    def cases(self, models: list[str]) -> list[Case]:
        return make_cases(models, self.work, convert=True)

    def race(self, models: list[str], avx2: bool = False) -> list[list[Result]]:
        cases = prepare(self.arguments, models, self.peers)
        counts = self.arguments.threads[:1] if avx2 else self.arguments.threads
        return [time_cases(self.arguments, cases, self.peers, count, avx2) for count in counts]

    def machine(self) -> str:
        versions = (f"{peer} {importlib.metadata.version(PACKAGES[peer])}" for peer in self.peers)
        return f"- Processor: {self.processor}.\n- Peers: {', '.join(versions)}."

    def speed(self) -> str:
        panels = self.race(MAIN_MODELS)
        tables = speed_tables(panels, self.peers, self.processor.peak_gflops)
        (self.arguments.docs / "speed.svg").write_text(speed_chart(panels))
        return tables

    def arm_estimates(self) -> str:
        cases = self.cases(arm_speed.MODELS)
        return arm_speed.arm_speed_table(self.forge, cases, "cortex-a76", self.work / "arm")

    def int8_models(self) -> list[Path]:
        return int8.find_models(["main", *map(str, self.arguments.int8)], self.work / "int8")

    def int8_speed(self) -> str:
        cases = [int8.record_case(model, self.work / "int8") for model in self.int8_models()]
        panels = [int8.time_cases(self.arguments, cases, n) for n in self.arguments.threads]
        sizes = int8.footprint_table(self.forge, cases[:1], self.arguments.threads)
        return f"{speed_tables(panels, ['LiteRT'])}\n\n{sizes}"

    def int8_arm(self) -> str:
        models, work = self.int8_models(), self.work / "arm"
        tables = (cycles_table(estimate(self.forge, models, core, work), core) for core in CORES)
        return "\n\n".join(tables)

    def memory(self) -> str:
        return memory_table(self.forge, self.cases(MAIN_MODELS), self.arguments.threads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--public", type=Path, nargs="+", default=[], metavar="CASE", help="more trained models")
    add("--int8", type=Path, nargs="+", default=[], metavar="FILE", help="more int8 .tflite files")
    add("--only", nargs="+", metavar="BLOCK", help="as the page's comments name them")
    add("--docs", type=Path, default=DOCS, metavar="DIR", help="where performance.md is")
    arguments = parse_arguments(parser)
    arguments.work.mkdir(parents=True, exist_ok=True)
    blocks = Figures(arguments).blocks()
    if unknown := set(arguments.only or []) - set(blocks):
        parser.error(f"the page has no block {min(unknown)}; it has {', '.join(blocks)}")

    page = arguments.docs / "performance.md"
    for name in arguments.only or blocks:
        figures = blocks[name]()
        print(f"{figures}\n", flush=True)
        page.write_text(with_figures(page.read_text(), name, figures))


if __name__ == "__main__":
    main()
