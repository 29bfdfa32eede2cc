"""That the optimiser does fuse. tests/differential checks that what it makes is right."""

import json

import numpy as np
import pytest
import tensorflow as tf


def weights(*shape):
    """A filter has both signs, as trained ones do."""
    low = -1.5 if len(shape) > 2 else 0.5
    return tf.constant(np.random.default_rng(0).uniform(low, 1.5, shape), tf.float32)


def batch_norm(x, data_format="NHWC"):
    return tf.raw_ops.FusedBatchNormV3(
        x=x,
        **{name: weights(8) for name in ("scale", "offset", "mean", "variance")},
        data_format=data_format,
        is_training=False,
    ).y


def residual_block(x):
    padded = tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]])
    y = tf.nn.depthwise_conv2d(padded, weights(3, 3, 8, 1), [1] * 4, "VALID")
    y = tf.nn.conv2d(tf.nn.relu6(batch_norm(y)), weights(1, 1, 8, 8), 1, "SAME")
    return tf.nn.relu(x + batch_norm(y))


def decomposed_batch_norm(x):
    y = tf.nn.conv2d(x, weights(3, 3, 8, 8), 1, "SAME")
    return tf.minimum(tf.maximum((y - weights(8)) / weights(1, 8) * 2 + weights(8), -1), 1)


def padded_pool(x):
    return tf.nn.max_pool2d(tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]]), 3, 2, "VALID")


def channels_first(x):
    x = tf.transpose(x, [0, 3, 1, 2])
    y = tf.nn.conv2d(x, weights(3, 3, 8, 8), 1, "SAME", "NCHW")
    y = tf.nn.relu(batch_norm(tf.nn.bias_add(y, weights(8), "NCHW"), "NCHW") + x)
    y = tf.nn.max_pool2d(tf.concat([y, tf.sigmoid(y)], 1), 2, 2, "SAME", "NCHW")
    return tf.reduce_mean(y, [2, 3])


def atrous(x):
    return tf.nn.relu(tf.nn.atrous_conv2d(x, weights(3, 3, 8, 8), 2, "SAME"))


def causal_conv_1d(x):
    y = tf.nn.convolution(tf.pad(x, [[0, 0], [4, 0], [0, 0]]), weights(3, 8, 8), dilations=2)
    return tf.nn.relu(y + weights(8))


def transposed(x):
    y = tf.nn.conv2d_transpose(x, weights(4, 4, 8, 8), [1, 18, 18, 8], 2)
    return tf.nn.relu(batch_norm(y))


def dense_einsum(x):
    return tf.nn.relu(tf.einsum("abc,cd->abd", x, weights(8, 5)) + weights(5))


def swish_after_conv(x):
    return tf.nn.silu(tf.nn.conv2d(x, weights(1, 1, 8, 8), 1, "SAME") + weights(8))


def gelu_after_dense(x):
    return tf.nn.gelu(tf.matmul(x, weights(8, 64)) + weights(64))


def strided_reader(x):
    y = tf.nn.relu(tf.nn.conv2d(x, weights(3, 3, 8, 8), 1, "SAME") + x)
    return tf.nn.conv2d(y, weights(1, 1, 8, 4), 2, "VALID")


def attention_scores(x):
    return tf.einsum("bhqd,bhkd->bhqk", x, x)


def leaky_norm(x):
    y = x * weights(8) + weights(8)
    return tf.where(y < 0, weights(8) * y, y)


def layer_norm_as_batch_norm(x):
    rows = tf.reshape(x, [1, 9, 8, 1])
    y = tf.compat.v1.nn.fused_batch_norm(rows, tf.ones(9), tf.zeros(9), data_format="NCHW")[0]
    return tf.reshape(y, x.shape) * weights(8) + weights(8)


def conv(x, kernel=None):
    return tf.nn.conv2d(x, weights(3, 3, 8, 8) if kernel is None else kernel, 1, "SAME")


def classes_of_pixels(x):
    return tf.argmax(conv(tf.nn.relu(conv(x) + weights(8))) + weights(8), -1)


def instance_norm(x):
    y = conv(x)
    mean, variance = tf.nn.moments(y, [1, 2], keepdims=True)
    return (y - mean) / tf.sqrt(variance + 1e-5)


