"""Fourier transforms and audio features."""

from collections.abc import Callable
from typing import Any

from . import sweep, tf
from .operands import complexes, floats


def stft(_: object, samples: Any, window: int, step: int, length: int) -> Any:
    return tf.signal.stft(samples, window, step, length)


def magnitudes(op: Callable[..., Any], samples: Any, length: list[int]) -> Any:
    """An output cannot be complex128."""
    return tf.abs(op(samples, length, "complex128"))


for length in 512, 400, 1000, 509:
    sweep("FFT IFFT", complexes(64, length))
    sweep("RFFT", floats(100, length), [length])
    sweep("IRFFT", complexes(100, length // 2 + 1), [length])
sweep("FFT", complexes(65536))
sweep("RFFT", floats(1, 512), [512])
sweep("RFFT", floats(100, 400, dtype="float64"), [400], build=magnitudes)
sweep("FFT2D IFFT2D", complexes(256, 256))
sweep("FFT3D IFFT3D", complexes(32, 32, 32))
sweep("RFFT2D", floats(224, 224), [224, 224])
sweep("IRFFT2D", complexes(256, 129), [256, 256])
sweep("RFFT3D", floats(32, 32, 32), [32, 32, 32])
sweep("IRFFT3D", complexes(32, 32, 17), [32, 32, 32])
for length in 400, 512:
    sweep("RFFT", floats(1, 48000), 400, 160, length, build=stft)
sweep("AudioSpectrogram", floats(16000, 1, low=-1, high=1), 480, 160)
sweep("Mfcc", floats(1, 98, 257, low=0), 16000)
