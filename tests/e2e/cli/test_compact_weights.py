"""`--weights fp16` and `--weights int8`."""

import json

import numpy as np
import pytest
from libraries import DIGITS
from text_graphs import constant, node, placeholder
from tf_cases import floats, write_frozen_case


def rounded(weights, mode):
    """What the mode keeps of a matrix whose channels are its columns."""
    if mode == "fp16":
        return weights.astype(np.float16).astype(np.float32)
    scales = np.abs(weights).max(axis=0) / np.float32(127)
    return np.round(weights / np.where(scales > 0, scales, 1)) * scales


def write_model(folder, table, matrix):
    import tensorflow as tf

    folder.mkdir()
    function = tf.function(lambda ids: tf.gather(table, ids) @ matrix + floats(matrix.shape[1]))
    inputs = {"ids": np.arange(len(table), dtype=np.int32)}
    return write_frozen_case(folder, function, inputs, lower_control_flow=True)


@pytest.mark.parametrize("mode", ["fp16", "int8"])
def test_compact_weights_match_tensorflow_on_rounded_weights(forge, tmp_path, mode):
    # Channels of very different sizes would not survive one scale for all.
    table = floats(50, 40) * np.geomspace(0.1, 10, 50, dtype=np.float32)[:, None]
    matrix = floats(40, 37, seed=1) * np.geomspace(0.01, 1, 37, dtype=np.float32)
    matrix[:, 5] = 0
    exact = write_model(tmp_path / "exact", table, matrix)
    compact = write_model(tmp_path / "compact", rounded(table.T, mode).T, rounded(matrix, mode))
    verify = ["verify", "--graph", exact / "model.pb", "--weights", mode, "--tolerance=2e-6"]
    forge(*verify, "--case", compact, "--target=host", "--threads=2")
    forge(*verify, "--case", exact, status=1)

    results = [np.load(case / "outputs0.npy") for case in (exact, compact)]
    error = np.abs(results[0] - results[1]).max() / np.abs(results[0]).max()
    export = ["export", "--graph", exact / "model.pb", "--out", tmp_path / "p", "--weights", mode]
    report = forge.json(*export, f"--feed=ids={exact / 'inputs0.npy'}")
    assert report["weight_errors"][0]["error"] == pytest.approx(error, rel=0.02)


def test_weights_that_overflow_fp16_stay_float32(forge, tmp_path):
    case = write_model(tmp_path / "large", floats(9, 40) * 1e6, floats(40, 9) * 1e6)
    forge("verify", "--case", case, "--weights=fp16", "--tolerance=2e-6")


def test_a_build_prints_the_error_and_fails_past_the_limit(forge, digits_case, tmp_path):
    command = ["build", "--graph", DIGITS, "--target=host", "--out", tmp_path, "--weights=int8"]
    refusal = forge(*command, "--max-error=1e-6", status=1).stderr
    assert "over --max-error 1e-06" in refusal
    assert "--weights fp16" in refusal
    assert not list(tmp_path.iterdir())
    # The second time from the cache.
    for _ in range(2):
        assert "int8 weights move output 'scores' by" in forge(*command, "--max-error=0.1").stderr
    seeded = forge.json(*command, "--verify")["weight_errors"]
    fed = forge.json(*command, f"--feed=image={digits_case / 'image.npy'}")["weight_errors"]
    assert 0 < fed[0]["error"] != seeded[0]["error"]
    assert "not a number" in forge(*command, "--max-error=small", status=2).stderr


def test_a_limit_that_cannot_be_checked_is_not_passed(forge, tmp_path):
    graph = tmp_path / "any.pbtxt"
    graph.write_text(node("x", "Placeholder", dtype="type: DT_FLOAT") + node("y", "Relu", "x"))
    command = ["export", "--graph", graph, "--out", tmp_path / "p", "--weights=fp16"]
    assert "unknown" in forge(*command).stderr
    assert "--feed" in forge(*command, "--max-error=1", status=1).stderr


def write_layers(folder, first, second, head=""):
    """x @ first @ second, and a feed whose first element is 0."""
    graph = placeholder("x", 1, len(first))
    for name, source, weights in [("a", "x", first), ("b", "a", second)]:
        graph += constant(f"{name}/w", weights.ravel().tolist(), *weights.shape)
        graph += node(name, "MatMul", source, f"{name}/w")
    (folder / "model.pbtxt").write_text(graph + head)
    x = floats(1, len(first), seed=2)
    x[0, 0] = 0
    np.save(folder / "x.npy", x)
    return x @ first @ second


def with_outliers(size):
    weights = floats(64, 40)
    weights[0] = size
    return weights


@pytest.mark.parametrize("feed", [[], ["--feed=x=x.npy"]], ids=["seeded", "fed"])
def test_a_layer_that_int8_would_ruin_stays_wider(forge, tmp_path, feed):
    exact = write_layers(tmp_path, with_outliers(1000), floats(40, 8, seed=1))
    model = ["--graph=model.pbtxt", "--weights=int8"]
    # The second time from the cache.
    for _ in range(2):
        result = forge("build", *model, *feed, "--target=host", "--json", cwd=tmp_path)
        assert "the weights of 'a' stay fp16" in result.stderr
        report = json.loads(result.stdout)
        assert report["wider_layers"] == [{"model": "", "node": "a", "weights": "fp16"}]
    forge("run", *model, "--feed=x=x.npy", "--save=.", cwd=tmp_path)
    error = np.abs(np.load(tmp_path / "out0.npy") - exact).max() / np.abs(exact).max()
    assert 1e-3 < error < 0.05


def test_an_explicit_limit_widens_nothing(forge, tmp_path):
    write_layers(tmp_path, with_outliers(1000), floats(40, 8, seed=1))
    build = ["build", "--graph=model.pbtxt", "--weights=int8", "--feed=x=x.npy", "--target=host"]
    assert forge.json(*build, cwd=tmp_path)["weight_errors"][0]["error"] < 0.05
    forge(*build, "--max-error=0.05", cwd=tmp_path, status=1)
    report = forge.json(*build, "--max-error=9", cwd=tmp_path)
    assert "wider_layers" not in report
    assert report["weight_errors"][0]["error"] > 0.5


@pytest.mark.parametrize("mode", ["fp16", "int8"])
def test_a_layer_that_fp16_would_ruin_stays_float32(forge, tmp_path, mode):
    # The two halves of the first layer's result all but cancel.
    first = np.hstack([floats(64, 20), floats(64, 20) + 1e-4 * floats(64, 20, seed=3)])
    second = np.vstack([floats(20, 8), -floats(20, 8)])
    write_layers(tmp_path, first, second)
    command = ["export", "--graph=model.pbtxt", "--weights", mode, "--out=p"]
    report = forge.json(*command, cwd=tmp_path)
    assert report["wider_layers"] == [{"model": "", "node": "a", "weights": "fp32"}]
    assert report["weight_errors"][0]["error"] < 0.05


def test_a_class_is_judged_by_its_scores(forge, tmp_path):
    axis = node("axis", "Const", value="tensor { dtype: DT_INT32 int_val: 1 }")
    second = floats(40, 8, seed=1)
    write_layers(tmp_path, with_outliers(1000), second, axis + node("y", "ArgMax", "b", "axis"))
    command = ["export", "--graph=model.pbtxt", "--weights=int8", "--out=p", "--feed=x=x.npy"]
    assert [layer["node"] for layer in forge.json(*command, cwd=tmp_path)["wider_layers"]] == ["a"]
