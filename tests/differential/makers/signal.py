"""FFTs and audio features."""

import struct

import numpy as np
import tensorflow as tf

from . import cases

# Powers of two, products of small primes, and lengths with a large prime factor.
LENGTHS = (1, 2, 3, 4, 6, 8, 15, 17, 34, 49, 64, 97, 143, 400, 512, 1009, 2048)


def in_all_ranks(*names):
    return [name + suffix for name in names for suffix in ["", "2D", "3D"]]


def lengths(d):
    rank = int(d.name[-2]) if d.name.endswith("D") else 1
    while True:
        chosen = [d.choice(LENGTHS) for _ in range(rank)]
        if np.prod(chosen) <= 5000:
            return chosen


def batch(d):
    return d.shape(max_rank=2, limit=10)


@cases(*in_all_ranks("FFT", "IFFT"))
def complex_fft(d, op):
    return op(input=d.tensor(tf.complex64, batch(d) + lengths(d)))


@cases(*in_all_ranks("RFFT", "IRFFT"))
def real_fft(d, op):
    asked, inverse = lengths(d), d.name.startswith("I")
    needed = [*asked[:-1], asked[-1] // 2 + 1] if inverse else asked
    shape = batch(d) + [size + d.choice([0, 0, 1, 3]) for size in needed]
    x = d.tensor(tf.complex64 if inverse else tf.float32, shape)
    return op(input=x, fft_length=d.index(asked, tf.int32))


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body


@cases()
def decode_wav(d):
    channels, rate = d.integer(1, 3), d.choice([8000, 16000, 44100])
    samples = d.values(tf.int16, [d.size(), channels], -32768, 32767)
    header = struct.pack("<HHIIHH", 1, channels, rate, 2 * channels * rate, 2 * channels, 16)
    chunks = [
        chunk(b"JUNK", bytes(28)) * d.flag(),
        chunk(b"fmt ", header + bytes(2) * d.flag()),
        chunk(b"LIST", b"x" * d.integer(0, 9)) * d.flag(),
        chunk(b"data", samples.tobytes()),
        chunk(b"id3 ", b"tags") * d.flag(),
    ]
    file = chunk(b"RIFF", b"WAVE" + b"".join(chunks))
    return tf.raw_ops.DecodeWav(
        contents=tf.constant(file) if d.chance(0.2) else d.file_input(file),
        desired_channels=d.choice([-1, 1, 2, 4]),
        desired_samples=d.choice([-1, d.size()]),
    )


@cases("AudioSpectrogram")
def spectrogram(d, op):
    window = d.choice([2, 5, 16, 100, 480, 512])
    audio = d.tensor(tf.float32, [d.integer(window - 1, 5 * window), d.integer(1, 3)], -1, 1)
    stride = d.integer(max(window // 4, 1), 2 * window)
    return op(input=audio, window_size=window, stride=stride, magnitude_squared=d.flag())


@cases("Mfcc")
def mfcc(d, op):
    shape = [d.integer(1, 2), d.size(), d.choice([2, 33, 129, 257, 513])]
    bands = d.choice([1, 13, 26, 40, 80])
    return op(
        spectrogram=d.tensor(tf.float32, shape, 0, d.choice([0, 1e-3, 1, 100])),
        sample_rate=d.input(d.choice([8000, 16000, 16000, 44100]), tf.int32),
        lower_frequency_limit=d.choice([0.0, 20.0, 125.0]),
        upper_frequency_limit=d.choice([3000.0, 4000.0, 7600.0, 8000.0]),
        filterbank_channel_count=bands,
        dct_coefficient_count=d.integer(1, bands),
    )
