"""Branches, loops and calls, as TF1's Switch, Merge and frames and as TF2's functional ops."""

import contextlib

import numpy as np
import tensorflow as tf

from ..draw import ALL
from . import cases
from .fused_ops import raw_node

v1 = tf.compat.v1


@contextlib.contextmanager
def v1_control_flow():
    v1.disable_control_flow_v2()
    try:
        yield
    finally:
        v1.enable_control_flow_v2()


def v1_or_v2_control_flow(d):
    return v1_control_flow() if d.flag() else contextlib.nullcontext()


def counter(d, low, high):
    return d.input(d.integer(low, high), tf.int32, form=d.choice(["full", "constant"]))


def condition(d):
    return d.input(d.flag(), tf.bool, form=d.choice(["full", "full", "constant"]))


def random_program(d, values, flags, trips, depth):
    """A few steps on tensors of one shape, each perhaps a branch, loop or call of more steps."""
    values = list(values)

    def inner(*more):
        return random_program(d, [*values, *more], flags, trips, depth - 1)

    for _ in range(d.integer(1, 3)):
        x, y = d.choice(values), d.choice(values)
        kind = d.choice(["plain", "cond", "cond", "while", "view"]) if depth else "plain"
        if kind == "cond":
            flag = d.choice([*flags, tf.reduce_sum(tf.sign(x)) > 0.5])
            values += v1.cond(flag, lambda: [inner(), inner()], lambda y=y: [inner(), y])
        elif kind == "while":
            limit = d.choice(trips)
            values += v1.while_loop(
                lambda i, a, b, limit=limit: i < limit,
                lambda i, a, b: (i + 1, tf.tanh(inner(a, b)), a),
                [tf.constant(0), x, y],
                [tf.TensorShape([]), tf.TensorShape(None), tf.TensorShape(None)],
            )[1:]
        elif kind == "view":
            values.append(tf.reshape(tf.reshape(x, [-1]), tf.shape(y)))
        else:
            values.append(d.choice([tf.add, tf.maximum, lambda a, b: a * 0.5 - b])(x, y))
    return values[-1] + d.choice(values)


@cases()
def nested_control_flow(d):
    shape = d.shape(max_rank=2)
    values = [d.tensor(tf.float32, shape) for _ in range(2)]
    flags, trips = [condition(d), condition(d)], [counter(d, 0, 3), counter(d, 1, 4)]
    with v1_or_v2_control_flow(d):
        return [random_program(d, values, flags, trips, d.integer(1, 2)) for _ in range(2)]


@cases()
def branches_of_other_shapes(d):
    dtype = d.dtype(ALL)
    x, y, flag = d.tensor(dtype, d.shape()), d.tensor(dtype, d.shape()), condition(d)
    with v1_or_v2_control_flow(d):
        return v1.cond(flag, lambda: tf.identity(x), lambda: tf.expand_dims(y, 0))


@cases()
def branch_that_would_fail(d):
    x, flag = d.tensor(tf.float32, [4]), d.input(True, form="full")
    far = d.input([9], tf.int32, form="constant")
    with v1_or_v2_control_flow(d):
        return v1.cond(flag, lambda: x + 1, lambda: tf.gather(x, far))


@cases()
def switch_case(d):
    x, index = d.tensor(tf.float32, d.shape()), counter(d, -1, 4)
    noise = [lambda: x + 0 * tf.random.uniform([])] if d.flag() else []
    return tf.switch_case(index, [lambda: x + 1, lambda: x * 2, *noise, lambda: -x])


@cases("If", "StatelessIf")
def condition_of_any_type(d, op):
    flag = d.tensor(d.dtype([tf.int32, tf.float32, tf.bool]), d.shape(max_rank=1), -1, 1, ties=True)
    x = d.tensor(tf.float32, [3])
    branches = [
        tf.function(lambda x, k=k: x * k).get_concrete_function(tf.TensorSpec(None)) for k in (2, 3)
    ]
    return op(
        cond=flag, input=[x], Tout=[x.dtype], then_branch=branches[0], else_branch=branches[1]
    )


@cases()
def merge_index(d):
    x = d.tensor(tf.float32, d.shape())
    if_false, if_true = tf.raw_ops.Switch(data=x, pred=condition(d))
    inputs = [if_false + 1, if_true * 2]
    return tf.raw_ops.Merge(inputs=inputs if d.flag() else inputs[::-1])


@cases()
def growing_loop_variable(d):
    row, limit = d.tensor(tf.float32, [1, d.size()]), counter(d, 0, 6)
    with v1_or_v2_control_flow(d):
        return v1.while_loop(
            lambda i, rows: i < limit,
            lambda i, rows: (i + 1, tf.concat([rows * 0.5, row], 0)),
            [tf.constant(0), row],
            [tf.TensorShape([]), tf.TensorShape(None)],
        )


