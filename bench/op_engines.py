"""One case of the op sweep as a graph, and that graph in TensorFlow and in forge's library."""

import ctypes
from pathlib import Path
from typing import Any, Self

import numpy as np
from engines import Arrays, Tensor, TensorInfo
from numpy.typing import NDArray
from op_cases import OpCase, raw_op, tf
from op_cases.operands import SAVED, Operand, storage_type

v1 = tf.compat.v1
RUN_ERRORS = RuntimeError, tf.errors.OpError


class OpGraph:
    """The same case always gives the same graph and the same feeds."""

    def __init__(self, case: OpCase) -> None:
        self.feeds: dict[str, tuple[Any, Operand]] = {}
        with tf.Graph().as_default() as graph:
            operands, attributes = tf.nest.map_structure(self._node, (case.operands, case.named))
            results = tf.nest.flatten(case.build(raw_op(case.ops[0]), *operands, **attributes))
            outputs = [tf.identity(result, f"out{i}") for i, result in enumerate(results)]
            self.initializers = [
                *(variable.initializer.name for variable in v1.global_variables()),
                *(op.name for op in v1.get_collection(v1.GraphKeys.TABLE_INITIALIZERS)),
            ]
        self.outputs = [output.op.name for output in outputs]
        self.output_types = [storage_type(output.dtype) for output in outputs]
        self.variables = dict(graph.get_collection(SAVED))
        self.definition = graph.as_graph_def()
        in_functions = [node for f in self.definition.library.function for node in f.node_def]
        missing = set(case.ops) - {node.op for node in (*self.definition.node, *in_functions)}
        if missing:
            raise ValueError(f"the case {case.ops[0]}({case.label}) lacks {', '.join(missing)}")

    def _node(self, operand: Any) -> Any:
        if not isinstance(operand, Operand):
            return operand
        dtype = tf.as_dtype(operand.dtype)
        if not operand.is_fed:
            return tf.constant(operand.values(0).view(dtype.as_numpy_dtype), dtype)
        name = f"in{len(self.feeds)}"
        self.feeds[name] = dtype, operand
        return v1.placeholder(dtype, operand.shape, name)

    def values(self, name: str) -> NDArray[Any]:
        return self.feeds[name][1].values(seed=1 + list(self.feeds).index(name))


def write_checkpoint(prefix: Path, variables: dict[str, NDArray[Any]]) -> None:
    tf.raw_ops.SaveV2(
        prefix=str(prefix),
        tensor_names=list(variables),
        shape_and_slices=[""] * len(variables),
        tensors=list(map(tf.constant, variables.values())),
    )


class TensorFlowOp:
    """The inputs are in variables and nothing is fetched, so a run converts and copies nothing."""

    def __init__(self, graph: OpGraph) -> None:
        self.outputs = [f"{name}:0" for name in graph.outputs]
        values = {name: graph.values(name) for name in graph.feeds}
        reads, assignments, feeds = {}, [], {}
        with tf.Graph().as_default() as whole:
            for name, (dtype, operand) in graph.feeds.items():
                handle = tf.raw_ops.VarHandleOp(dtype=dtype, shape=operand.shape, shared_name=name)
                value = v1.placeholder(dtype)
                feeds[value] = values[name]
                assignments.append(tf.raw_ops.AssignVariableOp(resource=handle, value=value))
                reads[f"{name}:0"] = tf.raw_ops.ReadVariableOp(resource=handle, dtype=dtype)
            tf.import_graph_def(graph.definition, reads, name="")
            with tf.control_dependencies(reads.values()):
                only_reads = tf.no_op()

        # With -1, ops run on the caller's thread. The optimiser would drop what is not fetched.
        config = v1.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=-1)
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        config.graph_options.optimizer_options.opt_level = v1.OptimizerOptions.L0
        self.session = v1.Session(graph=whole, config=config)
        self.session.run([*assignments, *graph.initializers], feeds)
        self.run = self._callable(graph.outputs)
        self.run_without_the_op = self._callable([only_reads.name])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.session.close()

    def _callable(self, targets: list[str]) -> Any:
        from tensorflow.core.protobuf.config_pb2 import CallableOptions

        return self.session._make_callable_from_options(CallableOptions(target=targets))

    def first_outputs(self) -> Arrays:
        outputs = self.session.run(self.outputs)
        return [np.asarray(o, object if isinstance(o, bytes) else None) for o in outputs]


