"""Archives for each target: run where a runner exists, and otherwise inspected and linked."""

import json
import shutil

import numpy as np
import pytest
from foreign_linkers import LINKERS, inspect_and_link
from libraries import DENSE, DIGITS, build, run

full = pytest.mark.full

CASES = [
    "real/keras-dense-frozen-tf2",
    "real/mnist-softmax-pbtxt",
    "scenarios/scalars-float64",
    pytest.param("real/cifar-cnn", marks=full),
    pytest.param("real/espcn-x4", marks=full),
    pytest.param("real/face-mask-ssd", marks=full),
    pytest.param("real/fsrcnn-x2", marks=full),
    pytest.param("real/mobilenet-raspberry-pi", marks=full),
    pytest.param("real/pose-cpm", marks=full),
    pytest.param("real/unity-walker-policy", marks=full),
]
RUNNABLE = ["host", "rpi", pytest.param("rpi64", marks=full)]


@pytest.fixture(scope="module")
def digits_case(tmp_path_factory):
    """A case with TensorFlow's scores for the first images of the data set."""
    import tensorflow as tf
    from sklearn.datasets import load_digits

    images = load_digits().images[:37].astype("float32").reshape(-1, 8, 8, 1)
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(DIGITS.read_bytes()), name="")
        scores = session.run("scores:0", {"image:0": images})

    folder = tmp_path_factory.mktemp("digits")
    shutil.copy(DIGITS, folder)
    np.save(folder / "image.npy", images)
    np.save(folder / "scores.npy", scores)
    files = {"inputs": {"image": "image.npy"}, "outputs": {"scores": "scores.npy"}}
    (folder / "case.json").write_text(json.dumps({"graph": "digits.pb", **files}))
    return folder


@pytest.mark.parametrize("target", RUNNABLE)
def test_the_digits_archive_matches_tensorflow(forge, digits_case, tmp_path, target):
    feed = f"image={digits_case / 'image.npy'}"
    forge(
        "run",
        "--graph",
        DIGITS,
        "--feed",
        feed,
        "--save",
        tmp_path,
        "--target",
        target,
        "--threads",
        2,
    )
    expected = np.load(digits_case / "scores.npy")
    np.testing.assert_allclose(np.load(tmp_path / "out0.npy"), expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("target", RUNNABLE)
def test_a_public_model_matches_tensorflow(forge, shared_models, case, target):
    forge("verify", "--case", shared_models / case, "--target", target)


def test_a_failed_run_gives_the_message_of_the_library(forge, tmp_path):
    graph = tmp_path / "free.pbtxt"
    graph.write_text(
        DENSE.read_text().replace("size: -1 } dim { size: 3", "size: -1 } dim { size: -1")
    )
    np.save(tmp_path / "x.npy", np.ones((1, 4), "float32"))
    flags = ["--feed", "x=x.npy", "--save", "results", "--target", "host"]
    result = forge("run", "--graph", graph, *flags, cwd=tmp_path, status=1)
    assert "in node 'product'" in result.stderr
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("profile", "words"),
    [
        ("extends: ios-arm64", "--target host"),
        ("extends: win-arm64", "--target host"),
        ("extends: rpi\nemulator: {program: qemu-none}", "apt-get install qemu-user"),
        ("extends: rpi\nemulator: {sysroot: none}", "libc6-armhf-cross"),
    ],
)
def test_a_missing_runner_is_a_tool_error_with_the_way_out(forge, tmp_path, profile, words):
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles" / "board.yaml").write_text(profile)
    flags = ["--target", "board", "--config", tmp_path]
    assert words in forge("verify", "--graph", DENSE, *flags, cwd=tmp_path, status=3).stderr


@pytest.mark.parametrize("target", LINKERS)
def test_two_libraries_link_with_the_platforms_linker(forge, tmp_path, target):
    libraries = [
        build(forge, graph, target, tmp_path / graph.stem)[target] for graph in (DIGITS, DENSE)
    ]
    inspect_and_link(target, libraries, tmp_path)


@full
@pytest.mark.parametrize("case", CASES)
def test_a_public_model_links_with_each_platforms_linker(forge, shared_models, tmp_path, case):
    settings = json.loads((shared_models / case / "case.json").read_text())
    flags = [f"--input={name}" for name in settings["inputs"]]
    flags += [f"--output={name}" for name in settings["outputs"]]
    graph = shared_models / case / settings["graph"]
    libraries = build(forge, graph, ",".join(LINKERS), tmp_path / "out", *flags)
    assert list(libraries) == list(LINKERS)
    for target, library in libraries.items():
        inspect_and_link(target, [library], tmp_path)


@full
@pytest.mark.usefixtures("forge")
def test_every_kernel_passes_the_audit_on_every_target(root):
    assert "All tests passed" in run(root / "build/tests/unit/package_tests", "[every_kernel]")
