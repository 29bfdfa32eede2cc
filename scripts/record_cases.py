#!/usr/bin/env python3
"""Runs a model in TensorFlow on your inputs, and writes cases for `forge verify`.

    record_cases.py --graph saved_model --feed image=samples/
    record_cases.py --graph model.pb --output scores --feed image=cat.npy --set is_training=false

It needs only TensorFlow 2, so it can be copied to wherever the model is made.
"""

import argparse
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import numpy as np
import tensorflow as tf
from google.protobuf import message, text_format
from tensorflow.core.protobuf import saved_model_pb2

v1 = tf.compat.v1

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


def save(
    folder: Path, stem: str, tensors: dict[str, Any], values: dict[str, Any]
) -> dict[str, str]:
    files = {}
    for number, (name, tensor) in enumerate(tensors.items()):
        value = values[name]
        files[name] = f"{stem}{number}.{'bin' if tensor.dtype == tf.string else 'npy'}"
        if tensor.dtype != tf.string:
            np.save(folder / files[name], np.asarray(value).astype(storage_type(tensor)))
        elif np.ndim(value) == 0:
            (folder / files[name]).write_bytes(value)
        else:
            raise UsageError(f"'{name}' holds several strings; choose others with --output")
    return files


def choose_outputs(model: Model, asked_for: list[str]) -> dict[str, Any]:
    # An alias is forge's own name for a tensor. The case keeps the model's, which serves both.
    names = [text.partition("=")[2] or text for text in asked_for]
    if not names and model.signature is None:
        raise UsageError("pass --output NAME or --signature KEY; `forge inspect` lists them")
    return {
        name: model.tensor(name, "outputs") for name in names or sorted(model.signature.outputs)
    }


def describe_model(model: Model, arguments: argparse.Namespace, folder: Path) -> dict[str, Any]:
    def relative(path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()

    return {
        "format_version": CASE_FORMAT_VERSION,
        "recorded_with": f"TensorFlow {tf.__version__}",
        "graph": relative(arguments.graph),
        "checkpoint": arguments.checkpoint and relative(arguments.checkpoint),
        "signature": model.signature_key,
        "training_ops": arguments.training_ops,
        "set": dict(split_pair(text, "--set") for text in arguments.set),
    }


def record(arguments: argparse.Namespace) -> None:
    feeds = dict(split_pair(text, "--feed") for text in arguments.feed)
    samples = list_samples({name: Path(path) for name, path in feeds.items()})
    for case in samples:
        if (arguments.out / case).exists() and not arguments.force:
            raise UsageError(f"{arguments.out / case} is already there; --force records it again")

    model = Model(arguments.graph, arguments.checkpoint, arguments.signature)
    inputs = {name: model.tensor(name, "inputs") for name in feeds}
    outputs = choose_outputs(model, arguments.output)
    fixed = {}
    for name, text in (split_pair(text, "--set") for text in arguments.set):
        tensor = model.tensor(name, "inputs")
        fixed[tensor] = parse_setting(name, text, tensor)
    ops = needed_ops(outputs.values(), [*inputs.values(), *fixed])
    watched = tensors_on_the_way(ops, list(inputs.values())) if arguments.tensors else []
    tensors = {tensor.name.removesuffix(":0"): tensor for tensor in watched}

    keeps_state = model.keeps_state(ops)
    session = None
    for case, files in samples.items():
        # forge runs each case in a new session.
        if session is None or keeps_state:
            # TensorFlow's optimiser may fuse away a tensor that is asked for.
            session = model.new_session(ops, optimise=not tensors)
        fed = {name: read_input(files[name], inputs[name]) for name in inputs}
        results, on_the_way = session.run(
            (outputs, tensors), fixed | {inputs[name]: fed[name] for name in inputs}
        )

        folder = arguments.out / case
        folder.mkdir(parents=True, exist_ok=True)
        file = folder / "case.json"
        # Limits and notes that were added to an earlier recording stay.
        description = json.loads(file.read_bytes()) if file.exists() else {}
        description |= describe_model(model, arguments, folder) | {
            "inputs": save(folder, "input", inputs, fed),
            "outputs": save(folder, "output", outputs, results),
            "tensors": save(folder, "tensor", tensors, on_the_way),
        }
        filled = {key: value for key, value in description.items() if value not in (None, {})}
        file.write_text(json.dumps(filled, indent=2) + "\n")
        print(folder)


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
    add("--force", action="store_true", help="record cases that are there again")
    try:
        record(parser.parse_args())
    except (UsageError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except (tf.errors.OpError, ValueError) as error:
        # A session's error wraps the cause in pages of its own stack.
        cause = error.__context__ if isinstance(error.__context__, tf.errors.OpError) else error
        print(f"error: TensorFlow cannot run this: {cause}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
