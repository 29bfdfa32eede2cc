"""Large images run in bands of rows. FORGE_BAND_ROWS has small ones do so too."""

import numpy as np
import pytest
import tensorflow as tf
from half_models import Net
from image_chains import Chain, IntegerChain
from tf_cases import floats, write_case

from tests.litert.reference import run_litert
from tests.onnx_cases.case import run_onnxruntime, write_folder
from tests.onnx_cases.draw import Draw

ALONE = tf.compat.v1.ConfigProto(intra_op_parallelism_threads=1, inter_op_parallelism_threads=1)
# Grappler would take most of the time.
ALONE.graph_options.rewrite_options.disable_meta_optimizer = True


def in_bands(rows):
    return {"FORGE_BAND_ROWS": rows}


def draw_image(chain):
    shape = [chain.pick(1, 1, 2, 3), chain.pick(17, 23, 30, 41, 59), chain.pick(12, 19, 31), 3]
    return chain.rng.standard_normal(shape).astype(np.float32)


def write_float_chain(folder, seed):
    chain = Chain(seed)
    image = draw_image(chain)
    with tf.Graph().as_default() as graph, tf.compat.v1.Session(config=ALONE) as session:
        x = tf.compat.v1.placeholder(tf.float32, chain.pick(image.shape, [None] * 3 + [3]), "x")
        outputs = {y.name: y for y in chain.build(session, x, image)}
        expected = session.run(outputs, {x: image})
    folder.mkdir()
    (folder / "model.pb").write_bytes(graph.as_graph_def().SerializeToString())
    return write_case(folder, "model.pb", {"x": image}, expected)


def write_integer_chain(folder, seed):
    chain = IntegerChain(seed)
    image = draw_image(chain)
    with tf.Graph().as_default(), tf.compat.v1.Session(config=ALONE) as session:
        x = tf.compat.v1.placeholder(tf.float32, image.shape, "x")
        y = chain.build(session, x, image)[0]
        converter = tf.compat.v1.lite.TFLiteConverter.from_session(session, [x], [y])
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: [[image]]
        content = converter.convert()
    folder.mkdir()
    (folder / "model.tflite").write_bytes(content)
    expected = run_litert(content, [image])[1][0]
    return write_case(folder, "model.tflite", {"x": image}, {"y0": expected}, tolerance=1e-6)


def profile(forge, graph, image, *flags, env=None):
    arguments = ["--graph", graph, "--feed", image, "--profile", "--runs", 1, *flags]
    return forge.json("bench", *arguments, env=env)


def banded_share(forge, case, graph):
    """Of the steps that give an image, the share that ran on bands."""
    image = case / "inputs0.npy"
    steps = profile(forge, case / graph, image, env=in_bands(1))["steps"]
    calls = [step["calls"] for step in steps if step["output"].count(",") >= 3]
    return np.mean(np.array(calls) > np.load(image).shape[0])


def check_chains(forge, folder, write, graph, seeds):
    cases = [write(folder / f"chain-{seed}", seed) for seed in seeds]
    for rows, threads in (0, 1), (1, 1), (2, 2), (5, 1), (1000, 2):
        forge("verify", "--case", folder, "--threads", threads, env=in_bands(rows))
    assert np.mean([banded_share(forge, case, graph) for case in cases]) > 0.8


@pytest.mark.parametrize("seeds", [range(24), pytest.param(range(24, 200), marks=pytest.mark.full)])
def test_random_chains_match_tensorflow(forge, tmp_path, seeds):
    check_chains(forge, tmp_path, write_float_chain, "model.pb", seeds)


@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 30), marks=pytest.mark.full)])
def test_random_int8_chains_match_litert_exactly(forge, tmp_path, seeds):
    check_chains(forge, tmp_path, write_integer_chain, "model.tflite", seeds)


def test_an_onnx_upscaler_is_one_region_with_its_transposes(forge, tmp_path):
    draw = Draw(None, 0, [17])
    image = floats(2, 3, 29, 22)
    x = draw.feed(image, ["batch", 3, "height", "width"])

    def conv(x, inputs, outputs, pad=1):
        weights = draw.constant(floats(outputs, inputs, 3, 3, seed=inputs) / inputs)
        return draw.node("Conv", x, weights, pads=[pad] * 4)

    def resize(x, mode):
        return draw.node("Resize", x, None, draw.constant(np.float32([1, 1, 2, 2])), mode=mode)

    y = draw.node("Pad", x, draw.constant(np.int64([0, 0, 1, 1] * 2)), mode="reflect")
    y = draw.node("PRelu", conv(y, 3, 16, pad=0), draw.constant(floats(16, 1, 1)))
    y = draw.node("Add", y, conv(y, 16, 16))
    y = draw.node("DepthToSpace", conv(y, 16, 32), blocksize=2, mode="CRD")
    y = draw.node(
        "ConvTranspose", y, draw.constant(floats(8, 3, 4, 4)), strides=[2, 2], pads=[1] * 4
    )
    y = draw.node("Add", y, resize(resize(x, "linear"), "cubic"))
    graph = tmp_path / "model.onnx"
    graph.write_bytes(draw.model([y]).SerializeToString())
    write_folder(tmp_path, graph.name, draw.feeds, {y: run_onnxruntime(graph, draw.feeds)[0]})

    for rows in 1, 3:
        forge("verify", "--case", tmp_path, env=in_bands(rows))
    steps = profile(forge, graph, tmp_path / "in0.npy", env=in_bands(1))["steps"]
    assert [step["kernel"] for step in steps if step["calls"] <= len(image)] == []


