"""Recurrent cells in loops, as Keras and TensorFlow 1 write them, and loops that only look so."""

import numpy as np
import tensorflow as tf

from . import cases
from .control import v1_or_v2_control_flow

F32 = tf.float32
v1 = tf.compat.v1


class Layers:
    """Makes a cell's weights, and takes its matrices apart in one of several ways."""

    def __init__(self, d, features, units):
        self.d, self.features, self.units = d, features, units

    def weights(self, *shape):
        reach = 1.5 / np.sqrt(shape[0])
        form = self.d.choice(9 * ["constant"] + ["full"])
        return self.d.input(self.d.values(F32, shape, -reach, reach), form=form)

    def dense(self, gates):
        """Gives a function of the input and the state."""
        width = gates * self.units
        bias = self.weights(width)
        if self.d.flag():
            joint = self.weights(self.features + self.units, width)
            return lambda x, h: tf.nn.bias_add(tf.concat([x, h], 1) @ joint, bias)
        left, right = self.weights(self.features, width), self.weights(width, self.units)
        return lambda x, h: x @ left + tf.matmul(h, right, transpose_b=True) + bias

    def split(self, z, count):
        units = self.units
        ways = [
            lambda: tf.split(z, count, self.d.choice([1, -1])),
            lambda: tf.split(z, [units] * (count - 1) + [-1], 1),
            lambda: [z[:, i * units : (i + 1) * units] for i in range(count)],
            lambda: [z[..., (i - count) * units :][:, :units] for i in range(count)],
            lambda: [tf.slice(z, [0, i * units], [-1, units]) for i in range(count)],
            lambda: [z[:, i::count] for i in range(count)],
            lambda: [z[::-1, i * units : (i + 1) * units] for i in range(count)],
        ]
        return self.d.choice(ways)()

    def gate(self):
        return self.d.choice([tf.sigmoid, lambda x: tf.clip_by_value(x * 0.2 + 0.5, 0, 1)])


# Each gives how many states it has, and step(x, states), which gives the next. The first is shown.
def simple(layers):
    dense = layers.dense(1)
    activation = layers.d.choice([tf.tanh, tf.tanh, tf.nn.relu6, tf.nn.softsign])
    return 1, lambda x, states: [activation(dense(x, states[0]))]


def lstm(layers):
    dense, gate, peephole = layers.dense(4), layers.gate(), layers.weights(layers.units)

    def step(x, states):
        i, f, g, o = layers.split(dense(x, states[0]), 4)
        c = gate(f + 1) * states[1] + gate(i) * tf.tanh(g)
        return [gate(o + peephole * c) * tf.tanh(c), c]

    return 2, step


def gru(layers):
    gates, candidate, gate = layers.dense(2), layers.dense(1), layers.gate()

    def step(x, states):
        r, z = layers.split(gate(gates(x, states[0])), 2)
        return [z * states[0] + (1 - z) * tf.tanh(candidate(x, r * states[0]))]

    return 1, step


def delayed(layers):
    """Its states change places."""
    dense = layers.dense(1)
    return 3, lambda x, states: [states[2], states[0], tf.tanh(dense(x, states[1]))]


def masker(d, steps, batch, units):
    """Gives choose(time, new, old)."""
    kind = d.choice(["none", "none", "lengths", "tiled", "broadcast"])
    if kind == "none":
        return lambda time, new, old: new
    if kind == "lengths":
        lengths = d.input(d.values(tf.int32, [batch], 0, steps), form="partial")
        return lambda time, new, old: v1.where(time >= lengths, old, new)
    flags = d.input(d.values(tf.bool, [steps, batch, 1]), form="full")
    masks = tf.TensorArray(tf.bool, steps).unstack(flags)
    repeats = [1, units if kind == "tiled" else 1]
    return lambda time, new, old: tf.where(tf.tile(masks.read(time), repeats), new, old)


def first_state(d, x, batch, units):
    ways = 3 * [lambda: tf.zeros([tf.shape(x)[1], units])]
    ways += [lambda: d.tensor(F32, [batch, units], -1, 1)]
    return d.choice(ways)()


