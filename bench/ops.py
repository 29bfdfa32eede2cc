"""Times each TensorFlow op in forge and in TensorFlow, by turns on one thread.

Each case is a small graph, and all are built into one `host` library, so the code is what ships.
The exit status is 1 if an op is too slow, or if its results are not TensorFlow's.
"""

import argparse
import ctypes
import fnmatch
import json
import math
import shutil
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from cases import DEFAULT_FORGE, run_forge
from op_cases import OpCase, load_cases
from op_cases.unswept import UNSWEPT
from op_engines import (
    RUN_ERRORS,
    ForgeOp,
    OpGraph,
    TensorFlowOp,
    disagreement,
    keep_freed_memory,
    write_checkpoint,
)

MAX_RATIO = 1.5
# TensorFlow's time is a difference of two times, which cannot be trusted below this.
RESOLUTION_SECONDS = 2e-6
TURN_SECONDS = 0.004
ROUNDS = 3
ROUNDS_IF_SLOW = 9
SECONDS_PER_CASE = 0.5


@dataclass
class Result:
    family: str
    op: str
    operands: str
    forge_seconds: float
    tensorflow_seconds: float
    failure: str | None

    @property
    def ratio(self) -> float:
        return self.forge_seconds / max(self.tensorflow_seconds, RESOLUTION_SECONDS)

    def __str__(self) -> str:
        times = f"{1e6 * self.forge_seconds:10.1f} {1e6 * self.tensorflow_seconds:10.1f}"
        failure = f"  FAILED: {self.failure}" if self.failure else ""
        return f"{self.ratio:7.2f} {times}  {self.family}: {self.op}({self.operands}){failure}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="ops or families, with * as a wildcard; default all")
    add("--operands", default="", metavar="TEXT", help="only the cases whose operands hold this")
    add("--forge", type=Path, default=DEFAULT_FORGE, help="the program that builds the library")
    add("--work", type=Path, default=DEFAULT_FORGE.parent / "bench", help="for what is made")
    add("--max-ratio", type=float, default=MAX_RATIO, help="to TensorFlow's time (%(default)s)")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    add("--list", action="store_true", help="name the cases, and the ops that have none")
    return parser.parse_args()


def select(cases: list[OpCase], names: list[str], operands: str) -> list[OpCase]:
    def matches(case: OpCase, name: str) -> bool:
        return any(fnmatch.fnmatchcase(word, name) for word in (case.family, *case.ops))

    for name in names:
        if not any(matches(case, name) for case in cases):
            sys.exit(f"no case for {name}: {UNSWEPT.get(name, '--list names the cases')}")
    named = [case for case in cases if not names or any(matches(case, name) for name in names)]
    chosen = [case for case in named if operands in case.label]
    if not chosen:
        sys.exit(f"no case has the operands {operands}; --list names the cases")
    return chosen


def build_library(forge: Path, cases: list[OpCase], work: Path) -> Path:
    """Its models are `case0` and so on, after a default that costs a new session nothing."""
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    graphs = {"idle": OpCase.idle()} | {f"case{i}": case for i, case in enumerate(cases)}
    models: dict[str, dict[str, object]] = {}
    variables: dict[str, Any] = {}
    for name, case in graphs.items():
        graph = OpGraph(case)
        (work / f"{name}.pb").write_bytes(graph.definition.SerializeToString())
        models[name] = {"graph": f"{name}.pb", "outputs": graph.outputs}
        if graph.variables:
            models[name]["checkpoint"] = "variables"
            variables |= graph.variables
    if variables:
        write_checkpoint(work / "variables", variables)
    project = {"library": "model", "targets": ["host"], "models": models}
    (work / "forge.yaml").write_text(json.dumps(project, indent=1))
    run_forge(forge, "build", f"--project={work}", f"--out={work / 'out'}", "--shared")
    return work / "out/host/lib/libmodel.so"


def fastest_run(run: Callable[[], object]) -> float:
    """Each run counts the less of its wall time and its CPU time, so other work matters little."""
    fastest = math.inf
    end = time.perf_counter() + TURN_SECONDS
    while time.perf_counter() < end:
        cpu_start, start = time.process_time(), time.perf_counter()
        run()
        fastest = min(fastest, time.perf_counter() - start, time.process_time() - cpu_start)
    return fastest


def race(case: OpCase, library: ctypes.CDLL, model: str, max_ratio: float) -> Result:
    graph = OpGraph(case)
    with TensorFlowOp(graph) as tensorflow, ForgeOp(library, model, graph) as forge:
        failure = disagreement(case, forge.first_outputs(), tensorflow.first_outputs())
        runs = forge.run, tensorflow.run, tensorflow.run_without_the_op
        fastest = [math.inf] * len(runs)
        end = time.process_time() + SECONDS_PER_CASE
        for rounds in range(1, ROUNDS_IF_SLOW + 1):
            fastest = [min(old, fastest_run(run)) for old, run in zip(fastest, runs, strict=True)]
            ours, theirs, overhead = fastest
            result = Result(case.family, case.ops[0], case.label, ours, theirs - overhead, failure)
            if (rounds >= ROUNDS and result.ratio <= max_ratio) or time.process_time() > end:
                break
    return result


def print_summary(results: list[Result], slow: list[Result], max_ratio: float) -> None:
    print(f"\n{'family':12} cases  geometric mean  worst")
    for family in [*dict.fromkeys(result.family for result in results), "all"]:
        ratios = [result.ratio for result in results if family in (result.family, "all")]
        mean = statistics.geometric_mean(ratios)
        print(f"{family:12} {len(ratios):5} {mean:15.2f} {max(ratios):6.2f}")
    print(f"\n{len(slow)} of {len(results)} cases take over {max_ratio} times TensorFlow's time")
    for result in sorted(slow, key=lambda result: -result.ratio):
        print(result)


def main() -> int:
    arguments = parse_arguments()
    cases = select(load_cases(), arguments.names, arguments.operands)
    if arguments.list:
        for case in cases:
            print(f"{' '.join(case.ops)}: {case.family}, {case.label}")
        for op, reason in () if arguments.names else UNSWEPT.items():
            print(f"{op}: not swept, as {reason}")
        return 0

    print(f"building {len(cases)} cases", file=sys.stderr)
    library = ctypes.CDLL(str(build_library(arguments.forge, cases, arguments.work / "ops")))
    keep_freed_memory()
    print(f"{'ratio':>7} {'forge, µs':>10} {'TF, µs':>10}")
    results = []
    for number, case in enumerate(cases):
        try:
            results.append(race(case, library, f"case{number}", arguments.max_ratio))
        except RUN_ERRORS as error:
            reason = str(error).strip().splitlines()[-1]
            results.append(Result(case.family, case.ops[0], case.label, math.inf, 0, reason))
        print(results[-1], flush=True)

    slow = [result for result in results if result.ratio > arguments.max_ratio]
    failed = [result for result in results if result.failure]
    print_summary(results, slow, arguments.max_ratio)
    print(f"{len(failed)} give other results than TensorFlow", *failed, sep="\n")
    if arguments.json:
        rows = [asdict(result) | {"ratio": result.ratio} for result in results]
        arguments.json.write_text(json.dumps(rows, indent=1))
    return 1 if slow or failed else 0


if __name__ == "__main__":
    sys.exit(main())
