"""Graphs whose results TensorFlow's optimiser changes, and near misses that it leaves alone."""

import numpy as np
import tensorflow as tf

from . import cases
from .fusion import F32, constant

SATURATING = (
    tf.sigmoid,
    tf.tanh,
    tf.nn.relu6,
    tf.nn.relu,
    tf.math.erf,
    tf.math.erfc,
    tf.exp,
    tf.floor,
    tf.sign,
    tf.negative,
    tf.nn.softplus,
)
PARTIAL = (tf.sqrt, tf.math.log, tf.math.log1p, tf.math.rsqrt)


def computed(d, values):
    """Grappler trusts no placeholder's shape, and leaves graphs of under four nodes alone."""
    d.optimised = True
    return tf.reshape(d.input(values, F32, form="full"), np.shape(values))


def confident_logits(d, shape):
    """Far past where a function reaches its limit, as that point is a matter of rounding."""
    return d.values(F32, shape, 120, 200) * d.rng.choice([-1, 1], shape)


@cases()
def index_of_extreme(d):
    y = computed(d, confident_logits(d, [6, 9]))
    if d.chance(0.3):
        y = d.choice([tf.nn.bias_add, tf.add])(y, constant(d, [9]))
    y = d.choice(SATURATING)(y)
    if d.chance(0.3):
        y = d.choice([tf.negative, tf.sign, tf.nn.relu, tf.identity])(y)
    index = d.choice([tf.argmax, tf.argmin])(y, d.axis(2))
    return [index, y] if d.chance(0.2) else index


@cases()
def extreme_of_partial_function(d):
    y = d.choice(PARTIAL)(computed(d, d.values(F32, [1, 8, 8, 3], -2, 9)))
    options = [
        lambda: tf.reduce_max(y, [1, 2]),
        lambda: tf.reduce_min(-y, 1, keepdims=True),
        lambda: tf.reduce_max(tf.sigmoid(y), 2),
    ]
    return d.choice(options)()


@cases()
def log_of_softmax(d):
    scores = tf.nn.softmax(computed(d, confident_logits(d, [5, 7])))
    return [tf.math.log(scores), scores] if d.chance(0.2) else tf.math.log(scores)


@cases()
def near_one(d):
    x = computed(d, d.values(F32, [40], 1e-10, 1e-8))
    options = [
        lambda: tf.math.log(1 + x),
        lambda: tf.math.log(x + 1),
        lambda: tf.exp(x) - 1,
        lambda: tf.math.log(1 - x),
    ]
    return d.choice(options)()


@cases()
def constants_in_a_row(d):
    d.tolerance = 0
    x = computed(d, np.arange(256))
    a, b = (d.choice([255, 41, 7, 0.1, 1e8]) for _ in range(2))
    options = [
        lambda: x / a,
        lambda: x / a * a,
        lambda: x * a / b,
        lambda: x / a / b,
        lambda: b * (a * x),
        lambda: x + a - a,
        lambda: b - (a - x),
        lambda: x - a + b,
        lambda: x * a + b,
    ]
    return d.choice(options)()


@cases()
def special_power(d):
    x = computed(d, [-np.inf, -0.0, 0.0, 2, np.inf])
    return 1 / tf.pow(x, d.choice([0.5, -0.5, -1.0]))


@cases()
def negated_comparison(d):
    a, b = (computed(d, d.rng.choice([np.nan, 0, 1], 20)) for _ in range(2))
    holds = d.choice([tf.less, tf.less_equal, tf.greater, tf.greater_equal])(a, b)
    return [~holds, holds] if d.chance(0.2) else ~holds
