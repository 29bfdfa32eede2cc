"""Shows what the format costs: forge's time for a network from ONNX, and from TensorFlow.

The networks are converted by tf2onnx, and the two libraries take turns, as in compare.py.
"""

import argparse
import contextlib
import json
import shutil
import sys

import onnx
from cases import Case
from compare import MAIN_MODELS, parse_arguments
from engines import Forge
from prepare import build_library, make_cases
from report import table, threads_label
from turns import Entrant, Referee


def converted_case(original: Case) -> Case:
    """A recurrent network is taken in the form with ONNX's own LSTM or GRU."""
    folder = original.work / "onnx" / original.name
    if (folder / "case.json").exists():
        return Case(folder, folder)
    forms = (original.work / f"{form}.onnx" for form in ("fused", "frozen"))
    file = next((form for form in forms if form.exists()), None)
    if file is None:
        sys.exit(f"tf2onnx cannot convert {original.name}")
    folder.mkdir(parents=True, exist_ok=True)
    graph = onnx.load(shutil.copyfile(file, folder / "model.onnx")).graph
    description = original.description | {"graph": "model.onnx"}
    for side, ports in {"inputs": graph.input, "outputs": graph.output}.items():
        files = zip(ports, original.files(side).values(), strict=True)
        description[side] = {port.name: array.name for port, array in files}
        for array in original.files(side).values():
            shutil.copy(array, folder)
    (folder / "case.json").write_text(json.dumps(description, indent=2) + "\n")
    return Case(folder, folder)


def format_cost(arguments: argparse.Namespace, referee: Referee, original: Case) -> float:
    from_onnx, from_tensorflow = twins = [
        Entrant("forge", "", Forge, build_library(arguments.forge, case))
        for case in (converted_case(original), original)
    ]
    referee.race(original, twins, arguments.rounds, arguments.seconds)
    if failure := from_onnx.failure or from_tensorflow.failure:
        sys.exit(f"{original.name}: {failure}")
    return from_onnx.milliseconds / from_tensorflow.milliseconds


def format_table(arguments: argparse.Namespace, models: list[str]) -> str:
    cases = make_cases(models, arguments.work, convert=True)
    rows = [["from ONNX / from TensorFlow", *(case.name for case in cases)]]
    for threads in arguments.threads:
        with contextlib.closing(Referee(threads)) as referee:
            costs = [format_cost(arguments, referee, case) for case in cases]
        rows.append([threads_label(threads), *(f"{cost:.2f}" for cost in costs)])
    return table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", default=MAIN_MODELS, metavar="MODEL", help="a name for make_case.py")
    arguments = parse_arguments(parser)
    print(format_table(arguments, arguments.models))


if __name__ == "__main__":
    main()
