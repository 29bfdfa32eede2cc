"""The fused recurrent ops. Each case runs its op twice on one state, as two runs would."""

import numpy as np
import tensorflow as tf

from ..writer import options
from . import written

TANH = 4


class Layer:
    def __init__(self, d, m, is_sequence=True):
        self.d, self.m = d, m
        self.batch, self.depth = d.integer(1, 3), d.size()
        self.is_time_major = d.flag()
        timesteps = d.integer(1, 6)
        self.leading = [timesteps, self.batch] if self.is_time_major else [self.batch, timesteps]
        self.leading = self.leading if is_sequence else [self.batch]
        # With no activation, LiteRT's LSTM reads a stale buffer in place of the cell.
        self.activation = d.choice([TANH, TANH, TANH, 1, 2, 3])

    def input(self):
        return self.m.input(self.d.values(tf.float32, [*self.leading, self.depth]))

    def weights(self, *shape, present=True):
        limit = 1 / np.sqrt(shape[-1]) if len(shape) > 1 else 1
        return self.m.constant(self.d.constant(shape, -limit, limit)) if present else None

    def state(self, width):
        return self.m.state([self.batch, width])

    def twice(self, operands, table, outputs=1):
        """`operands` are all but the input."""
        results = []
        for _ in range(2):
            tensors = [self.m.tensor() for _ in range(outputs)]
            results += self.m.op(self.d.name, [self.input(), *operands], tensors, table)
        return results

    def rnn(self):
        units = self.d.size()
        matrices = [self.weights(units, self.depth), self.weights(units, units)]
        return units, [*matrices, self.weights(units), self.state(units)]


class Lstm:
    """The operands of one direction."""

    def __init__(self, layer, units, is_diagonal=False, width=None):
        """`width` is the projection's, if there is one."""
        d = layer.d
        self.layer, self.units = layer, units
        self.gates = [d.chance(0.7), True, True, True]
        projects, has_peepholes = width is not None, d.chance(0.4)
        width = width or self.units
        self.weights = [
            *self.for_each_gate(layer.depth),
            *(self.for_each_gate() if is_diagonal else self.for_each_gate(width)),
            *(layer.weights(self.units, present=has_peepholes and on) for on in self.gates[:3]),
            *self.for_each_gate(),
            layer.weights(width, self.units, present=projects),
            layer.weights(width, present=projects and d.flag()),
        ]
        self.states = [layer.state(width), layer.state(self.units)]

    def for_each_gate(self, *depth):
        return [self.layer.weights(self.units, *depth, present=on) for on in self.gates]


def lstm_options(layer, kind, **fields):
    clips = {"cellClip": layer.d.choice([0, 0.5, 10]), "projClip": layer.d.choice([0, 0.2])}
    return options(kind, fusedActivationFunction=layer.activation, **clips, **fields)


@written("LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM")
def lstm(d, m):
    layer = Layer(d, m, is_sequence=d.name != "LSTM")
    is_diagonal = d.name != "LSTM" and d.chance(0.15)
    width = d.size() if not is_diagonal and d.chance(0.4) else None
    cell = Lstm(layer, d.integer(2, 20), is_diagonal, width)
    norms = d.choice([[], [None] * 4, cell.for_each_gate()])
    if d.name == "LSTM":
        table = lstm_options(layer, "LSTM")
    else:
        fields = {"timeMajor": layer.is_time_major, "diagonalRecurrentTensors": is_diagonal}
        table = lstm_options(layer, "UnidirectionalSequenceLSTM", **fields)
    return layer.twice([*cell.weights, *cell.states, *norms], table)


@written("LSTM")
def basic_lstm(d, m):
    layer, units = Layer(d, m, is_sequence=False), d.size()
    weights = [layer.weights(4 * units, layer.depth + units), layer.weights(4 * units)]
    table = options("LSTM", kernelType=1, fusedActivationFunction=TANH)
    results = layer.twice([layer.state(units), *weights, layer.state(units)], table, 4)
    return results[:2] + results[4:6]


@written("BIDIRECTIONAL_SEQUENCE_LSTM")
def bidirectional_lstm(d, m):
    layer, merges = Layer(d, m), d.flag()
    # Batch-major, LiteRT steps through the states by the width of the output.
    merges = merges and (layer.is_time_major or layer.batch == 1)
    units, width = d.integer(2, 20), d.size() if d.chance(0.4) else None
    both = [Lstm(layer, units, width=width) for _ in range(2)]
    auxiliary = [layer.input() if d.flag() else None, *[None] * 8]
    if auxiliary[0] is not None and d.flag():
        auxiliary[1:] = both[0].for_each_gate(layer.depth) + both[1].for_each_gate(layer.depth)
    operands = both[0].weights + both[1].weights + both[0].states + both[1].states + auxiliary
    fields = {"timeMajor": layer.is_time_major, "mergeOutputs": merges}
    table = lstm_options(layer, "BidirectionalSequenceLSTM", **fields)
    return layer.twice(operands, table, 2 - merges)


@written("RNN", "UNIDIRECTIONAL_SEQUENCE_RNN")
def rnn(d, m):
    layer = Layer(d, m, is_sequence=d.name != "RNN")
    table = (
        options("RNN") if d.name == "RNN" else options("SequenceRNN", timeMajor=layer.is_time_major)
    )
    table.fusedActivationFunction = d.integer(0, 5)
    return layer.twice(layer.rnn()[1], table)


@written("BIDIRECTIONAL_SEQUENCE_RNN")
def bidirectional_rnn(d, m):
    layer, merges = Layer(d, m), d.flag()
    units, operands = zip(layer.rnn(), layer.rnn(), strict=True)
    auxiliary = [layer.input() if d.flag() else None, None, None]
    # Batch-major, LiteRT passes over an auxiliary input that has no weights.
    if auxiliary[0] is not None and (d.flag() or not layer.is_time_major):
        auxiliary[1:] = [layer.weights(count, layer.depth) for count in units]
    table = options(
        "BidirectionalSequenceRNN",
        timeMajor=layer.is_time_major,
        fusedActivationFunction=layer.activation,
        mergeOutputs=merges,
    )
    return layer.twice([*operands[0], *operands[1], *auxiliary], table, 2 - merges)


@written("SVDF")
def svdf(d, m):
    layer = Layer(d, m, is_sequence=False)
    units, rank, memory = d.size(), d.integer(1, 3), d.integer(1, 6)
    operands = [
        layer.weights(units * rank, layer.depth),
        layer.weights(units * rank, memory),
        layer.weights(units, present=d.flag()),
        layer.state(units * rank * memory),
    ]
    return layer.twice(
        operands, options("SVDF", rank=rank, fusedActivationFunction=layer.activation)
    )
