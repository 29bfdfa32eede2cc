"""Convolutions, pools and their relatives."""

import dataclasses

import numpy as np
import tensorflow as tf

from ..draw import FLOATS, INDICES, REALS
from . import cases

FORMATS = {2: ("NHWC", "NCHW"), 3: ("NDHWC", "NCDHW")}


@dataclasses.dataclass
class Window:
    """Lists here have an entry for each axis between the batch and the channels."""

    batch: int
    sizes: list
    window: list
    strides: list
    dilations: list
    padding: str
    pads: list
    channels_first: bool = False

    def arrange(self, batch, middle, channels):
        return [batch, channels, *middle] if self.channels_first else [batch, *middle, channels]

    def per_axis(self, middle):
        return self.arrange(1, middle, 1)

    def input_shape(self, channels):
        return self.arrange(self.batch, self.sizes, channels)

    def output_shape(self, channels):
        sizes = np.array(self.sizes)
        if self.padding != "SAME":
            sizes += np.sum(self.pads, 1) - (np.array(self.window) - 1) * self.dilations
        return self.arrange(self.batch, (-(-sizes // self.strides)).tolist(), channels)

    def attributes(self, layout=True):
        result = {"strides": self.per_axis(self.strides), "padding": self.padding}
        if layout:
            result["data_format"] = FORMATS[len(self.sizes)][self.channels_first]
        if self.padding == "EXPLICIT":
            result["explicit_paddings"] = np.ravel(self.arrange([0, 0], self.pads, [0, 0])).tolist()
        return result


def draw_window(d, rank, *, dilate=False, explicit=False, square=False, layouts=False):
    window = [d.integer(1, 7 - 2 * (rank // 2) - 2 * (rank // 3)) for _ in range(rank)]
    strides = [d.choice([1, 1, 2, 3]) for _ in range(rank)]
    if square:
        strides = strides[:1] * rank
    dilations = [d.integer(1, 3) for _ in range(rank)] if dilate and d.chance(0.3) else [1] * rank
    padding = d.choice(["SAME", "VALID", "EXPLICIT"][: 2 + explicit])
    if rank == 3 and padding == "SAME":
        # Past this, TensorFlow's 3-D kernels pad by a negative amount, against its documentation
        # and unlike the same ops under oneDNN.
        strides = [min(stride, k + 1) for stride, k in zip(strides, window, strict=True)]
    pads = [[d.integer(0, k - 1) * (padding == "EXPLICIT") for _ in range(2)] for k in window]
    least = [
        1 if padding == "SAME" else max((k - 1) * step + 1 - sum(pad), 1)
        for k, step, pad in zip(window, dilations, pads, strict=True)
    ]
    sizes = [size + d.integer(0, 24 // rank - 3) for size in least]
    batch = 0 if d.chance(0.03) else d.integer(1, 3)
    return Window(batch, sizes, window, strides, dilations, padding, pads, layouts and d.flag())


def weights(d, dtype, shape):
    """Mostly constant, as in real models."""
    return d.input(d.values(dtype, shape), dtype, form="constant" if d.flag() else None)


def channels_last_reference(d, window, build):
    """TensorFlow's kernels for the processor take no channels-first data.

    So the expected values come from build() with the window's channels last, between transposes,
    and the graph that forge gets has the channels-first op in its place.
    """
    if not window.channels_first:
        return build(window, lambda x: x)
    rank = len(window.sizes) + 2
    last = dataclasses.replace(window, channels_first=False)
    result = build(window, lambda x: x)
    reference = build(last, lambda x: tf.transpose(x, [0, *range(2, rank), 1]))
    d.reference = [tf.transpose(reference, [0, rank - 1, *range(1, rank - 1)])]
    return result


@cases("Conv2D", "Conv3D", "DepthwiseConv2dNative")
def convolution(d, op):
    depthwise = d.name == "DepthwiseConv2dNative"
    rank = 3 if d.name == "Conv3D" else 2
    dtype = d.dtype((*FLOATS, tf.int32))
    window = draw_window(d, rank, dilate=True, explicit=rank == 2, square=depthwise, layouts=True)
    groups = d.integer(2, 5) if d.name == "Conv2D" and d.chance(0.3) else 1
    # TensorFlow's 3-D kernel sums in bfloat16 itself, so a long sum of its is the inexact one.
    in_channels = d.integer(1, 2) if rank == 3 and dtype == tf.bfloat16 else d.size(empty=False)
    filters = d.choice([1, 1, 2, 3]) if depthwise else groups * d.size(empty=False)
    x = d.tensor(dtype, window.input_shape(groups * in_channels))
    kernel = weights(d, dtype, [*window.window, in_channels, filters])

    def build(w, laid_out):
        steps = w.per_axis(w.dilations)
        return op(input=laid_out(x), filter=kernel, dilations=steps, **w.attributes())

    return channels_last_reference(d, window, build)


@cases("Conv")
def any_rank(d, op):
    window = draw_window(d, d.integer(2, 3))
    dtype, in_channels = d.dtype(FLOATS), d.size(empty=False)
    x = d.tensor(dtype, window.input_shape(in_channels))
    kernel = weights(d, dtype, [*window.window, in_channels, d.size(empty=False)])
    return op(input=x, filter=kernel, **window.attributes(layout=False))


@cases("Conv2DBackpropInput", "Conv3DBackpropInputV2", "DepthwiseConv2dNativeBackpropInput")
def transposed(d, op):
    depthwise = d.name.startswith("Depthwise")
    rank = 3 if "3D" in d.name else 2
    dtype = d.dtype((*FLOATS, tf.int32))
    is_plain = rank == 2 and not depthwise
    window = draw_window(
        d, rank, dilate=is_plain, explicit=rank == 2, square=depthwise, layouts=True
    )
    channels = d.size(empty=False)
    filters = d.integer(1, 3) if depthwise else d.size(empty=False)
    x = d.tensor(dtype, window.output_shape(channels * filters if depthwise else filters))
    kernel = weights(d, dtype, [*window.window, channels, filters])
    only_spatial = is_plain and d.chance(0.2)

    def build(w, laid_out):
        sizes = d.index(w.sizes if only_spatial else w.input_shape(channels), tf.int32)
        return op(
            input_sizes=sizes,
            filter=kernel,
            out_backprop=laid_out(x),
            dilations=w.per_axis(w.dilations),
            **w.attributes(),
        )

    return channels_last_reference(d, window, build)


@cases("MaxPool", "MaxPoolV2", "AvgPool", "MaxPool3D", "AvgPool3D")
def pool(d, op):
    window = draw_window(d, 3 if "3D" in d.name else 2, explicit=d.name == "MaxPool", layouts=True)
    # On NaN, only TensorFlow's 2-D maximum agrees with itself from one window to the next.
    is_max_2d = d.name in ("MaxPool", "MaxPoolV2")
    dtype = d.dtype(REALS if is_max_2d else FLOATS)
    special = is_max_2d and dtype == tf.float32
    x = d.tensor(dtype, window.input_shape(d.size(empty=False)), special=special)

    def build(w, laid_out):
        arguments = {"ksize": w.per_axis(w.window), **w.attributes()}
        if d.name == "MaxPoolV2":
            arguments |= {name: d.index(arguments[name], tf.int32) for name in ("ksize", "strides")}
        return op(**{"value" if d.name == "AvgPool" else "input": laid_out(x)}, **arguments)

    return channels_last_reference(d, window, build)


@cases("MaxPool", "MaxPoolV2")
def pool_over_channels(d, op):
    size = [1, 1, 1, d.integer(2, 4)]
    x = d.tensor(d.dtype(REALS), [*d.shape(rank=3, empty=False), size[3] * d.integer(1, 5)])
    if d.name == "MaxPoolV2":
        size = d.index(size, tf.int32)
    return op(input=x, ksize=size, strides=size, padding=d.choice(["SAME", "VALID"]))


@cases("MaxPoolWithArgmax")
def pool_with_argmax(d, op):
    window = draw_window(d, 2)
    x = d.tensor(d.dtype(REALS), window.input_shape(d.size(empty=False)), special=True, ties=True)
    return op(
        input=x,
        ksize=window.per_axis(window.window),
        Targmax=d.dtype(INDICES[::-1]),
        include_batch_in_index=d.flag(),
        **window.attributes(layout=False),
    )


@cases("Dilation2D")
def morphology(d, op):
    window = draw_window(d, 2, dilate=True)
    dtype, channels = d.dtype(REALS), d.size(empty=False)
    # A window can hold only padding, and then gives the lowest value of its very type.
    if dtype.size == 2 and dtype.is_floating:
        window.dilations = [1, 1]
    return op(
        input=d.tensor(dtype, window.input_shape(channels), special=dtype.is_integer),
        filter=weights(d, dtype, [*window.window, channels]),
        rates=window.per_axis(window.dilations),
        **window.attributes(layout=False),
    )
