"""FFTs, audio and random numbers."""

import numpy as np
import tensorflow as tf
from flatbuffers import flexbuffers

from ..writer import options
from . import converted, written


@converted("RFFT2D")
def real_fft(d):
    lengths = [2 ** d.integer(0, 4), 2 ** d.integer(1, 5)]
    x = d.tensor(tf.float32, [*d.shape(0, 2, limit=6), d.size(), d.size()])
    return tf.raw_ops.RFFT2D(input=x, fft_length=lengths)


@written("AudioSpectrogram")
def spectrogram(d, m):
    settings = {
        "window_size": d.integer(4, 70),
        "stride": d.integer(1, 30),
        "magnitude_squared": d.flag(),
    }
    samples = m.input(d.constant([d.integer(80, 300), d.integer(1, 2)]))
    return m.op(d.name, [samples], table=flexbuffers.Dumps(settings))


@written("Mfcc")
def mfcc(d, m):
    settings = {
        "upper_frequency_limit": d.real(3000, 7000),
        "lower_frequency_limit": d.real(20, 100),
        "filterbank_channel_count": d.integer(20, 40),
        "dct_coefficient_count": d.integer(5, 20),
    }
    inputs = [m.input(d.constant([1, d.size(), 257], 0.1, 9)), m.constant([16000], np.int32)]
    return m.op(d.name, inputs, table=flexbuffers.Dumps(settings))


@converted("RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL", "MULTINOMIAL")
def random(d):
    seeds = {"seed": d.integer(1, 2**31), "seed2": d.integer(0, 2**31)}
    if d.name == "MULTINOMIAL":
        logits = d.tensor(tf.float32, d.shape(rank=2))
        return tf.raw_ops.Multinomial(logits=logits, num_samples=d.size(), **seeds)
    op = tf.raw_ops.RandomUniform if "UNIFORM" in d.name else tf.raw_ops.RandomStandardNormal
    # LiteRT writes normal numbers in pairs, past the end of an odd number of them.
    return op(shape=d.input([*d.shape(0, 2), 2], tf.int32, form="full"), dtype=tf.float32, **seeds)


@written("STABLEHLO_RNG_BIT_GENERATOR")
def random_bits(d, m):
    algorithm = d.integer(0, 2)
    state = d.rng.integers(0, 2**63, 2 if algorithm == 2 else d.integer(2, 3), np.uint64)
    dtype = d.choice([np.uint32, np.int32, np.uint64, np.int64])
    outputs = [m.tensor(np.uint64, state.shape), m.tensor(dtype, d.shape())]
    table = options("StablehloRngBitGenerator", algorithm=algorithm)
    return m.op(d.name, [m.input(state)], outputs, table)
