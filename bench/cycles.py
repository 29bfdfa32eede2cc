"""Estimates the cycles of one inference on Arm cores, for forge and for LiteRT with XNNPACK.

qemu counts how often each block of code runs on one thread, and llvm-mca prices each block. Every
load hits the cache and every branch is predicted, so this shows the work of the instructions, and
is meant for ratios. It is not a timing.
"""

import argparse
import bisect
import collections
import hashlib
import json
import shlex
import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arm_guest import (
    BENCH,
    CORES,
    CROSS_SYSROOT,
    Block,
    call,
    count_blocks,
    count_litert_blocks,
    litert_version,
)
from block_prices import disassemble, price
from cases import DEFAULT_FORGE, run_forge
from report import cell, table

DEFAULT_TARGET = "rpi64"


@dataclass(frozen=True)
class Profile:
    """The blocks of one inference, each with its cycles over all its runs."""

    blocks: dict[Block, float]

    @property
    def cycles(self) -> int:
        return round(sum(self.blocks.values()))


@dataclass(frozen=True)
class Estimate:
    model: str
    forge: int | None
    litert: int | None

    @property
    def ratio(self) -> float | None:
        return self.litert / self.forge if self.forge and self.litert else None


def profile_of(blocks: list[Block], core: str, work: Path) -> Profile:
    prices = price({block.code for block in blocks}, CORES[core].pipeline, work)
    cycles: dict[Block, float] = collections.defaultdict(float)
    for block in blocks:
        cycles[block] += block.count * prices[block.code]
    return Profile(cycles)


def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()[:16]


def link_program(
    forge: Path, model: Path, target: str, work: Path, flags: Sequence[str] = ()
) -> Path:
    """At a fixed address, so that its symbols name the blocks."""
    out = work / f"forge-{digest(model)}"
    library = ["--graph", model, "--target", target, "--name=model", "--out", out]
    run_forge(forge, "build", *library, *flags)
    folder = out / target
    sources = [BENCH / "marked_run.c", f"-I{folder}/include", folder / "lib/libmodel.a"]
    call("aarch64-linux-gnu-gcc", "-O2", "-no-pie", *sources, "-lm", "-o", folder / "run")
    return folder / "run"


def profile_forge(program: Path, core: str, work: Path) -> Profile:
    (blocks,) = count_blocks(CORES[core], CROSS_SYSROOT, [program], {})
    return profile_of(blocks, core, work)


def profile_litert(models: list[Path], core: str, work: Path) -> list[Profile]:
    runs = count_litert_blocks(CORES[core], [model.resolve() for model in models], work)
    return [profile_of(blocks, core, work) for blocks in runs]


def litert_cycles(models: list[Path], core: str, work: Path) -> dict[Path, int]:
    """For the .tflite files among the models. `work` keeps them, by the files' contents."""
    file = work / f"litert-{litert_version()}-{core}.json"
    known: dict[str, int] = json.loads(file.read_text()) if file.exists() else {}
    keys = {model: digest(model) for model in models if model.suffix == ".tflite"}
    if new := [model for model, key in keys.items() if key not in known]:
        for model, profile in zip(new, profile_litert(new, core, work), strict=True):
            known[keys[model]] = profile.cycles
        file.write_text(json.dumps(known))
    return {model: known[key] for model, key in keys.items()}


class Symbols:
    def __init__(self, program: Path | None) -> None:
        self.functions: list[tuple[int, int, str]] = []
        if program is not None:
            command = ["llvm-nm-19", "--numeric-sort", "--print-size", "--demangle", str(program)]
            for line in subprocess.check_output(command, text=True).splitlines():
                fields = line.split(maxsplit=3)
                if len(fields) == 4 and fields[2] in "tTW":
                    self.functions.append((int(fields[0], 16), int(fields[1], 16), fields[3]))

    def at(self, address: int) -> str:
        index = bisect.bisect_right(self.functions, address, key=lambda function: function[0]) - 1
        if index < 0 or address >= self.functions[index][0] + self.functions[index][1]:
            return "(a shared library)"
        return self.functions[index][2].replace("(anonymous namespace)::", "")


