"""Checks every #include "..." below src/ against the layer table in the architecture page.

A file belongs to the row with the longest matching prefix. It may include files of its own row, and
files below the folders that its row lists. A row that lists its own parent gets the parent's row,
but not the other rows inside it. Besides, no sibling folders may include each other in a cycle, and
the folders directly below import/ never include one another.
"""

import argparse
import graphlib
import itertools
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADER = ["folder", "job", "may include"]
SUFFIXES = {".c", ".cpp", ".h"}
INDEPENDENT_SIBLINGS = "import/"

# By folder, the folders that it may include. Each is a path below src/ that ends with a slash.
Table = dict[str, list[str]]


@dataclass(frozen=True)
class Include:
    source: str
    line: int
    target: str

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: includes {self.target}"


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split("|")]


def read_table(page: Path) -> Table:
    lines = page.read_text().splitlines()
    starts = [number for number, line in enumerate(lines) if cells(line) == HEADER]
    if len(starts) != 1:
        raise ValueError(f"expected one table headed | {' | '.join(HEADER)} |, not {len(starts)}")
    table: Table = {}
    for line in itertools.takewhile(lambda line: line.startswith("|"), lines[starts[0] + 2 :]):
        row = cells(line)
        folders, allowed = (re.findall(r"`([^`]+)`", cell) for cell in (row[0], row[-1]))
        if len(row) != len(HEADER) or len(folders) != 1:
            raise ValueError(f"expected three cells, with one `folder/` in the first: {line}")
        if folders[0] in table:
            raise ValueError(f"{folders[0]} has two rows")
        table[folders[0]] = allowed
    return table


def find_sources(src: Path) -> list[str]:
    paths = (path for path in src.rglob("*") if path.suffix in SUFFIXES)
    return sorted(path.relative_to(src).as_posix() for path in paths)


def find_includes(src: Path, source: str) -> Iterator[Include]:
    """As the compiler looks: beside the file, then below src/. Generated headers are in neither."""
    for number, line in enumerate((src / source).read_text().splitlines(), start=1):
        if match := re.match(r'\s*#\s*include\s*"([^"]+)"', line):
            candidates = [(src / source).parent / match[1], src / match[1]]
            if target := next(filter(Path.is_file, candidates), None):
                yield Include(source, number, Path(os.path.relpath(target, src)).as_posix())


def row_of(file: str, table: Table) -> str | None:
    return max(filter(file.startswith, table), key=len, default=None)


def grants(table: Table, row: str, entry: str, path: str) -> bool:
    is_parent = row.startswith(entry)
    return row_of(path, table) == entry if is_parent else path.startswith(entry)


def find_cycles(graph: Mapping[str, Iterable[str]]) -> Iterator[list[str]]:
    """Each cycle ends where it starts. Removing the last edge of each leaves none."""
    remaining = {node: sorted(successors) for node, successors in sorted(graph.items())}
    while True:
        try:
            graphlib.TopologicalSorter(remaining).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
        yield cycle
        remaining[cycle[-2]].remove(cycle[-1])


def check_table(table: Table, src: Path, sources: list[str]) -> Iterator[str]:
    for folder in sorted({*table, *itertools.chain(*table.values())}):
        if not folder.endswith("/") or not (src / folder).is_dir():
            yield f"the table names {folder}, which is not a folder (write it as in `graph/`)"
    orphans = (source for source in sources if row_of(source, table) is None)
    for name in sorted({re.sub("/.*", "/", source) for source in orphans}):
        yield f"{name} has C or C++ code but no row in the table"

    # An entry grants the row that holds it, and every row below it.
    granted = {
        row: {
            other
            for other in table
            for entry in entries
            if other != row and (grants(table, row, entry, other) or other == row_of(entry, table))
        }
        for row, entries in table.items()
    }
    for cycle in find_cycles(granted):
        yield f"the table's rows form a cycle: {' -> '.join(cycle)}"


def check_layers(table: Table, includes: list[Include]) -> Iterator[str]:
    for include in includes:
        row = row_of(include.source, table)
        if row is None or row == row_of(include.target, table):
            continue
        if not any(grants(table, row, entry, include.target) for entry in table[row]):
            yield f"{include}, but {row} may include only: {', '.join(table[row]) or 'itself'}"


def sibling_folders(include: Include) -> tuple[str, str, str] | None:
    """The common parent, and its two sub-folders that the include leads from and to."""
    parent = ""
    folders = (path.split("/")[:-1] for path in (include.source, include.target))
    for ours, theirs in zip(*folders, strict=False):
        if ours != theirs:
            return parent, f"{parent}{ours}/", f"{parent}{theirs}/"
        parent += f"{ours}/"
    return None


def check_siblings(includes: list[Include]) -> Iterator[str]:
    edges: dict[str, dict[str, list[Include]]] = defaultdict(lambda: defaultdict(list))
    for include in includes:
        match sibling_folders(include):
            case parent, _, _ if parent == INDEPENDENT_SIBLINGS:
                yield f"{include}, but the folders below {parent} must not include one another"
            case parent, ours, theirs if parent:  # the table governs the top level
                edges[ours][theirs].append(include)
    for cycle in find_cycles(edges):
        steps = (edges[ours][theirs] for ours, theirs in itertools.pairwise(cycle))
        examples = "".join(f"\n  {step[0]} (1 of {len(step)})" for step in steps)
        yield f"folders include each other in a cycle: {' -> '.join(cycle)}{examples}"


def find_violations(table: Table, src: Path) -> list[str]:
    sources = find_sources(src)
    includes = [include for source in sources for include in find_includes(src, source)]
    return [
        *check_table(table, src, sources),
        *check_layers(table, includes),
        *check_siblings(includes),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    page = ROOT / "docs/internals/architecture.md"
    parser.add_argument("--table", type=Path, default=page, help="the Markdown page that has it")
    parser.add_argument("--src", type=Path, default=ROOT / "src", help="the folder to check")
    arguments = parser.parse_args()
    try:
        table = read_table(arguments.table)
    except (OSError, ValueError) as error:
        sys.exit(f"{arguments.table}: {error}")
    violations = find_violations(table, arguments.src)
    for violation in violations:
        print(violation)
    return 1 if violations else 0


if __name__ == "__main__":
    sys.exit(main())