class String(ctypes.Structure):
    _fields_ = (("data", ctypes.POINTER(ctypes.c_char)), ("bytes", ctypes.c_size_t))


class ForgeOp:
    def __init__(self, library: ctypes.CDLL, model: str, graph: OpGraph) -> None:
        self.library, self.graph, self.session = library, graph, ctypes.c_void_p()
        library.model_error.restype = ctypes.c_char_p
        self._check(library.model_create(None, ctypes.byref(self.session)))
        self._check(library.model_select_model(self.session, model.encode()))
        for index in range(library.model_input_count(self.session)):
            info = TensorInfo()
            self._check(library.model_input_info(self.session, index, ctypes.byref(info)))
            self._set_input(index, info.dtype, graph.values(info.name.decode().partition(":")[0]))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.library.model_destroy(self.session)

    def _check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self.library.model_error(self.session).decode())

    def _set_input(self, index: int, dtype: int, array: NDArray[Any]) -> None:
        data: Any
        if array.dtype != object:
            data = ctypes.create_string_buffer(array.tobytes(), array.nbytes)
        elif array.ndim == 0:
            data = ctypes.create_string_buffer(array.item(), len(array.item()))
        else:
            pointer = ctypes.POINTER(ctypes.c_char)
            strings = [String(ctypes.cast(text, pointer), len(text)) for text in array.flat]
            data = (String * array.size)(*strings)
        dims = (ctypes.c_int64 * array.ndim)(*array.shape)
        tensor = Tensor(dtype, array.ndim, dims, ctypes.addressof(data), ctypes.sizeof(data))
        self._check(self.library.model_set_input(self.session, index, ctypes.byref(tensor)))

    def _output(self, index: int, dtype: np.dtype[Any]) -> NDArray[Any]:
        tensor = Tensor()
        self._check(self.library.model_get_output(self.session, index, ctypes.byref(tensor)))
        data, shape = ctypes.string_at(tensor.data, tensor.bytes), tensor.dims[: tensor.rank]
        if dtype.kind != "O":
            return np.frombuffer(data, dtype).reshape(shape)
        if tensor.rank == 0:
            return np.array(data, object)
        strings = (String * int(np.prod(shape))).from_buffer_copy(data)
        return np.array([text.data[: text.bytes] for text in strings], object).reshape(shape)

    def run(self) -> None:
        self._check(self.library.model_run(self.session))

    def first_outputs(self) -> Arrays:
        self.run()
        return [self._output(*output) for output in enumerate(self.graph.output_types)]


def disagreement(case: OpCase, ours: Arrays, theirs: Arrays) -> str | None:
    """The tolerance is a share of the largest value. Only floats have one by default."""
    usual = {"bfloat16": 4e-2, "float16": 5e-3, "float32": 1e-4, "complex64": 1e-4, "float64": 1e-9}
    pairs = zip(case.compared(ours), case.compared(theirs), strict=True)
    for index, (actual, expected) in enumerate(pairs):
        if actual.shape != expected.shape:
            return f"output {index} has the shape {actual.shape}, not {expected.shape}"
        if np.array_equal(actual, expected):
            continue
        tolerance = case.tolerance or usual.get(actual.dtype.name)
        if not tolerance:
            return f"output {index} differs in {np.count_nonzero(actual != expected)} elements"
        wide = complex if actual.dtype.kind == "c" else float
        actual, expected = actual.astype(wide), expected.astype(wide)
        limit = tolerance * np.abs(expected[np.isfinite(expected)]).max(initial=0)
        if not np.allclose(actual, expected, rtol=0, atol=limit, equal_nan=True):
            return f"output {index} is off by {np.abs(actual - expected).max():.1e} > {limit:.1e}"
    return None


def keep_freed_memory() -> None:
    """Or glibc returns TensorFlow's large outputs to the system, and each run pays page faults."""
    m_trim_threshold, m_mmap_max = -1, -4
    libc = ctypes.CDLL(None)
    libc.mallopt(m_trim_threshold, 2**30)
    libc.mallopt(m_mmap_max, 0)
