"""`forge package wheel`."""

import json
import logging
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from builder_helpers import write_files
from foreign_programs import DENSE_ON_ZEROS, printed_outputs
from libraries import DENSE, DIGITS, MEAN, build, run
from python_packages import load, package, unpack
from text_graphs import node, placeholder

full = pytest.mark.full


@pytest.fixture(scope="module")
def dense(forge, tmp_path_factory):
    return load(forge, DENSE, "dense_wheel", tmp_path_factory.mktemp("dense"))


def test_a_wheel_needs_only_numpy_and_matches_tensorflow(forge, digits_case, tmp_path):
    (wheel,) = package(forge, DIGITS, tmp_path, "--package-version", "2.1")
    assert wheel.name == "digits-2.1-py3-none-manylinux_2_28_x86_64.whl"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "clean")
    python = tmp_path / "clean/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-compile", wheel)
    assert {p["name"] for p in json.loads(run(*pip, "list", "--format=json"))} == {
        "digits",
        "numpy",
    }
    script = """
        import sys
        import digits
        import numpy as np

        with digits.Session(threads=2) as session:
            np.save(sys.argv[2], session.run(image=np.load(sys.argv[1]))["scores"])
        """
    write_files(
        tmp_path, {"app.py": script, "wrong.py": "import digits\ndigits.Session(threads='')"}
    )
    run(python, "app.py", digits_case / "image.npy", "scores.npy", cwd=tmp_path)
    expected = np.load(digits_case / "scores.npy")
    np.testing.assert_allclose(np.load(tmp_path / "scores.npy"), expected, rtol=0, atol=1e-4)

    mypy = [sys.executable, "-m", "mypy", "--python-executable", python, "app.py", "wrong.py"]
    found = subprocess.run(mypy, capture_output=True, text=True, cwd=tmp_path).stdout
    assert re.findall(r"(\S+):\d+: error.*\[(\S+)\]", found) == [("wrong.py", "arg-type")]


def test_any_array_like_is_taken_and_outputs_outlive_the_session(dense):
    with dense.Session() as session:
        assert session.inputs == (dense.TensorInfo("x", "float32", (None, 3)),)
        strided = np.array([[1, 0], [2, 0], [3, 0]], ">f8").T[:1]
        results = [session.run({"x:0": x})["y"] for x in ([[1, 2, 3]], strided)]
        assert session.run(x=np.zeros((0, 3)))["y"].shape == (0, 2)
    assert [y.tolist() for y in results] == [[[22.5, 7.75]]] * 2
    with pytest.raises(dense.ModelError, match="closed"):
        session.run()


def test_errors_are_exceptions_and_the_session_goes_on(dense, caplog):
    session = dense.Session()
    for feeds, words in [
        ({}, "has not been set"),
        ({"z": 1}, "no input 'z'; it has 'x'"),
        ({"x": [[1, 2]]}, "size 3 in dimension 1"),
        ({"x": [[1j, 2, 3]]}, "takes float32, not complex128"),
    ]:
        with pytest.raises(dense.ModelError, match=words):
            session.run(feeds)
    assert session.run(x=[[0, 0, 0]])["y"].tolist() == [[0.5, 0]]

    with caplog.at_level(logging.ERROR), pytest.raises(dense.ModelError) as refusal:
        dense.Session(memory_limit=1)
    assert refusal.value.status == "OUT_OF_MEMORY"
    assert str(refusal.value) == caplog.messages[-1] != ""


def test_a_run_never_uses_the_input_of_the_one_before(dense):
    session = dense.Session()
    session.run(x=[[1, 2, 3]])
    with pytest.raises(dense.ModelError, match="'x' has not been set"):
        session.run()


def test_threads_may_share_a_session(dense):
    with dense.Session() as session, ThreadPoolExecutor(4) as pool:
        sizes = list(range(1, 300))
        results = pool.map(lambda rows: session.run(x=np.ones((rows, 3)))["y"], sizes)
        assert [len(y) for y in results] == sizes


def test_each_kind_of_element_goes_in_and_out(forge, tmp_path):
    import tensorflow as tf

    types = ["DT_BFLOAT16", "DT_UINT8", "DT_BOOL", "DT_DOUBLE"]
    text = "".join(
        placeholder(name, dtype=name) + node(f"{name}_out", "Identity", name) for name in types
    )
    graph = write_files(tmp_path, {"g.pbtxt": text}) / "g.pbtxt"
    module = load(forge, graph, "types_wheel", tmp_path)
    with module.Session() as session:
        for value in (1.00390625, 1.01171875, -3.3e38, np.nan):
            found = session.run(DT_BFLOAT16=value, DT_UINT8=200, DT_BOOL=True, DT_DOUBLE=0.1)
            expected = tf.cast(tf.cast(np.float32(value), tf.bfloat16), tf.float32)
            np.testing.assert_equal(found["DT_BFLOAT16_out"], expected.numpy())
        assert [found[f"{name}_out"][()] for name in types[1:]] == [200, True, 0.1]
        for value in (256, -1, 1.5):
            with pytest.raises(module.ModelError, match="DT_UINT8"):
                session.run(DT_BFLOAT16=0, DT_UINT8=value, DT_BOOL=True, DT_DOUBLE=0)
        with pytest.raises(module.ModelError, match="'DT_BOOL' has not been set for this run"):
            session.run(DT_BFLOAT16=0, DT_UINT8=0, DT_DOUBLE=0)


@full
def test_each_target_has_its_tag(forge, tmp_path):
    tags = {
        "rpi": "manylinux_2_28_armv7l",
        "rpi-zero": "linux_armv6l",
        "rpi64": "manylinux_2_28_aarch64",
        "macos-arm64": "macosx_11_0_arm64",
        "win-arm64": "win_arm64",
        "win-x64": "win_amd64",
    }
    package(forge, MEAN, tmp_path / "wheels", "--target", ",".join(tags))
    for target, tag in tags.items():
        flags = ["--no-index", "--no-deps", "--find-links", tmp_path / "wheels", "--platform", tag]
        run(sys.executable, "-m", "pip", "install", *flags, "--target", tmp_path / target, "mean")


def test_the_library_in_the_pis_wheel_runs_under_qemu(forge, tmp_path):
    (wheel,) = package(forge, DENSE, tmp_path, "--target", "rpi")
    folder = unpack(wheel, tmp_path / "unpacked") / "dense"
    library = build(forge, DENSE, "rpi", tmp_path / "out")["rpi"]
    run(
        *("arm-linux-gnueabihf-gcc", f"-I{library.include}", library.example),
        *(folder / "libdense.so", f"-Wl,-rpath,{folder}", "-o", tmp_path / "app"),
    )
    qemu = ["qemu-arm", "-cpu", "cortex-a7", "-L", "/usr/arm-linux-gnueabihf"]
    assert printed_outputs(run(*qemu, tmp_path / "app")) == DENSE_ON_ZEROS
