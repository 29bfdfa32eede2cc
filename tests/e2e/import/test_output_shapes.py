"""A TF2 model's outputs have every size in the header that TensorFlow itself can infer."""

import numpy as np
import pytest
import tensorflow as tf
from tf_cases import floats, write_saved_model_case


def map_fn(self, x):
    return tf.map_fn(lambda row: tf.matmul(row, self.weights), x)


def scan(self, x):
    return tf.scan(lambda total, row: total + row, tf.transpose(x, [1, 0, 2]))


def tensor_array(self, x):
    items = tf.TensorArray(tf.float32, size=0, dynamic_size=True)
    for step in tf.range(tf.shape(x)[0]):
        items = items.write(step, tf.reduce_sum(x[step], axis=0))
    return items.stack()


def branch_in_loop(self, x):
    for step in tf.range(tf.shape(x)[0]):
        x = tf.cond(step % 2 == 0, lambda x=x: tf.tanh(x), lambda x=x: x * 2)
    return x


def nested_loops(self, x):
    for _ in tf.range(tf.shape(x)[0]):
        for _ in tf.range(tf.shape(x)[0]):
            x = tf.sin(x)
    return x


def called_function(self, x):
    return tf.function(lambda x: tf.reshape(x, [tf.shape(x)[0], -1]) * 2)(x)


def state(self, x):
    return self.total.assign_add(tf.reduce_sum(x, axis=0)) @ self.weights


def boolean_mask(self, x):
    return tf.boolean_mask(x, x[:, 0, 0] > 0)


def nms(self, x):
    boxes = tf.reshape(x, [-1, 4])
    return tf.gather(boxes, tf.image.non_max_suppression(boxes, boxes[:, 0], 5))


def slice_by_data(self, x):
    return x[:, : tf.argmax(x[0, :, 0]) + 1, 1:3]


def unique(self, x):
    return tf.unique(tf.cast(x[:, 0, 0] > 0, tf.int32)).y


MODELS = [
    map_fn,
    scan,
    tensor_array,
    branch_in_loop,
    nested_loops,
    called_function,
    state,
    boolean_mask,
    nms,
    slice_by_data,
    unique,
]


@pytest.mark.parametrize("model", MODELS)
def test_an_output_has_the_sizes_that_tensorflow_infers(forge, tmp_path, model):
    module = tf.Module()
    module.weights = tf.Variable(floats(4, 2))
    module.total = tf.Variable(tf.zeros([5, 4]))
    serve = tf.function(lambda x: {"y": model(module, x)})
    signature = serve.get_concrete_function(tf.TensorSpec([None, 5, 4], name="x"))
    tf.saved_model.save(module, str(tmp_path / "model"), signatures=signature)
    case = write_saved_model_case(tmp_path, {"x": floats(3, 5, 4)})

    forge("verify", "--case", case)
    shape = forge.json("inspect", "--graph", tmp_path / "model")["outputs"][0]["shape"]
    actual = np.load(tmp_path / "outputs0.npy").shape
    assert shape is not None
    for size, inferred, real in zip(shape, signature.outputs[0].shape, actual, strict=True):
        assert size in (real, -1)
        assert inferred in (size, None)


def test_inspect_prints_the_graph_after_any_pass(forge, root):
    def after(name, *flags):
        graph = root / "examples/digits.pb"
        return forge("inspect", "--graph", graph, "--after", name, *flags).stdout

    assert "f32[?1,8,8,16] = Relu(" in after("import")
    assert "Relu" not in after("fuse-epilogues")
    assert "PackedMatMul(" in after("pack")
    assert 'from "Conv2D" "sequential/conv2d/convolution"' in after("pack", "-v")
    error = forge("inspect", "--graph=any.pb", "--after=fuse-activation", status=2).stderr
    assert "did you mean 'fuse-activations'" in error
