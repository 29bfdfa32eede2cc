"""Fused recurrent cells and layers."""

import numpy as np
import tensorflow as tf

from . import cases


def sizes(d, count):
    return [d.choice([1, 2, 3, 5, 17]) for _ in range(count)]


@cases("BlockLSTM", "BlockLSTMV2", "LSTMBlockCell")
def lstm(d, op):
    dtype = d.dtype((tf.float32, tf.float32, tf.float16))
    batch, features, units = sizes(d, 3) if dtype == tf.float32 else (2, 3, 4)
    time = d.integer(1, 5)
    shapes = {
        "x": [batch, features] if d.name == "LSTMBlockCell" else [time, batch, features],
        "cs_prev": [batch, units],
        "h_prev": [batch, units],
        "w": [features + units, 4 * units],
        "b": [4 * units],
        **{name: [units] for name in ("wci", "wcf", "wco")},
    }
    arguments = {name: d.tensor(dtype, shape, -1, 1) for name, shape in shapes.items()}
    arguments |= {"use_peephole": d.flag(), "cell_clip": d.choice([3.0, 0.0, -1.0, 0.5])}
    if d.name != "BlockLSTMV2":
        arguments["forget_bias"] = d.choice([1.0, 0.0])
    if d.name == "LSTMBlockCell":
        return op(**arguments)
    steps = d.choice([time, d.integer(0, time)])
    result = op(seq_len_max=d.index(steps, tf.int64), **arguments)
    # Past the last step, TensorFlow sets only these two.
    return result if steps == time else (result.cs, result.h)


@cases("GRUBlockCell")
def gru(d, op):
    batch, features, units = sizes(d, 3)
    shapes = {
        "x": [batch, features],
        "h_prev": [batch, units],
        "w_ru": [features + units, 2 * units],
        "w_c": [features + units, units],
        "b_ru": [2 * units],
        "b_c": [units],
    }
    return op(**{name: d.tensor(tf.float32, shape, -1, 1) for name, shape in shapes.items()})


def cudnn_step(mode, from_input, from_state, h, c):
    """The equations in cuDNN's documentation of cudnnRNNMode_t."""
    if mode == "lstm":
        i, f, candidate, o = tf.split(from_input + from_state, 4, axis=1)
        c = tf.sigmoid(f) * c + tf.sigmoid(i) * tf.tanh(candidate)
        return tf.sigmoid(o) * tf.tanh(c), c
    if mode == "gru":
        x, r = tf.split(from_input, 3, axis=1), tf.split(from_state, 3, axis=1)
        keep = tf.sigmoid(x[1] + r[1])
        return (1 - keep) * tf.tanh(x[2] + tf.sigmoid(x[0] + r[0]) * r[2]) + keep * h, c
    return (tf.nn.relu if mode == "rnn_relu" else tf.tanh)(from_input + from_state), c


def cudnn_pass(mode, sequence, times, lengths, h, c, weights, biases):
    results = {}
    for time in times:
        from_input = tf.matmul(sequence[time], weights[0], transpose_b=True) + biases[0]
        from_state = tf.matmul(h, weights[1], transpose_b=True) + biases[1]
        new_h, new_c = cudnn_step(mode, from_input, from_state, h, c)
        live = (time < lengths)[:, None]
        results[time] = tf.where(live, new_h, 0.0)
        h, c = tf.where(live, new_h, h), tf.where(live, new_c, c)
    return results, h, c


@cases("CudnnRNN", "CudnnRNNV2", "CudnnRNNV3")
def cudnn(d, op):
    """TensorFlow runs these only on a GPU, so the reference is built from its primitive ops."""
    mode, gates = d.choice([("lstm", 4), ("lstm", 4), ("gru", 3), ("rnn_relu", 1), ("rnn_tanh", 1)])
    batch, features, units = sizes(d, 3)
    time, layers, directions = d.integer(1, 3), d.choice([1, 1, 2, 3]), d.integer(1, 2)
    is_v3 = d.name == "CudnnRNNV3"
    time_major = not is_v3 or layers * directions > 1 or d.flag()
    lengths = d.values(tf.int32, [batch], 1 if is_v3 else time, time)
    x = d.values(tf.float32, [time, batch, features], -1, 1)
    h, c = d.values(tf.float32, [2, layers * directions, batch, units], -1, 1)

    sequence, weights, biases, last_h, last_c = list(x), [], [], [], []
    for _ in range(layers):
        depths, halves = (sequence[0].shape[1], units), []
        for times in [range(time), reversed(range(time))][:directions]:
            weights += [d.values(tf.float32, [gates * units, depth], -0.5, 0.5) for depth in depths]
            biases.append(d.values(tf.float32, [2, gates * units], -1, 1))
            states = h[len(last_h)], c[len(last_c)]
            half, *states = cudnn_pass(
                mode, sequence, times, lengths, *states, weights[-2:], biases[-1]
            )
            halves.append(half)
            last_h.append(states[0])
            last_c.append(states[1])
        sequence = [tf.concat([half[t] for half in halves], axis=1) for t in range(time)]

    outputs, axis = 3 if mode == "lstm" else 2, 0 if time_major else 1
    d.reference = [tf.stack(rows, axis) for rows in (sequence, last_h, last_c)][:outputs]
    extra = {"sequence_lengths": d.input(lengths), "time_major": time_major} if is_v3 else {}
    return op(
        input=d.input(x.swapaxes(0, axis)),
        input_h=d.input(h.swapaxes(0, axis)),
        input_c=d.input(c.swapaxes(0, axis)) if mode == "lstm" else 0.0,
        params=d.input(np.concatenate([part.ravel() for part in weights + biases])),
        rnn_mode=mode,
        direction="bidirectional" if directions == 2 else "unidirectional",
        **extra,
    )[:outputs]
