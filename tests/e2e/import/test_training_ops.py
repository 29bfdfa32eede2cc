"""Dropout, noise, augmentation and batch norm that a model's file leaves in training mode."""

import json

import numpy as np
import pytest
from hints import suggestions
from tf_cases import floats, write_case, write_saved_model_case

IMAGES = np.random.default_rng(0).uniform(-20, 280, (2, 8, 8, 3)).astype(np.float32)


@pytest.fixture(scope="module")
def tf():
    import tensorflow

    return tensorflow


def export(folder, layer, *after):
    """A Keras model that runs the layer in training mode. Gives what it predicts without."""
    import keras

    x = keras.Input(IMAGES.shape[1:], name="x")
    y, expected = layer(x, training=True), layer(IMAGES, training=False)
    for each in after:
        y, expected = each(y), each(expected)
    keras.Model(x, y).export(str(folder / "model"), verbose=False)
    return expected


def write_graph(tf, folder, build, *, shape=(None, 8, 8, 3)):
    with tf.Graph().as_default() as graph:
        tf.identity(build(tf.compat.v1.placeholder(tf.float32, shape, "x")), "y")
    (folder / "model.pb").write_bytes(graph.as_graph_def().SerializeToString())
    return folder / "model.pb"


def assert_stripped(forge, folder, graph, output, expected, name=""):
    refusal = forge("inspect", "--graph", folder / graph, status=1).stderr
    assert "is left on in" in refusal
    assert name in refusal
    assert suggestions(refusal)[0] == ["--training-ops", "strip"]
    write_case(folder, graph, {"x": IMAGES}, {output: expected}, training_ops="strip")
    forge("verify", "--case", folder)
    kernels = forge.json("inspect", "--graph", folder / graph, "--training-ops=strip")["kernels"]
    assert not [kernel for kernel in kernels if "Random" in kernel or "Variable" in kernel]


# These are known by their structure, whatever their names.
LAYERS = {
    "Dropout": [0.3],
    "SpatialDropout2D": [0.5],
    "GaussianDropout": [0.2],
    "AlphaDropout": [0.2],
    "GaussianNoise": [0.1],
    "RandomFlip": [],
    "RandomRotation": [0.1],
    "RandomZoom": [0.2],
    "RandomTranslation": [0.2, 0.2],
    "RandomBrightness": [0.2],
    "RandomContrast": [0.2],
    "BatchNormalization": [],
}


@pytest.mark.parametrize("kind", LAYERS)
def test_a_keras_layer_in_training_mode_is_refused_unless_stripped(forge, tmp_path, kind):
    import keras

    layer = getattr(keras.layers, kind)(*LAYERS[kind], name="first")
    expected = export(tmp_path, layer, keras.layers.Rescaling(0.5), keras.layers.Conv2D(2, 3))
    assert_stripped(forge, tmp_path, "model", "output_0", expected, "/first")


RARER_LAYERS = {
    "CutMix": {},
    "MixUp": {},
    "RandAugment": {},
    "RandomColorDegeneration": {"factor": 0.5},
    "RandomColorJitter": {"brightness_factor": 0.2, "hue_factor": 0.2},
    "RandomCrop": {"height": 4, "width": 4},
    "RandomElasticTransform": {},
    "RandomErasing": {},
    "RandomGaussianBlur": {},
    "RandomGrayscale": {},
    "RandomHue": {"factor": 0.5},
    "RandomInvert": {"factor": 0.5},
    "RandomPerspective": {},
    "RandomPosterization": {"factor": 4},
    "RandomSaturation": {"factor": 0.5},
    "RandomSharpness": {"factor": 0.5},
    "RandomShear": {"x_factor": 0.2},
    "Solarization": {"addition_factor": 0.2, "threshold_factor": 0.5},
}


@pytest.mark.full
@pytest.mark.parametrize("name", [None, "first"])
@pytest.mark.parametrize("kind", RARER_LAYERS)
def test_unrecognised_augmentation_is_stripped_correctly_or_refused(forge, tmp_path, kind, name):
    import keras

    expected = export(tmp_path, getattr(keras.layers, kind)(**RARER_LAYERS[kind], name=name))
    refusal = forge("inspect", "--graph", tmp_path / "model", status=1).stderr
    if ["--training-ops", "strip"] in suggestions(refusal) and "no kernel" not in refusal:
        assert_stripped(forge, tmp_path, "model", "output_0", expected)
    elif (
        forge(
            "inspect", "--graph", tmp_path / "model", "--training-ops=strip", status=None
        ).returncode
        == 0
    ):
        write_case(tmp_path, "model", {"x": IMAGES}, {"output_0": expected}, training_ops="strip")
        forge("verify", "--case", tmp_path)


