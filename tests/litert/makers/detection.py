"""The selection of detections, with many tied scores."""

import numpy as np
import tensorflow as tf
from flatbuffers import flexbuffers

from . import converted, written


@converted("NON_MAX_SUPPRESSION_V4", "NON_MAX_SUPPRESSION_V5")
def suppression(d):
    count = d.integer(1, 60)
    # On a grid, overlaps often equal the threshold, and some boxes are empty.
    boxes = d.values(tf.int32, [count, 4], 0, 4) if d.flag() else d.constant([count, 4], 0, 1)
    arguments = {
        "boxes": d.input(boxes, tf.float32, form="full"),
        "scores": d.input(d.values(tf.float32, [count], 0, 4, ties=True), form="full"),
        "max_output_size": d.index(d.integer(1, 20), tf.int32),
        "iou_threshold": d.choice([0.25, 0.5, 0.7]),
        "score_threshold": d.choice([-1.0, 0.5]),
        "pad_to_max_output_size": True,
    }
    if d.name.endswith("V4"):
        return list(tf.raw_ops.NonMaxSuppressionV4(**arguments))
    return list(tf.raw_ops.NonMaxSuppressionV5(soft_nms_sigma=d.choice([0.0, 0.5]), **arguments))


@written("TFLite_Detection_PostProcess")
def post_process(d, m):
    count, classes, is_regular = d.integer(40, 200), d.integer(1, 12), d.flag()
    settings = {
        "num_classes": classes,
        "max_detections": d.integer(1, 10),
        "max_classes_per_detection": 1 if is_regular else d.integer(1, min(classes, 4)),
        # LiteRT leaves the places of the fast mode unset where too few boxes pass.
        "nms_score_threshold": d.choice([0.5, 0.875]) if is_regular else 0.125,
        "nms_iou_threshold": d.real(0.3, 0.7),
        **dict(
            zip(["y_scale", "x_scale", "h_scale", "w_scale"], [10.0, 9.0, 5.0, 4.0], strict=True)
        ),
    }
    if is_regular:
        settings["use_regular_nms"] = True
    if d.flag():
        settings["detections_per_class"] = d.integer(1, 5)

    anchors = np.hstack([d.constant([count, 2], 0, 1), d.constant([count, 2], 0.05, 0.4)])
    steps = d.choice([8, 256])
    scores = d.values(tf.int32, [1, count, classes + d.flag()], 0, steps - 1) / steps
    encodings = d.constant([1, count, d.choice([4, 4, 6])], -3, 3)
    is_quantized = d.flag()

    def operand(make, value, scale, zero_point):
        if not is_quantized:
            return make(value.astype(np.float32))
        levels = np.clip(np.rint(value / scale) + zero_point, 0, 255).astype(np.uint8)
        return make(levels, scale=scale, zero_point=zero_point)

    inputs = [
        operand(m.input, encodings, 0.03, 120),
        operand(m.input, scores, 1 / 256, 0),
        operand(m.constant, anchors, 1 / 255, 0),
    ]
    return m.op(d.name, inputs, [m.tensor() for _ in range(4)], flexbuffers.Dumps(settings))
