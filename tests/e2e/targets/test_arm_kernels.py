"""The microkernels as the shipping toolchain compiles them for AArch64 and ARMv7.

tests/unit/microkernels runs under qemu, which shows that they are right. Their speed is judged
from the machine code.
"""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from builder_helpers import write_recipe
from inner_loops import find_loops, largest_tile
from libraries import DIGITS, ROOT, build, run

SOURCES = ROOT / "src"
UNIT_TESTS = [
    ROOT / "tests/unit/main.cpp",
    *sorted((ROOT / "tests/unit/microkernels").glob("*.cpp")),
]


@dataclass
class Arm:
    triple: str
    qemu: list[str]
    tile_sums: int  # the registers that the largest tile should fill with sums, at least
    copies: dict[str, str]  # the flag for each instruction set beyond the baseline


TARGETS = {
    # This core has every feature, and the tests try each set of them.
    "rpi64": Arm(
        "aarch64-linux-gnu",
        ["qemu-aarch64", "-cpu", "max,sve=off,pauth=off"],
        24,
        {
            "fp16": "-mcpu=cortex_a53+fullfp16",
            "dotprod": "-mcpu=cortex_a53+dotprod",
            "i8mm": "-mcpu=cortex_a53+dotprod+i8mm",
        },
    ),
    "rpi": Arm("arm-linux-gnueabihf", ["qemu-arm", "-cpu", "cortex-a7"], 8, {}),
}

RECIPE = """
dependencies: [eigen, nsync]
build:
  include_paths: [.]
  defines: [FORGE_IN_DRIVER, FORGE_DETECT_ARM_FEATURES, FORGE_ISA={isa}, FORGE_ISA_{isa}]
  flags: [-std=c++17, -fno-exceptions, -fno-rtti, -fno-threadsafe-statics, {flag}]
when:
  - if: {{arch: [arm64, arm]}}
    library: {{sources: {sources}}}
"""


def runtime_files():
    """Every float32 microkernel file, the kernels that the unit tests name, and what they need."""
    tests = "".join(file.read_text() for file in (ROOT / "tests/unit/microkernels").glob("*.*"))
    ops = "|".join(set(re.findall(r"\bforge_kernel_(\w+)_", tests)))
    kernels = (SOURCES / "runtime/kernels").rglob("*.cpp")
    pending = [
        *(SOURCES / "runtime/microkernels").glob("*.cpp"),
        *(file for file in kernels if re.search(rf"FORGE_KERNEL\(({ops}),", file.read_text())),
        *(SOURCES / name for name in re.findall(r'#include "(runtime/.+)"', tests)),
    ]
    files = {}
    while pending:
        file = pending.pop()
        name = file.relative_to(SOURCES).as_posix()
        if name not in files and file.exists():
            files[name] = file.read_text()
            pending.append(file.with_suffix(".cpp"))
            pending += [SOURCES / name for name in re.findall(r'#include "(.+)"', files[name])]
    return dict(sorted(files.items()))


@pytest.fixture(scope="module", params=["rpi64", pytest.param("rpi", marks=pytest.mark.full)])
def target(request):
    return request.param


@pytest.fixture(scope="module")
def libraries(forge, target, tmp_path_factory):
    """The kernels with their reference loops, the other copies of the microkernels, and nsync."""
    files, config = runtime_files(), tmp_path_factory.mktemp("config")
    sets = {"base": "", **TARGETS[target].copies}
    for isa, flag in sets.items():
        sources = [name for name in files if name.endswith(".cpp")]
        if isa != "base":
            declares_it = re.compile(rf"FORGE_MICROKERNEL\(\w+, \([^)]*\b{isa}\b")
            sources = [
                name for name in sources if declares_it.search(files.get(f"{name[:-3]}h", ""))
            ]
        write_recipe(config, isa, files, RECIPE.format(sources=sources, isa=isa, flag=flag))
    report = forge.json("deps", "--target", target, "--config", config, *sets, "nsync")
    return [Path(report["target"]["recipes"][name]["library"]) for name in (*sets, "nsync")]


