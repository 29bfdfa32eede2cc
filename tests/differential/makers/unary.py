"""Elementwise ops of one operand."""

import numpy as np
import tensorflow as tf

from ..draw import ALL, FLOATS, INEXACT, INTEGERS, NUMBERS, REALS
from . import cases


def operand(d, types, low=None, high=None, **options):
    """Real ones come at several scales, as errors are measured against the largest result."""
    dtype = d.dtype(types)
    if low is None and dtype.is_floating:
        high = d.choice([3, 3, 0.6, 1e-2, 10])
        low = -high
    return d.tensor(dtype, d.shape(), low, high, **options)


@cases("Abs", "Neg", "Sign", "Square", "Floor", "Ceil", "Rint", "Round")
def exact(d, op):
    x = operand(d, NUMBERS, special=True, ties=True)
    if d.name == "Round" and x.dtype.is_integer:
        d.reference = [tf.round(x)]  # as documented; TensorFlow's kernel gives zeros
    return op(x=x)


@cases("IsNan", "IsInf", "IsFinite")
def classify(d, op):
    return op(x=operand(d, FLOATS, special=True))


@cases("Sqrt", "Rsqrt", "Reciprocal", "Inv", "Exp", "Expm1", "Log", "Log1p", "Sigmoid", "Tanh")
@cases("Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh")
def transcendental(d, op):
    return op(x=operand(d, INEXACT, special=True))


@cases("Exp", "Sigmoid", "Tanh", "Erf")
def saturated(d, op):
    return op(x=d.tensor(tf.float32, [d.integer(20, 70)], -120, 120))


@cases("Erf", "Erfc", "Lgamma", "Digamma")
def special_function(d, op):
    return op(x=operand(d, FLOATS, special=True, ties=True))


@cases("BesselI0", "BesselI1", "BesselI0e", "BesselI1e")
def bessel(d, op):
    low, high = d.choice([(-3, 3), (20, 40), (-40, -20)])
    return op(x=operand(d, FLOATS[:2], low, high))


@cases("Erfinv", "Ndtri")
def quantile(d, op):
    return op(x=operand(d, FLOATS[:2], -1 if d.name == "Erfinv" else 0, 1, ties=True))


@cases("Relu", "Relu6", "Elu", "Selu", "Softplus", "Softsign")
def activation(d, op):
    return op(features=operand(d, REALS if "Relu" in d.name else FLOATS, -8, 8, special=True))


@cases("LeakyRelu")
def leaky_relu(d, op):
    return op(features=operand(d, FLOATS, special=True), alpha=d.choice([0.2, 0.01, -0.5, 2.0]))


@cases("Invert", "PopulationCount")
def bits(d, op):
    return op(x=operand(d, INTEGERS, -(2**64), 2**64))


@cases("LogicalNot")
def logical_not(d, op):
    return op(x=operand(d, [tf.bool]))


@cases("Real", "Imag", "Angle", "Conj", "ComplexAbs")
def complex_part(d, op):
    z = operand(d, [tf.complex64], ties=True)
    return op(x=z) if d.name == "ComplexAbs" else op(input=z)


@cases("Bucketize")
def bucketize(d, op):
    boundaries = np.sort(d.values(tf.float32, [d.size()], ties=True)).tolist()
    x = operand(d, (*FLOATS[:2], tf.int32, tf.int64), special=True, ties=True)
    return op(input=x, boundaries=boundaries)


@cases("Cast")
def cast(d, op):
    """Several targets a case, for there are many pairs. Rounding must match to the last bit."""
    d.tolerance = 0
    source = d.choice(ALL)
    shape = d.shape()
    results = []
    for target in (d.choice(ALL) for _ in range(6)):
        if target.is_integer and not source.is_integer:  # undefined where it does not fit
            x = d.tensor(source, shape, 0 if target.is_unsigned else -120, 120, ties=True)
        else:
            reach = d.choice([1e-6, 3, 6e4]) if source.is_floating else d.choice([300, 2**40])
            x = d.tensor(source, shape, -reach, reach, special=True)
        # For this pair TensorFlow truncates by 53 bits rather than 29, which leaves no digit.
        truncate = d.flag() and (source, target) != (tf.float64, tf.complex64)
        results.append(op(x=x, DstT=target, Truncate=truncate))
    return results


@cases()
def cast_to_every_type(d):
    """Fed, so that no cast is folded. Every type holds these values."""
    d.tolerance = 0
    x = d.input(d.values(d.choice(ALL), d.shape(), 0, 120), form="full")
    return [tf.raw_ops.Cast(x=x, DstT=target) for target in ALL]
