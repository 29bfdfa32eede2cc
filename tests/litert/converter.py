"""Takes cases through TensorFlow's converter. That is slow, so one model holds many of them."""

import contextlib
import copy
import dataclasses
import logging
import os
import pathlib
import sys

import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema

from ..differential.case import Rejected

# A Draw keeps its feeds by their tensors, as graphs outside functions may.
tf.compat.v1.disable_tensor_equality()
logging.getLogger("absl").setLevel(logging.ERROR)

INT8 = tf.lite.OpsSet.TFLITE_BUILTINS_INT8
SPARSITY = tf.lite.Optimize.EXPERIMENTAL_SPARSITY
INT16X8 = tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8


@dataclasses.dataclass(frozen=True)
class Mode:
    optimizes: bool = True
    weight_types: tuple = ()
    ops: tuple = (tf.lite.OpsSet.TFLITE_BUILTINS,)
    is_calibrated: bool = False
    port_type: tf.DType = tf.float32
    # The converter's other attributes.
    settings: tuple = ()


MODES = {
    "float": Mode(optimizes=False),
    "float16": Mode(weight_types=(tf.float16,)),
    "sparse": Mode(optimizes=False, settings=(("optimizations", [SPARSITY]),)),
    "dynamic": Mode(),
    "int8": Mode(ops=(INT8,), is_calibrated=True, port_type=tf.int8),
    "uint8": Mode(ops=(INT8,), is_calibrated=True, port_type=tf.uint8),
    "int16x8": Mode(ops=(INT16X8,), is_calibrated=True, port_type=tf.int16),
}


@contextlib.contextmanager
def silenced():
    """The converter and LiteRT write to the process's own streams."""
    sys.stdout.flush()
    saved = {number: os.dup(number) for number in (1, 2)}
    with pathlib.Path(os.devnull).open("w") as nowhere, contextlib.redirect_stdout(nowhere):
        for number in saved:
            os.dup2(nowhere.fileno(), number)
        try:
            yield
        finally:
            for number, original in saved.items():
                os.dup2(original, number)
                os.close(original)


def convert_function(function, mode, samples):
    """Gives the file's bytes. `samples` are lists of inputs, for calibration."""
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function])
    # An op that it cannot convert then spoils one case, which LiteRT rejects, and not the model.
    converter.allow_custom_ops = True
    converter.optimizations = [tf.lite.Optimize.DEFAULT] if mode.optimizes else []
    converter.target_spec.supported_types = list(mode.weight_types)
    converter.target_spec.supported_ops = list(mode.ops)
    converter.inference_input_type = converter.inference_output_type = mode.port_type
    if mode.is_calibrated:
        converter.representative_dataset = lambda: iter(samples)
    for name, value in mode.settings:
        setattr(converter, name, value)
    with silenced():
        return converter.convert()


def _called_subgraphs(operator):
    """Gives the options that name a subgraph, and the name of each such field."""
    for options in (operator.builtinOptions, operator.builtinOptions2):
        yield from ((options, name) for name in dir(options) if name.endswith("SubgraphIndex"))


def _tensors_of(operator):
    lists = operator.inputs, operator.outputs, operator.intermediates
    return [int(index) for indices in lists if indices is not None for index in indices]


class _Slicer:
    """Copies what some outputs need out of a model, and changes nothing but indices and names."""

    def __init__(self, model):
        self.source = model
        self.model = schema.ModelT()
        self.model.version = model.version
        self.model.operatorCodes, self.model.subgraphs = [], []
        self.model.buffers = [schema.BufferT()]

    def add_subgraph(self, source, inputs, outputs):
        needed, operators = set(outputs), []
        for operator in reversed(source.operators or []):
            if not needed.isdisjoint(operator.outputs):
                needed.update(_tensors_of(operator))
                operators.insert(0, operator)
        kept = sorted((needed | set(inputs)) - {-1})
        places = {-1: -1} | {index: place for place, index in enumerate(kept)}

        subgraph = schema.SubGraphT()
        number = len(self.model.subgraphs)
        self.model.subgraphs.append(subgraph)
        subgraph.tensors = [self._copy_tensor(source.tensors[index]) for index in kept]
        subgraph.operators = [self._copy_operator(operator, places) for operator in operators]
        subgraph.inputs = [places[index] for index in inputs]
        subgraph.outputs = [places[index] for index in outputs]
        return number

    def _copy_tensor(self, source):
        tensor = copy.copy(source)
        tensor.buffer = len(self.model.buffers)
        self.model.buffers.append(self.source.buffers[source.buffer])
        return tensor

    def _copy_operator(self, source, places):
        operator = copy.deepcopy(source)
        operator.opcodeIndex = len(self.model.operatorCodes)
        self.model.operatorCodes.append(self.source.operatorCodes[source.opcodeIndex])
        for name in ("inputs", "outputs", "intermediates"):
            if (indices := getattr(source, name)) is not None:
                setattr(operator, name, [places[index] for index in indices])
        for options, name in _called_subgraphs(operator):
            callee = self.source.subgraphs[getattr(options, name)]
            setattr(options, name, self.add_subgraph(callee, callee.inputs, callee.outputs))
        return operator


def _convert_together(graph, cases, mode):
    feeds = [tensor for case in cases for tensor in case.draw.feeds]
    values = [value for case in cases for value in case.draw.feeds.values()]
    function = graph.prune(feeds, [tensor for case in cases for tensor in case.outputs])
    whole = schema.ModelT.InitFromPackedBuf(convert_function(function, mode, [values]))
    main = whole.subgraphs[0]
    inputs, outputs = iter(main.inputs), iter(main.outputs)
    for case in cases:
        slicer = _Slicer(whole)
        own_inputs = [next(inputs) for _ in case.draw.feeds]
        slicer.add_subgraph(main, own_inputs, [next(outputs) for _ in case.outputs])
        case.model, case.values = slicer.model, list(case.draw.feeds.values())


def _convert_apart(graph, cases, mode):
    """Halves the cases until those that the converter refuses are alone."""
    try:
        _convert_together(graph, cases, mode)
    except Exception as error:  # it has errors of many types
        if len(cases) == 1:
            cases[0].rejection = Rejected(f"the converter says: {error}")
            return
        _convert_apart(graph, cases[: len(cases) // 2], mode)
        _convert_apart(graph, cases[len(cases) // 2 :], mode)


def convert(cases, mode):
    """Gives each case its model and the values of its inputs, or else a rejection."""

    def build():
        for case in cases:
            try:
                results = tf.nest.flatten(case.maker.make(case.draw))
                case.outputs = [tf.identity(result) for result in results]
                if not case.draw.feeds or not case.outputs:
                    raise ValueError("the case has no inputs or no outputs")
            except (Rejected, TypeError, ValueError) as error:
                case.rejection = Rejected(str(error))

    graph = tf.compat.v1.wrap_function(build, [])
    if built := [case for case in cases if case.rejection is None]:
        _convert_apart(graph, built, MODES[mode])
