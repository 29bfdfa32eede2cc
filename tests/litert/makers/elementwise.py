"""Activations, casts and normalisations that have no op of their own in TensorFlow."""

import numpy as np
import tensorflow as tf

from ..draw import COMMON_TYPES
from ..writer import options
from . import converted, written

ACTIVATIONS = {
    "GELU": lambda d, x: tf.nn.gelu(x, approximate=d.flag()),
    "HARD_SWISH": lambda _, x: x * tf.nn.relu6(x + 3) * (1 / 6),
    "L2_NORMALIZATION": lambda _, x: tf.math.l2_normalize(x, -1),
    "PRELU": lambda d, x: tf.nn.relu(x) + -d.constant(x.shape[-1:]) * tf.nn.relu(-x),
    "RELU_N1_TO_1": lambda _, x: tf.maximum(tf.minimum(x, 1), -1),
}


@converted(*ACTIVATIONS)
def activation(d):
    values = d.values(tf.float32, d.shape(2, 4), -5, 5)
    # Far below zero, LiteRT's GELU is mostly rounding error, which must not set the case's scale.
    values.flat[0] = abs(values.flat[0])
    return ACTIVATIONS[d.name](d, d.input(values, form="full"))


@converted("CAST")
def cast(d):
    source, target = (d.choice([*COMMON_TYPES, tf.uint32, tf.float16, tf.float64]) for _ in "ab")
    low = 0 if source.is_unsigned or target.is_unsigned else -120
    return tf.cast(d.tensor(source, d.shape(), low, 120, ties=True), target)


@converted("ATAN2")
def atan2(d):
    """Of one shape, as LiteRT's kernel does not broadcast."""
    dtype, shape = d.dtype((tf.float32, tf.float64)), d.shape()
    return tf.atan2(d.tensor(dtype, shape), d.tensor(dtype, shape))


@converted("DIV")
def divide(d):
    """Not by zero, as LiteRT's reference kernel clamps an infinity."""
    dtype = d.dtype((tf.float32, tf.int32))
    x, y = (d.values(dtype, shape) for shape in d.broadcast_shapes(max_rank=5))
    return tf.raw_ops.Div(x=d.input(x), y=d.input(np.where(y == 0, np.ones_like(y), y)))


@converted("LOCAL_RESPONSE_NORMALIZATION")
def local_response(d):
    """LiteRT's reference kernel alone leaves the last channel of each window out."""
    d.delegates = True
    x = d.tensor(tf.float32, d.shape(rank=4))
    return tf.nn.lrn(x, d.integer(0, 5), d.real(1, 2), d.real(0.1, 1), d.choice([0.5, 0.75, 1]))


@converted("FLOOR_DIV")
def quotients_near_whole_numbers(d):
    divisors = d.values(tf.float32, [200], 0.01, 1)
    return d.input(divisors * d.values(tf.int32, [200]).astype(np.float32)) // d.input(divisors)


@written("L2_NORMALIZATION")
def tiny_norm(d, m):
    x = m.input(d.values(tf.float32, d.shape(1, 4)) * np.float32(10 ** d.real(-9, -5)))
    return m.op(d.name, [x], table=options("L2Norm"))


@written("RELU_0_TO_1")
def unit_clamp(d, m):
    return m.op(d.name, [m.input(d.values(tf.float32, d.shape()))])


@written("SOFTMAX")
def softmax_with_beta(d, m):
    x = m.input(d.values(tf.float32, d.shape(1, 4)))
    return m.op(d.name, [x], table=options("Softmax", beta=d.real(0.1, 3)))


@written("FAKE_QUANT")
def fake_quant(d, m):
    table = options("FakeQuant", min=d.real(-3, 0), max=d.real(0.1, 3), numBits=d.integer(2, 16))
    return m.op(d.name, [m.input(d.values(tf.float32, d.shape()))], table=table)


@written("ADD", "SUB", "MUL", "DIV")
def with_fused_activation(d, m):
    dtype = d.choice([tf.float32, tf.int32])
    a, b = (d.values(dtype, shape) for shape in d.broadcast_shapes())
    table = options(d.name.capitalize(), fusedActivationFunction=d.integer(1, 3))
    inputs = [m.input(a), m.input(np.where(b == 0, np.ones_like(b), b))]
    return m.op(d.name, inputs, m.tensor(a.dtype), table)
