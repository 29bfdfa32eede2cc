"""Reductions, scans, ranks, segments and histograms."""

from typing import Any

from . import sweep, tf
from .operands import FEATURES, MATRIX, PHOTO, ascending, bools, complexes, floats, ints, numbers

matrix = floats(*MATRIX)
COUNT = 100_000

for axes in [0], [1], [0, 1]:
    sweep("EuclideanNorm Max Mean Min Sum", matrix, axes)
    sweep("Prod", floats(*MATRIX, low=0.999, high=1.001), axes, tolerance=1e-3)
    sweep("All", bools(*MATRIX, share=1), axes)
    sweep("Any", bools(*MATRIX, share=0), axes)
    for dtype in "float64", "int32", "int64", "uint8":
        sweep("Max Sum", numbers(*MATRIX, dtype=dtype), axes)
sweep("Mean", numbers(*MATRIX, dtype="float16"), [1])
sweep("Mean", ints(*MATRIX), [1])
sweep("Sum", complexes(*MATRIX), [1])
for shape, axes in [
    (FEATURES, [1, 2]),
    (FEATURES, [3]),
    (PHOTO, [3]),
    (PHOTO, [1, 2]),
    ((64, 64, 64), [0, 2]),
    ((1, 3136, 8, 8), [1, 3]),
    ((16384, 4, 4), [1]),
]:
    sweep("Max Sum", floats(*shape, low=0), axes, tolerance=1e-3)
sweep("L2Loss", matrix)

for tensor, axis in (matrix, 0), (matrix, 1), (floats(16384, 21), 1), (ints(*MATRIX), 1):
    sweep("ArgMax ArgMin", tensor, axis)
    sweep("Cumsum", tensor, axis)
sweep("ArgMax", floats(COUNT), 0)
sweep("Cumsum", floats(COUNT), 0, exclusive=True, reverse=True)
for axis in 0, 1:
    sweep("Cumprod", floats(*MATRIX, low=0.9, high=1.1), axis)
    sweep("CumulativeLogsumexp", floats(64, 512), axis)


def sort(_: object, values: Any) -> Any:
    return tf.sort(values)


def argsort(_: object, values: Any) -> Any:
    return tf.argsort(values)


for k in 1, 5, 100:
    sweep("TopKV2", matrix, k)
for k in 40, 1000, COUNT // 2:
    sweep("TopKV2", floats(COUNT), k)
sweep("TopKV2", ascending(floats(COUNT)), 100)
sweep("TopKV2", floats(16384, 8), 2)
sweep("TopKV2", ints(*MATRIX), 10)
for tensor in floats(COUNT), floats(128, 512), floats(8192, 8), floats(COUNT, dtype="float64"):
    sweep("TopKV2", tensor, build=sort)
sweep("TopKV2", ints(COUNT, high=1000), build=argsort)
sweep("NthElement", matrix, 512)
sweep("NthElement", floats(16384, 9), 4)
sweep("InTopK InTopKV2", matrix, ints(256, high=1024), 500)

for shape in (COUNT,), (4096, 64):
    data, ids = floats(*shape, low=0.9, high=1.1), ints(shape[0], high=shape[0] // 16)
    sweep("SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum", data, ascending(ids))
    sweep(
        "UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum",
        data,
        ids,
        shape[0] // 16,
    )
table, rows, ids = floats(10_000, 64), ints(4096, high=10_000), ascending(ints(4096, high=256))
for kind in "Mean", "SqrtN", "Sum":
    sweep(f"SparseSegment{kind}", table, rows, ids)
    sweep(f"SparseSegment{kind}WithNumSegments", table, rows, ids, 256)
    sweep(f"SparseSegment{kind}Grad", floats(256, 64), rows, ids, 10_000)

sweep("Bincount DenseBincount", ints(COUNT, high=256), 256, floats(COUNT))
sweep("Bincount", ints(COUNT, high=256), 256, floats(0))
sweep("DenseBincount", ints(1024, 64, high=256), 256, floats(0), binary_output=True)
sweep("HistogramFixedWidth", matrix, [-3.0, 3.0], 256)
