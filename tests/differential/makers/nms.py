"""Non-maximum suppression, often with tied scores, and with flipped, empty and equal boxes."""

import numpy as np
import tensorflow as tf

from . import cases


def on_grid(d, shape, low, high):
    """At times on a coarse grid, so that values tie, and overlaps meet a threshold exactly."""
    values = d.values(tf.float32, shape, low, high)
    steps = d.choice([None, 4, 16])
    return np.round(values * steps) / steps if steps else values


def boxes(d, shape):
    corner = on_grid(d, [*shape, 2], -0.1, 0.9)
    return np.concatenate([corner, corner + on_grid(d, [*shape, 2], -0.1, 0.6)], -1)


def box_count(d):
    return d.choice([0, 1, 2, 5, 17, 40, 150, 400])


def limit(d):
    return d.index(d.choice([1, 3, 10, 30, 100]) * d.chance(0.97), tf.int32)


def overlap_threshold(d):
    return d.choice([0.0, 0.25, 0.5, 0.5, 0.7, 1.0])


def score_threshold(d):
    return d.choice([-np.inf, -np.inf, 0.0, 0.25, 0.5, 2.0])


@cases("NonMaxSuppression", *(f"NonMaxSuppressionV{version}" for version in range(2, 6)))
def one_class(d, op):
    version = int(d.name.partition("V")[2] or 1)
    dtype = tf.float16 if version > 1 and d.chance(0.2) else tf.float32
    count = box_count(d)
    arguments = {
        "boxes": d.input(boxes(d, [count]), dtype),
        "scores": d.input(on_grid(d, [count], -0.2, 1), dtype),
        "iou_threshold": overlap_threshold(d),
    }
    if version >= 2:
        arguments["iou_threshold"] = d.input(arguments["iou_threshold"], dtype)
    if version >= 3:
        arguments["score_threshold"] = d.input(score_threshold(d), dtype)
    if version >= 4:
        arguments["pad_to_max_output_size"] = d.flag()
    if version >= 5:  # float16 scores would round after each step in TensorFlow, and reorder
        sigma = d.choice([0.0, 0.1, 0.5]) if dtype == tf.float32 else 0
        arguments["soft_nms_sigma"] = d.input(sigma, dtype)
    return op(max_output_size=limit(d), **arguments)


@cases("NonMaxSuppressionWithOverlaps")
def with_overlaps(d, op):
    count = d.size()
    return op(
        overlaps=d.input(on_grid(d, [count, count], 0, 0.8)),
        scores=d.input(on_grid(d, [count], -0.2, 1)),
        max_output_size=limit(d),
        overlap_threshold=d.input(overlap_threshold(d), tf.float32),
        score_threshold=d.input(score_threshold(d), tf.float32),
    )


@cases("CombinedNonMaxSuppression")
def all_classes(d, op):
    batch, anchors, classes = d.integer(1, 3), box_count(d), d.choice([1, 2, 5, 20, 80])
    return op(
        boxes=d.input(boxes(d, [batch, anchors, d.choice([1, classes])])),
        scores=d.input(on_grid(d, [batch, anchors, classes], -0.2, 1)),
        max_output_size_per_class=limit(d),
        max_total_size=limit(d),
        iou_threshold=d.input(overlap_threshold(d), tf.float32),
        score_threshold=d.input(score_threshold(d), tf.float32),
        pad_per_class=d.flag(),
        clip_boxes=d.flag(),
    )
