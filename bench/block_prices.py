"""Prices blocks of AArch64 code with llvm-mca, each as a loop whose loads all hit the cache."""

import json
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

ITERATIONS = 50
INSTRUCTION_DIGITS = 8
# llvm-mca takes a call to last 100 cycles, but the callee's blocks are counted by themselves.
# Its models also lack the atomic swap, which an allocator's lock may use.
UNPRICED = re.compile(r"(?:blr?|ret|swp\w*)\b")


def split_instructions(code: str) -> list[str]:
    """Code is the hexadecimal digits of its bytes."""
    return [code[at : at + INSTRUCTION_DIGITS] for at in range(0, len(code), INSTRUCTION_DIGITS)]


def disassemble(blocks: Iterable[str]) -> dict[str, list[str]]:
    """Each block's assembly, a line for each instruction."""
    instructions = {block: split_instructions(block) for block in blocks}
    distinct = list({word for words in instructions.values() for word in words})
    listing = subprocess.check_output(
        ["llvm-mc-19", "--disassemble", "--triple=aarch64", "--mattr=+all"],
        input="\n".join(" ".join(map(hex, bytes.fromhex(word))) for word in distinct),
        text=True,
    )
    lines = [" ".join(line.partition("//")[0].split()) for line in listing.splitlines()]
    text = dict(zip(distinct, (line for line in lines if line and line != ".text"), strict=True))
    return {block: [text[word] for word in words] for block, words in instructions.items()}


def simulate(blocks: list[str], pipeline: str) -> list[float]:
    source = []
    for lines in disassemble(blocks).values():
        body = ("nop" if UNPRICED.match(line) else line for line in lines)
        source += ["# LLVM-MCA-BEGIN", *body, "# LLVM-MCA-END"]
    flags = [f"--mcpu={pipeline}", "--mattr=+all", f"--iterations={ITERATIONS}"]
    report = subprocess.check_output(
        ["llvm-mca-19", "--mtriple=aarch64", *flags, "--all-views=false", "--summary-view"],
        input="\n".join(source) + "\n",
        text=True,
    )
    return [int(total) / ITERATIONS for total in re.findall(r"Total Cycles: +(\d+)", report)]


def price(blocks: set[str], pipeline: str, work: Path) -> dict[str, float]:
    """The cycles of one run of each block. Those that `work` has no price for take one call."""
    file = work / f"prices-{pipeline}.json"
    prices: dict[str, float] = json.loads(file.read_text()) if file.exists() else {}
    if new := sorted(blocks - prices.keys()):
        prices.update(zip(new, simulate(new, pipeline), strict=True))
        file.write_text(json.dumps(prices))
    return prices
