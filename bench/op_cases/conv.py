"""Convolutions, pools, norms and recurrent cells."""

from collections.abc import Callable
from typing import Any

from . import sweep
from .operands import FEATURES, floats, weights

ONES, TWOS, THREES = [1, 1, 1, 1], [1, 2, 2, 1], [1, 3, 3, 1]
VOLUME = (1, 16, 28, 28, 16)

for dtype in "float32", "float64":
    x = floats(1, 28, 28, 64, dtype=dtype)
    sweep("Conv2D", x, weights(3, 3, 64, 64, dtype=dtype), ONES, "SAME")
    sweep("Conv2D", x, floats(3, 3, 64, 64, dtype=dtype), TWOS, "SAME")
    sweep("Conv2D", x, weights(1, 1, 64, 128, dtype=dtype), ONES, "SAME")
    photo = floats(1, 128, 128, 3, dtype=dtype)
    sweep("Conv2D", photo, weights(3, 3, 3, 32, dtype=dtype), TWOS, "SAME")
    kernel = weights(3, 3, 32, 64, dtype=dtype)
    sweep("Conv2DBackpropInput", [1, 56, 56, 32], kernel, x, TWOS, "SAME")
    volume, kernel = floats(1, 8, 14, 14, 16, dtype=dtype), weights(3, 3, 3, 16, 16, dtype=dtype)
    sweep("Conv3D", volume, kernel, [1] * 5, "SAME")
    sweep("Conv3DBackpropInputV2", [1, 16, 28, 28, 16], kernel, volume, [1, 2, 2, 2, 1], "SAME")
    features, kernel = floats(*FEATURES, dtype=dtype), weights(3, 3, 64, 1, dtype=dtype)
    sweep("DepthwiseConv2dNative", features, kernel, ONES, "SAME")
    sweep("DepthwiseConv2dNativeBackpropInput", FEATURES, kernel, x, TWOS, "SAME")
    sweep("DepthwiseConv2dNativeBackpropInput", FEATURES, kernel, features, ONES, "SAME")
    sweep("AvgPool MaxPool", features, THREES, TWOS, "SAME")

x = floats(*FEATURES)
sweep("Conv", x, weights(3, 3, 64, 32), ONES, "SAME")
sweep("Conv2D", x, weights(3, 3, 64, 32), ONES, "SAME", dilations=TWOS)
sweep("Conv2D", x, weights(3, 3, 16, 64), ONES, "SAME")
sweep("Conv2D", floats(1, 256, 256, 1), weights(5, 5, 1, 1), ONES, "SAME")
sweep("DepthwiseConv2dNative", x, floats(3, 3, 64, 2), TWOS, "SAME")
sweep(
    "DepthwiseConv2dNativeBackpropInput",
    FEATURES,
    weights(4, 4, 64, 2),
    floats(1, 28, 28, 128),
    TWOS,
    "SAME",
)
sweep("Dilation2D", x, weights(3, 3, 64), ONES, ONES, "SAME")
PADDINGS = [[0, 0], [1, 1], [1, 1], [0, 0]]
sweep("FusedPadConv2D", x, PADDINGS, weights(3, 3, 64, 16), "REFLECT", ONES, "VALID")
sweep(
    "FusedResizeAndPadConv2D",
    floats(1, 28, 28, 32),
    [56, 56],
    PADDINGS,
    weights(3, 3, 32, 16),
    "REFLECT",
    ONES,
    "VALID",
)

sweep("AvgPool MaxPool", floats(1, 256, 256, 3), TWOS, TWOS, "VALID")
sweep("MaxPoolV2 MaxPoolWithArgmax", x, TWOS, TWOS, "VALID")
sweep("AvgPool3D MaxPool3D", floats(*VOLUME), [1, 2, 2, 2, 1], [1, 2, 2, 2, 1], "VALID")

CHANNELS = floats(64, low=0.5, high=2)


def first_output(op: Callable[..., Any], *operands: Any, **named: Any) -> Any:
    return op(*operands, **named)[0]


def last_output(op: Callable[..., Any], *operands: Any, **named: Any) -> Any:
    return op(*operands, **named)[-1]


for training in False, True:
    sweep(
        "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3",
        x,
        *[CHANNELS] * 4,
        is_training=training,
        build=first_output,
    )
sweep("LRN", floats(1, 27, 27, 96), 2, 1.0, 1e-4, 0.75)
sweep("LRN", x, 5, 1.0, 1.0, 0.5)
sweep("LRN", x, 4, 2.0, 0.01, 0.6)

STATE, GATES = floats(4, 128), (weights(256, 512), *[weights(128)] * 3, weights(512))
sweep("LSTMBlockCell", STATE, STATE, STATE, *GATES, build=last_output)
sweep("BlockLSTM BlockLSTMV2", 32, floats(32, 4, 128), STATE, STATE, *GATES, build=last_output)
sweep(
    "GRUBlockCell",
    STATE,
    STATE,
    weights(256, 256),
    weights(256, 128),
    weights(256),
    weights(128),
    build=last_output,
)
