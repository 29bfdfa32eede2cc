"""The post-processing that shipped detectors carry: NMS for each class, inside map_fn."""

import numpy as np
import pytest
from tf_cases import write_frozen_case, write_saved_model_case

ANCHORS, CLASSES, MOST = 120, 80, 30


def like_retinanet(tf, boxes, scores):
    """As keras-retinanet's FilterDetections: Where, NMS and GatherNd, padded with -1."""
    pairs = []
    for label in range(CLASSES):
        kept = tf.where(scores[:, label] > 0.9)
        chosen = tf.image.non_max_suppression(
            tf.gather_nd(boxes, kept), tf.gather(scores[:, label], kept)[:, 0], MOST, 0.5
        )
        kept = tf.gather(kept, chosen)[:, 0]
        pairs.append(tf.stack([kept, label * tf.ones_like(kept)], 1))
    pairs = tf.concat(pairs, 0)
    best, order = tf.nn.top_k(tf.gather_nd(scores, pairs), tf.minimum(MOST, tf.shape(pairs)[0]))
    pairs = tf.gather(pairs, order)
    padding = [0, tf.maximum(0, MOST - tf.shape(best)[0])]
    return (
        tf.pad(tf.gather(boxes, pairs[:, 0]), [padding, [0, 0]], constant_values=-1),
        tf.pad(best, [padding], constant_values=-1),
        tf.cast(tf.pad(pairs[:, 1], [padding], constant_values=-1), tf.int32),
    )


def like_detection_api(tf, boxes, scores):
    """As the TF2 Object Detection API's: NMS V5, clipping, a sort, and a cond that pads or cuts."""
    parts = []
    for label in range(CLASSES):
        class_scores = tf.reshape(tf.slice(scores, [0, label], [tf.shape(scores)[0], 1]), [-1])
        size = tf.minimum(MOST, tf.shape(boxes)[0])
        chosen, kept = tf.image.non_max_suppression_with_scores(boxes, class_scores, size, 0.6, 0.9)
        count = tf.shape(chosen)[0]
        chosen = tf.concat([chosen, tf.zeros([size - count], tf.int32)], 0)
        kept = tf.concat([kept, tf.zeros([size - count])], 0)
        kept = tf.where(tf.range(size) < count, kept, -tf.ones([size]))
        parts.append((tf.gather(boxes, chosen), kept, tf.fill([size], label)))
    boxes, scores, labels = (tf.concat(part, 0) for part in zip(*parts, strict=True))
    boxes = tf.clip_by_value(boxes, 0, 1)
    with tf.control_dependencies([tf.debugging.assert_equal(tf.shape(boxes)[0], tf.size(scores))]):
        order = tf.nn.top_k(scores, tf.size(scores)).indices
    order = tf.boolean_mask(order, tf.gather(scores, order) > 0)

    def pad_or_cut(values):
        values = tf.gather(values, order)
        missing = tf.concat([[MOST - tf.size(order)], tf.shape(values)[1:]], 0)
        return tf.cond(
            tf.size(order) > MOST,
            lambda: values[:MOST],
            lambda: tf.concat([values, tf.zeros(missing, values.dtype)], 0),
        )

    return pad_or_cut(boxes), pad_or_cut(scores), pad_or_cut(labels)


def detections():
    """Three images: many detections with tied scores, a few, and none."""
    rng = np.random.default_rng(0)
    corners = rng.uniform(-0.1, 0.8, (3, ANCHORS, 2))
    boxes = np.concatenate([corners, corners + rng.uniform(0.1, 0.5, corners.shape)], 2)
    scores = np.round(rng.random((3, ANCHORS, CLASSES)), 2)
    scores[1] *= rng.random(scores[1].shape) < 0.01
    scores[2] *= 0.5
    return {"boxes": boxes.astype(np.float32), "scores": scores.astype(np.float32)}


@pytest.mark.parametrize(
    ("post_process", "form"),
    [
        (like_retinanet, "frames"),
        pytest.param(like_retinanet, "saved_model", marks=pytest.mark.full),
        pytest.param(like_detection_api, "frames", marks=pytest.mark.full),
        (like_detection_api, "saved_model"),
    ],
)
def test_post_processing_matches_tensorflow(forge, request, tmp_path, post_process, form):
    import tensorflow as tf

    @tf.function(autograph=False)
    def detect(boxes, scores):
        types = (tf.float32, tf.float32, tf.int32)
        return tf.map_fn(lambda x: post_process(tf, *x), (boxes, scores), fn_output_signature=types)

    inputs = detections()
    if form == "frames":
        write_frozen_case(tmp_path, detect, inputs, lower_control_flow=True)
    else:
        specs = [tf.TensorSpec([None, None, v.shape[2]], name=k) for k, v in inputs.items()]
        tf.saved_model.save(
            tf.Module(), str(tmp_path / "model"), detect.get_concrete_function(*specs)
        )
        write_saved_model_case(tmp_path, inputs)
    forge("verify", "--case", tmp_path)
    if request.config.getoption("--full"):
        forge("verify", "--case", tmp_path, "--target", "host")
