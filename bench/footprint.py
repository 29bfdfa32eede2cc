"""What a model costs besides the time of a run: code, memory, and the time to start."""

import importlib.metadata
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from cases import Case, run_forge
from engines import Forge
from inner_loops import find_loops, largest_tile
from prepare import build_library
from report import table, threads_label

# Each peer's C library, as its Python package holds it.
PEER_LIBRARIES = {
    "LiteRT": ("ai-edge-litert", "libLiteRt.so"),
    "ONNX Runtime": ("onnxruntime", "libonnxruntime.so.*"),
}


def text_bytes(library: Path) -> int:
    """The machine code in a shared library."""
    listing = subprocess.check_output(["size", "-A", library], text=True)
    return sum(int(line.split()[1]) for line in listing.splitlines() if line.startswith(".text"))


def build(forge: Path, case: Case, target: str, out: str) -> Any:
    report = run_forge(forge, "build", *case.model_flags(), "--target", target, "--out", out)
    return report["libraries"][0]


def ios_code_bytes(forge: Path, case: Case) -> int:
    with tempfile.TemporaryDirectory() as out:
        return int(build(forge, case, "ios-arm64", out)["code_bytes"])


def memory_cells(forge: Path, case: Case, threads: int) -> list[str]:
    feeds = [f"--feed={name}={file}" for name, file in case.files("inputs").items()]
    flags = [*case.model_flags(), *feeds, f"--threads={threads}", "--runs=1"]
    report = run_forge(forge, "bench", *flags)
    arena = report["arena_bytes"]
    yardsticks = [report["live_bytes"], report["live_bytes_with_scratch"]]
    return [f"{arena / 1e3:,.0f}", *(f"{arena / live:.0%}" if live else "-" for live in yardsticks)]


def memory_table(forge: Path, cases: list[Case], thread_counts: list[int]) -> str:
    rows = [
        [
            "arena",
            *(
                cell
                for count in thread_counts
                for cell in (f"kB, {threads_label(count)}", "of tensors", "with scratch")
            ),
        ]
    ]
    for case in cases:
        cells = (cell for count in thread_counts for cell in memory_cells(forge, case, count))
        rows.append([case.name, *cells])
    return table(rows)


def start_milliseconds(case: Case, library: Path) -> tuple[float, float]:
    """Of `create` and the first run, in a library that this process has not touched before."""
    engine = Forge(case, library, threads=1)
    start = time.perf_counter()
    engine.run()
    return engine.create_milliseconds, 1000 * (time.perf_counter() - start)


def footprint_table(forge: Path, cases: list[Case]) -> str:
    rows = [["", "iOS code", "x86-64 code", "`create`", "first run"]]
    for case in cases:
        library = build_library(forge, case)
        sizes = [
            f"{size / 1e3:.0f} kB" for size in (ios_code_bytes(forge, case), text_bytes(library))
        ]
        times = [f"{duration:.2f} ms" for duration in start_milliseconds(case, library)]
        rows.append([case.name, *sizes, *times])
    return table(rows)


def arm_table(forge: Path, case: Case) -> str:
    """The largest tile in that model's libraries."""
    cores = ["neoverse-n1", "cortex-a53"]
    rows = [["target", "sums", "multiply-adds", "other instructions", "spills", *cores]]
    for target, modelled in {"linux-arm64": True, "rpi64": True, "rpi": False}.items():
        with tempfile.TemporaryDirectory() as out:
            tile = largest_tile(find_loops(Path(build(forge, case, target, out)["archive"])))
        macs = len(tile.multiply_adds)
        counts = [tile.sums, macs, len(tile.instructions) - macs, len(tile.spills)]
        shares = [f"{tile.share_of_peak(core):.0%}" if modelled else "-" for core in cores]
        rows.append([target, *map(str, counts), *shares])
    return table(rows)


def code_table(forge: Path, cases: list[Case]) -> str:
    """The peers' code beside that of the largest of forge's libraries."""
    own, model = max((text_bytes(build_library(forge, case)), case.name) for case in cases)
    sizes = {f"forge, for {model}": own}
    for peer, (package, pattern) in PEER_LIBRARIES.items():
        (file,) = (file for file in importlib.metadata.files(package) or [] if file.match(pattern))
        sizes[peer] = text_bytes(Path(file.locate()))
    rows = [[name, f"{size / 1e3:,.0f} kB", f"{size / own:.0f}x"] for name, size in sizes.items()]
    return table([["", "x86-64 code", "ratio"], *rows])
