"""Generates tokens with a language model, by forge with int8 weights and by ONNX Runtime's own
dynamically quantized model, and prints the tables of docs/guides/streaming.md.

All are fed the tokens that ONNX Runtime chooses in float32, so that they do the same work and
their logits can be compared with its own. They take turns, and each token's time is its fastest.
The exit status is 1 if forge is further from float32 than its peer is.

Exporting a model needs an environment with torch and transformers 4.52, which is found by its
`torchrun` on PATH.
"""

import argparse
import ctypes
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from cases import DEFAULT_FORGE, run_forge
from engines import Tensor, TensorInfo
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnxruntime.quantization import quantize_dynamic
from processor import processor_name
from report import table, threads_label
from turns import Worker

BENCH = Path(__file__).resolve().parent
MODELS = {"distilgpt2": "distilbert/distilgpt2", "SmolLM2": "HuggingFaceTB/SmolLM2-135M-Instruct"}
# Each word is one token.
PROMPT = "Once upon a time there was a little girl who lived in a small village near the"
PEER = "ONNX Runtime"

Array = NDArray[Any]
CacheShapes = dict[str, tuple[int, ...]]


def present_of(past: str) -> str:
    return past.replace("past_key_values", "present")


def step_inputs(tokens: list[int], start: int) -> dict[str, Array]:
    end = start + len(tokens)
    return {
        "input_ids": np.array([tokens], np.int64),
        "attention_mask": np.ones((1, end), np.int64),
        "position_ids": np.arange(start, end, dtype=np.int64)[np.newaxis],
    }


class OnnxRuntimeDecoder:
    def __init__(self, file: Path, threads: int, caches: CacheShapes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
        self.caches = caches
        self.outputs = ["logits", *map(present_of, caches)]

    def reset(self) -> None:
        self.past = {name: np.zeros(shape, np.float32) for name, shape in self.caches.items()}

    def step(self, inputs: dict[str, Array]) -> Array:
        logits, *present = self.session.run(self.outputs, inputs | self.past)
        self.past = dict(zip(self.caches, present, strict=True))
        return np.asarray(logits[0, -1])


class ForgeDecoder:
    """Feeds back those of the caches that the session does not carry itself."""

    def __init__(self, file: Path, threads: int, caches: CacheShapes) -> None:
        self.library = ctypes.CDLL(str(file))
        self.library.engine_create.restype = ctypes.c_void_p
        self.library.model_error.restype = ctypes.c_char_p
        self.session = ctypes.c_void_p(self.library.engine_create(threads))
        self.inputs = self.ports(self.library.model_input_info)
        self.outputs = self.ports(self.library.model_output_info)
        self.caches = {name: shape for name, shape in caches.items() if name in self.inputs}
        self.pairs = [(self.inputs[n][0], self.outputs[present_of(n)][0]) for n in self.caches]

    def ports(self, describe: Any) -> dict[str, tuple[int, int]]:
        """The index and the type of each, by its name."""
        ports: dict[str, tuple[int, int]] = {}
        info = TensorInfo()
        while describe(self.session, len(ports), ctypes.byref(info)) == 0:
            ports[info.name.decode()] = (len(ports), info.dtype)
        return ports

    def check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self.library.model_error(self.session).decode())

    def set_input(self, name: str, array: Array) -> None:
        index, dtype = self.inputs[name]
        dims = (ctypes.c_int64 * array.ndim)(*array.shape)
        tensor = Tensor(dtype, array.ndim, dims, array.ctypes.data, array.nbytes)
        self.check(self.library.model_set_input(self.session, index, ctypes.byref(tensor)))

    def reset(self) -> None:
        self.check(self.library.model_reset_state(self.session))
        for name, shape in self.caches.items():
            self.set_input(name, np.zeros(shape, np.float32))

    def step(self, inputs: dict[str, Array]) -> Array:
        for name, array in inputs.items():
            self.set_input(name, array)
        library, session, tensor = self.library, self.session, Tensor()
        address = ctypes.byref(tensor)
        self.check(library.model_run(session))
        for past, present in self.pairs:
            self.check(library.model_get_output(session, present, address))
            self.check(library.model_set_input(session, past, address))
        self.check(library.model_get_output(session, self.outputs["logits"][0], address))
        data = (ctypes.c_char * tensor.bytes).from_address(tensor.data)
        return np.frombuffer(data, np.float32)[-tensor.dims[2] :]


Decoder = OnnxRuntimeDecoder | ForgeDecoder
_decoders: dict[Path, Decoder] = {}  # in a worker


def _load(file: Path, threads: int, caches: CacheShapes) -> None:
    kind = OnnxRuntimeDecoder if file.suffix == ".onnx" else ForgeDecoder
    _decoders[file] = kind(file, threads, caches)


def _generate(file: Path, prompt: list[int], tokens: list[int]) -> tuple[Array, Array]:
    """The seconds and the logits, for the prompt and then for each token."""
    decoder = _decoders[file]
    decoder.reset()
    seconds, logits, start = [], [], 0
    for chunk in [prompt, *([token] for token in tokens)]:
        inputs = step_inputs(chunk, start)
        before = time.perf_counter()
        result = decoder.step(inputs)
        seconds.append(time.perf_counter() - before)
        logits.append(result.copy())
        start += len(chunk)
    return np.array(seconds), np.array(logits)


