"""Runs clang-tidy, in parallel, on the units in build/ that hold or include the given files.

A unit is skipped if nothing that it is made from has changed since it last passed. Ninja's
record of what each compile read says what that is, so the objects are brought up to date first.

CMake's unity files #include their sources, but some checks and warnings look only at the main
file. So clang-tidy is given the sources concatenated, and its line numbers are mapped back.
"""

import argparse
import bisect
import hashlib
import itertools
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = (ROOT / "build").resolve()
SETTINGS = ROOT / ".clang-tidy"
JOBS = len(os.sched_getaffinity(0))
# Earlier releases take three times as long, in the system headers.
TIDY = ["clang-tidy-22", "--quiet", f"--config-file={SETTINGS}"]
# The compile commands are GCC's, and Clang refuses this option.
GCC_ONLY = "-fvect-cost-model=cheap"
# The second would report what libstdc++'s own stable_sort calls. GCC still checks our calls.
EXTRA_FLAGS = ["-Wno-unknown-warning-option", "-Wno-deprecated-declarations"]

# Any other .cpp file that CMake does not compile is an error.
NOT_IN_THE_BUILD = [
    "cmake/bundled/protoc.cpp",  # needs protobuf's sources, which only a bundled build unpacks
    "tests/e2e/programs/*.cpp",  # need a header that forge writes; their tests use -Werror
]


@dataclass(frozen=True)
class Unit:
    object: str
    sources: tuple[Path, ...]
    flags: tuple[str, ...]

    @property
    def stamp(self) -> Path:
        return BUILD / "tidy" / f"{self.object}.passed"


@cache
def resolved(name: str) -> Path:
    return (BUILD / name).resolve()


def parse_unit(file: Path, command: str) -> Unit:
    """`command` ends with "-o OBJECT -c FILE"."""
    sources = [file]
    if file.parent.name == "Unity":
        sources = list(map(resolved, re.findall(r'#include "(.+)"', file.read_text())))
    _compiler, *flags, _, output, _, _ = shlex.split(command)
    return Unit(
        output,
        tuple(source for source in sources if not source.is_relative_to(BUILD)),
        (*(flag for flag in flags if flag != GCC_ONLY), *EXTRA_FLAGS),
    )


def project_units() -> list[Unit]:
    """A source that is compiled several times, as the microkernels are, is checked once."""
    units: list[Unit] = []
    covered: set[Path] = set()
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        unit = parse_unit(resolved(entry["file"]), entry["command"])
        if not covered.issuperset(unit.sources):
            units.append(unit)
            covered.update(unit.sources)
    return units


def unchecked_sources(files: set[Path], units: list[Unit]) -> list[Path]:
    exempt = (path for pattern in NOT_IN_THE_BUILD for path in ROOT.glob(pattern))
    sources = {path for path in files if path.suffix == ".cpp"}
    return sorted(sources.difference(exempt, *(unit.sources for unit in units)))


def recorded_inputs() -> dict[str, set[Path]]:
    """By object. Ninja prints "OBJECT: #deps ...", and then its inputs, indented."""
    listing = subprocess.check_output(["ninja", "-t", "deps"], cwd=BUILD, text=True)
    inputs = {}
    for block in listing.strip().split("\n\n"):
        heading, *lines = block.splitlines()
        inputs[heading.partition(": #deps")[0]] = {resolved(line.strip()) for line in lines}
    return inputs


@cache
def file_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def fingerprint(unit: Unit, inputs: set[Path], version: str) -> str:
    files = [*sorted(inputs), SETTINGS, Path(__file__)]
    parts = [version, *unit.flags, *map(file_hash, files)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def findings(unit: Unit, joined: Path) -> str:
    """What clang-tidy reports, or nothing if the unit passes. Writes its sources to `joined`."""
    texts = [source.read_text() + "\n" for source in unit.sources]
    joined.write_text("".join(texts))
    folders = sorted({f"-iquote{source.parent}" for source in unit.sources})
    command = [*TIDY, str(joined), "--", *folders, *unit.flags]
    result = subprocess.run(command, cwd=BUILD, capture_output=True, text=True)
    if result.returncode == 0:
        return ""

    first_lines = list(itertools.accumulate((text.count("\n") for text in texts), initial=1))

    def original_place(match: re.Match[str]) -> str:
        line = int(match[1])
        index = bisect.bisect_right(first_lines, line, hi=len(texts)) - 1
        return f"{unit.sources[index]}:{line - first_lines[index] + 1}"

    report = result.stdout + result.stderr or f"{joined}: exit status {result.returncode}\n"
    return re.sub(rf"{re.escape(str(joined))}:(\d+)", original_place, report)


def passes(unit: Unit, key: str) -> bool:
    unit.stamp.parent.mkdir(parents=True, exist_ok=True)
    if report := findings(unit, unit.stamp.with_suffix(".cpp")):
        print(report, end="", flush=True)
        return False
    unit.stamp.write_text(key)
    return True


def all_pass(units: list[Unit], files: set[Path]) -> bool:
    objects = [unit.object for unit in units]
    if subprocess.run(["ninja", "--quiet", f"-j{JOBS}", *objects], cwd=BUILD).returncode != 0:
        return False

    inputs = recorded_inputs()
    version = subprocess.check_output([TIDY[0], "--version"], text=True)
    keys = {
        unit: fingerprint(unit, inputs[unit.object], version)
        for unit in units
        if files & inputs[unit.object]
    }
    stale = [u for u, key in keys.items() if not u.stamp.exists() or u.stamp.read_text() != key]
    # The slowest first, so that no core idles at the end.
    stale.sort(key=lambda unit: len(inputs[unit.object]), reverse=True)
    print(f"clang-tidy: {len(stale)} to check, {len(keys) - len(stale)} unchanged", file=sys.stderr)
    with ThreadPoolExecutor(JOBS) as pool:
        results = list(pool.map(lambda unit: passes(unit, keys[unit]), stale))
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    files = {path.resolve() for path in parser.parse_args().files}

    units = project_units()
    unchecked = unchecked_sources(files, units)
    for path in unchecked:
        print(f"{path}: error: clang-tidy cannot check it, as no CMake target compiles it")
    if not any(path.suffix == ".h" for path in files):
        units = [unit for unit in units if files.intersection(unit.sources)]
    passed = not units or all_pass(units, files)
    return 0 if passed and not unchecked else 1


if __name__ == "__main__":
    sys.exit(main())
