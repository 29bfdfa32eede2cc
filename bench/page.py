"""Measures what docs/reference/performance.md shows, and rewrites its tables and chart.

It wants a machine that is doing nothing else. If forge gets a model wrong, nothing is written.
"""

import argparse
import importlib.metadata
import re
import sys
from pathlib import Path

from chart import speed_chart
from compare import MAIN_MODELS, OTHER_MODELS, PEERS, parse_arguments, prepare, time_cases
from footprint import arm_table, code_table, footprint_table, memory_table
from processor import measure_processor
from report import Result, failures, speed_table

DOCS = Path(__file__).resolve().parents[1] / "docs" / "reference"
PACKAGES = {"LiteRT": "ai-edge-litert", "ONNX Runtime": "onnxruntime", "TensorFlow": "tensorflow"}


def with_figures(page: str, name: str, figures: str) -> str:
    """Replaces what stands between <!-- name --> and <!-- /name -->."""
    block = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)
    page, count = block.subn(lambda _: f"\n{figures}\n\n", page)
    if count != 1:
        sys.exit(f"performance.md must have one block from <!-- {name} --> to <!-- /{name} -->")
    return page


def speed_tables(panels: list[list[Result]], peers: list[str], peak_gflops: float) -> str:
    results = [result for panel in panels for result in panel]
    notes = "\n".join(failures(results))
    if not all(result.best("forge") for result in results):
        sys.exit(notes)
    tables = [speed_table(panel, peers, peak_gflops) for panel in panels]
    return "\n\n".join([*tables, notes]).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--detector", type=Path, metavar="CASE", help="without it, the page keeps that table")
    add("--docs", type=Path, default=DOCS, metavar="DIR", help="where performance.md is")
    arguments = parse_arguments(parser)
    peers = list(PEERS.values())
    main_cases = prepare(arguments, MAIN_MODELS, peers)
    races = {
        "speed": (main_cases, peers, arguments.threads),
        "others": (prepare(arguments, OTHER_MODELS, peers), peers, arguments.threads),
    }
    if arguments.detector:
        detector = prepare(arguments, [str(arguments.detector.resolve())], ["TensorFlow"])
        races["detector"] = (detector, ["TensorFlow"], [1])
    if arguments.prepare:
        return

    page_file = arguments.docs / "performance.md"
    page = page_file.read_text()

    def show(name: str, figures: str) -> None:
        nonlocal page
        print(f"{figures}\n", flush=True)
        page = with_figures(page, name, figures)

    processor = measure_processor(arguments.work)
    versions = (f"{peer} {importlib.metadata.version(PACKAGES[peer])}" for peer in peers)
    show("machine", f"- Processor: {processor}.\n- Peers: {', '.join(versions)}.")
    panels = {}
    for name, (cases, rivals, thread_counts) in races.items():
        panels[name] = [time_cases(arguments, cases, rivals, count) for count in thread_counts]
        show(name, speed_tables(panels[name], rivals, processor.peak_gflops))
    show("footprint", footprint_table(arguments.forge, main_cases))
    show("memory", memory_table(arguments.forge, main_cases, arguments.threads))
    show("code", code_table(arguments.forge, main_cases))
    show("arm", arm_table(arguments.forge, main_cases[0]))
    page_file.write_text(page)
    (arguments.docs / "speed.svg").write_text(speed_chart(panels["speed"]))


if __name__ == "__main__":
    main()
