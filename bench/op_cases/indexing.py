"""Gathers, scatters, searches and sets."""

from . import sweep
from .operands import MATRIX, ascending, bools, coordinates, distinct, floats, ints, numbers, words

matrix = floats(*MATRIX)
COUNT = 100_000

sweep("Gather", floats(10_000, 128), ints(2048, high=10_000))
for dtype in "float32", "int64", "uint8":
    sweep("GatherV2", numbers(10_000, dtype=dtype), ints(COUNT, high=10_000), 0)
sweep("GatherV2", floats(10_000, 4), ints(COUNT, high=10_000, dtype="int64"), 0)
sweep("GatherV2", floats(10_000, 16), ints(16_384, high=10_000), 0)
sweep("GatherV2", matrix, ints(512, high=1024), 1)
sweep("GatherV2", matrix, ints(256, 256, high=1024), 1, batch_dims=1)
sweep("GatherV2", floats(COUNT, 3), [2, 1, 0], 1)
sweep("GatherV2", floats(44, 44, 24, 2), 1, 3)
sweep("GatherV2", words(10_000), ints(10_000, high=10_000), 0)
sweep("GatherNd", matrix, coordinates(COUNT, *MATRIX))
sweep("GatherNd", floats(128, 128, 16), coordinates(16_000, 128, 128))
sweep("OneHot", ints(256, high=1000), 1000, 1.0, 0.0)
sweep("OneHot", ints(65536, high=4), 4, 1.0, 0.0)
sweep("OneHot", ints(256, high=1000), 1000, 1.0, 0.0, axis=0)

SCATTERS = "TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub TensorScatterUpdate"
sweep(f"{SCATTERS} ScatterNdNonAliasingAdd", matrix, coordinates(20_000, *MATRIX), floats(20_000))
sweep(SCATTERS, floats(4096, 64), coordinates(2048, 4096), floats(2048, 64))
sweep("ScatterNd", coordinates(20_000, *MATRIX), floats(20_000), MATRIX)
sweep("ScatterNd", coordinates(2048, 4096), floats(2048, 64), [4096, 64])
sweep("SparseToDense", coordinates(20_000, *MATRIX), MATRIX, floats(20_000), 0.0, False)
sweep("DynamicPartition", floats(COUNT), ints(COUNT, high=4), 4)
sweep("DynamicPartition", floats(4096, 64), ints(4096, high=4), 4)
sweep("DynamicStitch ParallelDynamicStitch", [distinct(4096, high=4096)], [floats(4096, 64)])
sweep("DynamicStitch", [distinct(COUNT, high=COUNT)], [floats(COUNT)])
sweep("InvertPermutation", distinct(COUNT, high=COUNT))

for share in 0.01, 0.5:
    sweep("Where", bools(256 * 1024, share=share))
    sweep("Where", bools(*MATRIX, share=share))
sweep("Where", ints(16, 128, 128, high=2))
sweep("LowerBound UpperBound", ascending(floats(4, 4096)), floats(4, 8192))

for high in 100, 10 * COUNT:
    sweep("Unique UniqueWithCounts", ints(COUNT, high=high))
    sweep("Unique", ints(COUNT, high=high, dtype="int64"))
    sweep("ListDiff", ints(COUNT, high=high), ints(min(high, COUNT) // 2, high=high))
sweep("Unique", floats(COUNT))
sweep("Unique", words(20_000))
sweep("ListDiff", words(20_000), words(5000))
sweep("UniqueV2 UniqueWithCountsV2", ints(20_000, 3, high=20), [0])