def leaky_select(x):
    y = conv(x)
    return tf.where(y < 0, y * weights(8), y)


def root_of_conv(x):
    return tf.sqrt(tf.nn.relu(conv(x)))


def counting_filter(x):
    return conv(x, tf.ones([3, 3, 8, 8])) / 9


def floor_of_mean(x):
    return tf.floor(counting_filter(x))


def peaks(x):
    y = conv(conv(x))
    return tf.equal(y, tf.nn.max_pool2d(y, 3, 1, "SAME"))


IMAGE, FREE_IMAGE, SEQUENCE = [1, 9, 9, 8], [None, None, None, 8], [1, 9, 8]
EXPECTED = [
    (residual_block, IMAGE, "ConvChain"),
    (residual_block, FREE_IMAGE, "ConvChain"),
    (decomposed_batch_norm, IMAGE, "WinogradConv"),
    (decomposed_batch_norm, None, "WinogradConv"),
    (padded_pool, FREE_IMAGE, "MaxPool"),
    (channels_first, FREE_IMAGE, "WinogradConv Sigmoid Concat MaxPool Mean"),
    (atrous, IMAGE, "WinogradConv"),
    (causal_conv_1d, SEQUENCE, "WinogradConv"),
    (transposed, IMAGE, "PackedMatMul SumPatches"),
    (dense_einsum, SEQUENCE, "PackedMatMul"),
    (swish_after_conv, IMAGE, "PackedConv"),
    (gelu_after_dense, SEQUENCE, "ActivatedMatMul"),
    (strided_reader, IMAGE, "AvgPool PackedConv PackedConv"),
    (attention_scores, FREE_IMAGE, "BatchedMatMul"),
    (leaky_norm, FREE_IMAGE, "Formula Formula"),
    (layer_norm_as_batch_norm, SEQUENCE, "LayerNorm"),
    # Where rounding would show, and where it would not.
    (classes_of_pixels, IMAGE, "WinogradConv PackedConv ArgMax"),
    (instance_norm, IMAGE, "WinogradConv Mean Sub SquaredDifference Mean Add Sqrt RealDiv"),
    (leaky_select, FREE_IMAGE, "WinogradConv Formula"),
    (root_of_conv, IMAGE, "PackedConv Sqrt"),
    (counting_filter, IMAGE, "PackedConv"),
    (floor_of_mean, IMAGE, "PackedConv Mul Floor"),
    (peaks, IMAGE, "PackedConv PackedConv MaxPool Equal"),
]


@pytest.mark.parametrize(("build", "shape", "kernels"), EXPECTED)
def test_a_pattern_compiles_to_the_expected_kernels(forge, tmp_path, build, shape, kernels):
    with tf.Graph().as_default() as graph:
        tf.identity(build(tf.compat.v1.placeholder(tf.float32, shape, "x")), "y")
    model, feed = tmp_path / "model.pb", tmp_path / "x.npy"
    model.write_bytes(graph.as_graph_def().SerializeToString())
    np.save(feed, np.ones(SEQUENCE if shape == SEQUENCE else IMAGE, np.float32))
    result = forge.json(
        "bench", "--graph", model, f"--feed=x={feed}", "--output=y", "--runs=1", "--profile"
    )
    assert [step["kernel"].partition(".")[0] for step in result["steps"]] == kernels.split()


def test_optimizing_for_size_gives_less_code_and_the_same_results(forge, tmp_path):
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(tf.float32, [1, 24, 24, 8], "x")
        tf.identity(decomposed_batch_norm(residual_block(x) / 100), "y")
    model = tmp_path / "model.pb"
    model.write_bytes(graph.as_graph_def().SerializeToString())
    code = {}
    for goal in ("speed", "size"):
        flags = ["--graph", model, "--optimize", goal]
        forge("verify", *flags)
        forge("build", *flags, "--target", "ios-arm64", "--out", tmp_path / goal)
        manifest = json.loads((tmp_path / goal / "ios-arm64" / "manifest.json").read_text())
        code[goal] = manifest["sizes"]["code"]
    assert code["size"] < 0.8 * code["speed"]
