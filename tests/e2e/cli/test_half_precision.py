"""`--precision fp16`. Expected values are ONNX Runtime's, in float32."""

import json
import re

import numpy as np
import pytest
from half_models import Net, run_onnx_runtime, write_case, write_vision_net
from libraries import build, run

full = pytest.mark.full
FP16 = "--precision=fp16"
ARM_CORES = {"base": "cortex-a53", "fp16": "cortex-a76"}


@pytest.fixture(scope="module")
def vision(tmp_path_factory):
    return write_vision_net(tmp_path_factory.mktemp("half") / "vision.onnx")


def images(count=2):
    return np.random.default_rng(1).uniform(0, 1, (count, 3, 32, 32)).astype(np.float32)


def error_of(actual, expected):
    return np.abs(actual - expected).max() / np.abs(expected).max()


def measure(forge, model, x, *flags, status=0):
    """What the build reports of its emulation."""
    np.save(model.with_name("x.npy"), x.astype(np.float32))
    flags = [FP16, "--feed=x=x.npy", "--out=model.program", "--json", *flags]
    return forge("export", "--graph", model, *flags, cwd=model.parent, status=status)


def test_a_whole_network_stays_in_half_precision(forge, vision):
    text = forge("inspect", vision, FP16, "--after=fold-gates").stdout
    half_block = re.split(r"\} block", text)[0]
    ops = re.findall(r"= (\w+)[(<]", half_block)
    assert (ops.count("ToHalf"), ops.count("FromHalf")) == (1, 1)
    assert {op for op in ops if op.startswith("Half")} == {
        *("HalfBranch", "HalfConv", "HalfConvChain", "HalfDepthwiseConv", "HalfWinogradConv"),
        *("HalfMatMul", "HalfAffine", "HalfMaxPool", "HalfAvgPool", "HalfMean"),
    }


def test_weights_are_stored_once_as_float16(forge, tmp_path):
    net = Net(4, 256)
    model = net.save(tmp_path / "m.onnx", net.dense(net.relu6(net.dense("x", 256, 256)), 256, 64))
    forge("export", "--graph", model, FP16, "--out", tmp_path / "p")
    assert (tmp_path / "p").stat().st_size == pytest.approx(2 * 256 * (256 + 64), rel=0.04)


@pytest.mark.parametrize(
    "flags",
    [
        ["--target=rpi64"],
        pytest.param(["--target=ios-arm64"], marks=full),
        pytest.param(["--target=win-arm64"], marks=full),
        pytest.param(["--target=android-arm64"], marks=full),
        pytest.param(["--target=rpi64", "--toolchain=gcc"], marks=full),
    ],
    ids=" ".join,
)
def test_verify_runs_a_core_with_float16_and_one_without(forge, vision, flags):
    report = forge.json("verify", "--graph", vision, FP16, "--threads=2", *flags)
    assert {each["path"]: each["runner"].split()[-1] for each in report["results"]} == ARM_CORES


@full
@pytest.mark.parametrize("target", ["host", "rpi", "wasm32"])
def test_other_architectures_fall_back_and_hold_no_float16_code(forge, vision, tmp_path, target):
    library = build(forge, vision, target, tmp_path, FP16, "--verify")[target]
    assert not {name for name in library.symbols() if "half_gemm" in name or "halves" in name}


def test_the_build_tells_the_error_that_an_arm_core_has(forge, vision, tmp_path):
    x = images()
    (told,) = json.loads(measure(forge, vision, x).stdout)["precision_errors"]
    case = write_case(tmp_path / "case", vision, x)
    flags = ["--case", case, FP16, "--target=rpi64", "--tolerance=0.01"]
    results = forge.json("verify", "--graph", vision, *flags)["results"]
    errors = {each["path"]: each["outputs"][0]["error"] for each in results}
    assert told["error"] == pytest.approx(errors["fp16"], rel=0.01)
    assert 0 < errors["base"] != errors["fp16"]


def test_one_session_on_an_arm_core_is_right_for_inputs_of_any_size(forge, vision, tmp_path):
    """A run that overflows, or whose input does not fit, is made again in float32."""
    runs = np.stack([images(1) * scale for scale in (1, 255, 6e4, 1e9, 1e-7, 1)])
    runs = np.concatenate([runs, runs[:1]])
    runs[-1, 0, 0, 0, 0] = 7e4
    np.save(tmp_path / "runs.npy", runs)
    expected = np.stack([run_onnx_runtime(vision, x) for x in runs])
    case = write_case(tmp_path / "case", vision, runs[0])
    np.save(case / "runs.npy", runs)
    np.save(case / "expected.npy", expected)
    settings = json.loads((case / "case.json").read_text())
    settings["stream"] = {"inputs": {"x": "runs.npy"}, "outputs": {"y": "expected.npy"}}
    (case / "case.json").write_text(json.dumps(settings))
    flags = ["--case", case, FP16, "--target=rpi64", "--tolerance=0.02", "--threads=2"]
    assert len(forge.json("verify", "--graph", vision, *flags)["results"]) == 2


def two_layers(path, first=1, second=1):
    net = Net(2, 64)
    x = net.op("Relu", net.dense("x", 64, 32, name="first", scale=first))
    x = net.op("Relu", net.dense(x, 32, 32, name="second", scale=second))
    return net.save(path, net.dense(x, 32, 8, name="last"))


FEATURES = np.random.default_rng(2).uniform(0, 1, (2, 64))


