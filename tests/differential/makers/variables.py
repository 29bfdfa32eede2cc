"""Resource and reference variables, whose first values come from a checkpoint."""

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from . import cases
from .array import slice_arguments
from .control import v1_control_flow

ops = tf.raw_ops

DTYPES = (tf.float32, tf.float64, tf.int32, tf.int64)
SCATTERS = ("Update", "Add", "Sub", "Min", "Max")


def variable(d, value, *, resource):
    """A resource's handle, or a reference."""
    name = f"variable{len(d.checkpoint)}"
    create = ops.VarHandleOp if resource else d.choice([ops.VariableV2, ops.Variable])
    handle = create(dtype=value.dtype, shape=value.shape, shared_name=name, name=name)
    if resource:
        restore = ops.AssignVariableOp(resource=handle, value=value)
    else:
        restore = ops.Assign(ref=handle, value=value).op
    d.checkpoint[name] = value, restore
    return handle


def update(d, op, dtype, shape, **arguments):
    """A new variable's value after the op."""
    resource = "Resource" in d.name or d.name.endswith("VariableOp")
    handle = variable(d, d.values(dtype, shape), resource=resource)
    variable_argument = op_def_registry.get(d.name).input_arg[0].name  # "ref" or "resource"
    updated = op(**{variable_argument: handle}, **arguments)
    if not resource:
        return updated
    with tf.control_dependencies([updated]):
        return ops.ReadVariableOp(resource=handle, dtype=dtype)


@cases(*(f"Assign{kind}{form}" for kind in ["", "Add", "Sub"] for form in ["", "VariableOp"]))
def assign(d, op):
    dtype, shape = d.dtype(DTYPES), d.shape(empty=False)
    return update(d, op, dtype, shape, value=d.tensor(dtype, shape))


@cases(*(f"{form}Scatter{kind}" for form in ["", "Resource"] for kind in SCATTERS))
def scatter(d, op):
    dtype, shape = d.dtype(DTYPES), d.shape(min_rank=1, empty=False, limit=500)
    rows = d.rng.integers(0, shape[0], d.size(empty=False))
    updates = d.tensor(dtype, [len(rows), *shape[1:]])
    return update(d, op, dtype, shape, indices=d.index(rows), updates=updates)


@cases(*(f"{form}ScatterNd{kind}" for form in ["", "Resource"] for kind in SCATTERS))
def scatter_nd(d, op):
    dtype, shape = d.dtype(DTYPES), d.shape(min_rank=1, empty=False, limit=500)
    count, depth = d.size(empty=False), d.integer(1, len(shape))
    indices = d.index(d.rng.integers(0, shape[:depth], [count, depth]))
    updates = d.tensor(dtype, [count, *shape[depth:]])
    return update(d, op, dtype, shape, indices=indices, updates=updates)


@cases("StridedSliceAssign", "ResourceStridedSliceAssign")
def assign_slice(d, op):
    dtype, shape = d.dtype(DTYPES), d.shape(min_rank=1, empty=False, limit=500)
    arguments, index = slice_arguments(d, shape)
    value = d.tensor(dtype, np.empty(shape)[index].shape)
    return update(d, op, dtype, shape, value=value, **arguments)


@cases("ResourceGather", "ResourceGatherNd")
def gather(d, op):
    dtype, shape = d.dtype(DTYPES), d.shape(min_rank=1, empty=False, limit=500)
    handle = variable(d, d.values(dtype, shape), resource=True)
    indices = d.index(d.rng.integers(0, shape[0], [d.size(), 1]))
    return op(resource=handle, indices=indices, dtype=dtype)


@cases()
def queries(d):
    value = d.values(d.dtype(DTYPES), d.shape(empty=False))
    handle, reference = (variable(d, value, resource=resource) for resource in (True, False))
    return (
        ops.VariableShape(input=handle),
        ops.VarIsInitializedOp(resource=handle),
        ops.IsVariableInitialized(ref=reference),
    )


@cases("RngReadAndSkip")
def generator_state(d, op):
    handle = variable(d, d.values(tf.int64, [3], special=True), resource=True)
    philox = 1
    before = op(resource=handle, alg=philox, delta=d.tensor(tf.uint64, [], 0, 1000))
    with tf.control_dependencies([before]):
        return before, ops.ReadVariableOp(resource=handle, dtype=tf.int64)


@cases()
def assignment_in_a_function(d):
    shape = d.shape(empty=False)
    handle = variable(d, d.values(tf.float32, shape), resource=True)

    @tf.function
    def accumulate(x):
        ops.AssignAddVariableOp(resource=handle, value=x)
        return ops.ReadVariableOp(resource=handle, dtype=tf.float32)

    return accumulate(accumulate(d.tensor(tf.float32, shape)))


@cases()
def reference_as_a_loop_variable(d):
    """TF1's frames then use RefEnter, RefMerge, RefSwitch, RefNextIteration and RefExit."""
    reference = variable(d, d.values(tf.float32, []), resource=False)
    iterations = d.input(d.integer(0, 4), tf.int32, form="full")
    with v1_control_flow():
        return tf.while_loop(
            lambda i, *_: i < iterations,
            lambda i, total, x: (i + 1, total + x, ops.RefIdentity(input=x)),
            [0, 0.0, reference],
        )
