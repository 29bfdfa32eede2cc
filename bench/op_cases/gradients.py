"""The ops that gradients are made of."""

from collections.abc import Callable
from typing import Any

from . import sweep, tf
from .operands import FEATURES, MATRIX, boxes, floats, ints, weights

ONES, TWOS = [1, 1, 1, 1], [1, 2, 2, 1]
VOLUME, HALF_VOLUME, CUBE = (1, 16, 28, 28, 16), (1, 8, 14, 14, 16), [1, 2, 2, 2, 1]
x, half = floats(*FEATURES), floats(1, 28, 28, 64)


def after_the_pool(op: Callable[..., Any], x: Any, gradient: Any, window: list[int]) -> Any:
    pooled = tf.nn.max_pool(x, window, window, "VALID")
    return op(x, pooled, gradient, window, window, "VALID")


def after_the_argmax(op: Callable[..., Any], x: Any, gradient: Any) -> Any:
    places = tf.nn.max_pool_with_argmax(x, TWOS, TWOS, "VALID").argmax
    return op(x, gradient, places, TWOS, TWOS, "VALID")


def after_the_norm(op: Callable[..., Any], x: Any, gradient: Any) -> Any:
    return op(gradient, x, tf.nn.lrn(x, 2, 1.0, 1e-2, 0.75), 2, 1.0, 1e-2, 0.75)


def three_outputs(op: Callable[..., Any], *operands: Any, **named: Any) -> Any:
    return op(*operands, **named)[:3]


sweep(
    """EluGrad InvGrad LeakyReluGrad ReciprocalGrad Relu6Grad ReluGrad RsqrtGrad SeluGrad
    SigmoidGrad SoftplusGrad SoftsignGrad SqrtGrad TanhGrad""",
    floats(*MATRIX),
    floats(*MATRIX),
)
sweep("BiasAddGrad", x)
sweep("MirrorPadGrad", x, [[0, 0], [2, 2], [2, 2], [0, 0]], "REFLECT")
sweep("StridedSliceGrad", FEATURES, [0, 0, 0], [1, 56, 56], [1, 2, 2], half)
sweep("FakeQuantWithMinMaxArgsGradient", x, x, -2.0, 2.0)
sweep("FakeQuantWithMinMaxVarsGradient", x, x, -2.0, 2.0, tolerance=1e-3)
sweep("FakeQuantWithMinMaxVarsPerChannelGradient", x, x, floats(64, high=-1), floats(64, low=1))

sweep("Conv2DBackpropFilter", half, [3, 3, 64, 64], half, ONES, "SAME")
sweep(
    "Conv3DBackpropFilterV2",
    floats(*HALF_VOLUME),
    [3, 3, 3, 16, 16],
    floats(*HALF_VOLUME),
    [1] * 5,
    "SAME",
)
sweep("DepthwiseConv2dNativeBackpropFilter", x, [3, 3, 64, 1], x, ONES, "SAME")
sweep(
    "Dilation2DBackpropFilter Dilation2DBackpropInput",
    half,
    weights(3, 3, 64),
    half,
    ONES,
    ONES,
    "SAME",
)
sweep("AvgPoolGrad", FEATURES, half, TWOS, TWOS, "VALID")
sweep("AvgPool3DGrad", VOLUME, floats(*HALF_VOLUME), CUBE, CUBE, "VALID")
sweep("MaxPoolGrad MaxPoolGradV2", x, half, TWOS, build=after_the_pool)
sweep("MaxPoolGradGrad MaxPoolGradGradV2", x, x, TWOS, build=after_the_pool)
sweep("MaxPoolGradWithArgmax", x, half, build=after_the_argmax)
sweep("MaxPool3DGrad", floats(*VOLUME), floats(*HALF_VOLUME), CUBE, build=after_the_pool)
sweep("MaxPool3DGradGrad", floats(*VOLUME), floats(*VOLUME), CUBE, build=after_the_pool)
sweep("LRNGrad", half, half, build=after_the_norm)
CHANNELS = floats(64, low=0.5, high=2)
sweep("FusedBatchNormGrad FusedBatchNormGradV2", x, x, *[CHANNELS] * 3, build=three_outputs)
sweep("FusedBatchNormGradV3", x, x, *[CHANNELS] * 4, is_training=False, build=three_outputs)

sweep("ResizeBilinearGrad ResizeBicubicGrad", x, half)
sweep("ResizeNearestNeighborGrad", x, [28, 28])
crops, images = floats(32, 14, 14, 64), ints(32, high=1)
sweep("CropAndResizeGradImage", crops, boxes(32), images, FEATURES, "float32")
sweep("CropAndResizeGradBoxes", crops, x, boxes(32), images)
