"""MatMul, BatchMatMul and Einsum."""

import tensorflow as tf

from ..draw import INDICES, INEXACT
from . import cases
from .conv import weights

TYPES = (*INEXACT, *INDICES)


def matrix_shapes(d):
    """Two shapes that multiply, and whether each is transposed."""
    m, k, n = d.size(), d.size(), d.size()
    flips = d.flag(), d.flag()
    return (
        [m, k][:: -1 if flips[0] else 1],
        [k, n][:: -1 if flips[1] else 1],
        flips,
    )


@cases("MatMul")
def matrices(d, op):
    dtype = d.dtype((*TYPES, tf.int16))
    a, b, flips = matrix_shapes(d)
    return op(
        a=d.tensor(dtype, a), b=weights(d, dtype, b), transpose_a=flips[0], transpose_b=flips[1]
    )


@cases("BatchMatMul", "BatchMatMulV2", "BatchMatMulV3")
def batches(d, op):
    types = [d.dtype(TYPES)] * 3
    if d.name == "BatchMatMulV3" and d.flag():
        types = [d.choice([tf.int8, tf.uint8]), d.choice([tf.int8, tf.uint8]), tf.int32]
    a, b, flips = matrix_shapes(d)
    leading = d.broadcast_shapes(max_rank=3, limit=30)
    if d.name == "BatchMatMul":
        leading[1] = leading[0]
    return op(
        x=d.tensor(types[0], leading[0] + a),
        y=weights(d, types[1], leading[1] + b),
        adj_x=flips[0],
        adj_y=flips[1],
        **({"Tout": types[2]} if d.name == "BatchMatMulV3" else {}),
    )


@cases("Einsum")
def einsum(d, op):
    dtype = d.dtype(TYPES)
    sizes = dict(zip("abcdE", d.shape(rank=5, limit=2000), strict=True))
    batch = d.shape(max_rank=2, limit=12) if d.chance(0.4) else None

    def with_ellipsis(labels):
        at = d.integer(0, len(labels))
        return [*labels[:at], "...", *labels[at:]]

    terms, inputs = [], []
    for _ in range(1 if d.chance(0.2) else 2):
        labels = list(d.rng.choice(list(sizes), d.integer(0, 4), replace=d.chance(0.15)))
        if batch is not None and d.chance(0.8):
            labels = with_ellipsis(labels)
        parts = [d.broadcastable(batch) if label == "..." else [sizes[label]] for label in labels]
        terms.append("".join(labels))
        inputs.append(d.tensor(dtype, [size for part in parts for size in part]))
    used = [label for label in sizes if label in "".join(terms)]
    output = [label for label in d.rng.permutation(used) if d.chance(0.65)]
    if "..." in "".join(terms):
        output = with_ellipsis(output)
    return op(inputs=inputs, equation=f"{','.join(terms)}->{''.join(output)}")


@cases()
def compressed_weights(d):
    """Both formats hold these weights exactly: multiples of 1/64, up to 127/64 in each channel."""
    d.export_flags = ["--weights", d.choice(["fp16", "int8"])]
    k, n = d.integer(32, 70), d.integer(2, 40)
    quantized = d.values(tf.int8, [k, n], -127, 127)
    quantized[0] = 127
    x = d.input(d.values(tf.float32, [d.size(empty=False), k]), form="full")
    return tf.matmul(x, tf.constant(quantized / 64, tf.float32))
