"""A model, compiled by forge. It needs NumPy alone.

with Session(threads=2) as session:
    print(session.inputs, session.outputs)
    outputs = session.run({"image": pixels})
"""

from __future__ import annotations

import ctypes
import logging
import os
import threading
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c_api as c

__all__ = ["ModelError", "Session", "TensorInfo"]

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


class ModelError(RuntimeError):
    """The library refused a call. `status` is the C API's name for why, such as OUT_OF_MEMORY."""

    def __init__(self, message: str, status: str = "INVALID_ARGUMENT") -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class TensorInfo:
    """An input or an output. None stands for a size, or a whole shape, that is not fixed.

    A quantized tensor's integers stand for scale * (integer - zero_point). Any other has a scale
    of 0.
    """

    name: str
    dtype: str
    shape: tuple[int | None, ...] | None
    scale: float = 0.0
    zero_point: int = 0


class Session:
    """Runs the model. Calls from several threads take turns; separate sessions run at once.

    `memory_limit` is in bytes, and 0 is none. The library's messages go to this module's logger.
    `model` names one of several. In place of the model inside, it can run a `program` that
    `forge export` wrote, as a path or as bytes, or the bytes of a retrained `graphdef`. A
    Program with other inputs or outputs than the package's is refused, unless `any_interface` is
    set. With a `seed`, random ops that have none repeat from session to session.
    """

    def __init__(
        self,
        *,
        threads: int = 1,
        memory_limit: int = 0,
        model: str | None = None,
        program: str | os.PathLike[str] | bytes | None = None,
        graphdef: bytes | None = None,
        any_interface: bool = False,
        seed: int | None = None,
    ) -> None:
        if not 0 <= threads < 2**31 or memory_limit < 0:
            raise ValueError("threads and memory_limit must be counts of 0 or more")
        if seed is not None and not 0 < seed < 2**64:
            raise ValueError("seed must be from 1 to 2**64 - 1, or None for new random numbers")
        errors: list[str] = []

        @c.LogFunction
        def log(_context: int, level: int, message: bytes) -> None:
            text = message.decode(errors="replace")
            if level == c.LOG_ERROR:
                errors[:] = [text]
            _log.log(logging.ERROR if level == c.LOG_ERROR else logging.INFO, "%s", text)

        self._log_function = log  # the library keeps a pointer to it
        self._program = program  # and to these bytes, if they are aligned
        self._lock = threading.Lock()
        self._closing = threading.Lock()
        self._handle = ctypes.c_void_p()
        options = c.Options(threads, min(memory_limit, ctypes.c_size_t(-1).value), log)
        options.model = None if model is None else model.encode()
        options.any_interface = bool(any_interface)
        options.seed = seed or 0
        if status := _create(program, graphdef)(options, self._handle):
            raise ModelError("".join(errors), c.STATUSES[status])
        self._destroy = weakref.finalize(self, c.destroy, self._handle)
        # At exit, another thread may still be running it.
        self._destroy.atexit = False
        self._images: set[int] = set()  # the inputs that set_image has given the next run
        self.inputs = self._describe(c.input_count, c.input_info)
        self.outputs = self._describe(c.output_count, c.output_info)

    def select_model(self, model: str) -> None:
        """Makes this one of several models the one that runs, and that `inputs` describes.

        Signatures of one SavedModel share their variables.
        """
        if c.select_model is None:
            raise ModelError("this package holds one model")
        with self._lock:
            self._require_open()
            self._check(c.select_model(self._handle, model.encode()))
            self._images.clear()
            self.inputs = self._describe(c.input_count, c.input_info)
            self.outputs = self._describe(c.output_count, c.output_info)

    def run(
        self, inputs: Mapping[str, ArrayLike] | None = None, /, **named: ArrayLike
    ) -> dict[str, NDArray[Any]]:
        """Gives every output, by name. Each run needs every input, here or from `set_image`.

        Values are converted to the input's type unless that would change their kind, or an
        integer. A string is bytes. bfloat16 goes in and comes out as float32.
        """
        given = {**(inputs or {}), **named}
        with self._lock:
            self._require_open()
            feeds = dict(self._prepare(name, value) for name, value in given.items())
            for index, info in enumerate(self.inputs):
                if index not in feeds and index not in self._images:
                    raise ModelError(f"input {info.name!r} has not been set for this run")
            self._images -= feeds.keys()
            for index, array in feeds.items():
                self._set_input(index, array)
            self._check(c.run(self._handle))
            self._images.clear()
            return {info.name: self._output(index) for index, info in enumerate(self.outputs)}

    def set_image(
        self,
        name: str,
        pixels: ArrayLike,
        *,
        format: str = "rgb",
        rotation: int = 0,
        yuv: str | None = None,
    ) -> None:
        """Resizes and normalises rows of uint8 pixels into an input, for the next run.

        `format` is rgb, rgba, bgra, grey, nv12 or nv21, and `rotation` is in degrees clockwise.
        The last two have the chroma's rows below the picture's, and need `yuv`: 601_video,
        601_full, 709_video or 709_full.
        """
        if c.set_image is None:
            raise ModelError("this package was not made --with image-input")
        with self._lock:
            self._require_open()
            index = self._input_index(name)
            self._images.discard(index)
            array = np.ascontiguousarray(np.atleast_3d(pixels))
            image = _image_of(array, format, yuv)
            image.rotation = rotation
            self._check(c.set_image(self._handle, index, image))
            self._images.add(index)

    def cancel(self) -> None:
        """From another thread: ends the run in progress, which raises a CANCELLED ModelError."""
        with self._closing:
            if self._destroy.alive:
                c.cancel(self._handle)

    def reset_state(self) -> None:
        """Gives all variables their first values again, and seeds random ops anew."""
        with self._lock:
            self._require_open()
            self._check(c.reset_state(self._handle))

    def close(self) -> None:
        """Frees the session's memory and ends its threads, as collecting it would."""
        with self._lock, self._closing:
            self._destroy()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _require_open(self) -> None:
        if not self._destroy.alive:
            raise ModelError("the session is closed")

    def _check(self, status: int) -> None:
        if status:
            raise ModelError(c.error(self._handle).decode(errors="replace"), c.STATUSES[status])

    def _describe(self, count: Any, ask: Any) -> tuple[TensorInfo, ...]:
        found = []
        for index in range(count(self._handle)):
            info = c.TensorInfo()
            self._check(ask(self._handle, index, info))
            sizes = (size if size >= 0 else None for size in info.dims[: max(info.rank, 0)])
            shape = tuple(sizes) if info.rank >= 0 else None
            name = info.name.decode(errors="replace")
            found.append(TensorInfo(name, c.DTYPES[info.dtype], shape, info.scale, info.zero_point))
        return tuple(found)

    def _prepare(self, name: str, value: ArrayLike) -> tuple[int, NDArray[Any]]:
        index = self._input_index(name)
        return index, _converted(value, self.inputs[index])

    def _input_index(self, name: str) -> int:
        names = [info.name for info in self.inputs]
        for spelling in (name, name.removesuffix(":0")):
            if spelling in names:
                return names.index(spelling)
        raise ModelError(f"the model has no input {name!r}; it has {', '.join(map(repr, names))}")

    def _set_input(self, index: int, array: NDArray[Any]) -> None:
        dtype = self.inputs[index].dtype
        shape = () if dtype == "string" else array.shape
        dims = (ctypes.c_int64 * len(shape))(*shape)
        tensor = c.Tensor(c.DTYPES.index(dtype), len(shape), dims, array.ctypes.data, array.nbytes)
        self._check(c.set_input(self._handle, index, tensor))

    def _output(self, index: int) -> NDArray[Any]:
        tensor = c.Tensor()
        self._check(c.get_output(self._handle, index, tensor))
        dtype = c.DTYPES[tensor.dtype]
        if dtype == "string":
            return np.array(ctypes.string_at(tensor.data, tensor.bytes), dtype=object)
        array = np.empty(tensor.dims[: tensor.rank], "uint16" if dtype == "bfloat16" else dtype)
        ctypes.memmove(array.ctypes.data, tensor.data, array.nbytes)
        if dtype == "bfloat16":
            return np.asarray(array.astype(np.uint32) << np.uint32(16)).view(np.float32)
        return array


