"""Runs clang-tidy, in parallel, on the sources in build/ that are or include the given files.

A source is skipped if nothing that it is made from has changed since it last passed. Ninja's
record of what each compile read says what that is, so the objects are brought up to date first.
"""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
STATE = BUILD / "tidy"
JOBS = len(os.sched_getaffinity(0))
# Earlier releases take three times as long, in the system headers. The compile commands are GCC's.
TIDY = ["clang-tidy-22", "--quiet", f"-p={STATE}", "--extra-arg=-Wno-unknown-warning-option"]
# It would report what libstdc++'s own stable_sort calls. GCC still checks the project's calls.
TIDY += ["--extra-arg=-Wno-deprecated-declarations"]


@dataclass(frozen=True)
class Source:
    path: Path
    command: str

    @property
    def object(self) -> str:
        words = shlex.split(self.command)
        return words[words.index("-o") + 1]

    @property
    def stamp(self) -> Path:
        return STATE / f"{self.path.relative_to(ROOT)}.passed"


def project_sources() -> list[Source]:
    """Also writes a database with one command a file, as clang-tidy runs all that it finds."""
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    for entry in entries:  # Clang refuses this option of GCC's
        entry["command"] = entry["command"].replace(" -fvect-cost-model=cheap", "")
    by_path = {Path(entry["file"]).resolve(): entry for entry in reversed(entries)}
    STATE.mkdir(exist_ok=True)
    (STATE / "compile_commands.json").write_text(json.dumps(list(by_path.values())))
    return [
        Source(path, entry["command"])
        for path, entry in by_path.items()
        if not path.is_relative_to(BUILD.resolve())
    ]


@cache
def resolved(name: str) -> Path:
    return (BUILD / name).resolve()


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


def fingerprint(source: Source, inputs: set[Path], version: str) -> str:
    settings = [folder / ".clang-tidy" for folder in source.path.parents]
    files = [*sorted(inputs), *(path for path in settings if path.exists())]
    parts = [version, *TIDY, source.command, *map(file_hash, files)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def passes(source: Source, key: str) -> bool:
    result = subprocess.run([*TIDY, source.path], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
        return False
    source.stamp.parent.mkdir(parents=True, exist_ok=True)
    source.stamp.write_text(key)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    files = {path.resolve() for path in parser.parse_args().files}

    sources = project_sources()
    if not any(path.suffix == ".h" for path in files):
        sources = [source for source in sources if source.path in files]
    for path in sorted(files - {source.path for source in sources}):
        if path.suffix != ".h":
            print(f"clang-tidy: skipping {path}, which CMake does not compile", file=sys.stderr)
    if not sources:
        return 0
    objects = [source.object for source in sources]
    if subprocess.run(["ninja", "--quiet", f"-j{JOBS}", *objects], cwd=BUILD).returncode != 0:
        return 1

    inputs = recorded_inputs()
    version = subprocess.check_output([TIDY[0], "--version"], text=True)
    keys = {
        source: fingerprint(source, inputs[source.object], version)
        for source in sources
        if files & inputs[source.object]
    }
    stale = [s for s, key in keys.items() if not s.stamp.exists() or s.stamp.read_text() != key]
    # The slowest first, so that no core idles at the end.
    stale.sort(key=lambda source: len(inputs[source.object]), reverse=True)
    print(f"clang-tidy: {len(stale)} to check, {len(keys) - len(stale)} unchanged", file=sys.stderr)
    with ThreadPoolExecutor(JOBS) as pool:
        results = list(pool.map(lambda source: passes(source, keys[source]), stale))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
