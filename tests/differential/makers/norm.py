"""Biases and normalisations."""

import tensorflow as tf

from ..draw import FLOATS, NUMBERS
from . import cases


@cases("BiasAdd", "BiasAddV1")
def bias(d, op):
    dtype, shape = d.dtype(NUMBERS), d.shape(2, 5)
    channels_first = d.name == "BiasAdd" and d.flag()
    return op(
        value=d.tensor(dtype, shape, special=True),
        bias=d.tensor(dtype, [shape[1 if channels_first else -1]]),
        **({"data_format": "NCHW"} if channels_first else {}),
    )


@cases("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
def batch_norm(d, op):
    formats = ["NHWC", "NCHW"] + ["NDHWC", "NCDHW"] * (d.name == "FusedBatchNormV3")
    data_format, training = d.choice(formats), d.flag()
    shape = d.shape(rank=len(data_format), empty=False)
    channels = [shape[data_format.index("C")]]
    factor = d.choice([1.0, d.real(0.1, 0.9)])
    statistics = [0] if training and factor == 1 and d.flag() else channels
    outputs = op(
        x=d.tensor(d.dtype((tf.float32, tf.float16, tf.bfloat16)), shape),
        scale=d.tensor(tf.float32, channels),
        offset=d.tensor(tf.float32, channels),
        mean=d.tensor(tf.float32, statistics),
        variance=d.tensor(tf.float32, statistics, 0.1, 3),
        epsilon=d.choice([1e-4, 1e-3, 0.1]),
        exponential_avg_factor=factor,
        data_format=data_format,
        is_training=training,
    )
    # Outside training, TensorFlow leaves the reserved outputs unset.
    return list(outputs[: 5 if training else 3])


@cases("BatchNormWithGlobalNormalization")
def global_batch_norm(d, op):
    d.old_version(8)
    # With no channels, TensorFlow divides by zero.
    dtype, shape = d.dtype(FLOATS), [*d.shape(rank=3, limit=200), d.size(empty=False)]
    return op(
        t=d.tensor(dtype, shape),
        m=d.tensor(dtype, shape[-1:]),
        v=d.tensor(dtype, shape[-1:], 0.1, 3),
        beta=d.tensor(dtype, shape[-1:]),
        gamma=d.tensor(dtype, shape[-1:]),
        variance_epsilon=d.real(1e-4, 0.1),
        scale_after_normalization=d.flag(),
    )


@cases("LRN")
def local_response(d, op):
    return op(
        input=d.tensor(d.dtype((tf.float32, tf.float16)), d.shape(rank=4, empty=False)),
        depth_radius=d.integer(0, 6),
        bias=d.real(0.5, 2),
        alpha=d.real(1e-4, 1),
        beta=d.choice([0.5, 0.75, 1.0, d.real(0.1, 1.5)]),
    )


@cases()
def channels_first_bias_of_unknown_rank(d):
    shape = d.shape(2, 5)
    x = d.input(d.values(tf.float32, shape), form="unknown")
    return tf.raw_ops.BiasAdd(value=x, bias=d.tensor(tf.float32, [shape[1]]), data_format="NCHW")