def _create(program: str | os.PathLike[str] | bytes | None, graphdef: bytes | None) -> Any:
    """The C function for that source, which then takes the options and the handle."""
    if graphdef is not None:
        if program is not None:
            raise ValueError("give a program or a graphdef, not both")
        if c.create_from_graphdef is None:
            raise ModelError("this package was not made --with graphdef-loader")
        return partial(c.create_from_graphdef, graphdef, len(graphdef))
    if isinstance(program, bytes):
        return partial(c.create_from_memory, program, len(program))
    return c.create if program is None else partial(c.create_from_file, os.fsencode(program))


def _image_of(array: NDArray[Any], format: str, yuv: str | None) -> c.Image:
    """It points into the array."""
    rows, width = array.shape[:2]
    if format in c.IMAGE_FORMATS:
        code, channels = c.IMAGE_FORMATS[format]
        if array.dtype != np.uint8 or array.shape[2:] != (channels,):
            raise ModelError(f"a {format} image is uint8, of shape (height, width, {channels})")
        return c.Image(code, width, rows, data=array.ctypes.data)
    if format not in c.YUV_FORMATS:
        formats = ", ".join([*c.IMAGE_FORMATS, *c.YUV_FORMATS])
        raise ModelError(f"the format must be one of {formats}")
    if yuv not in c.YUV_KINDS:
        raise ModelError(f"an {format} image needs its yuv: choose from {', '.join(c.YUV_KINDS)}")
    if array.dtype != np.uint8 or array.shape[2:] != (1,) or rows % 3 or width % 2:
        raise ModelError(f"an {format} image is uint8, of shape (height * 3 / 2, an even width)")
    height = rows // 3 * 2
    return c.Image(
        c.YUV_FORMATS[format], width, height, data=array.ctypes.data, yuv=c.YUV_KINDS[yuv]
    )


