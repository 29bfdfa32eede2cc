"""Prints the list of ops: python3 scripts/ops_page.py > docs/reference/ops.md"""

import json
import subprocess
import textwrap
from collections import defaultdict
from pathlib import Path

FORGE = Path(__file__).resolve().parents[1] / "build" / "forge"

INTRODUCTION = """\
# Ops

<!-- Written by scripts/ops_page.py from the op table. Do not edit. -->

forge supports these {count} TensorFlow ops, which `forge ops` also lists. A model may contain any
other op if its outputs do not depend on it.
[Models](../guides/models.md#types-and-differences-from-tensorflow) lists the supported types and
the differences from TensorFlow."""

# Families whose own name would make an unclear heading.
HEADINGS = {"eight_bit": "Quantized (8-bit)", "suppression": "NMS"}


def main() -> None:
    ops = json.loads(subprocess.check_output([FORGE, "ops", "--json"]))["ops"]
    families: dict[str, list[str]] = defaultdict(list)
    for op in ops:
        heading = HEADINGS.get(op["family"], op["family"].capitalize())
        families[heading].append(op["name"])
    print(INTRODUCTION.format(count=len(ops)))
    for heading, names in sorted(families.items()):
        print(f"\n## {heading}\n")
        print(textwrap.fill(", ".join(names), 100))


if __name__ == "__main__":
    main()
