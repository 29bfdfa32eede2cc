"""Finds the multiply-add loops in an Arm library's machine code, and rates them with llvm-mca.

That is a model of a core's pipeline in which every load hits the cache. It is not a timing.
"""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MULTIPLY_ADD = re.compile(r"(?:fml[as] (v\d+)\.4s|fml[as]\.4s (v\d+)|v(?:ml|fm)[as]\.f32 (q\d+))")
BY_LANE = re.compile(r"\[\d\]$")
BRANCH = re.compile(r"(?:b\.?(?:eq|ne|[hc]s|lo|cc|mi|pl|hi|ls|[gl][te])?|[ct]bn?z) .*?0x(\w+)")
# A load or store of a vector register, at an address on the stack.
STACK_VECTOR = re.compile(r"(?:ld|st)u?[rp] [qds]\d+.*\[(?:sp|x29)\b|v(?:ld|st)[rm1].*\bsp\b")
# ARMv7 takes a vector's address from a register, which it first points at the stack.
STACK_ADDRESS = re.compile(r"(?:add|mov) (\w+), sp\b")
FEWEST_MULTIPLY_ADDS = 4


@dataclass(frozen=True)
class Loop:
    function: str
    instructions: tuple[str, ...]

    @property
    def multiply_adds(self) -> list[str]:
        return [line for line in self.instructions if MULTIPLY_ADD.match(line)]

    @property
    def is_by_lane(self) -> bool:
        return all(BY_LANE.search(line) for line in self.multiply_adds)

    @property
    def sums(self) -> int:
        """How many registers it adds to."""
        return len(
            {found.groups() for found in map(MULTIPLY_ADD.match, self.instructions) if found}
        )

    @property
    def is_tile(self) -> bool:
        """Whether it is the main loop of a GEMM, which takes four steps at a time."""
        is_mostly_macs = 2 * len(self.multiply_adds) > len(self.instructions)
        return self.is_by_lane and is_mostly_macs and len(self.multiply_adds) >= 4 * self.sums

    @property
    def stack_traffic(self) -> list[str]:
        """The instructions that move a vector register to or from the stack."""
        traffic = []
        pointers: set[str] = set()
        for line in self.instructions:
            registers = re.findall(r"\b(?:r\d+|lr)\b", line)[:1]
            is_transfer = line.startswith(("vld", "vst"))
            if STACK_VECTOR.match(line) or (is_transfer and pointers.intersection(registers)):
                traffic.append(line)
            elif found := STACK_ADDRESS.match(line):
                pointers.add(found[1])
            elif not is_transfer:
                pointers.difference_update(registers)
        return traffic

    @property
    def spills(self) -> list[str]:
        """Outside a tile, to load a constant from the stack is no worse than from elsewhere."""
        return [line for line in self.stack_traffic if self.is_tile or "st" in line[:3]]

    def share_of_peak(self, cpu: str) -> float:
        """Its rate of multiply-adds on an AArch64 core, over that of a loop with nothing else."""
        alone = [f"fmla v{i}.4s, v30.4s, v31.s[0]" for i in range(24)]
        body = [
            re.sub(r"0x\w+$", ".", line) if BRANCH.match(line) else line
            for line in self.instructions
        ]
        return len(self.multiply_adds) / cycles(body, cpu) / (len(alone) / cycles(alone, cpu))


def cycles(instructions: list[str], cpu: str) -> int:
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={cpu}", "-iterations=200"]
    report = subprocess.check_output(command, input="\n".join(instructions), text=True)
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0])


def innermost_loops(code: dict[int, str]) -> Iterator[tuple[str, ...]]:
    """Each stretch that ends in a branch to its start, and has no other branch back or out."""
    targets = {at: int(found[1], 16) for at, line in code.items() if (found := BRANCH.match(line))}
    for end, start in targets.items():
        if start > end or start not in code:
            continue
        if any(start <= target <= at < end for at, target in targets.items()):
            continue
        body = tuple(line for at, line in code.items() if start <= at <= end)
        if not any(line.startswith(("ret", "pop", "bx ")) for line in body):
            yield body


def find_loops(library: Path) -> list[Loop]:
    command = ["llvm-objdump-19", "--disassemble", "--demangle", "--no-show-raw-insn", str(library)]
    listing = subprocess.check_output(command, text=True)
    loops = []
    for function, text in re.findall(r"^\w+ <(.+)>:\n((?:.+\n)+)", listing, re.MULTILINE):
        lines = re.findall(r"^ *(\w+):\s+(.+?)\s*(?:[<;@].*|//.*)?$", text, re.MULTILINE)
        code = {int(address, 16): " ".join(line.split()) for address, line in lines}
        loops += [Loop(function, body) for body in innermost_loops(code)]
    return [loop for loop in loops if len(loop.multiply_adds) >= FEWEST_MULTIPLY_ADDS]


def largest_tile(loops: list[Loop]) -> Loop:
    return max((loop for loop in loops if loop.is_tile), key=lambda loop: loop.sums)