def write_denoiser(folder, shape):
    """Five layers of 64 channels."""
    chain = Chain(0)
    with tf.Graph().as_default() as graph:
        y = tf.compat.v1.placeholder(tf.float32, shape, "x")
        for channels in 64, 64, 64, 64, 3:
            y = tf.nn.relu(tf.nn.conv2d(y, chain.weights(3, 3, y.shape[3], channels), 1, "SAME"))
    (folder / "model.pb").write_bytes(graph.as_graph_def().SerializeToString())
    return folder / "model.pb"


def save_image(folder, *shape):
    np.save(folder / "x.npy", floats(*shape))
    return folder / "x.npy"


def test_a_large_image_runs_in_bands_by_default(forge, tmp_path):
    graph, image = (
        write_denoiser(tmp_path, [None, None, None, 3]),
        save_image(tmp_path, 1, 401, 250, 3),
    )
    banded, whole = (profile(forge, graph, image, env=in_bands(rows)) for rows in ("", 0))
    assert banded["arena_bytes"] < whole["arena_bytes"] / 4
    assert banded["live_bytes_with_scratch"] == pytest.approx(banded["arena_bytes"], rel=0.1)

    def layers(report):
        steps = (step for step in report["steps"] if step["kernel"] != "Bands.any")
        return [
            (step["node"], step["kernel"], step["output"], step["multiplies"]) for step in steps
        ]

    # No row is computed twice.
    assert sorted(layers(banded)) == sorted(layers(whole))
    for rows in "", 0:
        saved = tmp_path / f"rows{rows}"
        forge("run", "--graph", graph, "--feed", image, "--save", saved, env=in_bands(rows))
    results = [np.load(tmp_path / name / "out0.npy") for name in ("rows", "rows0")]
    np.testing.assert_allclose(*results, atol=1e-5 * results[1].max())


def test_half_precision_runs_in_bands(forge, tmp_path):
    graph = write_denoiser(tmp_path, [None, None, None, 3])
    image = save_image(tmp_path, 2, 23, 19, 3)
    flags = ["--graph", graph, "--precision", "fp16"]
    for rows in 0, 1:
        saved = tmp_path / f"rows{rows}"
        forge("run", *flags, "--feed", image, "--save", saved, env=in_bands(rows))
    results = [np.load(tmp_path / name / "out0.npy") for name in ("rows1", "rows0")]
    np.testing.assert_allclose(*results, atol=5e-3 * results[1].max())
    steps = profile(forge, graph, image, "--precision", "fp16", env=in_bands(1))["steps"]
    assert {step["calls"] for step in steps if "Conv" in step["kernel"]} == {2 * 23}


def test_half_precision_copes_with_rows_on_the_last_axis(forge, tmp_path):
    net = Net(1, 16, 19, 12)
    gate = net.dense(net.op("Transpose", "x", perm=[0, 3, 1, 2]), 19, 19)
    y = net.conv(net.relu6(net.conv("x", 16, 16, size=3)), 16, 16)
    y = net.op("Mul", net.op("Transpose", y, perm=[0, 3, 1, 2]), gate)
    graph = net.save(tmp_path / "model.onnx", net.dense(y, 19, 16))
    flags = ["--precision", "fp16", "--out", tmp_path / "model.program"]
    assert "serves 4 of the 4 layers" in forge("export", graph, *flags, env=in_bands(2)).stderr


def test_a_small_image_runs_as_if_there_were_no_bands(forge, tmp_path):
    graph, image = (
        write_denoiser(tmp_path, [None, None, None, 3]),
        save_image(tmp_path, 2, 40, 50, 3),
    )
    marked, plain = (profile(forge, graph, image, env=in_bands(rows)) for rows in ("", 0))
    assert marked["arena_bytes"] == plain["arena_bytes"]
    assert [step["calls"] for step in marked["steps"]] == [1] * 5


@pytest.mark.parametrize(("side", "has_bands"), [(224, False), (512, True), (None, True)])
def test_only_a_model_that_may_be_large_holds_the_kernel(forge, tmp_path, side, has_bands):
    graph = write_denoiser(tmp_path, [None, side, side, 3])
    assert ("Bands<" in forge("inspect", graph, "--after", "mark-bands").stdout) == has_bands


@pytest.mark.full
def test_an_update_for_a_library_without_bands_keeps_its_images_whole(forge, tmp_path):
    graph = write_denoiser(tmp_path, [None, None, None, 3])
    forge("build", graph, "--target", "host", "--out", tmp_path / "out", env=in_bands(0))
    export = ["export", graph, "--out", tmp_path / "model.program"]
    assert "Bands.any" in forge.json(*export)["kernels"]
    manifest = tmp_path / "out" / "host" / "manifest.json"
    assert "Bands.any" not in forge.json(*export, "--for", manifest)["kernels"]


@pytest.mark.full
@pytest.mark.parametrize("target", ["host", "rpi", "wasm32"])
def test_libraries_run_bands(forge, tmp_path, target):
    for seed in range(2):
        write_float_chain(tmp_path / f"chain-{seed}", seed)
    forge("verify", "--case", tmp_path, "--target", target, env=in_bands(2))