def hot_spots(profile: Profile, symbols: Symbols, count: int) -> str:
    """The functions and then the blocks that take the most cycles."""
    total = profile.cycles
    functions: dict[str, float] = collections.defaultdict(float)
    for block, cycles in profile.blocks.items():
        functions[symbols.at(block.address)] += cycles
    lines = [
        f"{functions[name] / total:6.1%}  {name}"
        for name in sorted(functions, key=functions.__getitem__, reverse=True)[:count]
    ]
    hottest = sorted(profile.blocks, key=profile.blocks.__getitem__, reverse=True)[:count]
    assembly = disassemble(block.code for block in hottest)
    for block in hottest:
        cycles, body = profile.blocks[block], assembly[block.code]
        lines.append(
            f"\n{cycles / total:6.1%}  {block.count:,} runs of {len(body)} instructions, "
            f"{cycles / block.count:.1f} cycles each, at {block.address:#x} "
            f"in {symbols.at(block.address)}"
        )
        lines += [f"          {line}" for line in body]
    return "\n".join(lines)


def name_of(model: Path) -> str:
    return model.resolve().parent.name if model.stem == "model" else model.stem


def estimate(
    forge: Path,
    models: list[Path],
    core: str,
    work: Path,
    target: str = DEFAULT_TARGET,
    flags: Sequence[str] = (),
) -> list[Estimate]:
    """`flags` are further ones for `forge build`."""
    work.mkdir(parents=True, exist_ok=True)
    peer = litert_cycles(models, core, work)
    programs = [link_program(forge, model, target, work, flags) for model in models]
    return [
        Estimate(name_of(model), profile_forge(program, core, work).cycles, peer.get(model))
        for model, program in zip(models, programs, strict=True)
    ]


def cycles_table(estimates: list[Estimate], core: str) -> str:
    rows = [[f"million cycles on {core}, estimated", "forge", "LiteRT", "ratio"]]
    for one in estimates:
        millions = (cell(cycles and cycles / 1e6, "{:.3f}") for cycles in (one.forge, one.litert))
        rows.append([one.model, *millions, cell(one.ratio, "{:.2f}x")])
    if len(ratios := [one.ratio for one in estimates if one.ratio]) > 1:
        rows.append(["geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}x"])
    return table(rows)


def show_hot_spots(arguments: argparse.Namespace, model: Path, core: str, work: Path) -> None:
    program = None
    if arguments.litert:
        (profile,) = profile_litert([model], core, work)
    else:
        program = link_program(arguments.forge, model, arguments.target, work, arguments.flags)
        profile = profile_forge(program, core, work)
    print(f"{name_of(model)} on {core}: {profile.cycles:,} cycles, estimated")
    print(hot_spots(profile, Symbols(program), arguments.hot), end="\n\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", type=Path, nargs="+", metavar="MODEL", help="a file; LiteRT runs each .tflite")
    add("--cores", nargs="+", choices=CORES, default=list(CORES), help="default: both")
    add("--hot", type=int, metavar="N", help="show the N hottest functions and blocks instead")
    add("--litert", action="store_true", help="leave forge out")
    add("--target", choices=["rpi64", "linux-arm64"], default=DEFAULT_TARGET)
    add("--flags", type=shlex.split, default=[], help="for forge, as in --flags='--precision fp16'")
    add("--forge", type=Path, default=DEFAULT_FORGE)
    add("--work", type=Path, default=DEFAULT_FORGE.parent / "bench", help="keeps what is made")
    arguments = parser.parse_args()
    models, work = arguments.models, arguments.work.resolve() / "arm"
    for file in [*models, *([] if arguments.litert else [arguments.forge])]:
        if not file.is_file():
            sys.exit(f"there is no file {file}")
    work.mkdir(parents=True, exist_ok=True)

    for core in arguments.cores:
        if arguments.hot:
            for model in models:
                show_hot_spots(arguments, model, core, work)
            continue
        if arguments.litert:
            peer = litert_cycles(models, core, work)
            estimates = [Estimate(name_of(model), None, peer.get(model)) for model in models]
        else:
            forge = arguments.forge.resolve()
            estimates = estimate(forge, models, core, work, arguments.target, arguments.flags)
        print(cycles_table(estimates, core), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
