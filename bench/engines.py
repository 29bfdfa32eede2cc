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
        self.input_indices = self.indices(case, "inputs", self.interpreter.get_input_details())
        self.output_indices = self.indices(case, "outputs", self.interpreter.get_output_details())
        self.set_inputs()

    @staticmethod
    def indices(case: Case, side: str, ports: list[dict[str, Any]]) -> list[int]:
        return [ports[i]["index"] for i in case.places(side, [port["name"] for port in ports])]

    def run(self) -> None:
        self.interpreter.invoke()

    def set_inputs(self) -> None:
        for index, array in zip(self.input_indices, self.inputs, strict=True):
            self.interpreter.set_tensor(index, array)

    def outputs(self) -> Arrays:
        # The fused LSTM carries its state from one run to the next.
        self.interpreter.reset_all_variables()
        self.set_inputs()
        self.run()
        return [self.interpreter.get_tensor(index) for index in self.output_indices]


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
        names = [port.name for port in self.session.get_inputs()]
        for place, array in zip(case.places("inputs", names), self.inputs, strict=True):
            self.binding.bind_cpu_input(names[place], array)
        names = [port.name for port in self.session.get_outputs()]
        for place in case.places("outputs", names):
            self.binding.bind_output(names[place])

    def run(self) -> None:
        self.session.run_with_iobinding(self.binding)

    def outputs(self) -> Arrays:
        return list(self.binding.copy_outputs_to_cpu())


class OpenVino:
    """It reads every format itself, and compiles the model for the case's shapes."""

    def __init__(self, case: Case, file: Path, threads: int) -> None:
        import openvino

        core = openvino.Core()
        model = core.read_model(file)
        if file.suffix == ".pb":
            outputs = [port.node for port in model.add_outputs(list(case.files("outputs")))]
            model = openvino.Model(outputs, model.get_sinks(), model.get_parameters())
        places = self.places(case, "inputs", model.inputs)
        self.inputs = dict(zip(places, case.arrays("inputs").values(), strict=True))
        model.reshape({place: list(array.shape) for place, array in self.inputs.items()})
        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            "INFERENCE_PRECISION_HINT": "f32",  # it would take bfloat16 where there is any
            "CPU_DENORMALS_OPTIMIZATION": True,
        }
        self.request = core.compile_model(model, "CPU", settings).create_infer_request()
        for place, array in self.inputs.items():
            self.request.set_input_tensor(place, openvino.Tensor(array))
        self.output_places = self.places(case, "outputs", model.outputs)
        # Its base class's call skips the Python that sorts inputs and copies outputs.
        self.infer = openvino._pyopenvino.InferRequest.infer

    @staticmethod
    def places(case: Case, side: str, ports: list[Any]) -> list[int]:
        wanted = set(case.files(side))
        return case.places(side, [min(port.names & wanted, default="") for port in ports])

    def run(self) -> None:
        self.infer(self.request, {}, share_outputs=True, decode_strings=False)

    def outputs(self) -> Arrays:
        return [self.request.get_output_tensor(place).data for place in self.output_places]


class Ncnn:
    """The file holds the graph, and the weights are beside it. pnnx numbers the ports."""

    def __init__(self, case: Case, file: Path, threads: int) -> None:
        import ncnn

        self.net = ncnn.Net()
        self.net.opt.num_threads = threads
        for narrowing in ("fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_storage"):
            setattr(self.net.opt, f"use_{narrowing}", False)
        if self.net.load_param(str(file)) or self.net.load_model(str(file.with_suffix(".bin"))):
            raise RuntimeError("it lacks one of the model's layers")
        self.inputs = [ncnn.Mat(x, batch_index=0).clone() for x in case.arrays("inputs").values()]
        self.expected = case.arrays("outputs").values()

    def run(self) -> None:
        with self.net.create_extractor() as extractor:
            for index, array in enumerate(self.inputs):
                extractor.input(f"in{index}", array)
            self.results = [extractor.extract(f"out{i}")[1] for i in range(len(self.expected))]

    def outputs(self) -> Arrays:
        pairs = zip(self.results, self.expected, strict=True)
        return [np.array(result).reshape(expected.shape) for result, expected in pairs]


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
