"""Functions of one element, and casts."""

from . import sweep
from .operands import MATRIX, bools, complexes, floats, ints, numbers

ANY_ARGUMENT = """Abs Asinh Atan Ceil Cos Cosh Elu Erf Erfc Exp Expm1 Floor IsFinite IsInf IsNan
    LeakyRelu Neg Relu Relu6 Rint Round Selu Sigmoid Sign Sin Sinh Softplus Softsign Square Tan Tanh
    BesselI0 BesselI0e BesselI1 BesselI1e"""
POSITIVE = "Digamma Inv Lgamma Log Log1p Reciprocal Rsqrt Sqrt"

for dtype, shape in ("float32", MATRIX), ("float64", (64, 1024)):
    sweep(ANY_ARGUMENT, floats(*shape, dtype=dtype))
    sweep(POSITIVE, floats(*shape, low=0.01, high=20, dtype=dtype))
    sweep("Acos Asin Atanh Erfinv", floats(*shape, low=-0.99, high=0.99, dtype=dtype))
    sweep("Acosh", floats(*shape, low=1, high=20, dtype=dtype))
    sweep("Ndtri", floats(*shape, low=0.01, high=0.99, dtype=dtype))
sweep("Sin Cos", floats(*MATRIX, low=-1000, high=1000))
for dtype in "float16", "bfloat16":
    sweep("Exp Relu Tanh", floats(*MATRIX, dtype=dtype))
sweep("Abs Invert Neg PopulationCount Relu Sign Square", ints(*MATRIX, low=-100))
sweep("LogicalNot", bools(*MATRIX))
sweep("Bucketize", floats(*MATRIX), [-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0])
sweep("CheckNumerics CheckNumericsV2", floats(*MATRIX), "message")

sweep("Angle ComplexAbs Conj Imag Real", complexes(64, 1024))
sweep("Cos Exp Log Neg Reciprocal Sigmoid Sign Sqrt Square Tanh", complexes(64, 1024))

for other in "float64", "float16", "bfloat16", "int32", "int64", "uint8", "int16", "complex64":
    sweep("Cast", numbers(*MATRIX, dtype="float32"), other)
    sweep("Cast", numbers(*MATRIX, dtype=other), "float32")
sweep("Cast", ints(*MATRIX), "int64")
sweep("Cast", ints(*MATRIX, dtype="int64"), "int32")
sweep("Cast", ints(*MATRIX, dtype="uint8"), "int32")
sweep("Cast", ints(*MATRIX, high=2), "bool")
sweep("Cast", bools(*MATRIX), "float32")
sweep("Cast", bools(*MATRIX), "int32")
