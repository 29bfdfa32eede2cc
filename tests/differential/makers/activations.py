"""Activations decomposed into arithmetic, and near misses that must not be fused."""

import math

import tensorflow as tf

from . import cases

F32 = tf.float32


class PatternWriter:
    """Writes an expression in a random order. It may mutate it, or output an intermediate."""

    def __init__(self, d):
        self.d = d
        self.extra_outputs = []
        self.mutation_chance = d.choice([0, 0, 0.25])

    def mutates(self):
        return self.d.chance(self.mutation_chance)

    def number(self, value):
        if self.mutates():
            value *= self.d.choice([-1, 1.01, 2])
        shape = self.d.choice([[1], [1] * 5, [2, 1, 1, 1, 1]]) if self.mutates() else []
        return tf.constant(value, F32, shape)

    def part(self, value):
        if self.d.chance(0.04):
            self.extra_outputs.append(value)
        return value

    def _fold(self, op, operands):
        operands = [x if tf.is_tensor(x) else self.number(x) for x in operands]
        while len(operands) > 1:
            a = operands.pop(self.d.integer(0, len(operands) - 1))
            b = operands.pop(self.d.integer(0, len(operands) - 1))
            operands.append(self.part(op(a, b)))
        return operands[0]

    def times(self, *factors):
        return self._fold(tf.multiply, factors)

    def plus(self, *terms):
        return self._fold(tf.add, terms)

    def over(self, x, divisor):
        return x / self.number(divisor) if self.d.flag() else self.times(x, 1 / divisor)


def hard_sigmoid(s, x):
    low, high = s.number(0), s.number(1)
    options = [
        lambda: s.over(s.part(tf.nn.relu6(s.plus(x, 3))), 6),
        lambda: s.over(tf.minimum(tf.nn.relu(s.plus(x, 3)), s.number(6)), 6),
        lambda: tf.maximum(tf.minimum(s.plus(s.over(x, 6), 0.5), high), low),
        lambda: tf.clip_by_value(s.plus(s.times(x, 0.2), 0.5), 0, 1),
    ]
    return s.d.choice(options)()


def hard_swish(s, x, y):
    return s.over(s.times(x, tf.nn.relu6(s.plus(y, 3))), 6)


def gelu_tanh(s, x, y):
    cube = tf.pow(y, 3.0) if s.d.flag() else s.times(y, y, y)
    inner = s.times(math.sqrt(2 / math.pi), s.plus(y, s.times(0.044715, cube)))
    if s.d.chance(0.3):
        inner = s.times(y, 0.7978845608, s.plus(1, s.times(0.044715, y, y)))
    return s.times(0.5, x, s.plus(1, s.part(tf.tanh(inner))))


# Each is right when x and y are one tensor.
SPELLINGS = [
    lambda s, x, y: s.times(x, s.part(tf.sigmoid(y))),
    lambda s, x, y: s.times(x, tf.sigmoid(s.times(y, 1))),
    lambda s, x, y: s.times(x, hard_sigmoid(s, y)),
    hard_swish,
    lambda s, x, y: hard_sigmoid(s, x),
    lambda s, x, y: s.times(0.5, x, s.plus(1, s.part(tf.math.erf(s.over(y, math.sqrt(2)))))),
    lambda s, x, y: s.times(0.5, x, s.part(tf.math.erfc(s.over(-y, math.sqrt(2))))),
    gelu_tanh,
    lambda s, x, y: s.times(x, tf.tanh(s.part(tf.nn.softplus(y)))),
    lambda s, x, y: s.d.choice([tf.nn.silu, tf.nn.gelu, lambda x: tf.nn.gelu(x, True)])(x),
]


def draw_activation(d, spellings):
    shape = [*d.shape(0, 2), d.integer(20, 70)]
    reach = d.choice([1, 4, 4, 12, 200])
    x = d.tensor(F32, shape, -reach, reach, special=True)
    if d.chance(0.3):
        x = x * d.real(0.5, 2)
    speller = PatternWriter(d)
    y = d.tensor(F32, shape) if speller.mutates() else x
    return [d.choice(spellings)(speller, x, y), *speller.extra_outputs]


@cases()
def decomposed(d):
    return draw_activation(d, SPELLINGS)


# With a maker of its own, a small sample is sure to reach the fused op.
@cases()
def decomposed_hard_swish(d):
    return draw_activation(d, [hard_swish])
