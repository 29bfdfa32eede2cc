#!/usr/bin/env python3
"""Runs a model in TensorFlow or LiteRT on your inputs, and writes cases for `forge verify`.

    record_cases.py --graph saved_model --feed image=samples/
    record_cases.py --graph model.pb --output scores --feed image=cat.npy --set is_training=false
    record_cases.py --graph model.tflite --feed audio=frames.npy --stream

It needs only TensorFlow 2, or ai-edge-litert for a .tflite file, so it can be copied to wherever
the model is made.
"""

import argparse
import importlib.metadata
import importlib.util
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import numpy as np

if importlib.util.find_spec("tensorflow"):
    import tensorflow as tf
    from google.protobuf import message, text_format
    from tensorflow.core.protobuf import saved_model_pb2

    v1 = tf.compat.v1

# Inputs, outputs or other tensors by name. A string is bytes, and anything else an array.
Values = dict[str, Any]

CASE_FORMAT_VERSION = 1
VARIABLES = {"Variable", "VariableV2", "VarHandleOp"}
ASSIGNMENTS = {"Assign", "AssignVariableOp"}
TABLE_INITIALISERS = ("InitializeTable", "LookupTableImport")
# TensorFlow calls these stateful, but they leave nothing behind for the next run.
HARMLESS = (
    *VARIABLES,
    *("ReadVariableOp", "ResourceGather", "StatefulPartitionedCall", "While", "If", "Case"),
    *("Assert", "CheckNumerics", "TensorArray", "HashTable", "LookupTableFind"),
)


class UsageError(Exception):
    """What is wrong, and the way out."""


class RunError(Exception):
    """Why TensorFlow or LiteRT cannot run the model."""


def require(module: str, package: str) -> None:
    if not importlib.util.find_spec(module):
        raise UsageError(f"this model needs {package}; run: pip install {package}")


def parse_proto(path: Path, kinds: Iterable[Any]) -> Any:
    """The file, binary or text, as the first kind of message that finds a graph in it."""
    contents = path.read_bytes()
    for kind in kinds:
        for parse in (
            kind.FromString,
            lambda text, kind=kind: text_format.Parse(text.decode("utf-8-sig"), kind()),
        ):
            try:
                proto = parse(contents)
            except (message.DecodeError, text_format.ParseError, UnicodeDecodeError):
                continue
            if any(node.op for meta in meta_graphs(proto) for node in meta.graph_def.node):
                return proto
    raise UsageError(f"{path} is not a TensorFlow graph; `forge inspect` says what it is")


def meta_graphs(proto: Any) -> list[Any]:
    if isinstance(proto, v1.GraphDef):
        return [v1.MetaGraphDef(graph_def=proto)]
    return [proto] if isinstance(proto, v1.MetaGraphDef) else list(proto.meta_graphs)


def checkpoint_prefix(path: Path) -> Path:
    """From the prefix itself, any of the checkpoint's files, or a folder with just one."""
    indexes = list(path.glob("*.index")) if path.is_dir() else []
    candidates = [path, path.with_suffix("")] if len(indexes) != 1 else [indexes[0].with_suffix("")]
    for prefix in candidates:
        if Path(f"{prefix}.index").exists():
            return prefix
    raise UsageError(f"{path} is not one checkpoint; give the prefix of its .index file")


def needed_ops(results: Iterable[Any], given: Iterable[Any] = ()) -> list[Any]:
    """The ops behind some tensors or ops, each after its inputs."""
    cut = {tensor.name for tensor in given}
    ordered, seen = [], set()
    stack = [(getattr(result, "op", result), False) for result in results if result.name not in cut]
    while stack:
        op, inputs_are_done = stack.pop()
        if inputs_are_done:
            ordered.append(op)
        elif op not in seen:
            seen.add(op)
            sources = [tensor.op for tensor in op.inputs if tensor.name not in cut]
            stack += [(op, True), *((source, False) for source in sources + op.control_inputs)]
    return ordered


