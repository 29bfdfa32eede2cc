"""`--precision int8 --calibrate`. ONNX Runtime gives the float32 results."""

import json
import wave

import numpy as np
import onnx
import onnxruntime
import pytest
from libraries import DIGITS
from onnx import helper, numpy_helper
from PIL import Image
from sklearn.datasets import load_digits

INT8 = "--precision=int8"


class Net:
    """An ONNX graph with seeded weights."""

    def __init__(self, **inputs):
        self.rng = np.random.default_rng(0)
        self.inputs = inputs
        self.nodes = []
        self.constants = []

    def constant(self, values, dtype=np.float32):
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def weights(self, *shape, inputs=1):
        return self.constant(self.rng.standard_normal(shape) / np.sqrt(inputs))

    def op(self, op, *inputs, name=None, **attributes):
        name = name or f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
        return name

    def conv(self, x, inputs, outputs, size=3, group=1, **attributes):
        each = inputs // group
        weights = self.weights(outputs, each, size, size, inputs=each * size * size)
        operands = x, weights, self.weights(outputs, inputs=9)
        return self.op("Conv", *operands, group=group, pads=[size // 2] * 4, **attributes)

    def dense(self, x, inputs, outputs, name=None):
        weights = self.weights(outputs, inputs, inputs=inputs)
        return self.op("Gemm", x, weights, self.weights(outputs), transB=1, name=name)

    def save(self, path, *outputs):
        def port(name, shape=None):
            return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

        inputs = [port(name, shape) for name, shape in self.inputs.items()]
        graph = helper.make_graph(self.nodes, "net", inputs, map(port, outputs), self.constants)
        opsets = [helper.make_opsetid("", 17)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
        return path


def draw(*shape, seed=1):
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype(np.float32)


def saved(path, array):
    np.save(path, array)
    return path


def dense_model(folder):
    net = Net(x=["batch", 8])
    y = net.dense(net.op("Relu", net.dense("x", 8, 32)), 32, 4, name="y")
    return net.save(folder / "dense.onnx", y)


def error_of(forge, model, feeds, *flags):
    """Against ONNX Runtime, as a share of the first output's largest value."""
    files = [f"--feed={k}={saved(model.with_name(f'fed_{k}.npy'), v)}" for k, v in feeds.items()]
    actual = np.array(forge.json("run", model, INT8, *files, *flags)["outputs"][0]["values"])
    expected = onnxruntime.InferenceSession(model).run(None, feeds)[0]
    return np.abs(actual - expected).max() / np.abs(expected).max()


def exported(forge, model, *flags, **options):
    return forge.json("export", model, INT8, f"--out={model}.program", *flags, **options)


def refusal(forge, model, *flags):
    return forge("export", model, f"--out={model}.program", *flags, status=2).stderr


def inverted_residual(net, x):
    y = net.op("Clip", net.conv(x, 8, 24, 1), net.constant(0), net.constant(6))
    y = net.op("Relu", net.conv(y, 24, 24, group=24))
    return net.op("Relu", net.op("Add", net.conv(y, 24, 8, 1), x))


def squeeze_and_excite(net, x):
    y = net.op("HardSwish", net.conv(x, 8, 8, 5, group=8))
    gate = net.conv(net.op("GlobalAveragePool", y), 8, 8, 1)
    y = net.op("Mul", y, net.op("HardSigmoid", gate))
    return net.op("Mul", y, net.op("Sigmoid", y))


def dense_block(net, x):
    y = net.op("Concat", x, net.op("Tanh", net.conv(x, 8, 4, group=2)), axis=1)
    norm = [net.constant(net.rng.uniform(0.5, 1.5, 12)) for _ in range(4)]
    y = net.op("LeakyRelu", net.op("BatchNormalization", y, *norm))
    return net.conv(net.op("AveragePool", y, kernel_shape=[2, 2], strides=[2, 2]), 12, 8, 1)


def hourglass(net, x):
    y = net.conv(net.op("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2]), 8, 6)
    up = net.op("ConvTranspose", y, net.weights(6, 8, 2, 2, inputs=6), strides=[2, 2])
    resized = net.op("Resize", y, "", net.constant([1, 1, 2, 2]), mode="linear")
    return net.conv(net.op("Concat", net.op("Sub", x, up), resized, axis=1), 14, 8)


@pytest.mark.parametrize("block", [inverted_residual, squeeze_and_excite, dense_block, hourglass])
def test_a_block_between_layers_is_int8_throughout(forge, tmp_path, block):
    net = Net(x=["batch", 3, 12, 12])
    y = net.conv(block(net, net.op("Relu", net.conv("x", 3, 8))), 8, 5)
    model = net.save(tmp_path / "net.onnx", y)
    flags = [f"--calibrate={saved(tmp_path / 'x.npy', draw(64, 3, 12, 12))}", "--max-error=1"]
    assert 1e-4 < error_of(forge, model, {"x": draw(3, 3, 12, 12, seed=2)}, *flags) < 0.04
    kernels = [step["kernel"] for step in forge.json("inspect", model, INT8, *flags)["steps"]]
    assert kernels.count("AffineQuantize.i8") == 1
    assert not any(k.endswith(".f32") for k in kernels[: kernels.index("PackedConvInteger.i8")])
    assert "tolerance is" not in forge("verify", model, INT8, *flags).stderr


def test_a_small_channel_keeps_its_precision(forge, tmp_path):
    net = Net(x=[1, 4, 6, 6])
    sizes = np.array([1, 1 / 30, 1 / 30, 1 / 30]).reshape(4, 1, 1, 1)
    y = net.op("Relu", net.op("Conv", "x", net.constant(np.eye(4).reshape(4, 4, 1, 1) * sizes)))
    model = net.save(tmp_path / "net.onnx", net.op("Conv", y, net.constant(1 / sizes), group=4))
    samples = f"--calibrate={saved(tmp_path / 'x.npy', draw(40, 4, 6, 6))}"
    # With one step for all channels, it would be 30 / 255 / 2.
    assert error_of(forge, model, {"x": draw(1, 4, 6, 6, seed=2)}, samples, "--max-error=1") < 0.015


def test_the_flat_side_of_an_activation_is_clipped(forge, tmp_path):
    net = Net(x=["batch", 8])
    same = net.constant(np.eye(8))
    y = net.op("HardSwish", net.op("Add", net.op("MatMul", "x", same), net.constant([-20.05] * 8)))
    model = net.save(tmp_path / "net.onnx", net.op("MatMul", y, same))
    # Tenths are exact in the input. Over all of -20 to 5.5, each would then err by 0.009.
    samples = np.random.default_rng(0).integers(0, 256, (400, 8)).astype(np.float32) / 10
    flags = f"--calibrate={saved(tmp_path / 'x.npy', samples)}", "--max-error=1"
    assert error_of(forge, model, {"x": samples[:50]}, *flags) < 0.006


def test_the_bias_makes_up_for_weights_that_all_round_one_way(forge, tmp_path):
    net = Net(x=[1, 256])
    weights = np.full((256, 1), 0.4 / 127)
    weights[0] = 1
    model = net.save(tmp_path / "net.onnx", net.op("MatMul", "x", net.constant(weights)))
    samples = f"--calibrate={saved(tmp_path / 'x.npy', draw(40, 256) / 10 + 1)}"
    assert error_of(forge, model, {"x": draw(1, 256, seed=2) / 10 + 1}, samples) < 0.01


def test_the_sums_of_a_very_wide_layer_do_not_overflow(forge, tmp_path):
    width = 100_000
    net = Net(x=[1, width])
    model = net.save(tmp_path / "net.onnx", net.op("MatMul", "x", net.constant([[1]] * width)))
    samples = [f"--calibrate={saved(tmp_path / 'x.npy', draw(4, width) / 99 + 1)}", "--max-error=1"]
    assert error_of(forge, model, {"x": np.ones((1, width), np.float32)}, *samples) < 0.01


def sensitive_model(folder):
    """Its layer 'a' reads small features beside a huge one."""
    net = Net(x=["batch", 8])
    y = net.op("MatMul", "x", net.constant(np.eye(8, 16) * (np.arange(8) > 0)[:, None]), name="a")
    model = net.save(folder / "net.onnx", net.dense(net.op("Tanh", y), 16, 4, name="y"))
    sizes = np.float32([1000] + [1] * 7)
    return model, f"--calibrate={saved(folder / 'x.npy', draw(64, 8) * sizes)}", sizes


def test_a_layer_that_breaks_the_limit_stays_float32(forge, tmp_path):
    model, samples, sizes = sensitive_model(tmp_path)
    result = forge("export", model, INT8, samples, "--out", tmp_path / "a.program", "--json")
    assert "the layer 'a' stays fp32" in result.stderr
    assert "1 of 2 layers are int8, calibrated on 48 samples" in result.stderr
    report = json.loads(result.stdout)
    assert report["float_layers"] == [{"model": "", "node": "a"}]
    (error,) = report["precision_errors"]
    assert (error["output"], error["samples"]) == ("y", 16)
    assert 0 < error["mean_error"] < error["error"] < 0.05
    assert error_of(forge, model, {"x": draw(9, 8, seed=2) * sizes}, samples) < 0.05
    assert "the default tolerance is 0.1" in forge("verify", model, INT8, samples).stderr


def test_an_explicit_limit_keeps_no_layer_in_float32(forge, tmp_path):
    model, samples, _ = sensitive_model(tmp_path)
    failure = exported(forge, model, samples, "--max-error=0.05", status=1)
    assert "over --max-error 0.05" in failure["errors"][0]["message"]
    assert not list(tmp_path.glob("*.program"))
    assert "float_layers" not in exported(forge, model, samples, "--max-error=9")


def test_the_error_is_measured_on_samples_that_were_held_out(forge, tmp_path):
    model = dense_model(tmp_path)
    errors = []
    for outlier in range(4):
        samples = draw(4, 8)
        samples[outlier] *= 100
        flags = f"--calibrate={saved(tmp_path / 'x.npy', samples)}", "--max-error=1e-9"
        errors.append(exported(forge, model, *flags, status=1)["errors"][0]["message"])
    # Only an outlier that calibration has not seen is clipped to almost nothing.
    assert sum(float(error.split(" by ")[1].split(",")[0]) > 0.9 for error in errors) == 1


def test_photos_in_class_folders_get_their_preprocessing(forge, tmp_path):
    net = Net(x=[1, 3, "height", "width"])
    model = net.save(tmp_path / "net.onnx", net.conv(net.op("Relu", net.conv("x", 3, 8)), 8, 2))
    for i in range(12):
        folder = tmp_path / "photos" / f"class {i % 3}"
        folder.mkdir(parents=True, exist_ok=True)
        pixels = (draw(8 + i, 12, 3, seed=i) * 127 + 128).astype(np.uint8)
        Image.fromarray(pixels).save(folder / f"{i}.{'png' if i % 2 else 'JPG'}")
        for stray in (".DS_Store", "Thumbs.db", f"._{i}.png", f"{i}.txt"):
            (folder / stray).write_text("no photo")
    flags = [f"--calibrate={tmp_path / 'photos'}", "--image-mean=128", "--image-scale=1/128"]
    assert error_of(forge, model, {"x": draw(1, 3, 9, 9) / 2}, *flags, "--max-error=1") < 0.03
    log = forge("inspect", model, INT8, *flags).stderr
    assert "0.txt and 11 more" in log
    assert log.count("gets the") == 1
    (tmp_path / "photos" / "broken.png").write_text("<html>")
    assert "broken.png" in refusal(forge, model, INT8, *flags)


def test_raw_pixels_are_refused_where_photos_are_scaled(forge, tmp_path):
    net = Net(x=[1, 3, 8, 8])
    model = net.save(tmp_path / "net.onnx", net.conv("x", 3, 2))
    pixels = (draw(12, 3, 8, 8) * 127 + 128).astype(np.uint8)
    raw = f"--calibrate={saved(tmp_path / 'raw.npy', pixels)}"
    scaled = f"--calibrate={saved(tmp_path / 'scaled.npy', pixels / 255)}"
    assert "scaled to at most 1" in refusal(forge, model, INT8, raw, "--image-scale=1/255")
    exported(forge, model, scaled, "--image-scale=1/255")
    exported(forge, model, raw)


def test_a_refused_sample_is_explained_though_it_was_held_out(forge, tmp_path):
    net = Net(x=[1])
    rows = net.op("Gather", net.weights(5, 8), net.op("Cast", "x", to=onnx.TensorProto.INT64))
    model = net.save(tmp_path / "net.onnx", net.dense(rows, 8, 4))
    for place in range(4):
        samples = np.roll([[0.0], [1], [2], [5]], place)
        flag = f"--calibrate={saved(tmp_path / 'x.npy', samples)}"
        message = exported(forge, model, flag, status=1)["errors"][0]["message"]
        assert "on a sample of --calibrate: index 5" in message


def test_a_layer_with_no_usable_range_is_named(forge, tmp_path):
    flag = f"--calibrate={saved(tmp_path / 'x.npy', draw(12, 8) * 1e30)}"
    assert "cannot be int8" in forge("inspect", dense_model(tmp_path), INT8, flag).stderr


def test_samples_give_one_program_however_they_are_saved(forge, tmp_path):
    model = dense_model(tmp_path)
    samples = np.round(draw(12, 8) * 64) / 64
    (tmp_path / "rows").mkdir()
    for i, sample in enumerate(samples):
        np.save(tmp_path / "rows" / f"{i:02}.npy", sample)
    np.savetxt(tmp_path / "x.csv", samples, delimiter=",")
    np.savez(tmp_path / "x.npz", x=samples)
    saved(tmp_path / "x.npy", samples.astype(np.float64))
    saved(tmp_path / "batched.npy", samples[:, None])
    programs = set()
    for name in ("rows", "x.csv", "x.npz", "x.npy", "batched.npy"):
        exported(forge, model, f"--calibrate={tmp_path / name}")
        programs.add(model.with_suffix(".onnx.program").read_bytes())
    assert len(programs) == 1


def test_a_long_sound_is_cut_into_samples(forge, tmp_path):
    with wave.open(str(tmp_path / "long.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes((draw(8 * 40) * 30000).astype(np.int16).tobytes())
    report = exported(forge, dense_model(tmp_path), f"--calibrate={tmp_path / 'long.wav'}")
    assert report["precision_errors"][0]["samples"] == 10


def test_several_inputs_are_paired_in_order(forge, tmp_path):
    net = Net(a=[1, 8], b=[1, 8])
    model = net.save(tmp_path / "net.onnx", net.dense(net.op("Sub", "a", "b"), 8, 4))
    a = draw(40, 8) * 100
    b = a + draw(40, 8, seed=2)
    flags = [f"--calibrate={k}={saved(tmp_path / f'{k}.npy', v)}" for k, v in [("a", a), ("b", b)]]
    assert error_of(forge, model, {"a": a[:1], "b": b[:1]}, *flags, "--max-error=1") < 0.02
    assert "no samples for input 'b'" in refusal(forge, model, INT8, flags[0])
    saved(tmp_path / "b.npy", b[:30])
    assert "has 40 samples, but" in refusal(forge, model, INT8, *flags)


def test_a_state_is_calibrated_on_consecutive_runs(forge, tmp_path):
    net = Net(x=[1, 8], h=[1, 8])
    state = net.op("Add", net.op("Mul", "h", net.constant(0.9)), "x", name="next")
    model = net.save(tmp_path / "net.onnx", net.dense(state, 8, 4), state)
    run = ["run", model, "--state=h=next", "--stream"]
    run.append(f"--feed={saved(tmp_path / 'fed.npy', draw(30, 8, seed=2) / 2 + 1)}")
    flags = [INT8, f"--calibrate={saved(tmp_path / 'x.npy', draw(200, 8) + 1)}", "--max-error=1"]
    exact, actual = (np.array(forge.json(*run, *f)["outputs"][0]["values"]) for f in ([], flags))
    assert 0 < np.abs(actual - exact).max() < 0.02 * np.abs(exact).max()


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (draw(3, 8), "has 3 distinct samples, and needs at least 4"),
        (np.ones((50, 8), np.float32), "has 1 distinct sample,"),
        (draw(9, 7), "x.npy: input 'x' takes float32 [?,8], but is fed float32 [7]"),
        (np.where(np.eye(9, 8, -5), np.nan, 1), "x.npy, sample 5: input 'x' gets NaN"),
    ],
    ids=["few", "repeated", "shape", "nan"],
)
def test_bad_samples_are_refused(forge, tmp_path, samples, message):
    flag = f"--calibrate={saved(tmp_path / 'x.npy', samples)}"
    assert message in refusal(forge, dense_model(tmp_path), INT8, flag)


def test_missing_flags_and_files_are_refused(forge, tmp_path):
    model = dense_model(tmp_path)
    (tmp_path / "empty").mkdir()
    assert "pass --calibrate" in refusal(forge, model, INT8)
    assert "needs --precision int8" in refusal(forge, model, "--calibrate=x.npy")
    assert "there is no nowhere" in refusal(forge, model, INT8, "--calibrate=nowhere")
    assert "no files in" in refusal(forge, model, INT8, f"--calibrate={tmp_path / 'empty'}")


def test_a_sample_that_the_model_refuses_is_explained(forge, tmp_path):
    net = Net(x=[1, 8])
    rows = net.op("Gather", net.weights(5, 8), net.op("Cast", "x", to=onnx.TensorProto.INT64))
    model = net.save(tmp_path / "net.onnx", net.op("MatMul", rows, net.weights(8, 2)))
    flag = f"--calibrate={saved(tmp_path / 'x.npy', draw(8, 8) + 100)}"
    failure = exported(forge, model, flag, status=1)["errors"][0]["message"]
    assert "fails on a sample of --calibrate" in failure


def test_a_trained_tensorflow_classifier_keeps_its_classes(forge, tmp_path):
    images = load_digits().images[..., None].astype(np.float32) / 16
    run = ["run", DIGITS, f"--feed={saved(tmp_path / 'fed.npy', images[100:])}"]
    flags = [INT8, f"--calibrate={saved(tmp_path / 'x.npy', images[:100])}"]
    exact, actual = (np.array(forge.json(*run, *f)["outputs"][0]["values"]) for f in ([], flags))
    assert not np.array_equal(actual, exact)
    assert np.mean(actual.argmax(-1) == exact.argmax(-1)) > 0.995


def write_project(folder):
    dense_model(folder)
    saved(folder / "x.npy", draw(40, 8))
    (folder / "forge.yaml").write_text(
        "library: both\ntargets: [host]\nmodels:\n  exact: {graph: dense.onnx}\n"
        "  small: {graph: dense.onnx, precision: int8, calibrate: {x: x.npy}}\n"
    )


def test_each_model_of_a_library_has_its_own_precision(forge, tmp_path):
    write_project(tmp_path)
    report = forge.json("export", f"--project={tmp_path}", f"--out={tmp_path / 'a.program'}")
    assert [error["model"] for error in report["precision_errors"]] == ["small"]
    assert {"PackedMatMul.f32", "PackedQMatMul.i8"} <= set(report["kernels"])


@pytest.mark.full
def test_a_library_is_built_again_only_when_a_sample_changes(forge, tmp_path):
    write_project(tmp_path)
    first = forge.json("build", "--verify", cwd=tmp_path)["precision_errors"]
    assert forge.json("build", cwd=tmp_path)["precision_errors"] == first
    saved(tmp_path / "x.npy", draw(40, 8, seed=2))
    assert forge.json("build", cwd=tmp_path)["precision_errors"] != first
