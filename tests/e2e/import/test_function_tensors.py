"""--output and --input name tensors inside functions."""

import numpy as np
import pytest
from text_graphs import call, function, library, loop, node, placeholder

X = np.float32([1, -2, 3])
INNER = function("inner", "abs:y:0", node("neg", "Neg", "a"), node("abs", "Abs", "neg:y:0"))
TWICE = function("twice", "sum:z:0", node("sum", "AddV2", "a", "a"))
OUTER = function(
    "outer",
    "second:output:0",
    call("layer", "inner", "a"),
    call("first", "twice", "layer:output:0"),
    call("second", "twice", "first:output:0"),
)
GRAPH = placeholder("x", 3) + call("y", "outer", "x") + library(INNER, TWICE, OUTER)


@pytest.fixture
def run(forge, tmp_path):
    (tmp_path / "model.pbtxt").write_text(GRAPH)
    np.save(tmp_path / "x.npy", X)

    def run(*flags, status=0):
        result = forge(
            "run", "--graph=model.pbtxt", "--save=.", *flags, cwd=tmp_path, status=status
        )
        return result.stderr if status else np.load(tmp_path / "out0.npy").tolist()

    return run


def test_an_output_may_lie_in_a_nested_function(run):
    assert run("--feed=x=x.npy", "--output=neg") == [-1, 2, -3]
    assert run("--feed=x=x.npy", "--output=first:0") == [2, 4, 6]
    assert run("--feed=x=x.npy") == [4, 8, 12]


def test_an_input_may_lie_in_a_function(run):
    assert run("--feed=abs=x.npy", "--output=y") == [4, -8, 12]
    assert run("--feed=abs=x.npy") == [4, -8, 12]
    assert run("--set=neg=1,1,-1", "--output=y") == [4, 4, 4]


def test_an_ambiguous_tensor_name_is_refused_with_both_candidates(run):
    assert "first/sum, second/sum" in run("--feed=x=x.npy", "--output=sum", status=2)
    assert run("--feed=x=x.npy", "--output=first/sum") == [2, 4, 6]
    assert run("--feed=x=x.npy", "--output=second/sum") == [4, 8, 12]


def test_selecting_a_tensor_inside_a_loop_is_refused(forge, tmp_path):
    stop = function("stop", "nan:y:0", node("nan", "IsNan", "a"), result_type="DT_BOOL")
    graph = tmp_path / "model.pbtxt"
    graph.write_text(placeholder("x") + loop("y", "stop", "twice", "x") + library(stop, TWICE))
    assert "in a loop" in forge("inspect", "--graph", graph, "--output=sum", status=2).stderr


def test_every_step_of_a_keras_export_can_be_an_output(forge, tmp_path):
    import keras

    hidden = keras.layers.Dense(5, use_bias=False, name="hidden")
    model = keras.Sequential(
        [keras.Input([3], name="x"), hidden, keras.layers.Dense(2)], name="net"
    )
    model.export(str(tmp_path / "model"), verbose=False)
    np.save(tmp_path / "x.npy", X[None])
    command = ["run", "--graph=model", "--feed=x=x.npy", "--save=."]
    steps = forge.json("inspect", "--graph=model", cwd=tmp_path)["steps"]
    assert len(steps) == 2
    for step in reversed(steps):
        forge(*command, "--output", step["node"], cwd=tmp_path)
    np.testing.assert_allclose(np.load(tmp_path / "out0.npy"), hidden(X[None]), atol=1e-5)
