"""TensorFlow's own quantized ops, whose ranges are floats beside the integers."""

from . import sweep
from .operands import FEATURES, MATRIX, constant, floats, ints

# Rounding may put a value on the other side of a step.
ONE_STEP = 1.01 / 127
ONES, TWOS = [1, 1, 1, 1], [1, 2, 2, 1]
LOW, HIGH = floats(low=-2.1, high=-1.9), floats(low=2.4, high=2.6)
x = floats(*FEATURES)
q, row = ints(*FEATURES, high=256, dtype="quint8"), ints(64, high=256, dtype="quint8")
sums = ints(*MATRIX, low=-(2**24), high=2**24, dtype="qint32")

sweep("FakeQuantWithMinMaxArgs", x, -2.0, 2.0, tolerance=ONE_STEP)
sweep(
    "FakeQuantWithMinMaxVars QuantizeAndDequantizeV2 QuantizeAndDequantizeV4",
    x,
    LOW,
    HIGH,
    tolerance=ONE_STEP,
)
sweep(
    "FakeQuantWithMinMaxVarsPerChannel",
    x,
    floats(64, high=-1),
    floats(64, low=1),
    tolerance=ONE_STEP,
)
sweep("QuantizeAndDequantizeV3", x, LOW, HIGH, 8, tolerance=ONE_STEP)
for mode in "MIN_COMBINED", "MIN_FIRST", "SCALED":
    sweep("QuantizeV2", x, LOW, HIGH, "quint8", mode, tolerance=ONE_STEP)
    sweep("Dequantize", q, LOW, HIGH, mode)

sweep("RequantizationRange", sums, LOW, HIGH)
sweep("Requantize", sums, -256.0, 256.0, LOW, HIGH, "quint8", tolerance=ONE_STEP)
sweep("QuantizeDownAndShrinkRange", sums, -256.0, 256.0, "quint8", tolerance=ONE_STEP)
for shape in (3, 3, 64, 64), (1, 1, 64, 128):
    kernel = constant(ints(*shape, high=256, dtype="quint8"))
    sweep("QuantizedConv2D", q, kernel, LOW, HIGH, -1.0, 1.0, ONES, "SAME")
for rows in 1, 128:
    sweep(
        "QuantizedMatMul",
        ints(rows, 512, high=256, dtype="quint8"),
        constant(ints(512, 512, high=256, dtype="quint8")),
        LOW,
        HIGH,
        -1.0,
        1.0,
    )
sweep("QuantizedAdd QuantizedMul", q, q, LOW, HIGH, LOW, HIGH, tolerance=1e-4)
sweep("QuantizedBiasAdd", q, row, LOW, HIGH, LOW, HIGH, "qint32", tolerance=1e-4)
sweep("QuantizedRelu QuantizedRelu6", q, LOW, HIGH)
sweep("QuantizedAvgPool QuantizedMaxPool", q, LOW, HIGH, [1, 3, 3, 1], TWOS, "SAME")
sweep("QuantizedConcat", 3, [q, q], [LOW, LOW], [HIGH, HIGH], tolerance=ONE_STEP)
sweep("QuantizedInstanceNorm", q, LOW, HIGH, tolerance=ONE_STEP)
sweep("QuantizedResizeBilinear", q, [112, 112], LOW, HIGH, tolerance=ONE_STEP)
signed, positive = (row, -1.0, 1.0), (row, 0.5, 2.0)
statistics = *signed, *positive, *signed, *positive  # mean, variance, offset and scale
sweep(
    "QuantizedBatchNormWithGlobalNormalization",
    q,
    LOW,
    HIGH,
    *statistics,
    "qint32",
    1e-3,
    True,
    tolerance=ONE_STEP,
)
