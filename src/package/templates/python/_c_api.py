"""The library's C API, through ctypes. model.json says what the library is called."""

import ctypes
import json
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).resolve().parent
_MODEL = json.loads((_FOLDER / "model.json").read_bytes())
_library = ctypes.CDLL(str(_FOLDER / _MODEL["library"]))

# Each by its value.
DTYPES = [str(name).lower() for name in _MODEL["dtypes"]]
STATUSES: list[str] = _MODEL["statuses"]
LOG_ERROR = 1

LogFunction = ctypes.CFUNCTYPE(None, c_void_p, c_int32, c_char_p)


class Options(ctypes.Structure):
    _fields_ = (
        ("threads", c_int32),
        ("memory_limit", c_size_t),
        ("log", LogFunction),
        ("log_context", c_void_p),
        ("allocate", c_void_p),
        ("deallocate", c_void_p),
        ("allocator_context", c_void_p),
    )


class Tensor(ctypes.Structure):
    _fields_ = (
        ("dtype", c_int32),
        ("rank", c_int32),
        ("dims", POINTER(c_int64)),
        ("data", c_void_p),
        ("bytes", c_size_t),
    )


class TensorInfo(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("dtype", c_int32),
        ("rank", c_int32),
        ("dims", POINTER(c_int64)),
    )


def _function(name: str, *parameters: Any, result: Any = c_int32) -> Any:
    function = _library[f"{_MODEL['name']}_{name}"]
    function.argtypes = parameters
    function.restype = result
    return function


create = _function("create", POINTER(Options), POINTER(c_void_p))
destroy = _function("destroy", c_void_p, result=None)
input_count = _function("input_count", c_void_p)
output_count = _function("output_count", c_void_p)
input_info = _function("input_info", c_void_p, c_int32, POINTER(TensorInfo))
output_info = _function("output_info", c_void_p, c_int32, POINTER(TensorInfo))
set_input = _function("set_input", c_void_p, c_int32, POINTER(Tensor))
run = _function("run", c_void_p)
get_output = _function("get_output", c_void_p, c_int32, POINTER(Tensor))
reset_state = _function("reset_state", c_void_p)
error = _function("error", c_void_p, result=c_char_p)
