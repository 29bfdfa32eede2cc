"""Prints docs/ops.md from forge's op table: python3 scripts/ops_page.py > docs/ops.md"""

import json
import subprocess
import textwrap
from collections import defaultdict
from pathlib import Path

FORGE = Path(__file__).resolve().parents[1] / "build" / "forge"

INTRODUCTION = """\
# Ops

<!-- Written by scripts/ops_page.py from the op table. Do not edit. -->

forge takes these {count} TensorFlow ops; `forge ops` lists them too. An op that the outputs do not
need may be anything. [Models](models.md#types-and-differences-from-tensorflow) has the types, and
the places where forge differs from TensorFlow."""


def main() -> None:
    ops = json.loads(subprocess.check_output([FORGE, "ops", "--json"]))["ops"]
    families: dict[str, list[str]] = defaultdict(list)
    for op in ops:
        families[op["family"]].append(op["name"])
    print(INTRODUCTION.format(count=len(ops)))
    for family, names in sorted(families.items()):
        print(f"\n## {family.replace('_', ' ').capitalize()}\n")
        print(textwrap.fill(", ".join(names), 100))


if __name__ == "__main__":
    main()
