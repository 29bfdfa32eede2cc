"""Runs a model on LiteRT's reference kernels."""

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType


def _as_fed(value, details):
    """A float array for a quantized input is quantized."""
    dtype, (scale, zero_point) = details["dtype"], details["quantization"]
    if value.dtype.kind != "f" or np.dtype(dtype).kind == "f":
        return value
    limits = np.iinfo(dtype)
    return np.asarray(np.clip(np.rint(value / scale) + zero_point, limits.min, limits.max), dtype)


def run_litert(content, values, delegates=False):
    """Gives the arrays that were fed, and the outputs."""
    resolver = OpResolverType.BUILTIN if delegates else OpResolverType.BUILTIN_REF
    interpreter = Interpreter(model_content=content, experimental_op_resolver_type=resolver)
    inputs = interpreter.get_input_details()
    fed = [_as_fed(value, details) for value, details in zip(values, inputs, strict=True)]
    for value, details in zip(fed, inputs, strict=True):
        interpreter.resize_tensor_input(details["index"], value.shape)
    interpreter.allocate_tensors()
    for value, details in zip(fed, inputs, strict=True):
        interpreter.set_tensor(details["index"], value)
    interpreter.invoke()
    return fed, [interpreter.get_tensor(out["index"]) for out in interpreter.get_output_details()]
