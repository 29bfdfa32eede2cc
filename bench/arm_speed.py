"""Estimates forge's cycles on an Arm core in each precision, and LiteRT's in float32.

The estimates are those of cycles.py. LiteRT is given the best of each model's converted forms.
"""

import argparse
import statistics
from pathlib import Path

import numpy as np
from arm_guest import CORES
from cases import DEFAULT_FORGE, Case
from cycles import estimate, litert_cycles
from prepare import make_cases
from report import table

MODELS = ["MobileNetV2", "MobileNetV3Small", "EfficientNetB0", "DS-CNN", "LSTM", "U-Net"]
SAMPLES = 40


def write_samples(case: Case) -> Path:
    """Shifted copies of the case's input, to calibrate on."""
    (array,) = case.arrays("inputs").values()
    file = case.work / "samples.npy"
    np.save(file, np.stack([np.roll(array, shift, axis=1) for shift in range(SAMPLES)]))
    return file


def forge_cycles(forge: Path, case: Case, core: str, work: Path, precision: str) -> int:
    flags = [f"--precision={precision}"]
    if precision == "int8":
        flags.append(f"--calibrate={write_samples(case)}")
    if precision == "fp16":
        flags += [f"--feed={name}={file}" for name, file in case.files("inputs").items()]
    (result,) = estimate(forge, [case.graph], core, work, flags=flags)
    assert result.forge
    return result.forge


def arm_speed_table(forge: Path, cases: list[Case], core: str, work: Path) -> str:
    header = ["LiteRT", "forge", "ratio", "fp16", "gain", "int8", "gain"]
    rows = [[f"million cycles, {core}", *header]]
    all_ratios = []
    for case in cases:
        fp32, fp16, int8 = (
            forge_cycles(forge, case, core, work, precision)
            for precision in ("fp32", "fp16", "int8")
        )
        peer = min(litert_cycles(sorted(case.work.glob("*.tflite")), core, work).values())
        ratios = [peer / fp32, fp32 / fp16, fp32 / int8]
        row = [case.name, f"{peer / 1e6:.2f}"]
        for cycles, ratio in zip((fp32, fp16, int8), ratios, strict=True):
            row += [f"{cycles / 1e6:.2f}", f"{ratio:.2f}x"]
        rows.append(row)
        all_ratios.append(ratios)
    means = (statistics.geometric_mean(column) for column in zip(*all_ratios, strict=True))
    rows.append(["geometric mean", "", *(cell for mean in means for cell in ("", f"{mean:.2f}x"))])
    return table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", default=MODELS, metavar="MODEL", help="a name for make_case.py")
    add("--core", choices=CORES, default="cortex-a76")
    add("--forge", type=Path, default=DEFAULT_FORGE)
    add("--work", type=Path, default=DEFAULT_FORGE.parent / "bench", help="keeps what is made")
    arguments = parser.parse_args()
    forge, work = arguments.forge.resolve(), arguments.work.resolve()
    cases = make_cases(arguments.models, work, convert=True)
    print(arm_speed_table(forge, cases, arguments.core, work / "arm"))


if __name__ == "__main__":
    main()
