"""forge and its peers behind one interface. Each imports its package in a process of its own.

An engine is given its inputs once, and only the call that runs the model is timed.
"""

import ctypes
import os
import time
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from cases import Case
from numpy.typing import NDArray

Arrays = list[NDArray[Any]]


class Engine(Protocol):
    def __init__(self, case: Case, file: Path, threads: int) -> None: ...
    def run(self) -> None: ...
    def outputs(self) -> Arrays: ...


class Tensor(ctypes.Structure):
    _fields_ = (
        ("dtype", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("dims", ctypes.POINTER(ctypes.c_int64)),
        ("data", ctypes.c_void_p),
        ("bytes", ctypes.c_size_t),
    )


class TensorInfo(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        *Tensor._fields_[:3],
        ("scale", ctypes.c_float),
        ("zero_point", ctypes.c_int32),
    )


class Forge:
    def __init__(self, case: Case, file: Path, threads: int) -> None:
        self.expected = case.arrays("outputs").values()
        self.library = ctypes.CDLL(str(file))
        self.library.engine_create.restype = ctypes.c_void_p
        self.library.model_error.restype = ctypes.c_char_p
        start = time.perf_counter()
        self.session = ctypes.c_void_p(self.library.engine_create(threads))
        self.create_milliseconds = 1000 * (time.perf_counter() - start)
        for index, array in enumerate(case.arrays("inputs").values()):
            info = TensorInfo()
            self.check(self.library.model_input_info(self.session, index, ctypes.byref(info)))
            dims = (ctypes.c_int64 * array.ndim)(*array.shape)
            data = np.ascontiguousarray(array)
            tensor = Tensor(info.dtype, array.ndim, dims, data.ctypes.data, data.nbytes)
            self.check(self.library.model_set_input(self.session, index, ctypes.byref(tensor)))

    def __del__(self) -> None:
        self.library.model_destroy(self.session)

    def check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self.library.model_error(self.session).decode())

    def run(self) -> None:
        self.check(self.library.model_run(self.session))

    def outputs(self) -> Arrays:
        arrays = []
        for index, expected in enumerate(self.expected):
            tensor = Tensor()
            self.check(self.library.model_get_output(self.session, index, ctypes.byref(tensor)))
            flat = np.frombuffer(ctypes.string_at(tensor.data, tensor.bytes), expected.dtype)
            arrays.append(flat.reshape(tensor.dims[: tensor.rank]))
        return arrays


class LiteRT:
    """The interpreter applies the XNNPACK delegate by default."""

    def __init__(self, case: Case, file: Path, threads: int) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self.interpreter = Interpreter(
            str(file), num_threads=threads, experimental_default_delegate_latest_features=True
        )
        self.interpreter.allocate_tensors()
        self.inputs = case.arrays("inputs").values()
        self.set_inputs()

    def run(self) -> None:
        self.interpreter.invoke()

    def set_inputs(self) -> None:
        for port, array in zip(self.interpreter.get_input_details(), self.inputs, strict=True):
            self.interpreter.set_tensor(port["index"], array)

    def outputs(self) -> Arrays:
        # The fused LSTM carries its state from one run to the next.
        self.interpreter.reset_all_variables()
        self.set_inputs()
        self.run()
        ports = self.interpreter.get_output_details()
        return [self.interpreter.get_tensor(port["index"]) for port in ports]


class OnnxRuntime:
    def __init__(self, case: Case, file: Path, threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.add_session_config_entry("session.set_denormal_as_zero", "1")  # as the others do
        self.session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
        self.binding = self.session.io_binding()
        self.inputs = case.arrays("inputs").values()
        for port, array in zip(self.session.get_inputs(), self.inputs, strict=True):
            self.binding.bind_cpu_input(port.name, array)
        for port in self.session.get_outputs():
            self.binding.bind_output(port.name)

    def run(self) -> None:
        self.session.run_with_iobinding(self.binding)

    def outputs(self) -> Arrays:
        return list(self.binding.copy_outputs_to_cpu())


class TensorFlow:
    one_dnn = False

    def __init__(self, case: Case, file: Path, threads: int) -> None:
        os.environ["TF_ENABLE_ONEDNN_OPTS"] = str(int(self.one_dnn))
        os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
        import tensorflow as tf

        with tf.Graph().as_default() as graph:
            tf.import_graph_def(tf.compat.v1.GraphDef.FromString(file.read_bytes()), name="")
        # With -1, ops are started on the caller's thread.
        config = tf.compat.v1.ConfigProto(
            intra_op_parallelism_threads=threads, inter_op_parallelism_threads=-1
        )
        self.call = tf.compat.v1.Session(graph=graph, config=config).make_callable(
            list(case.files("outputs")), list(case.files("inputs"))
        )
        self.inputs = case.arrays("inputs").values()

    def run(self) -> None:
        self.results = self.call(*self.inputs)

    def outputs(self) -> Arrays:
        return [np.asarray(result) for result in self.results]


class TensorFlowWithOneDnn(TensorFlow):
    one_dnn = True