class Model:
    """Any format that forge takes, as one graph with its variables' values at hand."""

    def __init__(self, path: Path, checkpoint: Path | None, signature: str | None) -> None:
        if path.is_dir():
            files = [path / "saved_model.pb", path / "saved_model.pbtxt"]
            path = next((file for file in files if file.exists()), files[0])
        proto = parse_proto(path, [v1.GraphDef, v1.MetaGraphDef, saved_model_pb2.SavedModel])
        metas = meta_graphs(proto)
        self.meta = next((m for m in metas if list(m.meta_info_def.tags) == ["serve"]), metas[0])
        self.signature_key, self.signature = self.choose_signature(signature)

        is_saved_model = isinstance(proto, saved_model_pb2.SavedModel)
        usual = path.parent / "variables" / "variables" if is_saved_model else path.with_suffix("")
        self.checkpoint = checkpoint_prefix(checkpoint) if checkpoint else None
        has_own = (is_saved_model or path.suffix == ".meta") and Path(f"{usual}.index").exists()
        if not checkpoint and has_own:
            self.checkpoint = usual

        self.assets = {
            asset.tensor_info.name: str(path.parent / "assets" / asset.filename)
            for asset in self.meta.asset_file_def
        }

        for node in self.all_nodes():
            node.ClearField("device")
        with tf.Graph().as_default() as self.graph:
            tf.import_graph_def(self.meta.graph_def, name="")

    def choose_signature(self, key: str | None) -> tuple[str | None, Any]:
        signatures = self.meta.signature_def
        keys = sorted(name for name in signatures if not name.startswith("__"))
        if key is not None and key not in keys:
            raise UsageError(f"there is no signature '{key}'; the model has {keys or 'none'}")
        if key is None and keys:
            key = keys[0] if len(keys) == 1 else "serving_default"
        return (key, signatures[key]) if key in keys else (None, None)

    def all_nodes(self) -> Iterator[Any]:
        yield from self.meta.graph_def.node
        for function in self.meta.graph_def.library.function:
            yield from function.node_def

    def tensor(self, name: str, side: str) -> Any:
        """By its key among the signature's "inputs" or "outputs", or by its own name."""
        keyed = getattr(self.signature, side, {})
        full_name = keyed[name].name if name in keyed else name
        try:
            return self.graph.get_tensor_by_name(
                full_name if ":" in full_name else f"{full_name}:0"
            )
        except (KeyError, ValueError):
            raise UsageError(f"there is no tensor '{name}'; see `forge inspect`") from None

    def keeps_state(self, ops: list[Any]) -> bool:
        """Whether running these ops may change what they give the next time."""
        functions = {f.signature.name: f for f in self.meta.graph_def.library.function}
        nodes = [op.node_def for op in ops if op.type != "Const"]
        while nodes:
            node = nodes.pop()
            called = [f.name for a in node.attr.values() for f in (a.func, *a.list.func)]
            for name in (node.op, *called):
                nodes += functions.pop(name).node_def if name in functions else []
            is_call = any(f.signature.name == node.op for f in self.meta.graph_def.library.function)
            if is_call or node.op.startswith(HARMLESS):
                continue
            definition = self.graph.op_def_for_type(node.op)
            if definition.is_stateful or any(argument.is_ref for argument in definition.input_arg):
                return True
        return False

    def new_session(self, ops: list[Any], optimise: bool) -> Any:
        """One in which those ops' variables and tables have their first values."""
        config = v1.ConfigProto(device_count={"GPU": 0}, allow_soft_placement=True)
        config.graph_options.rewrite_options.disable_meta_optimizer = not optimise
        session = v1.Session(graph=self.graph, config=config)
        if self.checkpoint and self.meta.saver_def.restore_op_name:
            saver = self.meta.saver_def
            session.run(saver.restore_op_name, {saver.filename_tensor_name: str(self.checkpoint)})
        elif self.checkpoint:
            self.restore_without_saver(session, ops)
        for op in ops:
            if op.type in VARIABLES:
                self.start_unsaved_state(session, op, ops)
        if "__saved_model_init_op" in self.meta.signature_def:
            (initialiser,) = self.meta.signature_def["__saved_model_init_op"].outputs.values()
            session.run(initialiser.name, self.assets)
        else:
            tables = (op for op in ops if op.type.startswith("HashTable"))
            users = (user for table in tables for user in table.outputs[0].consumers())
            session.run([user for user in users if user.type.startswith(TABLE_INITIALISERS)])
        return session

    def restore_without_saver(self, session: Any, ops: list[Any]) -> None:
        """A bare graph has lost its saver, but may still hold its ops. Names serve otherwise."""
        reader = tf.train.load_checkpoint(str(self.checkpoint))
        for variable in (op.outputs[0] for op in ops if op.type in VARIABLES):
            for assign in (op for op in variable.consumers() if op.type in ASSIGNMENTS):
                source = assign.inputs[1].op
                source = source.inputs[0].op if source.type == "Identity" else source
                if source.type == "RestoreV2":
                    session.run(assign, {source.inputs[0]: str(self.checkpoint)})
                    break
            else:
                if reader.has_tensor(variable.op.name):
                    self.assign(session, variable, reader.get_tensor(variable.op.name))

    def assign(self, session: Any, variable: Any, array: Any) -> None:
        with self.graph.as_default():
            value = v1.placeholder(variable.op.get_attr("dtype"))
            if variable.dtype == tf.resource:
                op = tf.raw_ops.AssignVariableOp(resource=variable, value=value)
            else:
                op = tf.raw_ops.Assign(ref=variable, value=value, validate_shape=False)
        session.run(op, {value: array})

    def start_unsaved_state(self, session: Any, op: Any, ops: list[Any]) -> None:
        """Weights never start from their initialisers: the case would be of an untrained model."""
        variable = op.outputs[0]
        with self.graph.as_default():
            if variable.dtype == tf.resource:
                has_value = tf.raw_ops.VarIsInitializedOp(resource=variable)
            else:
                has_value = tf.raw_ops.IsVariableInitialized(ref=variable)
        if session.run(has_value):
            return
        assigns = [user for user in variable.consumers() if user.type.startswith("Assign")]
        initialisers = [assign for assign in assigns if assign.name == f"{op.name}/Assign"]
        if not initialisers or not any(assign in ops for assign in assigns):
            raise UsageError(f"the variable '{op.name}' has no saved value; pass --checkpoint")
        session.run(initialisers)


