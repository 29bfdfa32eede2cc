"""Convolutions and matrix products with quantized weights, written op by op."""

import dataclasses

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ...differential.makers.conv import draw_window
from .. import quantized as q
from ..writer import options
from . import written

LAYERS = ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED")


@dataclasses.dataclass
class Layer:
    input_shape: list
    weights_shape: list
    channel_axis: int  # of the weights
    depth: int  # how many products an output adds up
    table: object
    output_shape: list = None  # of a transposed convolution

    @property
    def channels(self):
        return self.weights_shape[self.channel_axis]

    def write(self, d, m, x, weights, bias, output):
        inputs = [x, weights, bias]
        if d.name == "TRANSPOSE_CONV":
            inputs = [m.constant(self.output_shape, np.int32), weights, x, bias]
        return m.op(d.name, inputs if bias is not None else inputs[:-1], output, self.table)


def draw_dense(d, common):
    depth, units = d.choice([q.channels(d), d.integer(1, 300)]), q.channels(d)
    rows = d.shape(1, 3, limit=40) if d.flag() else [1]
    table = options(
        "FullyConnected", keepNumDims=d.flag(), asymmetricQuantizeInputs=d.flag(), **common
    )
    return Layer([*rows, depth], [units, depth], 0, depth, table)


def draw_layer(d):
    common = {"fusedActivationFunction": d.choice(q.CLAMPS)}
    if d.name == "FULLY_CONNECTED":
        return draw_dense(d, common)
    w = draw_window(d, 2, dilate=d.name != "TRANSPOSE_CONV")
    w.batch = d.choice([1, 1, 2, 3])
    if d.chance(0.5):  # as in most models
        w.window, w.dilations, w.padding = [d.choice([1, 3, 3, 5])] * 2, [1, 1], "SAME"
        w.strides = [d.choice([1, 1, 2])] * 2
    area = int(np.prod(w.window))
    common |= {
        "padding": getattr(schema.Padding, w.padding),
        "strideH": w.strides[0],
        "strideW": w.strides[1],
    }
    inputs, outputs = q.channels(d), q.channels(d)
    if d.name == "TRANSPOSE_CONV":
        depth = inputs * max(area // int(np.prod(w.strides)), 1)
        table = options("TransposeConv", **common)
        return Layer(
            w.output_shape(inputs),
            [outputs, *w.window, inputs],
            0,
            depth,
            table,
            w.input_shape(outputs),
        )

    common |= {"dilationHFactor": w.dilations[0], "dilationWFactor": w.dilations[1]}
    if d.name == "DEPTHWISE_CONV_2D":
        multiplier = d.choice([1, 1, 1, 2, 3, 8])
        table = options("DepthwiseConv2D", depthMultiplier=multiplier, **common)
        return Layer(w.input_shape(inputs), [1, *w.window, inputs * multiplier], 3, area, table)
    groups = d.integer(2, 4) if d.chance(0.2) else 1
    if groups > 1:
        inputs, outputs = d.size(), groups * d.size()
    table = options("Conv2D", **common)
    return Layer(
        w.input_shape(inputs * groups), [outputs, *w.window, inputs], 0, area * inputs, table
    )


def weights_type(d, layer, dtype, reach):
    scale = 1 / reach
    if dtype != np.uint8 and d.chance(0.7):
        return q.Quantized(dtype, q.near(d, np.full(layer.channels, scale)), 0, layer.channel_axis)
    has_zero_point = dtype == np.uint8 or (d.name == "FULLY_CONNECTED" and d.chance(0.2))
    return q.Quantized(dtype, q.near(d, scale), q.zero_point(d, dtype) if has_zero_point else 0)


def draw_weights(d, m, layer, dtype, narrow_types, lowest=None):
    """Gives the tensor and its type. The real weights are up to about 1."""
    if dtype == np.int8 and narrow_types and d.chance(0.2):
        name = d.choice(narrow_types)
        reach = 2 ** (q.PACKED_BITS[name] - 1)
        kind = dataclasses.replace(weights_type(d, layer, dtype, reach), zero_point=0)
        values = q.integers(d, dtype, layer.weights_shape, -reach, reach - 1)
        return q.packed(m, values, name, **kind.fields()), kind
    kind = weights_type(d, layer, dtype, q.levels(dtype) / 2)
    return kind.operand(d, m, q.integers(d, dtype, layer.weights_shape, lowest), 0.9), kind


def narrow_types(d, dtype=np.int8):
    if d.name == "DEPTHWISE_CONV_2D" and dtype == np.int16:
        return []  # LiteRT would read the packed bytes as int8
    return {"FULLY_CONNECTED": ["INT4", "INT2"], "TRANSPOSE_CONV": []}.get(d.name, ["INT4"])


def bias_type(d, layer, dtype):
    """The options must name an int32 bias of an int16 layer."""
    if dtype != np.int16:
        return np.int32
    if d.name == "DEPTHWISE_CONV_2D" or d.chance(0.6):
        return np.int64
    layer.table.quantizedBiasType = schema.TensorType.INT32
    return np.int32


def may_lack_bias(d):
    return d.name in ("TRANSPOSE_CONV", "FULLY_CONNECTED") and d.chance(0.3)


@written(*LAYERS)
def integer_layer(d, m):
    layer, dtype = draw_layer(d), q.width(d)
    x = q.spanning(d, dtype)
    values = q.integers(d, dtype, layer.input_shape)
    reach = x.reach * np.sqrt(layer.depth) * 1.5
    if d.chance(0.1):  # sums of a few steps, for a multiplier above 1
        values = np.clip(
            x.zero_point + d.rng.integers(-1, 2, values.shape),
            np.iinfo(dtype).min,
            np.iinfo(dtype).max,
        )
        reach /= 256
    source = x.input(m, values)
    weights_dtype = np.uint8 if dtype == np.uint8 else np.int8
    if dtype == np.int16 and d.name == "FULLY_CONNECTED" and d.chance(0.25):
        weights_dtype = np.int16
    weights, kind = draw_weights(d, m, layer, weights_dtype, narrow_types(d, dtype))
    bias = None
    sums = q.Quantized(bias_type(d, layer, dtype), x.scale * kind.scale)
    if not may_lack_bias(d):
        steps = d.rng.uniform(-reach, reach, layer.channels) / 4 / sums.scale
        bias = sums.constant(m, np.clip(steps, -(2**30), 2**30))
    widens = dtype == np.uint8 and d.name == "FULLY_CONNECTED" and bias and d.chance(0.4)
    output = q.for_results(d, np.int16 if widens else dtype, reach)
    return layer.write(d, m, source, weights, bias, output.output(m))


@written(*LAYERS)
def layer_at_ties(d, m):
    """Huge biases put the sums around ties, where the last bit of a tiny multiplier decides."""
    layer, dtype = draw_layer(d), q.width(d)
    layer.table.fusedActivationFunction = 0
    middle = 128 if dtype == np.uint8 else 0
    x = q.Quantized(dtype, q.near(d, 0.1), middle)
    source = x.input(m, middle + d.rng.integers(-1, 2, layer.input_shape))
    kind = weights_type(d, layer, np.uint8 if dtype == np.uint8 else np.int8, 128)
    kind.zero_point = middle
    weights = kind.constant(m, middle + d.rng.integers(-3, 4, layer.weights_shape))
    sums = q.Quantized(bias_type(d, layer, dtype), x.scale * kind.scale)
    most = q.levels(dtype) // 2 - 2
    output = q.Quantized(dtype, np.max(sums.scale) * 2 ** d.real(10, 28) / most, middle)
    ties = d.rng.integers(-most, most, layer.channels) + 0.5
    multipliers = (
        np.float64(x.scale) * kind.scale.astype(float) / np.float32(output.scale).astype(float)
    )
    return layer.write(
        d, m, source, weights, sums.constant(m, np.round(ties / multipliers)), output.output(m)
    )


@written(*LAYERS)
def hybrid_layer(d, m):
    layer = draw_layer(d)
    # LiteRT adds up a transposed convolution's products as floats, one by one.
    d.tolerance = 1e-5 if d.name == "TRANSPOSE_CONV" else 0
    x = m.input(q.floats(d, layer.input_shape))
    # LiteRT's SSE kernel negates weights, which -128 does not survive.
    values = q.integers(d, np.int8, layer.weights_shape, -127)
    is_grouped = d.name == "CONV_2D" and layer.input_shape[3] != layer.weights_shape[3]
    if d.name in ("DEPTHWISE_CONV_2D", "TRANSPOSE_CONV") or is_grouped:
        # Those kernels read a scale for each channel, however many there are.
        scales = q.near(d, np.full(layer.channels, 1 / 128))
        weights = q.Quantized(np.int8, scales, 0, layer.channel_axis).constant(m, values)
    elif d.chance(0.15):  # as the first converter of such models declared them
        weights = q.Quantized(np.uint8, q.near(d, 1 / 128)).constant(m, values.view(np.uint8))
    else:
        weights, _ = draw_weights(d, m, layer, np.int8, narrow_types(d), -127)
    bias = None if may_lack_bias(d) else m.constant(d.constant([layer.channels]))
    return layer.write(d, m, x, weights, bias, None)


@written("CONV_2D")
def hybrid_layer_with_fed_weights(d, m):
    layer = draw_layer(d)
    d.tolerance = 0
    x = m.input(q.floats(d, layer.input_shape))
    scales = q.near(d, np.full(layer.channels, 1 / 128))
    values = q.integers(d, np.int8, layer.weights_shape, -127)
    weights = q.Quantized(np.int8, scales, 0, layer.channel_axis).input(m, values)
    return layer.write(d, m, x, weights, m.constant(d.constant([layer.channels])), None)


def draw_batch_matmul(d, batches):
    """Gives both shapes, the depth and the options."""
    rows, depth, columns = d.size(), q.channels(d), q.channels(d)
    table = options(
        "BatchMatMul", adjX=d.chance(0.3), adjY=d.flag(), asymmetricQuantizeInputs=d.flag()
    )
    a = [*batches[0], *([depth, rows] if table.adjX else [rows, depth])]
    b = [*batches[1], *([columns, depth] if table.adjY else [depth, columns])]
    return a, b, depth, table


@written("BATCH_MATMUL")
def integer_batch_matmul(d, m):
    a_shape, b_shape, depth, table = draw_batch_matmul(d, d.broadcast_shapes(max_rank=3, limit=8))
    a = q.spanning(d, q.width(d, q.SIGNED))
    b = q.spanning(d, d.choice([a.dtype, a.dtype, np.int8]))
    if a.dtype == np.int16:
        b.zero_point = 0
    inputs = [
        a.input(m, q.integers(d, a.dtype, a_shape)),
        b.operand(d, m, q.integers(d, b.dtype, b_shape), 0.5),
    ]
    if a.dtype == np.int8 and d.chance(0.15):
        return m.op(d.name, inputs, m.tensor(np.int32), table)
    output = q.for_results(d, a.dtype, a.reach * b.reach * np.sqrt(depth) * 2)
    return m.op(d.name, inputs, output.output(m), table)


@written("BATCH_MATMUL")
def hybrid_batch_matmul(d, m):
    # With two batch axes above 1, LiteRT takes some rows' scales from other rows.
    batches = d.rng.permutation([d.size(), 1, 1])[: d.integer(0, 3)].tolist()
    a_shape, b_shape, _, table = draw_batch_matmul(d, [d.broadcastable(batches) for _ in range(2)])
    d.tolerance = 0
    axis = len(b_shape) - 1 - table.adjY
    scales = q.near(d, np.full(b_shape[axis], 0.01) if d.flag() else 0.01)
    weights = q.Quantized(np.int8, scales, 0, axis).constant(m, q.integers(d, np.int8, b_shape))
    return m.op(d.name, [m.input(q.floats(d, a_shape)), weights], None, table)
