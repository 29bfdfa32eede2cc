"""Records, sounds and pictures from their bytes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from . import sweep, tf
from .operands import Operand, word

ROWS = 256
train, io = tf.train, tf.io


def feature(rng: Generator, name: str) -> Any:
    if name == "embedding":
        return train.Feature(float_list=train.FloatList(value=rng.random(64)))
    numbers = rng.integers(0, 100_000, rng.integers(1, 20)).tolist()
    if name == "ids":
        return train.Feature(int64_list=train.Int64List(value=numbers))
    return train.Feature(bytes_list=train.BytesList(value=map(word, numbers)))


def features(rng: Generator) -> Any:
    return train.Features(feature={n: feature(rng, n) for n in ("embedding", "ids", "tags")})


def example(rng: Generator) -> Any:
    return train.Example(features=features(rng)).SerializeToString()


def sequence_example(rng: Generator) -> Any:
    steps = train.FeatureList(feature=[feature(rng, "embedding") for _ in range(20)])
    lists = train.FeatureLists(feature_list={"embedding": steps})
    return train.SequenceExample(context=features(rng), feature_lists=lists).SerializeToString()


def csv_line(rng: Generator) -> bytes:
    return b'%d,%.6f,"%s",,%.2f' % (rng.integers(10**6), rng.normal(), word(7), rng.normal())


def records(make: Callable[[Generator], Any], count: int = ROWS) -> Operand:
    return Operand("string", (count,), lambda rng: [make(rng) for _ in range(count)], make.__name__)


def examples(_: object, serialized: Any) -> Any:
    schema = {
        "embedding": io.FixedLenFeature([64], tf.float32),
        "ids": io.VarLenFeature(tf.int64),
        "tags": io.RaggedFeature(tf.string),
    }
    return tf.nest.flatten(io.parse_example(serialized, schema), expand_composites=True)


def sequences(_: object, serialized: Any) -> Any:
    context = {"ids": io.VarLenFeature(tf.int64)}
    lists = {"embedding": io.FixedLenSequenceFeature([64], tf.float32)}
    parsed = io.parse_sequence_example(serialized, context, lists)
    return tf.nest.flatten(parsed, expand_composites=True)


def kilobyte(rng: Generator) -> bytes:
    return rng.bytes(1024)


sweep("ParseExampleV2", records(example), build=examples)
sweep("ParseSequenceExampleV2", records(sequence_example, 32), build=sequences)
sweep("DecodeCSV", records(csv_line, 4096), [[0], [0.0], [""], [1.0], [0.0]])
sweep("DecodeRaw", records(kilobyte), "uint8")
sweep("DecodeRaw", records(kilobyte), "int32", little_endian=False)
sweep("DecodePaddedRaw", records(kilobyte), 2048, "int16")


def picture(rng: Generator) -> Any:
    """Smooth, with some noise, so that it compresses as a photo does."""
    y, x, channel = np.ogrid[:480, :640, :3]
    waves = np.sin(x / 40 + channel) * np.cos(y / 25)
    return (128 + 100 * waves + rng.normal(0, 4, waves.shape)).astype(np.uint8)


def jpeg(rng: Generator) -> Any:
    return io.encode_jpeg(picture(rng)).numpy()


def png(rng: Generator) -> Any:
    return io.encode_png(picture(rng)).numpy()


def bmp(rng: Generator) -> Any:
    pixels = picture(rng).tobytes()
    header = np.array([54 + len(pixels), 0, 54, 40, 640, 480, 1 + (24 << 16), *[0] * 6], "<u4")
    return b"BM" + header.tobytes() + pixels


def wav(rng: Generator) -> Any:
    return tf.audio.encode_wav(rng.uniform(-1, 1, (160_000, 1)).astype("f"), 16000).numpy()


def file(make: Callable[[Generator], Any]) -> Operand:
    return Operand("string", (), make, make.__name__)


sweep("DecodeJpeg DecodeImage ExtractJpegShape", file(jpeg))
sweep("DecodeAndCropJpeg", file(jpeg), [100, 100, 224, 224])
sweep("DecodePng", file(png))
sweep("DecodeBmp", file(bmp))
sweep("DecodeWav", file(wav))
