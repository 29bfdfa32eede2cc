"""Matrix products."""

from . import sweep
from .operands import complexes, floats, ints, weights

for dtype in "float32", "float64":
    sweep("MatMul", floats(128, 512, dtype=dtype), weights(512, 512, dtype=dtype))
    sweep("MatMul", floats(1, 1024, dtype=dtype), weights(1024, 1000, dtype=dtype))
    square = floats(256, 256, dtype=dtype)
    sweep("MatMul", square, square)
    sweep("MatMul", square, square, transpose_a=True)
    sweep("MatMul", square, square, transpose_b=True)
    sweep("MatMul", floats(1024, 512, dtype=dtype), floats(512, 1, dtype=dtype))
    sweep("MatMul", floats(1, 512, dtype=dtype), floats(512, 1024, dtype=dtype))
    heads = floats(12, 128, 64, dtype=dtype)
    sweep("BatchMatMulV2", heads, heads, adj_y=True)
    sweep("BatchMatMulV2", floats(4096, 4, 4, dtype=dtype), floats(4096, 4, 4, dtype=dtype))
sweep("MatMul", floats(256, 256, dtype="float16"), floats(256, 256, dtype="float16"))
sweep("MatMul", ints(128, 128), ints(128, 128))
sweep("MatMul", complexes(128, 128), complexes(128, 128))
sweep("BatchMatMul", floats(12, 128, 128), floats(12, 128, 64))
sweep("BatchMatMulV3", floats(12, 128, 128), floats(128, 64), "float32")
sweep("SparseMatMul", floats(256, 256), floats(256, 256))
sweep("Einsum", [floats(1, 128, 12, 64), floats(1, 128, 12, 64)], "bqhd,bkhd->bhqk")
sweep("Einsum", [floats(1, 128, 256), weights(256, 8, 32)], "abc,cde->abde")
sweep("Einsum", [floats(1024, 256), floats(1024, 256)], "ij,ij->i")
sweep("Einsum", [floats(512), floats(512)], "i,j->ij")
