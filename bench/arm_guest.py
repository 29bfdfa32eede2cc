"""Runs AArch64 programs under qemu, LiteRT's among them, and counts the blocks of code they run."""

import importlib.metadata
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
CROSS_SYSROOT = Path("/usr/aarch64-linux-gnu")
ARMV8_2 = "fp asimd aes pmull sha1 sha2 crc32 atomics fphp asimdhp cpuid asimdrdm lrcpc asimddp"


@dataclass(frozen=True)
class Core:
    qemu_cpu: str
    pipeline: str  # LLVM models these cores' pipelines only under the names of their server twins
    part_number: int
    features: str  # as Linux lists them


CORES = {
    "cortex-a76": Core("cortex-a76", "neoverse-n1", 0xD0B, ARMV8_2),
    # llvm-mca would price SVE as the core's 128 bits, whatever length qemu gave it.
    "cortex-a710": Core(
        "max,sve=off,sme=off,pauth=off", "neoverse-n2", 0xD47, f"{ARMV8_2} asimdfhm i8mm bf16"
    ),
}

# Debian 12's Python, and the libraries that it, NumPy and LiteRT load.
PYTHON = "3.11"
PACKAGES = [
    *(f"python{PYTHON}-minimal", f"libpython{PYTHON}-minimal", f"libpython{PYTHON}-stdlib"),
    *("libbz2-1.0", "libc6", "libexpat1", "libffi8", "libgcc-s1", "liblzma5", "libssl3"),
    *("libstdc++6", "zlib1g"),
]
MARKED_RUNS = """
import os, sys
from ai_edge_litert.interpreter import Interpreter
for file in sys.argv[1:]:
    interpreter = Interpreter(file, num_threads=1)
    interpreter.allocate_tensors()
    interpreter.invoke()
    os.getpgid(0)
    interpreter.invoke()
    os.getpgid(0)
"""


@dataclass(frozen=True)
class Block:
    count: int
    address: int
    code: str  # see block_prices.py


def call(*command: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> None:
    """Shows what the command said only if it fails."""
    words = list(map(str, command))
    result = subprocess.run(words, capture_output=True, text=True, cwd=cwd, env=env, check=False)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}{result.stderr}{words[0]} failed")


def count_blocks(
    core: Core, root: Path, command: list[object], env: dict[str, str]
) -> list[list[Block]]:
    """The blocks of each run that the program marks. Its files are sought below `root` first."""
    with tempfile.TemporaryDirectory() as folder:
        plugin, log = Path(folder, "block_counter.so"), Path(folder, "log")
        call("cc", "-O2", "-shared", "-fPIC", BENCH / "block_counter.c", "-o", plugin)
        flags = ["-cpu", core.qemu_cpu, "-L", root, "-plugin", f"{plugin},log={log}"]
        call("qemu-aarch64", *flags, *command, env={"PATH": os.environ["PATH"], **env})
        runs = [map(str.split, run.splitlines()) for run in log.read_text().split("\n\n")[:-1]]
    return [[Block(int(count, 16), int(at, 16), code) for count, at, code in run] for run in runs]


def litert_version() -> str:
    return importlib.metadata.version("ai-edge-litert")


def install_litert(work: Path) -> Path:
    """A root folder with Python and the arm64 build of the LiteRT that is installed here."""
    root = work / f"litert-{litert_version()}"
    if root.exists():
        return root
    print("fetching Python and LiteRT for arm64", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=work) as name:
        folder = Path(name)
        (folder / "partial").mkdir()
        # With lists of its own, apt needs no rights and leaves the system's as they are.
        settings = [f"Dir::State::Lists={folder}", "Dir::State::status=/dev/null"]
        settings += [f"Dir::Cache={folder}", "APT::Architecture=arm64", "APT::Architectures=arm64"]
        apt = ["apt-get", *(f"--option={setting}" for setting in settings)]
        call(*apt, "update")
        call(*apt, "download", *PACKAGES, cwd=folder)
        for package in folder.glob("*.deb"):
            call("dpkg-deb", "--extract", package, folder / "root")
        call(
            *(sys.executable, "-m", "pip", "install", "--no-deps", "--only-binary=:all:"),
            *(f"--python-version={PYTHON}", "--platform=manylinux_2_27_aarch64"),
            f"--target={folder}/root/usr/lib/python3/dist-packages",
            *(f"ai-edge-litert=={litert_version()}", "numpy"),
        )
        (folder / "root").rename(root)
    return root


def count_litert_blocks(core: Core, models: list[Path], work: Path) -> list[list[Block]]:
    """For one inference of each model, with XNNPACK."""
    root = install_litert(work)
    # XNNPACK chooses its microkernels by what this file says, and qemu would show the host's.
    fields = {"Features": core.features, "CPU implementer": "0x41", "CPU architecture": 8}
    fields |= {"CPU variant": "0x0", "CPU part": hex(core.part_number), "CPU revision": 0}
    about = "".join(f"{key}\t: {value}\n" for key, value in fields.items())
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text(
        "".join(f"processor\t: {number}\n{about}\n" for number in range(os.cpu_count() or 1))
    )
    env = {"PYTHONHOME": f"{root}/usr", "PYTHONPATH": f"{root}/usr/lib/python3/dist-packages"}
    env["OPENBLAS_NUM_THREADS"] = "1"
    return count_blocks(
        core, root, [root / f"usr/bin/python{PYTHON}", "-c", MARKED_RUNS, *models], env
    )