def _converted(value: ArrayLike, info: TensorInfo) -> NDArray[Any]:
    """As the library stores it."""
    if info.dtype == "string":
        data = value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value
        if not isinstance(data, (str, bytes, bytearray)):
            raise ModelError(f"input {info.name!r} takes bytes, not {type(value).__name__}")
        return np.frombuffer(data.encode() if isinstance(data, str) else data, np.uint8)

    given = np.asarray(value)
    wanted = np.dtype("float32" if info.dtype == "bfloat16" else info.dtype)
    are_integers = given.dtype.kind in "iu" and wanted.kind in "iu"
    if given.size and not are_integers and not np.can_cast(given.dtype, wanted, "same_kind"):
        raise ModelError(f"input {info.name!r} takes {info.dtype}, not {given.dtype}")
    array = np.asarray(given, wanted, order="C")
    if are_integers and given.dtype != wanted and not np.array_equal(array, given):
        raise ModelError(f"input {info.name!r} has a value that {info.dtype} cannot hold")
    return _rounded_to_bfloat16(array) if info.dtype == "bfloat16" else array


def _rounded_to_bfloat16(array: NDArray[np.float32]) -> NDArray[np.uint16]:
    """To the nearest, and a tie to the even one."""
    bits = array.view(np.uint32).astype(np.int64)
    rounded = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return np.where(np.isnan(array), 0x7FC0, rounded).astype(np.uint16)