@cases()
def recurrent_cell(d):
    steps, batch, width = d.integer(1, 6), d.integer(1, 3), d.size(empty=False)
    sequence = d.input(d.values(tf.float32, [steps, batch, width]), form="full")
    weights = d.input(d.values(tf.float32, [width, width], -0.3, 0.3), form="constant")
    with v1_or_v2_control_flow(d):
        return tf.scan(lambda h, x: tf.tanh(h @ weights + x), sequence, reverse=d.flag())


@cases()
def nested_calls(d):
    x = d.tensor(tf.float32, d.shape(min_rank=1, empty=False))

    @tf.function
    def largest(x):
        values, indices = tf.math.top_k(x, 1)
        return {"values": values, "indices": indices, "same": x}

    @tf.function
    def twice(x):
        return largest(x), largest(-x)["indices"], tf.unique(tf.reshape(x, [-1])).idx

    return twice(x)


@cases(
    "Identity",
    "StopGradient",
    "PreventGradient",
    "Snapshot",
    "GuaranteeConst",
)
def identity(d, op):
    return op(input=d.tensor(d.dtype(ALL), d.shape()))


@cases()
def debugging_ops(d):
    x = d.tensor(tf.float32, d.shape())
    y, z = tf.identity_n([tf.debugging.check_numerics(x, "x"), tf.raw_ops.DeepCopy(x=x)])
    with tf.control_dependencies([tf.Assert(tf.size(x) >= 0, [tf.shape(x)]), tf.no_op()]):
        return v1.placeholder_with_default(y, None) + z


@cases("Assert")
def assertion_on_an_input(d, op):
    x = d.input(d.values(tf.float32, d.shape()), form="full")
    with tf.control_dependencies([op(condition=d.input(True, form="full"), data=["x is", x])]):
        return -x


@cases()
def rare_pass_through_ops(d):
    d.old_version(22)  # the last with PlaceholderV2
    value = d.values(tf.float32, d.shape())
    x = tf.raw_ops.PlaceholderV2(dtype=tf.float32, shape=value.shape, name="x")
    d.feeds[x] = value
    attributes = {
        "value": v1.AttrValue(tensor=tf.make_tensor_proto(d.values(tf.float32, []))),
        "dtype": v1.AttrValue(type=tf.float32.as_datatype_enum),
    }
    constant = v1.get_default_graph().create_op("HostConst", [], [tf.float32], attrs=attributes)
    with tf.control_dependencies([tf.raw_ops.ControlTrigger()]):
        checked = tf.raw_ops.CheckNumericsV2(tensor=x, message="x")
    return tf.raw_ops.Print(input=checked, data=[x], first_n=0) + constant.outputs[0]


@cases()
def constants(d):
    """A file may list only the first elements, and the last of those repeats."""
    dtype, shape = d.dtype(ALL), d.choice([[3, 4], [40, 40], [0, 2], []])
    listed = d.values(dtype, [d.integer(1, 2)], special=True)
    proto = tf.make_tensor_proto(listed[:1].tolist(), dtype, [1])
    if np.prod(shape) > 1:
        proto.MergeFrom(tf.make_tensor_proto(listed[1:2].tolist() or listed.tolist(), dtype, [1]))
    proto.tensor_shape.CopyFrom(tf.TensorShape(shape).as_proto())
    node = v1.NodeDef(name="constant", op="Const")
    node.attr["dtype"].type = dtype.as_datatype_enum
    node.attr["value"].tensor.CopyFrom(proto)
    return tf.import_graph_def(v1.GraphDef(node=[node]), return_elements=["constant:0"])


@cases()
def case_of_one_branch(d):
    x, index = d.tensor(tf.float32, d.shape()), counter(d, 0, 1)

    def checked():
        with tf.control_dependencies([tf.Assert(tf.size(x) >= 0, ["size"])]):
            return x * 3

    return tf.switch_case(index, [checked]) + tf.tanh(x)


@cases()
def large_constant_in_a_branch_that_would_fail(d):
    x, flag = d.tensor(tf.int32, [4]), d.input(True, form="full")
    large = tf.range(100_000)
    with v1_or_v2_control_flow(d):
        return v1.cond(flag, lambda: x + large[7], lambda: x + tf.gather(large, 200_000))


@cases()
def switch_of_many_ways(d):
    """As freezing lowers tf.switch_case."""
    x, index = d.tensor(tf.float32, d.shape()), counter(d, -1, 3)
    ways = raw_node("_SwitchN", [x, index], 3, T=x.dtype, num_outs=3)
    return tf.raw_ops.Merge(inputs=[ways[2] * 2, ways[0] + 1, -ways[1]])


@cases()
def function_as_an_op(d):
    from tensorflow.python.framework import function

    @function.Defun(tf.float32, tf.float32)
    def swish(x, beta):
        return x * tf.sigmoid(x * beta)

    return swish(d.tensor(tf.float32, d.shape()), tf.constant(1.5))


@cases("ToBool")
def to_bool(d, op):
    return op(input=d.tensor(d.dtype([tf.int32, tf.bool]), d.shape(max_rank=2), 0, 1))
