"""Functions of several elements, with broadcasting."""

from . import sweep
from .operands import FEATURES, MATRIX, PHOTO, bools, complexes, floats, ints, numbers


def pairs(ops: str, *dtypes: str, shape: tuple[int, ...] = MATRIX) -> None:
    for dtype in dtypes:
        sweep(ops, numbers(*shape, dtype=dtype), numbers(*shape, dtype=dtype))


COMPARISONS = "Equal NotEqual Greater GreaterEqual Less LessEqual"
ARITHMETIC = "AddV2 Sub Mul Maximum Minimum SquaredDifference"

pairs(f"{ARITHMETIC} {COMPARISONS} Div FloorDiv FloorMod Mod TruncateMod", "float32", "int32")
pairs("Add RealDiv DivNoNan MulNoNan Xdivy ApproximateEqual NextAfter", "float32")
pairs("AddV2 Mul Maximum Less Equal Div FloorDiv FloorMod", "float64", "int64")
pairs("AddV2 Mul Maximum Less Equal", "float16", "uint8")
pairs("AddV2 Mul", "bfloat16")
pairs("TruncateDiv", "int32")
pairs("BitwiseAnd BitwiseOr BitwiseXor", "int32", "uint8")
pairs("AddV2 Mul RealDiv Pow", "complex64", shape=(64, 1024))
pairs("Pow Xlogy Xlog1py", "float32", "float64", shape=(64, 1024))
for dtype in "float32", "float64":
    sweep("Atan2", floats(64, 1024, dtype=dtype), floats(64, 1024, dtype=dtype))
sweep("LeftShift RightShift", ints(*MATRIX), ints(*MATRIX, high=20))
sweep("LogicalAnd LogicalOr", bools(*MATRIX), bools(*MATRIX))
sweep("Pow", ints(*MATRIX, high=10), ints(*MATRIX, high=8))
for exponent in 2.0, 2.2:
    sweep("Pow", numbers(*MATRIX, dtype="float32"), exponent)
sweep("FloorDiv FloorMod", ints(*MATRIX, high=10**6), 7)
sweep("Complex", floats(*MATRIX), floats(*MATRIX))
sweep("Mul", complexes(256, 257), complexes(257))

for left, right in [
    (MATRIX, ()),
    (MATRIX, (1024,)),
    (MATRIX, (256, 1)),
    ((512, 1), (1, 512)),
    (PHOTO, (3,)),
    (PHOTO, (1, 480, 640, 1)),
    ((8, 1, 64, 4), (1, 128, 1, 4)),
]:
    sweep("Mul Greater", floats(*left), floats(*right))
    sweep("AddV2", ints(*left), ints(*right))

sweep("Equal", ints(2048, 1, high=257), ints(257, high=257))

pairs("Igamma Igammac", "float32", "float64", shape=(8192,))
sweep("Zeta", floats(8192, low=1.5, high=5), floats(8192, low=0.5, high=5))
sweep("Polygamma", 2.0, floats(8192, low=0.5, high=5))
sweep("Betainc", *[floats(8192, low=0.5, high=5)] * 2, floats(8192, low=0, high=1))

sweep("AddN", [floats(*MATRIX)] * 4)
sweep("AccumulateNV2", [floats(*MATRIX)] * 4, MATRIX)
sweep("ClipByValue", floats(*MATRIX), floats(low=-2, high=-1), floats(low=1, high=2))
sweep("ClipByValue", ints(*MATRIX), 10, 90)
sweep("Cross", floats(65536, 3), floats(65536, 3))
sweep("Select SelectV2", bools(*MATRIX), floats(*MATRIX), floats(*MATRIX))
sweep("SelectV2", bools(*MATRIX), ints(*MATRIX, dtype="int64"), ints(*MATRIX, dtype="int64"))
sweep("SelectV2", bools(*MATRIX), floats(*MATRIX), 0.0)
sweep("SelectV2", bools(1, 1, 128, 128), floats(1, 12, 128, 128), -1e9)
sweep("SelectV2", bools(256, 1), floats(*MATRIX), floats(*MATRIX))
sweep("Select", bools(256), floats(*MATRIX), floats(*MATRIX))
sweep("BiasAdd BiasAddV1", floats(*FEATURES), floats(64))
