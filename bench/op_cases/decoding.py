"""Non-maximum suppression and CTC decoders."""

from . import sweep
from .operands import boxes, floats, given

ANCHORS = 8400
candidates = boxes(ANCHORS), floats(ANCHORS, low=0, high=1)

sweep("NonMaxSuppression NonMaxSuppressionV2", *candidates, 100, 0.5)
sweep("NonMaxSuppressionV3 NonMaxSuppressionV4", *candidates, 100, 0.5, 0.9)
sweep("NonMaxSuppressionV3", *candidates, 1000, 0.3, 0.0)
sweep("NonMaxSuppressionV5", *candidates, 100, 0.5, 0.1, 0.0)
sweep("NonMaxSuppressionV5", *candidates, 100, 1.0, 0.1, 0.5)
sweep(
    "NonMaxSuppressionWithOverlaps",
    floats(1000, 1000, low=0, high=0.51),
    floats(1000),
    100,
    0.5,
    0.0,
)
for threshold in 0.05, 0.99:
    scores = floats(1, 1917, 20, low=0, high=1)
    sweep("CombinedNonMaxSuppression", boxes(1, 1917, 1), scores, 100, 100, 0.5, threshold)

for classes in 29, 1000:
    sweep("CTCGreedyDecoder", floats(200, 4, classes), given([200] * 4, "int32"), True)
    sweep(
        "CTCBeamSearchDecoder",
        floats(50, 1, classes, low=-10, high=10),
        given([50], "int32"),
        20,
        1,
    )