def old_dropout(tf, x, keep):
    return x / keep * tf.floor(keep + tf.random.uniform(tf.shape(x)))


def cast_dropout(tf, x, rate):
    return x * (1 / (1 - rate)) * tf.cast(tf.random.uniform(tf.shape(x)) >= rate, tf.float32)


def drop_path(tf, x):
    return x * tf.floor(0.8 + tf.random.uniform([tf.shape(x)[0], 1, 1, 1])) / 0.8


def rotation(tf, x):
    return tf.raw_ops.ImageProjectiveTransformV3(
        images=x,
        transforms=tf.random.uniform([tf.shape(x)[0], 8]),
        output_shape=tf.shape(x)[1:3],
        fill_value=0.0,
        interpolation="BILINEAR",
    )


# Each gives its input at inference.
SPELLINGS = {
    "tf.nn.dropout": lambda tf, x: tf.nn.dropout(x, 0.5, name="layer"),
    "with a seed": lambda tf, x: tf.nn.dropout(x, 0.01, seed=1),
    "TF1": lambda tf, x: old_dropout(tf, x, 0.75),
    "TF 1.14": lambda tf, x: cast_dropout(tf, x, 0.25),
    "twice": lambda tf, x: tf.nn.dropout(tf.nn.dropout(x, 0.5), 0.1),
    "stochastic depth": drop_path,
    "a recurrent cell's mask": lambda tf, x: x * tf.nn.dropout(tf.ones_like(x), 0.5),
    "in a loop": lambda tf, x: tf.while_loop(
        lambda i, _: i < 2, lambda i, y: (i + 1, tf.nn.dropout(y, 0.5)), (0, x)
    )[1],
    "a flip of each image": lambda tf, x: tf.image.random_flip_left_right(x),
    "a flip of one": lambda tf, x: tf.stack([tf.image.random_flip_up_down(x[i]) for i in (0, 1)]),
    "a hue": lambda tf, x: tf.image.random_hue(x, 0.2),
    "a transform": rotation,
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_training_ops_in_raw_tensorflow_are_refused_unless_stripped(forge, tf, tmp_path, name):
    write_graph(tf, tmp_path, lambda x: -SPELLINGS[name](tf, x))
    assert_stripped(forge, tmp_path, "model.pb", "y", -IMAGES)


def test_dropout_on_weights_is_stripped(forge, tf, tmp_path):
    write_graph(tf, tmp_path, lambda x: x @ tf.nn.dropout(floats(3, 2), 0.3))
    assert_stripped(forge, tmp_path, "model.pb", "y", IMAGES @ floats(3, 2))


def test_a_training_op_that_cannot_be_stripped_is_refused(forge, tf, tmp_path):
    graph = write_graph(tf, tmp_path, lambda x: tf.image.random_crop(x, [2, 4, 4, 3]))
    for flags in [], ["--training-ops=strip"]:
        refusal = forge("inspect", "--graph", graph, *flags, status=1).stderr
        assert "'random_crop" in refusal
        (keep,) = suggestions(refusal)
        forge("inspect", "--graph", graph, *keep)


def dense(x):
    return x @ floats(3, 3)


BY_DESIGN = {
    "a variational encoder": lambda tf, x: dense(x + tf.exp(x) * tf.random.normal(tf.shape(x))),
    "a Gaussian policy": lambda tf, x: dense(x) + tf.random.normal(tf.shape(x), stddev=0.1),
    "a generator's noise": lambda tf, x: dense(x + 0.1 * tf.random.normal([2, 8, 8, 1])),
    "a latent": lambda tf, x: dense(x + tf.random.normal(tf.shape(x))),
    "a Bernoulli sampler": lambda tf, x: x * tf.cast(tf.random.uniform(tf.shape(x)) < x, "float32"),
    "Gumbel noise": lambda tf, x: x - tf.math.log(-tf.math.log(tf.random.uniform(tf.shape(x)))),
    "a categorical sampler": lambda tf, x: tf.random.categorical(x[0, 0], 2),
    "dropout at rate 0": lambda tf, x: old_dropout(tf, x, 1.0),
    "a rate of 0 as a tensor": lambda tf, x: tf.nn.dropout(x, tf.identity(0.0)),
}


@pytest.mark.parametrize("name", BY_DESIGN)
def test_a_model_that_is_random_by_design_needs_no_flag(forge, tf, tmp_path, name):
    graph = write_graph(tf, tmp_path, lambda x: BY_DESIGN[name](tf, x))
    plain = forge("inspect", "--graph", graph)
    assert not plain.stderr
    assert forge("inspect", "--graph", graph, "--training-ops=strip").stdout == plain.stdout


def scalar(tf, dtype="float32"):
    return tf.compat.v1.placeholder(dtype, [] if dtype == "bool" else None)


SWITCHED = {
    "Placeholder=1": lambda tf, x: old_dropout(tf, x, scalar(tf)),
    "Placeholder=0": lambda tf, x: cast_dropout(tf, x, scalar(tf)),
    "Placeholder=false": lambda tf, x: tf.cond(
        scalar(tf, "bool"), lambda: tf.nn.dropout(x, 0.5), lambda: x
    ),
    "Placeholder=true": lambda tf, x: tf.nn.dropout(x, tf.where(scalar(tf, "bool"), 0.0, 0.5)),
}


@pytest.mark.parametrize("setting", SWITCHED)
def test_the_input_that_switches_dropout_off_is_named(forge, tf, tmp_path, setting):
    graph = write_graph(tf, tmp_path, lambda x: -SWITCHED[setting](tf, x))
    assert suggestions(forge("inspect", "--graph", graph).stderr) == [["--set", setting]]
    np.save(tmp_path / "x.npy", IMAGES)
    for flag in f"--set={setting}", "--training-ops=strip":
        result = forge("run", "--graph", graph, "--feed=x=x.npy", "--save=.", flag, cwd=tmp_path)
        assert "dropout is" not in result.stderr
        np.testing.assert_array_equal(np.load(tmp_path / "out0.npy"), -IMAGES)


def test_kept_layers_give_tensorflows_numbers_and_have_known_shapes(forge, tmp_path):
    import keras

    layers = keras.layers
    augment = keras.Sequential([layers.RandomFlip(), layers.RandomRotation(0.1)])
    export(tmp_path, augment, layers.Conv2D(4, 3), layers.GlobalAveragePooling2D(), layers.Dense(3))
    write_saved_model_case(tmp_path, {"x": IMAGES})
    forge("verify", "--case", tmp_path, status=1)
    forge("verify", "--case", tmp_path, "--training-ops=keep")
    for flags, status in [([], 1), (["--training-ops=keep"], 0), (["--training-ops=strip"], 0)]:
        summary = forge.json("inspect", "--graph", tmp_path / "model", *flags, status=status)
        assert summary["multiplies"] == 6 * 6 * 27 * 4 + 4 * 3
        assert summary["multiplies_are_complete"]
        assert summary["outputs"][0]["shape"] == [-1, 3]


def test_a_saved_generator_draws_tensorflows_numbers(forge, tf, tmp_path):
    module = tf.Module()
    # The counter's low word overflows after the first draw.
    module.generator = tf.random.Generator.from_state([-300, 5, 7], "philox")

    @tf.function(input_signature=[tf.TensorSpec([None, 8, 8, 3], name="x")])
    def noisy(x):
        return x + module.generator.normal(tf.shape(x)) + 99 * module.generator.uniform(tf.shape(x))

    tf.saved_model.save(module, str(tmp_path / "model"), noisy)
    forge("verify", "--case", write_saved_model_case(tmp_path, {"x": IMAGES}))


def test_training_ops_is_a_project_key_and_part_of_the_cache_key(forge, tf, tmp_path):
    graph = write_graph(tf, tmp_path, lambda x: -tf.nn.dropout(x, 0.5))
    forge("init", "--graph", graph.name, "--training-ops=strip", cwd=tmp_path)
    assert "training_ops: strip" in (tmp_path / "forge.yaml").read_text()
    manifest = tmp_path / "out" / "host" / "manifest.json"
    for flags, is_random in [([], False), (["--training-ops=keep"], True)]:
        forge("build", *flags, cwd=tmp_path)
        assert ("RandomUniform" in json.dumps(json.loads(manifest.read_text()))) == is_random
    forge("build", "--no-project", "--graph", graph, "--target=host", cwd=tmp_path, status=1)


def test_a_case_with_an_invalid_training_ops_value_is_refused(forge, tmp_path):
    write_case(tmp_path, "model.pb", {"x": IMAGES}, {"y": IMAGES}, training_ops="off")
    assert '"strip" or "keep"' in forge("verify", "--case", tmp_path, status=2).stderr
