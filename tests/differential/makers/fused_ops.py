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
        elif isinstance(value, str):
            attr.s = value.encode()
        elif isinstance(value, list) and isinstance(value[0], str):
            attr.list.s.extend(text.encode() for text in value)
        elif isinstance(value, list) and isinstance(value[0], tf.DType):
            attr.list.type.extend(dtype.as_datatype_enum for dtype in value)
        elif isinstance(value, list):
            attr.list.i.extend(value)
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


def conv_operands(d, multiplier=None):
    """An image, a filter and a bias, and the window's attributes."""
    channels = d.integer(1, 5)
    filters = multiplier or d.size(empty=False)
    image = [d.integer(1, 2), d.integer(3, 8), d.integer(3, 8), channels]
    shapes = [image, [3, 3, channels, filters], [channels * multiplier if multiplier else filters]]
    stride = d.integer(1, 2)
    window = {"strides": [1, stride, stride, 1], "padding": d.choice(["SAME", "VALID"])}
    return [d.tensor(tf.float32, shape) for shape in shapes], window


@cases()
def fused_conv(d):
    inputs, window = conv_operands(d)
    steps = ["BiasAdd", *d.choice([[], ["Relu"], ["Relu6"], ["Elu"]])]
    operands = {"T": tf.float32, "TArgs": [tf.float32], "num_host_args": 0}
    return raw_node("_FusedConv2D", inputs, 1, num_args=1, fused_ops=steps, **operands, **window)


@cases()
def fused_depthwise_conv(d):
    """Only oneDNN has a kernel for it, so the reference is the unfused ops."""
    (x, kernel, bias), window = conv_operands(d, multiplier=d.integer(1, 2))
    d.reference = [tf.nn.relu6(tf.nn.depthwise_conv2d(x, kernel, **window) + bias)]
    attributes = {"T": tf.float32, "num_args": 1, "fused_ops": ["BiasAdd", "Relu6"], **window}
    return raw_node("_FusedDepthwiseConv2dNative", [x, kernel, bias], 1, **attributes)


@cases()
def fused_matmul(d):
    k, n = d.size(empty=False), d.size(empty=False)
    inputs = [d.tensor(tf.float32, shape) for shape in ([3, k], [k, n], [n])]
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
