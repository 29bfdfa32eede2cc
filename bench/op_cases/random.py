"""Random numbers. Each op has a seed, so its first results are TensorFlow's."""

from collections.abc import Callable
from typing import Any

from . import sweep
from .operands import floats, given, variable

SHAPE, FEW = [64, 1024], [8192]
PHILOX = 1
SEEDS: dict[str, Any] = {"seed": 1, "seed2": 2}
seed = given([1, 2], "int32")
stream = given([1], "uint64"), given([2, 0], "uint64"), PHILOX


def from_a_generator(op: Callable[..., Any], *operands: Any) -> Any:
    return op(variable(3, value=2, dtype="int64").handle, PHILOX, *operands)


for dtype in "float32", "float64":
    sweep("RandomStandardNormal RandomUniform TruncatedNormal", SHAPE, dtype, **SEEDS)
sweep("RandomUniformInt", SHAPE, 0, 1000, **SEEDS)
sweep("StatelessRandomNormal StatelessRandomUniform StatelessTruncatedNormal", SHAPE, seed)
sweep("StatelessRandomUniformFullInt", SHAPE, seed)
sweep("StatelessRandomUniformInt", SHAPE, seed, 0, 1000)
sweep(
    """StatelessRandomNormalV2 StatelessRandomUniformFullIntV2 StatelessRandomUniformV2
    StatelessTruncatedNormalV2""",
    SHAPE,
    *stream,
)
sweep("StatelessRandomUniformIntV2", SHAPE, *stream, 0, 1000)
sweep(
    "StatefulStandardNormalV2 StatefulTruncatedNormal StatefulUniform StatefulUniformFullInt",
    SHAPE,
    build=from_a_generator,
)
sweep("StatefulUniformInt", SHAPE, 0, 1000, build=from_a_generator)

for logits, samples in (floats(4, 50_000), 1), (floats(16, 100), 1000):
    sweep("Multinomial", logits, samples, **SEEDS)
    sweep("StatelessMultinomial", logits, samples, seed)
for values in floats(100_000), floats(4096, 64):
    sweep("RandomShuffle", values, **SEEDS)
    sweep("StatelessShuffle", values, *stream)

rates = floats(*FEW, low=0.2, high=20)
sweep("RandomGamma RandomPoissonV2", [1], rates, **SEEDS)
sweep("StatelessRandomGammaV2", FEW, seed, rates)
sweep("StatelessRandomGammaV3", FEW, *stream, rates)
sweep("StatelessRandomPoisson", FEW, seed, rates, "int32")
