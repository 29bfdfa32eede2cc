"""Ops that TensorFlow's own optimisers write, and float16 chains whose rounding matters."""

import tensorflow as tf

from ..draw import ALL
from . import cases


def raw_node(op, inputs, output_count, **attributes):
    """An op that tf.raw_ops hides. Its outputs have the first input's type."""
    values = {}
    for name, value in attributes.items():
        attr = values[name] = tf.compat.v1.AttrValue()
        if isinstance(value, tf.DType):
            attr.type = value.as_datatype_enum
        elif isinstance(value, list):
            attr.list.s.extend(text.encode() for text in value)
        else:
            attr.i = value
    graph = tf.compat.v1.get_default_graph()
    types = [inputs[0].dtype] * output_count
    return graph.create_op(op, inputs, types, name="node", attrs=values).outputs


@cases("FusedPadConv2D", "FusedResizeAndPadConv2D")
def pad_and_convolve(d, op):
    """One image: from the second on, TensorFlow's kernel disagrees with its own unfused ops."""
    channels = d.integer(1, 5)
    resize = {"size": [d.integer(4, 9), d.integer(4, 9)], "resize_align_corners": d.flag()}
    return op(
        input=d.tensor(tf.float32, [1, d.integer(4, 7), d.integer(4, 7), channels]),
        paddings=[[0, 0], [d.integer(0, 2), 1], [2, d.integer(0, 2)], [0, 0]],
        filter=d.tensor(tf.float32, [3, 3, channels, d.size(empty=False)]),
        mode=d.choice(["REFLECT", "SYMMETRIC"]),
        strides=[1, 1, 1, 1],
        padding=d.choice(["SAME", "VALID"]),
        **(resize if "Resize" in d.name else {}),
    )


@cases()
def fused_matmul(d):
    depth, width = d.size(empty=False), d.size(empty=False)
    inputs = [d.tensor(tf.float32, shape) for shape in ([3, depth], [depth, width], [width])]
    steps = ["BiasAdd", *d.choice([[], ["Relu"], ["Elu"], ["LeakyRelu"]])]
    return raw_node("_FusedMatMul", inputs, 1, T=tf.float32, num_args=1, fused_ops=steps)


@cases()
def unary_chain(d):
    x = d.tensor(tf.float32, d.shape())
    return raw_node("_UnaryOpsComposition", [x], 1, T=x.dtype, op_names=["Abs", "Sqrt", "Tanh"])


@cases("ConjugateTranspose")
def conjugate_transpose(d, op):
    shape = d.shape()
    return op(
        x=d.tensor(d.dtype([tf.complex64, *ALL]), shape),
        perm=d.index(d.rng.permutation(len(shape))),
    )


@cases()
def rounded_before_a_comparison(d):
    x = d.tensor(d.choice([tf.float16, tf.bfloat16]), [d.size(empty=False), 4]) * 0.1
    moved = tf.transpose(tf.transpose(x))
    return tf.equal(x, moved), tf.cast(tf.floor(x * 10), tf.int32)