def tensors_on_the_way(ops: list[Any], fed: list[Any]) -> list[Any]:
    """The numbers that the ops compute from the inputs, outside loops and branches."""
    depths: dict[Any, int] = {}
    varying = {tensor.name for tensor in fed}
    needed, found = set(ops), []
    for op in ops:
        sources = [tensor.op for tensor in op.inputs] + op.control_inputs
        kind = op.type.removeprefix("Ref")
        is_loop_head = any(s.type.endswith(("LoopCond", "NextIteration")) for s in sources)
        step = {"Enter": 1, "Exit": -1}.get(kind, 0)
        if kind in ("Switch", "Merge") and not is_loop_head:
            step = 1 if kind == "Switch" else -1
        depths[op] = max((depths.get(source, 0) for source in sources), default=0) + step
        if not any(tensor.name in varying for tensor in op.inputs):
            continue
        varying.update(tensor.name for tensor in op.outputs)
        if depths[op] > 0 or op.type.startswith("TensorArray") or kind in ("Identity", "Exit"):
            continue
        for tensor in op.outputs:
            is_number = tensor.dtype.is_floating or tensor.dtype.is_integer
            if is_number and needed.intersection(tensor.consumers()):
                found.append(tensor)
    return found


def split_pair(text: str, flag: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise UsageError(f"{flag} {text}: write a name, '=' and a value")
    return name, value


def storage_type(tensor: Any) -> Any:
    """What forge keeps such values as in a .npy file."""
    dtype = np.dtype(tensor.dtype.as_numpy_dtype)
    if tensor.dtype.is_quantized:
        return dtype[0]
    return np.dtype(np.float32) if tensor.dtype == tf.bfloat16 else dtype


def parse_setting(name: str, text: str, tensor: Any) -> Any:
    if tensor.dtype == tf.string:
        return text.encode()
    try:
        values = np.array(json.loads(f"[{text.lower()}]")).astype(storage_type(tensor))
        if tensor.shape.is_fully_defined() and (tensor.shape.rank > 0 or values.size == 1):
            return values.reshape(tensor.shape)
    except ValueError:
        raise UsageError(f"--set {name}={text}: this does not fit {tensor}") from None
    return values[0] if values.size == 1 and tensor.shape.rank != 1 else values


def read_input(path: Path, tensor: Any) -> Any:
    if tensor.dtype == tf.string:
        return path.read_bytes()
    try:
        array = np.load(path)
        return array.astype(storage_type(tensor), casting="same_kind")
    except (ValueError, TypeError, AttributeError, EOFError):
        raise UsageError(f"{path} is not a .npy file that fits {tensor.dtype.name}") from None


def list_samples(feeds: dict[str, Path]) -> dict[str, dict[str, Path]]:
    """The inputs' files by case. Folders are paired by file name, and a file serves every case."""
    folders = {}
    for name, path in feeds.items():
        if not path.is_dir():
            continue
        files = [f for f in sorted(path.iterdir()) if f.is_file() and not f.name.startswith(".")]
        folders[name] = {file.stem: file for file in files}
        if not files or len(folders[name]) < len(files):
            raise UsageError(f"{path} must hold a file for each case, each with a name of its own")
    if not folders:
        return {next((path.stem for path in feeds.values()), "case"): feeds}
    cases = sorted(set().union(*folders.values()))
    for name, files_by_case in folders.items():
        if lacking := [case for case in cases if case not in files_by_case]:
            raise UsageError(f"{feeds[name]} has no file for the case '{lacking[0]}'")
    return {case: feeds | {name: folders[name][case] for name in folders} for case in cases}


def as_stored(tensors: dict[str, Any], values: Values) -> Values:
    return {
        name: values[name]
        if tensor.dtype == tf.string
        else np.asarray(values[name]).astype(storage_type(tensor))
        for name, tensor in tensors.items()
    }


def save(folder: Path, stem: str, values: Values) -> dict[str, str]:
    files = {}
    for number, (name, value) in enumerate(values.items()):
        files[name] = f"{stem}{number}.{'bin' if isinstance(value, bytes) else 'npy'}"
        if isinstance(value, bytes):
            (folder / files[name]).write_bytes(value)
        elif value.dtype.kind in "OS":
            raise UsageError(f"'{name}' holds several strings; choose others with --output")
        else:
            np.save(folder / files[name], value)
    return files


def choose_outputs(model: Model, asked_for: list[str]) -> dict[str, Any]:
    # An alias is forge's own name for a tensor. The case keeps the model's, which serves both.
    names = [text.partition("=")[2] or text for text in asked_for]
    if not names and model.signature is None:
        raise UsageError("pass --output NAME or --signature KEY; `forge inspect` lists them")
    return {
        name: model.tensor(name, "outputs") for name in names or sorted(model.signature.outputs)
    }


# Runs one session on some inputs. It gives the outputs, and the tensors on the way.
Run = Callable[[Values], tuple[Values, Values]]


class TensorFlowRecorder:
    def __init__(
        self, arguments: argparse.Namespace, fed: list[str], fixed: dict[str, str]
    ) -> None:
        self.runtime = f"TensorFlow {tf.__version__}"
        self.model = Model(arguments.graph, arguments.checkpoint, arguments.signature)
        self.signature = self.model.signature_key
        self.inputs = {name: self.model.tensor(name, "inputs") for name in fed}
        self.outputs = choose_outputs(self.model, arguments.output)
        self.fixed = {}
        for name, text in fixed.items():
            tensor = self.model.tensor(name, "inputs")
            self.fixed[tensor] = parse_setting(name, text, tensor)
        inputs = list(self.inputs.values())
        self.ops = needed_ops(self.outputs.values(), [*inputs, *self.fixed])
        watched = tensors_on_the_way(self.ops, inputs) if arguments.tensors else []
        self.tensors = {tensor.name.removesuffix(":0"): tensor for tensor in watched}
        self.keeps_state = self.model.keeps_state(self.ops)
        self.session: Any = None

    def read(self, name: str, path: Path) -> Any:
        return read_input(path, self.inputs[name])

    def new_session(self) -> Run:
        if self.session is None or self.keeps_state:
            # TensorFlow's optimiser may fuse away a tensor that is asked for.
            self.session = self.model.new_session(self.ops, optimise=not self.tensors)
        return self.run

    def run(self, fed: Values) -> tuple[Values, Values]:
        feeds = self.fixed | {self.inputs[name]: value for name, value in fed.items()}
        results, on_the_way = self.session.run((self.outputs, self.tensors), feeds)
        return as_stored(self.outputs, results), as_stored(self.tensors, on_the_way)


class LiteRecorder:
    """On the reference kernels, whose integers forge gives exactly. XNNPACK's differ."""

    def __init__(
        self, arguments: argparse.Namespace, fed: list[str], fixed: dict[str, str]
    ) -> None:
        require("ai_edge_litert", "ai-edge-litert")
        if arguments.checkpoint or arguments.tensors:
            raise UsageError("--checkpoint and --tensors are not for a .tflite file")
        self.runtime = f"LiteRT {importlib.metadata.version('ai-edge-litert')}, reference kernels"
        self.content = arguments.graph.read_bytes()
        interpreter = self.new_interpreter()
        self.signature = self.choose_signature(interpreter, arguments.signature)
        if self.signature is None:
            self.inputs = {port["name"]: port for port in interpreter.get_input_details()}
            self.outputs = {port["name"]: port for port in interpreter.get_output_details()}
        else:
            runner = interpreter.get_signature_runner(self.signature)
            self.inputs, self.outputs = runner.get_input_details(), runner.get_output_details()
        names = [text.partition("=")[2] or text for text in arguments.output] or self.outputs
        self.chosen = {name: self.key_of(name, self.outputs, "output") for name in names}
        self.keys = {name: self.key_of(name, self.inputs, "input") for name in [*fed, *fixed]}
        if unfed := [key for key in self.inputs if key not in self.keys.values()]:
            raise UsageError(f"input '{unfed[0]}' has no value; pass --feed {unfed[0]}=FILE")
        self.fixed = {name: self.parse_setting(name, text) for name, text in fixed.items()}

    def new_interpreter(self) -> Any:
        from ai_edge_litert.interpreter import Interpreter, OpResolverType

        return Interpreter(
            model_content=self.content, experimental_op_resolver_type=OpResolverType.BUILTIN_REF
        )

    @staticmethod
    def choose_signature(interpreter: Any, key: str | None) -> str | None:
        keys: list[str] = sorted(interpreter.get_signature_list())
        if key is None and len(keys) <= 1:
            return keys[0] if keys else None
        if (key or "serving_default") not in keys:
            raise UsageError(f"pass --signature with one that the model has: {keys or 'none'}")
        return key or "serving_default"

    @staticmethod
    def key_of(name: str, ports: dict[str, Any], noun: str) -> str:
        """A port answers to its key in the signature, and to its tensor's name."""
        for key, port in ports.items():
            if name in (key, port["name"], port["name"].removesuffix(":0")):
                return key
        raise UsageError(f"there is no {noun} '{name}'; the model has {list(ports)}")

    def parse_setting(self, name: str, text: str) -> Any:
        port = self.inputs[self.keys[name]]
        if port["dtype"] is np.bytes_:
            return text.encode()
        try:
            return np.array(json.loads(f"[{text.lower()}]"), port["dtype"]).reshape(port["shape"])
        except (ValueError, OverflowError):
            raise UsageError(f"--set {name}={text}: this does not fit the input") from None

    def read(self, name: str, path: Path) -> Any:
        """Floats for a quantized input are quantized, as forge would do it."""
        port = self.inputs[self.keys[name]]
        dtype, (scale, zero_point) = np.dtype(port["dtype"]), port["quantization"]
        if dtype.kind == "S":
            return path.read_bytes()
        try:
            array = np.load(path)
            if scale and dtype.kind in "iu" and array.dtype.kind == "f":
                steps = (array.astype(np.float32) / np.float32(scale)).astype(np.float64)
                rounded = np.trunc(steps + np.copysign(0.5, steps)) + zero_point
                return np.clip(rounded, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)
            if dtype.kind in "iu" and np.array_equal(array, array.astype(dtype)):
                return array.astype(dtype)
            return array.astype(dtype, casting="safe" if dtype.kind in "iu" else "same_kind")
        except (ValueError, TypeError, AttributeError, EOFError):
            raise UsageError(f"{path} is not a .npy file that fits {dtype}") from None

    def new_session(self) -> Run:
        interpreter = self.new_interpreter()
        runner = self.signature and interpreter.get_signature_runner(self.signature)

        def invoke(**feeds: Any) -> Values:
            # Allocating again would reset the state.
            shapes = {port["index"]: port["shape"] for port in interpreter.get_input_details()}
            for key, value in feeds.items():
                if value.shape != tuple(shapes[self.inputs[key]["index"]]):
                    interpreter.resize_tensor_input(self.inputs[key]["index"], value.shape)
                    interpreter.allocate_tensors()
            for key, value in feeds.items():
                interpreter.set_tensor(self.inputs[key]["index"], value)
            interpreter.invoke()
            return {
                key: interpreter.get_tensor(port["index"]) for key, port in self.outputs.items()
            }

        def run(fed: Values) -> tuple[Values, Values]:
            feeds = {self.keys[name]: np.asarray(v) for name, v in (self.fixed | fed).items()}
            results = (runner or invoke)(**feeds)
            return {name: results[key] for name, key in self.chosen.items()}, {}

        if not runner:
            interpreter.allocate_tensors()
        return run


def is_tflite(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(8)[4:] == b"TFL3"


def split_runs(stacked: Values) -> list[Values]:
    counts = {0 if isinstance(v, bytes) or v.ndim == 0 else len(v) for v in stacked.values()}
    if len(counts) != 1 or 0 in counts:
        raise UsageError(
            "with --stream, each input is an array with the same runs on its first axis"
        )
    return [{name: v[run] for name, v in stacked.items()} for run in range(counts.pop())]


def record_case(run: Run, fed: Values, is_stream: bool, folder: Path) -> dict[str, Any]:
    """A stream's first run is the case's own."""
    runs = split_runs(fed) if is_stream else [fed]
    outputs, on_the_way = zip(*map(run, runs), strict=True)
    folder.mkdir(parents=True, exist_ok=True)
    files: dict[str, Any] = {
        "inputs": save(folder, "input", runs[0]),
        "outputs": save(folder, "output", outputs[0]),
        "tensors": save(folder, "tensor", on_the_way[0]),
        "stream": {},
    }
    if is_stream:
        stacked = {name: np.stack([each[name] for each in outputs]) for name in outputs[0]}
        files["stream"]["inputs"] = save(folder, "stream_input", fed)
        files["stream"]["outputs"] = save(folder, "stream_output", stacked)
    return files


def describe_model(arguments: argparse.Namespace, folder: Path) -> dict[str, Any]:
    def relative(path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()

    return {
        "graph": relative(arguments.graph),
        "checkpoint": arguments.checkpoint and relative(arguments.checkpoint),
        "training_ops": arguments.training_ops,
        "set": dict(split_pair(text, "--set") for text in arguments.set),
    }


def record(arguments: argparse.Namespace, kind: "type[TensorFlowRecorder | LiteRecorder]") -> None:
    feeds = dict(split_pair(text, "--feed") for text in arguments.feed)
    samples = list_samples({name: Path(path) for name, path in feeds.items()})
    for case in samples:
        if (arguments.out / case).exists() and not arguments.force:
            raise UsageError(f"{arguments.out / case} is already there; --force records it again")

    recorder = kind(arguments, list(feeds), dict(split_pair(t, "--set") for t in arguments.set))
    for case, inputs in samples.items():
        folder = arguments.out / case
        fed = {name: recorder.read(name, path) for name, path in inputs.items()}
        # forge runs each case in a new session.
        files = record_case(recorder.new_session(), fed, arguments.stream, folder)

        file = folder / "case.json"
        # Limits and notes that were added to an earlier recording stay.
        description = json.loads(file.read_bytes()) if file.exists() else {}
        description |= {"format_version": CASE_FORMAT_VERSION, "recorded_with": recorder.runtime}
        description |= describe_model(arguments, folder) | {"signature": recorder.signature} | files
        filled = {key: value for key, value in description.items() if value not in (None, {})}
        file.write_text(json.dumps(filled, indent=2) + "\n")
        print(folder)


def record_any_format(arguments: argparse.Namespace) -> None:
    if is_tflite(arguments.graph):
        try:
            return record(arguments, LiteRecorder)
        except (RuntimeError, ValueError) as error:
            raise RunError(f"LiteRT cannot run this: {error}") from None
    require("tensorflow", "tensorflow")
    try:
        return record(arguments, TensorFlowRecorder)
    except (tf.errors.OpError, ValueError) as error:
        # A session's error wraps the cause in pages of its own stack.
        cause = error.__context__ if isinstance(error.__context__, tf.errors.OpError) else error
        raise RunError(f"TensorFlow cannot run this: {cause}") from None


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--graph", type=Path, required=True, metavar="PATH", help="as for forge")
    add("--checkpoint", type=Path, metavar="PREFIX", help="as for forge")
    add("--signature", metavar="KEY", help="as for forge")
    add("--training-ops", choices=["keep"], help="for a model that leaves dropout and the like on")
    add("--output", action="append", default=[], metavar="NAME", help="default: the signature's")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="fix an input")
    add(
        "--feed",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME=PATH",
        help="an input's .npy file, or a folder with a file for each case",
    )
    add("--out", type=Path, default=Path("cases"), metavar="DIR", help="default: cases")
    add("--tensors", action="store_true", help="also record each node, to find where errors start")
    add("--stream", action="store_true", help="the feeds' first axis is runs of one session")
    add("--force", action="store_true", help="record cases that are there again")
    try:
        record_any_format(parser.parse_args())
    except (UsageError, OSError, RunError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1 if isinstance(error, RunError) else 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
