"""Makes the cases, the peers' files and forge's libraries, unless an earlier run left them."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

from cases import Case, run_forge
from engines import (
    Engine,
    Forge,
    LiteRT,
    Ncnn,
    OnnxRuntime,
    OpenVino,
    TensorFlow,
    TensorFlowWithOneDnn,
)
from turns import Entrant

BENCH = Path(__file__).resolve().parent
DOWNLOADED_MODELS = ["MiniLM", "Piper", "ResNet-18"]


def run_script(script: str, arguments: list[str], out: Path) -> None:
    """Shows what the script said only if it fails, as TensorFlow says a great deal."""
    if not arguments:
        return
    print(f"{script} {' '.join(arguments)}", file=sys.stderr)
    command = [sys.executable, str(BENCH / script), *arguments, "--out", str(out)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{result.stderr}{script} failed")


def make_cases(models: list[str], work: Path, convert: bool) -> list[Case]:
    """A model is a name that make_case.py or make_onnx.py knows, or the path of a case."""
    folders = [
        Path(model).resolve() if "/" in model else work / "cases" / model for model in models
    ]
    cases = [Case(folder, work / "made" / folder.name) for folder in folders]
    missing = [
        m for m, folder in zip(models, folders, strict=True) if not (folder / "case.json").exists()
    ]
    for model in missing:
        if "/" in model:
            sys.exit(f"{model} has no case.json")
    run_script("make_case.py", [m for m in missing if m not in DOWNLOADED_MODELS], work / "cases")
    run_script("make_onnx.py", [m for m in missing if m in DOWNLOADED_MODELS], work / "cases")

    for case in cases:
        if not case.graph.is_file():
            sys.exit(f"{case.folder} does not have its model in one file, which the peers need")
        source = case.work / "source"
        identity = f"{case.graph} {case.graph.stat().st_mtime_ns}"
        if not source.exists() or source.read_text() != identity:
            shutil.rmtree(case.work, ignore_errors=True)
            case.work.mkdir(parents=True)
            source.write_text(identity)
    if convert:
        unconverted = [str(c.folder) for c in cases if not (c.work / "converted").exists()]
        run_script("convert.py", unconverted, work / "made")
    return cases


def build_library(forge: Path, case: Case, weights: str = "fp32") -> Path:
    """The `host` archive, linked into a shared library."""
    folder = case.work / f"forge-{hashlib.sha256(bytes(forge)).hexdigest()[:8]}-{weights}"
    library = folder / "model.so"
    if library.exists() and library.stat().st_mtime > forge.stat().st_mtime:
        return library
    print(f"building {case.name}", file=sys.stderr)
    flags = ["--target=host", "--name=model", f"--weights={weights}", f"--out={folder}"]
    run_forge(forge, "build", *case.model_flags(), *flags)
    source, host = BENCH / "forge_engine.c", folder / "host"
    command = ["cc", "-shared", "-fPIC", "-I", host / "include", source, host / "lib/libmodel.a"]
    subprocess.run([*map(str, command), "-lm", "-lpthread", "-o", library], check=True)
    return library


def count_macs(forge: Path, case: Case) -> int | None:
    """As the model is written: an algorithm that needs fewer may pass 100% of the peak."""
    file = case.work / "macs"
    unrolled = case.work / "unrolled"
    if not file.exists():
        flags = (Case(unrolled, unrolled) if unrolled.exists() else case).model_flags()
        summary = run_forge(forge, "inspect", *flags)
        file.write_text(str(summary["multiplies"] if summary["multiplies_are_complete"] else 0))
    return int(file.read_text()) or None


def list_entrants(case: Case, library: Path, peers: list[str]) -> list[Entrant]:
    entrants = [Entrant("forge", "", Forge, library)]
    converted: list[tuple[str, type[Engine], str]] = [
        ("LiteRT", LiteRT, "tflite"),
        ("ONNX Runtime", OnnxRuntime, "onnx"),
        ("OpenVINO", OpenVino, "onnx"),
        ("ncnn", Ncnn, "ncnn"),
    ]
    for engine, kind, suffix in converted:
        for file in sorted(case.work.glob(f"*.{suffix}*")):
            failure = file.read_text() if file.suffix == ".failed" else None
            entrants.append(Entrant(engine, file.name.split(".")[0], kind, file, failure=failure))
    if case.graph.suffix != ".onnx":
        entrants.append(Entrant("OpenVINO", case.graph.suffix, OpenVino, case.graph))
    for form, file in {"frozen": case.graph, "unrolled": case.work / "unrolled/model.pb"}.items():
        if file.suffix == ".pb" and file.exists():
            entrants.append(Entrant("TensorFlow", form, TensorFlow, file))
            entrants.append(Entrant("TensorFlow", f"{form}, oneDNN", TensorFlowWithOneDnn, file))
    return [entrant for entrant in entrants if entrant.engine in ("forge", *peers)]
