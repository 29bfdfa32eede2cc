"""A case folder, as docs/reference/cases.md describes it, and the forge that runs it."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

DEFAULT_FORGE = Path(__file__).resolve().parents[1] / "build" / "forge"
DEFAULT_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Case:
    folder: Path
    work: Path  # for what is made from the case

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def description(self) -> Any:
        return json.loads((self.folder / "case.json").read_text(encoding="utf-8-sig"))

    @property
    def graph(self) -> Path:
        return self.folder / str(self.description["graph"])

    def files(self, side: str) -> dict[str, Path]:
        """The files of the "inputs" or the "outputs", by the full names of their tensors."""
        suffix = "" if self.graph.suffix in (".tflite", ".onnx") else ":0"
        return {
            name if ":" in name else name + suffix: self.folder / file
            for name, file in self.description[side].items()
        }

    def arrays(self, side: str) -> dict[str, NDArray[Any]]:
        return {name: np.load(file) for name, file in self.files(side).items()}

    def places(self, side: str, ports: list[str]) -> list[int]:
        """Where each of the case's tensors is among an engine's ports.

        A converter may rename the ports, and then keeps the order that it was given.
        """
        names = list(self.files(side))
        if set(names) <= set(ports):
            return [ports.index(name) for name in names]
        return list(range(len(names)))

    def model_flags(self) -> list[str]:
        return [
            f"--graph={self.graph}",
            *(f"--input={name}" for name in self.files("inputs")),
            *(f"--output={name}" for name in self.files("outputs")),
        ]

    def disagreement(self, outputs: list[NDArray[Any]], slack: float = 1) -> str | None:
        """How outputs differ from the expected ones. Only a mean tolerance covers integers."""
        mean_tolerance = self.description.get("mean_tolerance")
        tolerance = mean_tolerance or slack * self.description.get("tolerance", DEFAULT_TOLERANCE)
        for actual, (name, expected) in zip(outputs, self.arrays("outputs").items(), strict=True):
            if actual.shape != expected.shape:
                return f"{name} has the shape {actual.shape}, not {expected.shape}"
            errors = np.abs(actual.astype(float) - expected)
            error = errors.mean() if mean_tolerance else errors.max(initial=0)
            largest = np.abs(expected.astype(float)).max(initial=0)
            is_exact = expected.dtype.kind != "f" and not mean_tolerance
            if not error <= (0 if is_exact else tolerance * largest):
                return f"{name} is off by {error:.1e}, where its largest value is {largest:.1e}"
        return None


def run_forge(forge: Path, *arguments: object) -> Any:
    command = [str(part) for part in (forge, *arguments, "--json")]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return json.loads(result.stdout)
