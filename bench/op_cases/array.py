"""Ops that only move elements."""

from collections.abc import Callable
from typing import Any

from . import sweep, tf
from .operands import FEATURES, MATRIX, PHOTO, complexes, floats, given, ints, numbers, words

x, matrix, photo = floats(*FEATURES), floats(*MATRIX), floats(*PHOTO)
byte_photo = numbers(*PHOTO, dtype="uint8")
MARGINS = [[0, 0], [2, 2], [2, 2], [0, 0]]

for dtype in "float32", "float64", "float16", "uint8":
    sweep("Transpose", numbers(512, 500, dtype=dtype), [1, 0])
for image in x, photo, byte_photo:
    sweep("Transpose", image, [0, 3, 1, 2])
    sweep("Transpose", image, [0, 2, 1, 3])
    sweep("ReverseV2", image, [2])
    sweep("ReverseV2", image, [3])
    sweep("Pad", image, MARGINS)
    sweep("MirrorPad", image, MARGINS, "REFLECT")
    sweep("StridedSlice", image, [0, 0, 0], [1, 1000, 1000], [1, 2, 2])
    sweep("Slice", image, [0, 0, 0, 1], [-1, -1, -1, 1])
    sweep("ConcatV2", [image, image], 3)
    sweep("SpaceToDepth", image, 2)
sweep("Transpose", floats(1, 3, 480, 640), [0, 2, 3, 1])
sweep("Transpose", floats(1, 128, 12, 64), [0, 2, 3, 1])
sweep("Transpose", floats(1, 56, 56, 2, 32), [0, 1, 2, 4, 3])
sweep("Transpose", floats(1, 8, 2, 2, 64, 64), [0, 1, 4, 2, 5, 3])
sweep("Transpose", words(128, 128), [1, 0])
sweep("ConjugateTranspose", complexes(256, 256), [1, 0])

sweep("Concat", 0, [matrix, matrix])
sweep("ConcatV2", [floats(4096, 1)] * 16, 1)
sweep("ConcatV2", [words(1024, 4)] * 4, 1)
sweep("Pack", [matrix] * 3, 0)
sweep("Pack", [matrix] * 3, 2)
sweep("ParallelConcat", [floats(1, 65536)] * 4, [4, 65536])
sweep("Split", 3, x, 4)
sweep("Split", 3, photo, 3)
sweep("SplitV", floats(8400, 85), [4, 1, 80], 1, 3)
sweep("Unpack", floats(65536, 4), 4, 1)
sweep("Unpack", floats(64, 32, 128), 32, 1)
sweep("Slice", x, [0, 4, 4, 0], [1, 48, 48, 64])
sweep("Slice", matrix, given([64, 0], "int32"), [128, 1024])
sweep("StridedSlice", matrix, [0, 1], [256, 1024], [1, 2])
sweep("StridedSlice", matrix, [0, -1], [256, -1025], [1, -1])
sweep("TensorStridedSliceUpdate", matrix, [0, 0], [256, 1024], [2, 2], floats(128, 512))
sweep("PadV2", photo, [[0, 0], [0, 0], [0, 0], [0, 1]], 1.0)
sweep("MirrorPad", floats(8, 48000), [[0, 0], [200, 200]], "SYMMETRIC")
sweep("Reverse", matrix, [True, False])
sweep("ReverseSequence", floats(32, 100, 64), ints(32), 1)
sweep("ReverseSequence", ints(1024, 100), ints(1024), 1)
sweep("Roll", x, [3, 3], [1, 2])
sweep("Roll", matrix, 100, 1)
sweep("Tile", floats(64, 256), [4, 4])
sweep("Tile", floats(65536, 1), [1, 3])
sweep("Tile", floats(1, 28, 1, 28, 1, 64), [1, 1, 2, 1, 2, 1])
for shape in (1024,), (256, 1), ():
    sweep("BroadcastTo", floats(*shape), MATRIX)
sweep("DepthToSpace", x, 2)
sweep("DepthToSpace", floats(1, 128, 128, 9), 3)
sweep("SpaceToBatchND", x, [2, 2], [[2, 2], [2, 2]])
sweep("SpaceToBatch", x, [[0, 0], [0, 0]], 2)
sweep("BatchToSpaceND", floats(4, 30, 30, 64), [2, 2], [[2, 2], [2, 2]])
sweep("BatchToSpace", floats(4, 128, 128, 3), [[0, 0], [0, 0]], 2)

sweep("Fill", MATRIX, floats())
sweep("Fill", MATRIX, ints(dtype="int64"))
sweep("Range", given(0, "int32"), given(100_000, "int32"), 1)
sweep("Range", given(0, "float32"), given(1000, "float32"), 0.01)
sweep("LinSpace", floats(), floats(), 100_000)

squares = floats(16, 128, 128)
sweep("Diag", floats(512))
sweep("DiagPart", floats(1024, 1024))
sweep("MatrixBandPart", squares, -1, 0)
sweep("MatrixBandPart", floats(8192, 4, 4), 1, 1)
sweep("MatrixDiag", floats(16, 128))
sweep("MatrixDiagV2 MatrixDiagV3", floats(16, 3, 128), [-1, 1], -1, -1, 0.0)
sweep("MatrixDiagPart", floats(1024, 16, 16))
sweep("MatrixDiagPartV2 MatrixDiagPartV3", squares, [-4, 4], 0.0)
sweep("MatrixSetDiag", squares, floats(16, 128))
sweep("MatrixSetDiagV2 MatrixSetDiagV3", squares, floats(16, 128), 0)


def on_a_copy(op: Callable[..., Any], tensor: Any, *operands: Any) -> Any:
    """TensorFlow would write into the input."""
    return op(tf.raw_ops.DeepCopy(x=tensor), *operands)


sweep("InplaceAdd InplaceSub InplaceUpdate", matrix, ints(64), floats(64, 1024), build=on_a_copy)