@cases()
def over_a_sequence(d):
    steps, batch = d.integer(1, 6), d.choice([1, 1, 2, 3, 9, d.size()])
    features, units = d.size(empty=False), d.choice([d.size(empty=False), 16, 80, 144])
    layers = Layers(d, features, units)
    count, step = d.choice([simple, lstm, lstm, gru, gru, delayed])(layers)
    values = d.values(F32, [steps, batch, features], -1, 1)
    x = d.input(values, form=d.choice(["full", "full", "partial", None]))
    states = [first_state(d, x, batch, units) for _ in range(count)]
    limit = d.choice([steps, tf.shape(x)[0], d.input(d.integer(-1, steps), tf.int32, form="full")])
    start, keeps_all = d.choice([0] * 9 + [1]), d.chance(0.7)

    with v1_or_v2_control_flow(d):
        inputs = tf.TensorArray(F32, tf.shape(x)[0], clear_after_read=False).unstack(x)
        choose = masker(d, steps, batch, units)
        # A TensorArray of the first generation takes each item once.
        keeps_all = keeps_all or not v1.control_flow_v2_enabled()
        outputs = tf.TensorArray(F32, steps if keeps_all else 1, element_shape=[batch, units])

        def body(time, outputs, *old):
            new = step(inputs.read(time), old)
            extra_outputs = choose(time, new[0], tf.zeros_like(new[0]))
            kept = [choose(time, a, b) for a, b in zip(new, old, strict=True)]
            return time + 1, outputs.write(time if keeps_all else 0, extra_outputs), *kept

        free = tf.TensorShape(None)
        time, outputs, *states = v1.while_loop(
            lambda time, *_: time < limit,
            body,
            [tf.constant(start), outputs, *states],
            [tf.TensorShape([]), free, *[free] * count],
            maximum_iterations=d.choice([None, steps, 2]),
        )
        return [outputs.stack(), *states, time][: d.integer(1, count + 2)]


@cases()
def states_of_two_batches(d):
    """The second state never meets the first, and keeps its own batch unless they are added."""
    units = d.size(empty=False)
    weights = Layers(d, units, units).weights(units, units)
    states = [d.tensor(F32, [d.choice([1, 3]), units]) for _ in range(2)]
    joins = d.flag()
    free = tf.TensorShape(None)
    return v1.while_loop(
        lambda i, a, b: i < 3,
        lambda i, a, b: (i + 1, tf.tanh(a @ weights + b), tf.tanh(b + a if joins else b)),
        [0, *states],
        [tf.TensorShape([]), free, free],
    )


@cases()
def shapes_that_change(d):
    """What holds of a variable's shape in the first iterations must not be taken for granted."""
    shape = d.shape(1, 3, limit=30)
    change = d.choice(
        [
            lambda x: tf.concat([x, x], 0),
            lambda x: x[1:],
            lambda x: x[None],
            tf.transpose,
            tf.identity,
        ]
    )
    iterations = d.input(d.integer(0, 4), tf.int32)
    free = tf.TensorShape(None)
    with v1_or_v2_control_flow(d):
        _, total, a, b = v1.while_loop(
            lambda i, *_: i < iterations,
            lambda i, total, a, b: (i + 1, total + tf.shape(a)[0] + tf.rank(a), b, change(a)),
            [0, 0, d.tensor(F32, shape), d.tensor(F32, shape)],
            [tf.TensorShape([]), tf.TensorShape([]), free, free],
        )
    return total, a, b, tf.shape(a)


@cases()
def width_that_only_the_list_tells(d):
    steps, batch, units = d.integer(1, 4), d.integer(1, 3), d.choice([3, 16])
    x = d.input(d.values(F32, [steps, batch, units]), form=d.choice(["partial", "unknown"]))
    items = tf.raw_ops.TensorListFromTensor(tensor=x, element_shape=-1)
    weights = tf.constant(d.values(F32, [units, units], -0.4, 0.4))

    def body(time, state):
        item = tf.raw_ops.TensorListGetItem(
            input_handle=items, index=time, element_shape=[batch, units], element_dtype=F32
        )
        return time + 1, tf.tanh(item + state @ weights)

    return v1.while_loop(lambda time, _: time < steps, body, [0, tf.zeros([batch, units])])
