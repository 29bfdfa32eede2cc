"""The fused recurrent ops with quantized weights, of integer inputs and of floats."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ...differential.case import Rejected
from .. import quantized as q
from ..writer import options
from . import recurrent, written

RELU, TANH = 1, 4


def symmetric(d, m, dtype, shape, reach):
    """Gives a constant of real numbers up to about `reach`, and its scale."""
    kind = q.Quantized(dtype, q.near(d, 2 * reach / q.levels(dtype)))
    return kind.constant(m, q.integers(d, dtype, shape)), kind.scale


def bias_of(d, m, size, scale, reach=1):
    steps = np.clip(d.rng.uniform(-reach, reach, size) / scale, -(2**29), 2**29)
    return q.Quantized(np.int32, scale).constant(m, steps)


def on_one_state(d, m, x, shape, operands, make_outputs, table, **more):
    """Runs the op several times, as consecutive runs would."""
    results = []
    for _ in range(d.integer(2, 4)):
        source = x.input(m, q.integers(d, x.dtype, shape))
        results += m.op(d.name, [source, *operands], make_outputs(), table, **more)
    return results


@written("LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM")
def integer_lstm(d, m):
    layer = recurrent.Layer(d, m, is_sequence=d.name != "LSTM")
    cells, gates = d.choice([d.integer(2, 20), 32]), [d.chance(0.7), True, True, True]
    projects, has_peepholes, has_norms = d.chance(0.4), d.chance(0.4), d.chance(0.4)
    width = d.integer(1, cells) if projects else cells
    x, hidden = q.spanning(d, np.int8), q.spanning(d, np.int8, 1)
    output = q.spanning(d, np.int8, 1) if projects else hidden
    cell = q.Quantized(np.int16, 2.0 ** d.integer(-15, -9))

    def for_each_gate(dtype, shape, reach, present=True):
        return [
            symmetric(d, m, dtype, shape, reach) if on and present else (None, 0) for on in gates
        ]

    weights = for_each_gate(
        np.int8, [cells, layer.depth], d.choice([2, 2, 20]) / x.reach / np.sqrt(layer.depth)
    )
    recurrent_weights = for_each_gate(np.int8, [cells, width], 2 / np.sqrt(width))
    peepholes = for_each_gate(np.int16, [cells], 1, has_peepholes)[:3]
    norms = for_each_gate(np.int16, [cells], 2, has_norms)
    scales = (
        [scale / 1024 for _, scale in norms]
        if has_norms
        else [scale * x.scale for _, scale in weights]
    )
    biases = [bias_of(d, m, cells, scale) if scale else None for scale in scales]
    projection = [None, None]
    if projects:
        projection[0], scale = symmetric(d, m, np.int8, [width, cells], 2 / np.sqrt(cells))
        projection[1] = bias_of(d, m, width, scale * hidden.scale, 0.3) if d.flag() else None
    states = [
        m.state([layer.batch, size], kind.dtype, **kind.fields())
        for size, kind in ((width, output), (cells, cell))
    ]
    operands = [tensor for tensor, _ in weights + recurrent_weights + peepholes]
    operands += [*biases, *projection, *states, *(tensor for tensor, _ in norms)]

    sums = [q.spanning(d, np.int16, 8).output(m) for _ in gates]
    layer.activation = TANH
    if d.name == "LSTM":
        table = recurrent.lstm_options(layer, "LSTM")
    else:
        table = recurrent.lstm_options(
            layer, "UnidirectionalSequenceLSTM", timeMajor=layer.is_time_major
        )
    shape = [*layer.leading, layer.depth]
    return on_one_state(
        d,
        m,
        x,
        shape,
        operands,
        lambda: [output.output(m)],
        table,
        intermediates=[*sums, hidden.output(m)],
    )


@written("LSTM")
def basic_integer_lstm(d, m):
    batch, depth, cells = d.integer(1, 3), d.size(), d.size()
    x, cell = q.Quantized(np.uint8, 1 / 128, 128), q.Quantized(np.int16, 2**-11)
    kind = q.Quantized(np.uint8, q.near(d, d.choice([0.003, 0.03])), d.integer(100, 150))
    operands = [
        x.input(m, q.integers(d, np.uint8, [batch, cells])),
        kind.constant(m, q.integers(d, np.uint8, [4 * cells, depth + cells])),
        bias_of(d, m, 4 * cells, kind.scale * x.scale),
        cell.input(m, q.integers(d, np.int16, [batch, cells])),
    ]
    outputs = [each.output(m) for each in (x, cell, x, q.Quantized(np.int16, 2**-12))]
    source = x.input(m, q.integers(d, np.uint8, [batch, depth]))
    return m.op(
        d.name,
        [source, *operands],
        outputs,
        options("LSTM", kernelType=1, fusedActivationFunction=TANH),
    )[:2]


@written("SVDF")
def integer_svdf(d, m):
    batch, depth, units, rank, memory = (
        d.integer(1, 3),
        q.channels(d),
        d.size(),
        d.integer(1, 3),
        d.integer(1, 6),
    )
    x = q.spanning(d, np.int8)
    features, _ = symmetric(d, m, np.int8, [units * rank, depth], 1 / x.reach / np.sqrt(depth))
    state = q.for_results(d, np.int16, 4)
    times = q.Quantized(np.int16, q.near(d, 2**-11))
    operands = [
        features,
        times.constant(m, q.integers(d, np.int16, [units * rank, memory], -2048, 2048)),
        bias_of(d, m, units, state.scale * times.scale) if d.flag() else None,
        m.state([batch, units * rank * memory], np.int16, **state.fields()),
    ]
    output = q.for_results(d, np.int8, 2)
    table = options("SVDF", rank=rank, fusedActivationFunction=RELU)
    return on_one_state(d, m, x, [batch, depth], operands, lambda: [output.output(m)], table)


def quantize_in_place(m, index, declared_type):
    tensor = m.graph.tensors[index]
    if tensor.type != schema.TensorType.FLOAT32:
        return
    values = m.model.buffers[tensor.buffer].data.view(np.float32)
    scale = np.abs(values).max() / 127
    steps = np.round(values / scale).astype(np.int8).reshape(tensor.shape)
    m.graph.tensors[index] = m.graph.tensors[
        q.Quantized(declared_type, scale).constant(m, steps.view(declared_type))
    ]
    m.graph.tensors.pop()


# By op: the maker of its float form, and the places of its peepholes.
HYBRIDS = {
    "BIDIRECTIONAL_SEQUENCE_LSTM": (recurrent.bidirectional_lstm, (9, 10, 11, 26, 27, 28)),
    "BIDIRECTIONAL_SEQUENCE_RNN": (recurrent.bidirectional_rnn, ()),
    "LSTM": (recurrent.lstm, (9, 10, 11)),
    "RNN": (recurrent.rnn, ()),
    "SVDF": (recurrent.svdf, ()),
    "UNIDIRECTIONAL_SEQUENCE_LSTM": (recurrent.lstm, (9, 10, 11)),
    "UNIDIRECTIONAL_SEQUENCE_RNN": (recurrent.rnn, ()),
}


def first_step_alone(d, m):
    """From states that are fed, so that nothing is quantized but the inputs."""
    del m.graph.operators[1:], m.graph.inputs[1:], m.values[1:]
    operator = m.graph.operators[0]
    for index in operator.inputs[18:20]:
        m.graph.inputs.append(index)
        m.values.append(d.constant(m.graph.tensors[index].shape))
    return operator.outputs


@written(*HYBRIDS)
def hybrid(d, m):
    make, peepholes = HYBRIDS[d.name]
    outputs = make(d, m)
    table = m.graph.operators[0].builtinOptions
    if d.name == "BIDIRECTIONAL_SEQUENCE_RNN" and table.timeMajor and len(m.values[0]) > 1:
        raise Rejected("LiteRT goes through the whole sequence once for each timestep")
    table.asymmetricQuantizeInputs = d.flag()
    declared_type = np.uint8 if d.chance(0.15) else np.int8
    for place, index in enumerate(m.graph.operators[0].inputs):
        tensor = m.graph.tensors[index]
        if index >= 0 and tensor.buffer and (len(tensor.shape) == 2 or place in peepholes):
            quantize_in_place(m, index, declared_type)

    # A last bit of a sigmoid or a tanh may move the next product's input by a whole step.
    if d.name == "LSTM" and m.graph.operators[0].inputs[16] < 0:
        return first_step_alone(d, m)
    if "LSTM" in d.name or (table.fusedActivationFunction == TANH and d.name != "SVDF"):
        d.tolerance = 0.03
    elif d.name != "SVDF":
        d.tolerance = 0
    return outputs
