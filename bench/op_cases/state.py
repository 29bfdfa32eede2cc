"""Variables, tables, lists and loops. Each case reads back only a little of what it changed."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import raw_op, sweep, tf
from .operands import (
    MATRIX,
    SAVED,
    coordinates,
    distinct,
    floats,
    given,
    ints,
    variable,
    word,
    words,
)

Op = Callable[..., Any]
v1, ops = tf.compat.v1, tf.raw_ops
ROWS, WIDTH = 50_000, 64
KINDS = "Add", "Max", "Min", "Sub", "Update"
rows, places, updates = distinct(256, high=ROWS), coordinates(256, ROWS), floats(256, WIDTH)


def change(op: Op, shape: tuple[int, ...], operands: tuple[Any, ...], is_resource: bool) -> Any:
    state = variable(*shape, resource=is_resource)
    with tf.control_dependencies([op(state.handle if is_resource else state, *operands)]):
        return tf.gather(state, tf.range(0, shape[0], shape[0] // 64))


def large_variable(op: Op, *operands: Any) -> Any:
    return change(op, (ROWS, WIDTH), operands, is_resource=True)


def large_reference(op: Op, *operands: Any) -> Any:
    return change(op, (ROWS, WIDTH), operands, is_resource=False)


def whole_variable(op: Op, value: Any) -> Any:
    """The value is a new one, as TensorFlow would otherwise share the input's memory."""
    return change(op, (4096, WIDTH), (-value,), is_resource=True)


def whole_reference(op: Op, value: Any) -> Any:
    return change(op, (4096, WIDTH), (-value,), is_resource=False)


def after_a_scatter(op: Op, rows: Any, updates: Any, indices: Any) -> Any:
    handle = variable(ROWS, WIDTH).handle
    with tf.control_dependencies(
        [ops.ResourceScatterAdd(resource=handle, indices=rows, updates=updates)]
    ):
        return op(handle, indices, tf.float32)


def gather_then_scatter(op: Op, rows: Any, updates: Any) -> Any:
    state = variable(ROWS, WIDTH)
    mixed = 0.9 * state.sparse_read(rows) + updates
    with tf.control_dependencies([op(state.handle, rows, mixed)]):
        return tf.identity(mixed)


for kind in KINDS:
    sweep(f"ResourceScatter{kind}", rows, updates, build=large_variable)
    sweep(f"ResourceScatterNd{kind}", places, updates, build=large_variable)
    sweep(f"Scatter{kind}", rows, updates, build=large_reference)
    sweep(f"ScatterNd{kind}", places, updates, build=large_reference)
SLICE = given([700], "int32"), given([956], "int32"), [1], updates
sweep("ResourceStridedSliceAssign", *SLICE, build=large_variable)
sweep("StridedSliceAssign", *SLICE, build=large_reference)
sweep("ResourceGather", rows, updates, rows, build=after_a_scatter)
sweep("ResourceGatherNd", rows, updates, places, build=after_a_scatter)
sweep("ResourceScatterUpdate", rows, updates, build=gather_then_scatter)
sweep(
    "AssignVariableOp AssignAddVariableOp AssignSubVariableOp",
    floats(4096, WIDTH),
    build=whole_variable,
)
sweep("Assign AssignAdd AssignSub", floats(4096, WIDTH), build=whole_reference)


def loop(body: Callable[[Any, Any], Any], state: Any, count: Any) -> Any:
    return tf.while_loop(lambda i, _: i < count, lambda i, x: (i + 1, body(i, x)), [0, state])[1]


def loop_state(op: Op, state: Any, row: Any, count: Any) -> Any:
    return loop(lambda i, x: op(x, [[i]], row + x[i : i + 1]), state, count)


def slice_of_loop_state(op: Op, state: Any, row: Any, count: Any) -> Any:
    return loop(lambda i, x: op(x, [i], [i + 1], [1], row), state, count)


def small_steps(_: Op, x: Any, count: Any) -> Any:
    return loop(lambda i, x: tf.cond(tf.equal(i % 2, 0), lambda: x + 1, lambda: x * 0.5), x, count)


STEPS = given(100, "int32")
sweep(
    "TensorScatterUpdate TensorScatterAdd",
    floats(*MATRIX),
    floats(1, 1024),
    STEPS,
    build=loop_state,
)
sweep(
    "TensorStridedSliceUpdate", floats(*MATRIX), floats(1, 1024), STEPS, build=slice_of_loop_state
)
sweep("StatelessWhile+StatelessIf", floats(64), STEPS, build=small_steps)


