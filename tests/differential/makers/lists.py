"""TensorList and TensorArray."""

import tensorflow as tf

from ..draw import ALL
from . import cases
from .control import counter, v1_or_v2_control_flow

ops = tf.raw_ops


def stacked(items, dtype, shape=-1):
    return ops.TensorListStack(input_handle=items, element_shape=shape, element_dtype=dtype)


def some_list(d):
    """Gives a list, its type, its length and its items' shape."""
    dtype, length, shape = d.dtype(ALL), d.integer(1, 5), d.shape(max_rank=2)
    declared = d.choice([-1, [-1] * len(shape), shape])
    items = ops.TensorListFromTensor(
        tensor=d.tensor(dtype, [length, *shape]), element_shape=tf.constant(declared, tf.int32)
    )
    return items, dtype, length, shape


@cases()
def set_leaves_the_old_list_alone(d):
    items, dtype, length, shape = some_list(d)
    grow = d.flag()
    changed = ops.TensorListSetItem(
        input_handle=items,
        index=counter(d, 0, length + 2 if grow else length - 1),
        item=d.tensor(dtype, shape),
        resize_if_index_out_of_bounds=grow,
    )
    return stacked(changed, dtype), stacked(items, dtype)


@cases()
def push_pop_and_resize(d):
    items, dtype, _, shape = some_list(d)
    known = tf.constant(shape, tf.int32)
    if d.flag():
        items = ops.EmptyTensorList(element_shape=known, max_num_elements=-1, element_dtype=dtype)
    for _ in range(d.integer(1, 9)):
        items = ops.TensorListPushBack(input_handle=items, tensor=d.tensor(dtype, shape))
    items, last = ops.TensorListPopBack(
        input_handle=items, element_shape=known, element_dtype=dtype
    )
    items = ops.TensorListResize(input_handle=items, size=counter(d, 0, 8))
    return (
        last,
        stacked(items, dtype, known),
        ops.TensorListLength(input_handle=items),
        ops.TensorListElementShape(input_handle=items, shape_type=d.choice([tf.int32, tf.int64])),
    )


@cases()
def scatter_and_gather(d):
    items, dtype, length, shape = some_list(d)
    known = tf.constant(shape, tf.int32)
    into_existing = d.integer(0, 2) == 0
    # TensorFlow fills a gap past an existing list's end with float32 tensors, and then aborts.
    indices = d.rng.permutation(length + (1 if into_existing else 2))[: d.integer(1, length)]
    arguments = {
        "tensor": d.tensor(dtype, [len(indices), *shape]),
        "indices": d.input(indices, tf.int32),
    }
    if into_existing:
        items = ops.TensorListScatterIntoExistingList(input_handle=items, **arguments)
    elif d.flag():
        items = ops.TensorListScatter(**arguments, element_shape=known)
    else:
        count = d.choice([-1, length + 3])
        items = ops.TensorListScatterV2(**arguments, element_shape=known, num_elements=count)
    wanted = d.tensor(tf.int32, [d.integer(0, 4)], 0, int(indices.max()))
    common = {"input_handle": items, "element_shape": known, "element_dtype": dtype}
    return (
        ops.TensorListGather(indices=wanted, **common),
        ops.TensorListGetItem(index=counter(d, 0, int(indices.max())), **common),
        stacked(items, dtype),
    )


@cases()
def split_and_concat(d):
    dtype, shape = d.dtype(ALL), d.shape(max_rank=2)
    lengths = [d.integer(0, 3) for _ in range(d.integer(1, 4))]
    items = ops.TensorListSplit(
        tensor=d.tensor(dtype, [sum(lengths), *shape]),
        element_shape=tf.constant([-1, *shape], tf.int32),
        lengths=d.input(lengths, tf.int64),
    )
    if d.flag():
        return ops.TensorListConcat(input_handle=items, element_dtype=dtype)
    return ops.TensorListConcatV2(
        input_handle=ops.TensorListResize(input_handle=items, size=len(lengths) + 1),
        element_shape=-1,
        leading_dims=tf.constant([*lengths, 2], tf.int64),
        element_dtype=dtype,
    )


@cases()
def map_over_rows(d):
    rows = d.input(d.values(tf.float32, d.shape(min_rank=1, max_rank=3)), form="full")
    with v1_or_v2_control_flow(d):
        return tf.map_fn(
            lambda row: (row * 2, tf.size(row)), rows, fn_output_signature=(tf.float32, tf.int32)
        )


@cases()
def array_that_grows_in_a_loop(d):
    x, limit = d.tensor(tf.float32, [6, d.size()]), counter(d, 1, 6)
    with v1_or_v2_control_flow(d):
        array = tf.TensorArray(tf.float32, 0, dynamic_size=True, infer_shape=False)
        _, array = tf.while_loop(
            lambda i, array: i < limit, lambda i, array: (i + 1, array.write(i, x[:i])), [0, array]
        )
        return array.concat(), array.size()


@cases()
def array_split_and_read(d):
    x = d.input(d.values(tf.float32, [5, d.size()]), form="full")
    with v1_or_v2_control_flow(d):
        array = tf.TensorArray(tf.float32, 3, infer_shape=False, clear_after_read=False)
        array = array.split(x, [2, 0, 3])
        return array.read(counter(d, 0, 2)), array.gather([0, 0])


@cases()
def array_closed_after_a_read(d):
    handle, flow = ops.TensorArrayV3(size=1, dtype=tf.float32)
    value = d.tensor(tf.float32, d.shape())
    flow = ops.TensorArrayWriteV3(handle=handle, index=0, value=value, flow_in=flow)
    item = ops.TensorArrayReadV3(handle=handle, index=0, flow_in=flow, dtype=tf.float32)
    with tf.control_dependencies([item]):
        close = ops.TensorArrayCloseV3(handle=handle)
    with tf.control_dependencies([close]):
        return tf.identity(item)


@cases()
def array_written_twice_from_one_flow(d):
    first, second = (d.tensor(tf.float32, [3]) for _ in range(2))
    handle, flow = ops.TensorArrayV3(size=2, dtype=tf.float32)
    with tf.control_dependencies(
        [ops.TensorArrayWriteV3(handle=handle, index=0, value=first, flow_in=flow)]
    ):
        flow = ops.TensorArrayWriteV3(handle=handle, index=1, value=second, flow_in=flow)
    return ops.TensorArrayGatherV3(handle=handle, indices=[0, 1], flow_in=flow, dtype=tf.float32)