def test_an_overflow_on_the_samples_keeps_that_layer_in_float32(forge, tmp_path):
    net = Net(2, 64)
    x = net.relu6(net.dense("x", 64, 32, name="large", scale=1000))
    model = net.save(tmp_path / "m.onnx", net.dense(x, 32, 8, name="last"))
    result = measure(forge, model, FEATURES * 255)
    assert "the layer 'large' stays fp32" in result.stderr
    report = json.loads(result.stdout)
    assert [layer["node"] for layer in report["float_layers"]] == ["large"]
    assert 0 < report["precision_errors"][0]["error"] < 0.01

    # With a limit of its own, the model stays as it was asked for, and is slow but right.
    result = measure(forge, model, FEATURES * 255, "--max-error=0.05")
    assert "made again in fp32" in result.stderr
    assert not json.loads(result.stdout).get("float_layers")


def test_a_layer_that_would_lose_its_inputs_digits_stays_float32(forge, tmp_path):
    net = Net(2, 64)
    weights = net.weights(64, 32, terms=64)
    x = net.op("Relu", net.op("MatMul", "x", weights - weights.mean(axis=0), name="centres"))
    model = net.save(tmp_path / "m.onnx", net.dense(x, 32, 8))
    report = json.loads(measure(forge, model, FEATURES + 1000).stdout)
    assert [layer["node"] for layer in report["float_layers"]] == ["centres"]
    assert report["precision_errors"][0]["error"] < 0.01
    refusal = measure(forge, model, FEATURES + 1000, "--max-error=0.01", status=1)
    assert "over --max-error 0.01" in refusal.stdout + refusal.stderr


@pytest.mark.parametrize("scale", [1e6, 1e-7])
def test_weights_that_do_not_fit_stay_float32(forge, tmp_path, scale):
    model = two_layers(tmp_path / "m.onnx", first=scale, second=1 / scale)
    result = measure(forge, model, FEATURES)
    assert "'first', 'second' stays fp32, as its weights do not fit fp16" in result.stderr
    assert json.loads(result.stdout)["precision_errors"][0]["error"] < 0.01


def test_sensitive_values_masks_and_coordinates_stay_float32(forge, tmp_path):
    net = Net(2, 64)
    hidden = net.op("Relu", net.dense("x", 64, 32, name="hidden"))
    cells = net.op("Floor", net.dense(hidden, 32, 8, name="cells"))
    mask = np.array([0, 0, -1e9, 0, 0, 0, -1e9, 0])
    shares = net.op("Softmax", net.op("Add", net.dense(hidden, 32, 8, name="masked"), mask))
    places = net.op("Mul", net.op("Sigmoid", net.dense(hidden, 32, 8, name="places")), 4097.0)
    model = net.save(tmp_path / "m.onnx", net.op("Concat", cells, shares, places, axis=1))
    messages = measure(forge, model, FEATURES).stderr
    assert "'cells' stays fp32, as its results are sensitive to rounding" in messages
    assert "'masked' stays fp32, as it adds large constants" in messages
    assert "HalfAffine" not in forge("inspect", model, FP16, "--after=half-precision").stdout


def test_an_input_stays_exact_for_the_float32_steps_that_read_it(forge, tmp_path):
    net = Net(2, 64)
    scores = net.dense("x", 64, 64)
    model = net.save(
        tmp_path / "m.onnx", net.op("Add", net.op("Tanh", scores), net.op("Floor", "x"))
    )
    # Float16 would round each of these up to 1.
    report = json.loads(measure(forge, model, np.full((2, 64), 0.9999), "--max-error=0.02").stdout)
    assert report["precision_errors"][0]["error"] > 0


def test_run_says_when_this_processor_falls_back(forge, vision, tmp_path):
    np.save(tmp_path / "x.npy", images())
    result = forge("run", vision, FP16, "--feed=x=x.npy", "--save=.", cwd=tmp_path)
    assert "this processor has no fp16 arithmetic" in result.stderr
    assert error_of(np.load(tmp_path / "out0.npy"), run_onnx_runtime(vision, images())) < 5e-3


def test_a_library_takes_new_weights_in_an_update(forge, vision, tmp_path):
    retrained = write_vision_net(tmp_path / "retrained.onnx", seed=5)
    manifest = build(forge, vision, "rpi64", tmp_path, FP16)["rpi64"].folder / "manifest.json"
    forge("export", "--graph", retrained, FP16, "--for", manifest, "--out", tmp_path / "update")
    case = write_case(tmp_path / "case", retrained, images())
    flags = ["--graph", vision, FP16, "--target=rpi64", "--case", case, "--tolerance=0.01"]
    forge("verify", *flags, "--update", tmp_path / "update")


@full
def test_a_generated_project_holds_the_float16_path(forge, vision, tmp_path):
    forge("generate", "cmake", "--graph", vision, FP16, "--out", tmp_path / "project")
    system = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"]
    system += ["-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc"]
    system += ["-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++"]
    run("cmake", "-S", tmp_path / "project", "-B", tmp_path / "build", "-GNinja", *system)
    run("cmake", "--build", tmp_path / "build", "--parallel", 2)
    expected = run_onnx_runtime(vision, np.zeros((1, 3, 32, 32)))[0]
    printed = {}
    for cpu in ARM_CORES.values():
        qemu = ["qemu-aarch64", "-cpu", cpu, "-L", "/usr/aarch64-linux-gnu"]
        words = run(*qemu, tmp_path / "build/vision_example").split("]")[-1].split()
        printed[cpu] = [float(word) for word in words if word != "..."]
        assert error_of(printed[cpu], expected[: len(printed[cpu])]) < 0.02
    assert printed["cortex-a53"] != printed["cortex-a76"]
