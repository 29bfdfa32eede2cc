"""A case's stream: consecutive runs of one session."""

import json
import sys

import numpy as np
import pytest
from libraries import ROOT, run
from lite_models import write, write_dense

from tests.litert.writer import Writer, options


def record(folder, graph, *flags):
    run(sys.executable, ROOT / "scripts/record_cases.py", "--graph", graph, *flags, cwd=folder)
    (case,) = (folder / "cases").iterdir()
    return case


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Five runs of a recurrent cell, whose state the session keeps."""
    folder, rng, model = tmp_path_factory.mktemp("stream"), np.random.default_rng(0), Writer()
    x = model.input(np.zeros((1, 3), np.float32), name="x")
    weights = [model.constant(rng.normal(size=s), np.float32) for s in [(4, 3), (4, 4), (4,)]]
    y = model.tensor(shape=(1, 4), name="y")
    tanh = options("RNN", fusedActivationFunction=4)
    model.op("RNN", [x, *weights, model.state((1, 4))], y, tanh)
    np.save(folder / "x.npy", rng.normal(size=(5, 1, 3)))
    return record(folder, write(model, y, folder / "rnn.tflite"), "--feed=x=x.npy", "--stream")


def changed(recorded, folder, **arrays):
    """The case, with other files in its stream."""
    case = json.loads((recorded / "case.json").read_text())
    case["graph"] = str(recorded / case["graph"])
    for files in case["inputs"], case["outputs"], *case["stream"].values():
        files.update({name: str(recorded / file) for name, file in files.items()})
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
        case["stream"]["inputs" if name == "x" else "outputs"][name] = f"{name}.npy"
    (folder / "case.json").write_text(json.dumps(case))
    return folder


@pytest.mark.parametrize("target", [[], ["--target=host"]])
def test_a_stream_carries_state_from_run_to_run(forge, recorded, tmp_path, target):
    (result,) = forge.json("verify", "--case", recorded, *target)["results"]
    assert [(output["name"], output["passed"]) for output in result["stream"]] == [("y", True)]

    # Without its history, the last run has other results.
    x, y = (np.load(recorded / f"stream_{side}0.npy") for side in ("input", "output"))
    case = changed(recorded, tmp_path, x=x[[0, 4]], y=y[[0, 4]])
    (result,) = forge.json("verify", "--case", case, *target, status=1)["results"]
    assert (result["outputs"][0]["passed"], result["stream"][0]["passed"]) == (True, False)
    assert "y, in the stream: " in forge("verify", "--case", case, *target, status=1).stdout


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"x": np.zeros((4, 1, 3), np.float32)}, "5 runs of 'y', but 4 of 'x'"),
        ({"y": np.float32(0)}, "no runs of 'y'"),
        ({"x": np.zeros((5, 3), np.float32)}, "in the stream: input 'x' takes float32 [1,3]"),
    ],
)
def test_a_stream_that_does_not_fit_is_refused(forge, recorded, tmp_path, arrays, words):
    case = changed(recorded, tmp_path, **arrays)
    assert words in forge("verify", "--case", case, status=2).stderr


def test_the_recorder_quantizes_floats_for_litert(forge, tmp_path):
    np.save(tmp_path / "x.npy", np.linspace(-7, 7, 160).reshape(4, 40))
    case = record(tmp_path, write_dense(tmp_path / "dense.tflite"), "--feed=x=x.npy")
    fed = np.load(case / "input0.npy")
    assert (fed.dtype, fed[0, 0], fed[2, 0], fed[3, 39]) == (np.int8, -128, 6, 127)
    assert "1 of 1 match" in forge("verify", "--case", case).stdout