@pytest.fixture(scope="module")
def unit_tests(target, libraries, tmp_path_factory):
    """The command that runs them."""
    arm, folder = TARGETS[target], tmp_path_factory.mktemp("tests")
    compiler = ["clang++-19", f"--target={arm.triple}", "-std=c++20", "-DFORGE_IN_DRIVER"]
    objects = [folder / f"{source.stem}.o" for source in UNIT_TESTS]
    for source, output in zip(UNIT_TESTS, objects, strict=True):
        optimisation = "-O1" if source.stem == "harness" else "-O0"
        run("ccache", *compiler, optimisation, "-I", SOURCES, "-c", source, "-o", output)
    run(*compiler, "-fuse-ld=lld", *objects, *libraries, "-lpthread", "-o", folder / "tests")
    return [*arm.qemu, "-L", f"/usr/{arm.triple}", folder / "tests"]


@pytest.mark.parametrize("seed_step", [5, pytest.param(1, marks=pytest.mark.full)])
def test_each_microkernel_equals_its_reference_between_guard_pages(unit_tests, seed_step):
    environment = os.environ | {"FORGE_TEST_SEED_STEP": str(seed_step)}
    # Catch2's exit status is the number of names.
    listing = subprocess.run(
        [*unit_tests, "--list-test-names-only"], capture_output=True, text=True
    )
    names = listing.stdout.splitlines()
    assert names, listing.stderr
    # qemu 7.2 keeps memory for each thread that has ended, so one process for all would take 24 GB.
    for name in names:
        assert "All tests passed" in run(*unit_tests, name.replace(",", r"\,"), env=environment)


def check_loops(library, arm):
    loops = find_loops(library)
    assert {loop.function: loop.spills for loop in loops if loop.spills} == {}
    assert largest_tile(loops).sums >= arm.tile_sums
    if arm.triple.startswith("aarch64"):
        shares = [
            (loop.share_of_peak("neoverse-n1"), loop.function) for loop in loops if loop.is_tile
        ]
        assert min(shares)[0] >= 0.85, min(shares)
        print(f"cortex-a53: {largest_tile(loops).share_of_peak('cortex-a53'):.0%} of the peak")


def test_inner_loops_stay_in_registers_and_tiles_multiply_by_lane(target, libraries):
    check_loops(libraries[0], TARGETS[target])


@pytest.mark.parametrize(("profile", "like"), [("ios-arm64", "rpi64"), ("rpi", "rpi")])
def test_inner_loops_stay_in_registers_in_a_merged_library(forge, tmp_path, profile, like):
    check_loops(build(forge, DIGITS, profile, tmp_path)[profile].archive, TARGETS[like])


TOO_MANY_SUMS = """
typedef float Vector __attribute__((vector_size(16)));
void sum(Vector* out, const Vector* in, int count) {
  Vector sums[40] = {0};
  for (; count > 0; --count, in += 41) {
#pragma unroll
    for (int i = 0; i < 40; ++i) sums[i] = __builtin_elementwise_fma(in[i], in[40], sums[i]);
  }
#pragma unroll
  for (int i = 0; i < 40; ++i) out[i] = sums[i];
}
"""


def test_a_loop_with_more_sums_than_registers_is_seen_to_spill(target, tmp_path):
    arm, output = TARGETS[target], tmp_path / "sum.o"
    cpu = "cortex-a53" if arm.copies else "cortex-a7"
    flags = [f"--target={arm.triple}", f"-mcpu={cpu}", "-O2"]
    run("clang-19", *flags, "-xc", "-c", "-", "-o", output, input=TOO_MANY_SUMS)
    (loop,) = find_loops(output)
    assert loop.spills
    assert not loop.is_tile