def map_rows(_: Op, x: Any) -> Any:
    return tf.map_fn(tf.negative, x)


def stack_and_pop(_: Op, row: Any, count: Any) -> Any:
    empty = ops.EmptyTensorList(
        element_shape=row.shape, max_num_elements=-1, element_dtype=row.dtype
    )
    full = loop(
        lambda _, items: ops.TensorListPushBack(input_handle=items, tensor=row), empty, count
    )
    items = {"element_shape": row.shape, "element_dtype": row.dtype}
    rest, last = ops.TensorListPopBack(input_handle=full, **items)
    return ops.TensorListStack(input_handle=rest, **items), last


def scatter_and_gather(_: Op, x: Any, order: Any) -> Any:
    array = tf.TensorArray(x.dtype, x.shape[0], element_shape=x.shape[1:])
    return array.scatter(order, x).gather(order[::-1])


def split_and_concat(_: Op, x: Any, lengths: Any) -> Any:
    return tf.TensorArray(x.dtype, lengths.shape[0], infer_shape=False).split(x, lengths).concat()


sweep(
    "TensorListFromTensor+TensorListGetItem+TensorListReserve+TensorListSetItem+TensorListStack",
    floats(*MATRIX),
    build=map_rows,
)
sweep("TensorListPushBack+TensorListPopBack", floats(1024), STEPS, build=stack_and_pop)
sweep(
    "TensorListGather+TensorListScatterIntoExistingList",
    floats(*MATRIX),
    distinct(256, high=256),
    build=scatter_and_gather,
)
sweep(
    "TensorListSplit+TensorListConcatV2",
    floats(*MATRIX),
    given([4] * 64, "int64"),
    build=split_and_concat,
)


def entries(dtype: Any) -> tuple[Any, Any]:
    numbers = np.arange(0, 2 * ROWS, 2)
    keys = list(map(word, numbers.tolist())) if dtype == tf.string else numbers
    return np.array(keys, dtype.as_numpy_dtype), numbers


def static_table(_: Op, keys: Any) -> Any:
    initializer = tf.lookup.KeyValueTensorInitializer(*entries(keys.dtype))
    return tf.lookup.StaticHashTable(initializer, -1).lookup(keys)


def filled_table(dtype: Any) -> Any:
    name = f"{dtype.name}_table"
    table = ops.MutableHashTableV2(key_dtype=dtype, value_dtype=tf.int64, name=name)
    keys, values = entries(dtype)
    v1.add_to_collection(SAVED, (f"{name}-keys", keys))
    v1.add_to_collection(SAVED, (f"{name}-values", values))
    fill = ops.LookupTableImportV2(table_handle=table, keys=keys, values=values)
    v1.add_to_collection(v1.GraphKeys.TABLE_INITIALIZERS, fill)
    return table


def large_table(op: Op, keys: Any, *values: Any) -> Any:
    table = filled_table(keys.dtype)
    with tf.control_dependencies([op(table, keys, *values)]):
        return ops.LookupTableFindV2(table_handle=table, keys=keys, default_value=np.int64(-1))


def insert_then_remove(op: Op, keys: Any, values: Any) -> Any:
    table = filled_table(keys.dtype)
    with tf.control_dependencies([raw_op("LookupTableInsertV2")(table, keys, values)]):
        removal = op(table, keys)
    with tf.control_dependencies([removal]):
        return ops.LookupTableSizeV2(table_handle=table)


def exported(op: Op, key: Any) -> Any:
    table = filled_table(key.dtype)
    with tf.control_dependencies(
        [ops.LookupTableInsertV2(table_handle=table, keys=key, values=key)]
    ):
        return op(table, key.dtype, key.dtype)


def in_order(outputs: list[Any]) -> list[Any]:
    return list(map(np.sort, outputs))


for keys in words(10_000), ints(10_000, high=ROWS, dtype="int64"):
    sweep("LookupTableFindV2", keys, build=static_table)
for keys in words(256), ints(256, high=ROWS, dtype="int64"):
    sweep("LookupTableInsertV2", keys, ints(256, dtype="int64"), build=large_table)
    sweep("LookupTableRemoveV2", keys, ints(256, dtype="int64"), build=insert_then_remove)
sweep("LookupTableExportV2", ints(1, dtype="int64"), build=exported, compared=in_order)