@dataclass
class Model:
    name: str
    folder: Path

    @property
    def graph(self) -> Path:
        file = self.folder / "model.onnx"
        if not file.exists():
            torchrun = shutil.which("torchrun")
            if torchrun is None:
                sys.exit(f"{self.name} needs PyTorch: pip install torch transformers==4.52.4 onnx")
            self.folder.mkdir(parents=True, exist_ok=True)
            python = Path(torchrun).resolve().with_name("python")
            command = [python, BENCH / "export_decoder.py", MODELS[self.name], file]
            subprocess.run(list(map(str, command)), check=True)
        return file

    def quantized(self) -> Path:
        file = self.folder / "quantized.onnx"
        if not file.exists():
            quantize_dynamic(self.graph, file)
        return file

    def caches(self) -> CacheShapes:
        """The shape of each while it is empty."""
        file = self.folder / "caches.json"
        if not file.exists():
            ports = [port for port in onnx.load(self.graph).graph.input if "past" in port.name]
            dims = {port.name: port.type.tensor_type.shape.dim for port in ports}
            shapes = {name: [1, d[1].dim_value, 0, d[3].dim_value] for name, d in dims.items()}
            file.write_text(json.dumps(shapes))
        return {name: tuple(shape) for name, shape in json.loads(file.read_text()).items()}

    def prompt(self) -> list[int]:
        ids = json.loads(Path(hf_hub_download(MODELS[self.name], "vocab.json")).read_bytes())
        return [
            ids[word]
            for word in PROMPT.replace(" ", " \N{LATIN CAPITAL LETTER G WITH DOT ABOVE}").split()
        ]

    def float_logits(self, count: int) -> Array:
        """After the prompt, and after each of so many tokens that it chooses greedily."""
        file = self.folder / f"logits-{count}.npy"
        if not file.exists():
            decoder = OnnxRuntimeDecoder(self.graph, 1, self.caches())
            decoder.reset()
            prompt = self.prompt()
            logits = [decoder.step(step_inputs(prompt, 0))]
            for position in range(len(prompt), len(prompt) + count):
                logits.append(decoder.step(step_inputs([int(logits[-1].argmax())], position)))
            np.save(file, logits)
        return np.asarray(np.load(file))

    def library(self, forge: Path, weights: str, carries_state: bool) -> Path:
        folder = self.folder / f"forge-{weights}{'-state' * carries_state}"
        library = folder / "model.so"
        if library.exists() and library.stat().st_mtime > forge.stat().st_mtime:
            return library
        flags = ["--target=host", "--name=model", f"--weights={weights}", f"--out={folder}"]
        for name, shape in self.caches().items() if carries_state else ():
            flags += [f"--state={name}={present_of(name)}"]
            flags += [f"--input={name}={'x'.join(map(str, shape))}"]
        run_forge(forge, "build", self.graph, *flags)
        source, host = BENCH / "forge_engine.c", folder / "host"
        command = [
            "cc",
            "-shared",
            "-fPIC",
            "-I",
            host / "include",
            source,
            host / "lib/libmodel.a",
        ]
        subprocess.run([*map(str, command), "-lm", "-lpthread", "-o", library], check=True)
        return library


@dataclass
class Entry:
    seconds: Array
    logits: Array

    @property
    def tokens_a_second(self) -> float:
        return float(1 / self.seconds[1:].mean())

    def error(self, expected: Array) -> float:
        return float(np.abs(self.logits - expected).max() / np.abs(expected).max())


def race(
    model: Model, files: dict[str, Path], tokens: list[int], threads: int, rounds: int
) -> dict[str, Entry]:
    workers = {name: Worker(threads, None) for name in files}
    entries: dict[str, Entry] = {}
    prompt = model.prompt()
    try:
        for name, file in files.items():
            workers[name].call(_load, file, threads, model.caches())
        for name in [*files] * rounds:
            entry = Entry(*workers[name].call(_generate, files[name], prompt, tokens))
            entries.setdefault(name, entry)
            entries[name].seconds = np.minimum(entries[name].seconds, entry.seconds)
    finally:
        for worker in workers.values():
            worker.close()
    return entries


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", default=list(MODELS), metavar="MODEL", help=" or ".join(MODELS))
    add("--threads", type=int, nargs="+", default=[1, min(2, os.cpu_count() or 1)])
    add("--weights", default="int8", help="as forge takes it")
    add("--tokens", type=int, default=128)
    add("--rounds", type=int, default=5)
    add("--prepare", action="store_true", help="make the files, and time nothing")
    add("--forge", type=Path, default=DEFAULT_FORGE)
    add("--work", type=Path, default=BENCH.parent / "build" / "bench")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    speeds = [["tokens a second", "forge", "forge `--state`", PEER, "ratio", "with `--state`"]]
    accuracy = [["against float32", "error of the logits", "same best token"]]
    is_right = True
    for name in arguments.models:
        model = Model(name, arguments.work / "decoders" / name)
        files = {
            "forge": model.library(arguments.forge, arguments.weights, False),
            "forge `--state`": model.library(arguments.forge, arguments.weights, True),
            PEER: model.quantized(),
        }
        expected = model.float_logits(arguments.tokens)
        if arguments.prepare:
            continue
        best = expected.argmax(axis=1)
        for threads in arguments.threads:
            entries = race(model, files, best[:-1].tolist(), threads, arguments.rounds)
            *own, peer = (entry.tokens_a_second for entry in entries.values())
            cells = [*(f"{x:.0f}" for x in (*own, peer)), *(f"{x / peer:.2f}" for x in own)]
            speeds.append([f"{name}, {threads_label(threads)}", *cells])
            errors = {engine: entry.error(expected) for engine, entry in entries.items()}
            is_right &= all(error <= errors[PEER] for error in errors.values())
        for engine, entry in entries.items():
            same = f"{(entry.logits.argmax(axis=1) == best).sum()} of {len(best)}"
            accuracy.append([f"{name}, {engine}", f"{errors[engine]:.2g}", same])
    if not arguments.prepare:
        print(processor_name(), table(speeds), table(accuracy), sep="\n\n")
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
