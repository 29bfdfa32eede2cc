"""The processor that the benchmark runs on."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Processor:
    name: str
    instruction_set: str
    peak_gflops: float  # of one core

    def __str__(self) -> str:
        peak = f"{self.peak_gflops:.0f} GFLOP/s"
        return f"{self.name} with {self.instruction_set}, whose cores each peak at {peak}"


def processor_name() -> str:
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if "cpu family" not in fields:
        return os.uname().machine
    return "{model name} (family {cpu family}, model {model})".format_map(fields)


def measure_processor(work: Path) -> Processor:
    program = work / f"peak-{os.getpid()}"
    flags = ["-O2", "-march=native", "-ffp-contract=fast"]
    subprocess.run(["cc", *flags, Path(__file__).with_name("peak.c"), "-o", program], check=True)
    gflops, instruction_set = subprocess.check_output([program], text=True).split()
    program.unlink()
    return Processor(processor_name(), instruction_set, float(gflops))


def build_avx512_hider(work: Path) -> Path:
    library = work / "hide_avx512.so"
    source = Path(__file__).with_name("hide_avx512.c")
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    return library
