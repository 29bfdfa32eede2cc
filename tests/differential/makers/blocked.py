"""Numeric ops at sizes that span several of their kernels' blocks, vectors and groups of lines."""

import numpy as np
import tensorflow as tf

from . import cases
from .linalg import matrices, real, spread_values, with_eigenvalues

ops = tf.raw_ops


@cases()
def solvers(d):
    dtype, size = real(d), d.integer(33, 70)
    a = d.input(matrices(d, [], size, size), dtype)
    definite = d.input(with_eigenvalues(d, spread_values(d, [], size)), dtype)
    rhs = d.tensor(dtype, [size, d.choice([1, 3, 20])])
    triangle = d.values(dtype, [size, size]) / size + 2 * np.eye(size)
    return (
        ops.MatrixSolve(matrix=a, rhs=rhs, adjoint=d.flag()),
        ops.Lu(input=a),
        ops.Cholesky(input=definite),
        ops.MatrixTriangularSolve(
            matrix=d.input(triangle, dtype), rhs=rhs, lower=d.flag(), adjoint=d.flag()
        ),
        ops.SelfAdjointEigV2(input=definite, compute_v=False).e,
    )


@cases()
def reflections(d):
    dtype = real(d)
    rows, columns = d.rng.permutation([d.integer(17, 40), d.choice([35, 50, 150])])
    a = d.input(matrices(d, [], rows, columns), dtype)
    rhs = d.tensor(dtype, [rows, 17])
    return (
        ops.Qr(input=a, full_matrices=d.flag()),
        ops.MatrixSolveLs(matrix=a, rhs=rhs, l2_regularizer=0.0, fast=d.flag()),
    )


@cases()
def transforms(d):
    """Each radix, primes too large for one, and lengths so long that they go one line at a time."""
    length = d.choice([400, 509, 2 * 101, 3 * 7 * 11, 13 * 25, 9000])
    lines = 2 if length > 1000 else d.integer(1, 11)
    z = d.input(d.values(tf.complex64, [lines, length]), form="full")
    x = d.input(d.values(tf.float32, [d.integer(17, 24), d.integer(17, 24)]), form="full")
    spectrum = ops.RFFT2D(input=x, fft_length=x.shape.as_list())
    return (
        d.choice([ops.FFT, ops.IFFT, ops.FFT2D])(input=z),
        spectrum,
        ops.IRFFT2D(input=spectrum, fft_length=x.shape.as_list()),
    )


@cases()
def resampling(d):
    """Each axis may shrink or grow."""
    channels = d.choice([1, 3, 4, 6, 19, 37])
    x = d.tensor(d.choice([tf.float32, tf.uint8]), [2, d.integer(6, 20), 11, channels], 0, 255)
    size = [d.integer(2, 40), d.integer(2, 25)]
    return (
        ops.ResizeBicubic(images=x, size=size, half_pixel_centers=d.flag()),
        ops.ResizeArea(images=x, size=size),
        tf.image.resize(x, size, "lanczos5", antialias=True),
    )


@cases()
def many_channels(d):
    shape = [2, 5, 6, d.integer(65, 140)]
    x = d.tensor(tf.float32, shape, ties=True)
    window = {"ksize": [1, 3, 3, 1], "strides": [1, 2, 2, 1], "padding": "SAME"}
    pooled, indices = ops.MaxPoolWithArgmax(input=x, include_batch_in_index=d.flag(), **window)
    normalised = ops.LRN(input=x, depth_radius=3, beta=0.6)
    gradient = d.tensor(tf.float32, shape)
    dilation = {"filter": d.tensor(tf.float32, [2, 3, shape[-1]]), "out_backprop": gradient}
    return (
        pooled,
        indices,
        ops.MaxPoolGrad(orig_input=x, orig_output=pooled, grad=pooled, **window),
        ops.LRNGrad(
            input_grads=gradient, input_image=x, output_image=normalised, depth_radius=3, beta=0.6
        ),
        ops.Dilation2DBackpropInput(
            input=x, strides=[1] * 4, rates=[1] * 4, padding="SAME", **dilation
        ),
    )


@cases()
def many_patches(d):
    x = d.input(d.values(tf.float64, [2, 21, 20, 3]), form="full")
    kernel = d.tensor(tf.float64, [3, 2, 3, d.integer(2, 9)])
    window = {"strides": [1] * 4, "padding": d.choice(["SAME", "VALID"])}
    y = ops.Conv2D(input=x, filter=kernel, **window)
    return (
        ops.Conv2DBackpropInput(input_sizes=tf.shape(x), filter=kernel, out_backprop=y, **window),
        ops.Conv2DBackpropFilter(input=x, filter_sizes=tf.shape(kernel), out_backprop=y, **window),
        ops.Softmax(logits=tf.reshape(y, [2, -1])),
        ops.LogSoftmax(logits=y),
    )
