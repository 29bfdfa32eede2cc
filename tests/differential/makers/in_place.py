"""Updates that forge makes in place, beside uses of the old value that must not see them."""

import numpy as np
import tensorflow as tf

from . import cases
from .lookup_tables import after
from .variables import variable

ops = tf.raw_ops

ROWS, WIDTH = 6, 3


def row_update(d):
    """A function of a tensor, a row's number and a new row."""
    if d.chance(0.3):
        return lambda x, i, row: ops.TensorStridedSliceUpdate(
            input=x, begin=[i], end=[i + 1], strides=[1], value=row
        )
    op = d.choice([ops.TensorScatterUpdate, ops.TensorScatterAdd, ops.TensorScatterMax])
    return lambda x, i, row: op(tensor=x, indices=[[i]], updates=row)


@cases()
def chain(d):
    update, row = row_update(d), d.tensor(tf.float32, [1, WIDTH])
    states = [-d.tensor(tf.float32, [ROWS, WIDTH])]
    for i in range(3):
        states.append(update(states[-1], i, d.choice([row, states[-1][-1:]])))
    return states[-1], d.choice(states)


@cases()
def own_updates(d):
    """The tensor is its own list of updates."""
    x = -d.tensor(tf.float32, [ROWS, WIDTH])
    order = d.rng.permutation(ROWS)[:, None]

    def body(i, state):
        return i + 1, tf.tensor_scatter_nd_update(state, order, state)

    return tf.while_loop(lambda i, _: i < 3, body, [0, body(0, x)[1]])


@cases()
def loop_state(d):
    update, keeps_old, branches = row_update(d), d.flag(), d.flag()
    first, count = d.tensor(tf.float32, [ROWS, WIDTH]), d.input(ROWS, tf.int32, form="full")

    def body(i, state, old):
        def updated():
            return update(state, i, state[i - 1][None] + 1)

        new = tf.cond(tf.not_equal(i, 2), updated, lambda: state) if branches else updated()
        return i + 1, new, state if keeps_old else old

    shapes = [tf.TensorShape([]), *[tf.TensorShape(None)] * 2]
    return first, tf.while_loop(lambda i, *_: i < count, body, [0, first, first], shapes)


@cases()
def reads_between_scatters(d):
    handle = variable(d, d.values(tf.float32, [ROWS, WIDTH]), resource=True)
    step, reads = tf.no_op(), []
    for _ in range(4):
        rows, updates = d.tensor(tf.int32, [2], 0, ROWS - 1), d.tensor(tf.float32, [2, WIDTH])
        step = after(step, ops.ResourceScatterAdd, resource=handle, indices=rows, updates=updates)
        if d.flag() or not reads:
            step = after(step, ops.ReadVariableOp, resource=handle, dtype=tf.float32)
            reads.append(step)
    return *reads, after(step, ops.ReadVariableOp, resource=handle, dtype=tf.float32)


@cases()
def growing_table(d):
    """It outgrows its memory and its slots several times, and keys collide."""
    key_type = d.choice([tf.int64, tf.int32, tf.string])
    every = np.arange(200).astype(str if key_type == tf.string else int)
    table = ops.MutableHashTableV2(key_dtype=key_type, value_dtype=tf.float32)
    query = {"table_handle": table, "keys": d.input(every, key_type), "default_value": 9.0}
    step, results = tf.no_op(), []
    for number in range(8):
        count = d.integer(0, 60)
        change = {"table_handle": table, "keys": d.input(d.rng.choice(every, count), key_type)}
        if number % 3 == 2:
            step = after(step, ops.LookupTableRemoveV2, **change)
        else:
            values = d.tensor(tf.float32, [count])
            step = after(step, ops.LookupTableInsertV2, **change, values=values)
        step = after(step, ops.LookupTableFindV2, **query)
        results.append(step)
    return *results, after(step, ops.LookupTableSizeV2, table_handle=table)
