"""verify's rules of comparison, its warnings and its reports."""

import json
import shutil
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
import pytest
from libraries import DIGITS
from text_graphs import constant, node, placeholder
from tf_cases import floats, write_case

TYPES = {"float32": "DT_FLOAT", "int32": "DT_INT32", "uint8": "DT_UINT8"}


def f32(*rows):
    return np.array(rows, np.float32)


def write_echo_case(folder, actual, expected, **keys):
    """A case whose model gives `actual`, as each output is one of its inputs."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.pbtxt").write_text(
        "".join(
            placeholder(f"in_{name}", *[-1] * array.ndim, dtype=TYPES[array.dtype.name])
            + node(name, "Identity", f"in_{name}")
            for name, array in actual.items()
        )
    )
    inputs = {f"in_{name}": array for name, array in actual.items()}
    return write_case(folder, "model.pbtxt", inputs, expected, **keys)


@pytest.fixture
def verdicts(forge, tmp_path):
    """Whether each output passed, and all that was said of them."""

    def verify(actual, expected, *flags, **keys):
        write_echo_case(tmp_path, actual, expected, **keys)
        ran = forge("verify", "--json", "--case", tmp_path, *flags, status=None)
        assert ran.returncode in (0, 1), ran.stderr
        (result,) = json.loads(ran.stdout)["results"]
        assert result["passed"] == (ran.returncode == 0)
        said = " ".join(output["message"] for output in result["outputs"])
        return {output["name"]: output["passed"] for output in result["outputs"]}, said

    return verify


A = f32(1, 2, 4)
OFF = {"a": A + f32(0, 0.04, 0), "b": A + f32(0, 0.04, 0)}


@pytest.mark.parametrize(
    ("keys", "flags", "a", "b"),
    [
        ({}, [], False, False),
        ({"tolerance": 0.011}, [], True, True),
        ({"tolerance": 0.009}, [], False, False),
        ({"tolerance": {"a:0": 0.011}}, [], True, False),
        ({"mean_tolerance": {"b": 0.004}, "tolerance": 0.004}, [], False, True),
        ({"tolerance": {"a": 0.1}}, ["--tolerance", "1e-3"], False, False),
        ({}, ["--tolerance", "b=1e-3", "--tolerance", "0.1"], True, False),
        ({"mean_tolerance": 0.004}, ["--tolerance", "0.004"], False, False),
    ],
)
def test_tolerances_by_output(verdicts, keys, flags, a, b):
    assert verdicts(OFF, {"a": A, "b": A}, *flags, **keys)[0] == {"a": a, "b": b}


def test_integers_match_exactly_unless_their_output_is_named(verdicts):
    actual, expected = {"y": np.uint8([0, 254])}, {"y": np.uint8([0, 255])}
    assert verdicts(actual, expected, tolerance=0.01)[0] == {"y": False}
    assert verdicts(actual, expected, tolerance={"y": 0.01})[0] == {"y": True}


@pytest.mark.parametrize(
    ("actual", "expected", "keys", "passes"),
    [
        ([[9, 1, 0, 2]], [[5, 3, 2, 1]], {"top_k": 1}, True),
        ([[9, 1, 0, 2]], [[5, 3, 2, 1]], {"top_k": 2}, False),
        ([[3, 5, 0, 2]], [[5, 3, 2, 1]], {"top_k": 2}, True),
        ([[9, 1, 0, 2]], [[5, 3, 2, 1]], {"top_k": 1, "tolerance": {"y": 0.1}}, False),
        ([[4, 5, 0]], [[5, 4.9999, 0]], {"top_k": 1}, True),
        ([[0, 2, 1]], [[9, 1, 1]], {"top_k": 2}, False),
        ([[0, 0, 0]], [[5, 3, 2]], {"top_k": 1}, False),
        ([[1, 2, -1e9]], [[2, 1, -1e9]], {"top_k": 1}, False),
        ([[5, np.nan, 0]], [[5, 3, 2]], {"top_k": 1}, False),
        ([[1, 0]] * 3 + [[0, 1]], [[1, 0]] * 4, {"top_k": 1}, False),
        ([[1, 0]] * 3 + [[0, 1]], [[1, 0]] * 4, {"top_k": 1, "min_agreement": 0.75}, True),
        ([[1, 0]] * 3 + [[0, 1]], [[1, 0]] * 4, {"top_k": 1, "min_agreement": 0.76}, False),
    ],
)
def test_top_k_compares_the_best_classes(verdicts, actual, expected, keys, passes):
    assert verdicts({"y": f32(*actual)}, {"y": f32(*expected)}, **keys)[0] == {"y": passes}


# Corners, score and class.
CAT = [0, 0, 10, 10, 0.9, 1]
DOG = [20, 20, 30, 40, 0.8, 2]
FAINT = [50, 50, 60, 60, 0.29, 1]
PADDING = [0, 0, 0, 0, 0, 0]
DETECTIONS = {"boxes": "boxes", "scores": "scores", "classes": "classes"}


def detections(*images):
    table = f32(*images).reshape(len(images), -1, 6)
    return {"boxes": table[..., :4], "scores": table[..., 4], "classes": table[..., 5]}


def shifted(box, by):
    return [box[0] + by, box[1], box[2] + by, *box[3:]]


@pytest.mark.parametrize(
    ("actual", "expected", "keys", "failure"),
    [
        ([DOG, PADDING, CAT], [CAT, DOG, PADDING], {}, None),
        ([DOG, shifted(CAT, 0.5)], [CAT, DOG], {}, None),
        ([DOG, shifted(CAT, 0.6)], [CAT, DOG], {}, "best overlap 0.887, limit 0.9"),
        ([DOG, shifted(CAT, 0.6)], [CAT, DOG], {"min_overlap": 0.88}, None),
        ([DOG], [CAT, DOG], {}, "row 0 is missing: [0, 0, 10, 10], class 1, score 0.9"),
        ([CAT, CAT], [CAT], {}, "1 extra"),
        ([], [CAT], {}, "1 missing"),
        ([[*CAT[:5], 2]], [CAT], {}, "1 missing, 1 extra"),
        ([[*CAT[:4], 0.5, 1]], [CAT], {}, "of the boxes that match, largest error 0.44"),
        ([[np.nan, *CAT[1:]]], [CAT], {}, "1 missing"),
        ([[*CAT[:4], 0.5, 1], CAT], [CAT, [*CAT[:4], 0.5, 1]], {}, None),
        ([CAT, FAINT], [CAT], {}, "row 1 is extra"),
        ([CAT, FAINT], [CAT], {"min_score": 0.3}, None),
        ([CAT, [*DOG[:4], np.nan, 2]], [CAT], {"min_score": 0.3}, "1 extra"),
        # Taking the best pair first would leave the other two too far apart.
        ([CAT, shifted(CAT, 0.5)], [shifted(CAT, 0.1), shifted(CAT, -0.4)], {}, None),
    ],
)
def test_detections_match_in_any_order(verdicts, actual, expected, keys, failure):
    passed, said = verdicts(detections(actual), detections(expected), detections=DETECTIONS | keys)
    assert all(passed.values()) == (failure is None), said
    assert (failure or "") in said


def test_detections_stay_in_their_image_and_end_at_its_count(verdicts):
    flags = ("--detections", "boxes=boxes", "others=scores,classes", "count=n")
    counts = {"n": np.int32([1, 2])}
    expected = detections([CAT, PADDING], [DOG, FAINT]) | counts

    def passes(*images, n=counts["n"]):
        return all(verdicts(detections(*images) | {"n": n}, expected, *flags)[0].values())

    assert passes([CAT, DOG], [FAINT, DOG])
    assert not passes([DOG, PADDING], [CAT, FAINT])
    assert not passes([CAT, PADDING], [DOG, FAINT], n=np.int32([1, 1]))
    assert not passes([CAT, PADDING], [DOG, FAINT], n=np.int32([1, 3]))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"tolerance": "1%"}, "tolerance must be a number of 0 or more"),
        ({"tolerance": -1}, "not '-1'"),
        ({"tolerance": {"score": 1}}, "no output 'score'\n  did you mean 'scores'"),
        ({"top_k": 1.5}, "whole number"),
        ({"top_k": {"scores": 2}}, "would prove nothing"),
        ({"min_agreement": 95}, "such as 0.95"),
        ({"detections": {"scores": "scores"}}, "need 'boxes'"),
        ({"detections": {"box": "boxes"}}, "did you mean 'boxes'"),
        ({"detections": {"boxes": "scores"}}, "not rows of 4 corners"),
        ({"detections": {"boxes": "boxes", "min_score": 0.5}}, "needs 'scores'"),
        ({"detections": {"boxes": "boxes", "count": "scores"}}, "2 counts for 1 images"),
        ({"format_version": 2}, "cannot read format_version 2"),
        ({"tensors": ["a.npy"]}, "'tensors' must map names"),
    ],
)
def test_a_bad_rule_is_refused(forge, tmp_path, keys, words):
    write_echo_case(tmp_path, detections([CAT, DOG]), detections([CAT, DOG]), **keys)
    assert words in forge("verify", "--case", tmp_path, status=2).stderr


def test_a_misspelt_key_is_pointed_out_and_notes_are_not(forge, tmp_path):
    write_echo_case(tmp_path, {"y": A}, {"y": A}, tolerence=0, about="a", source="b", ops=[])
    (warning,) = forge("verify", "--case", tmp_path).stderr.splitlines()
    assert "'tolerence' is ignored; did you mean 'tolerance'" in warning


def test_a_constant_output_is_warned_of(forge, tmp_path):
    x = floats(3)
    (tmp_path / "model.pbtxt").write_text(
        placeholder("x", 3)
        + constant("zero", 0)
        + constant("bias", [1, 2, 3], 3)
        + node("live", "Neg", "x")
        + node("zeros", "Mul", "x", "zero")
        + node("dead", "Add", "zeros", "bias")
    )
    outputs = {"live": -x, "zeros": np.zeros_like(x), "dead": f32(1, 2, 3)}
    write_case(tmp_path, "model.pbtxt", {"x": x}, outputs)
    assert forge.json("verify", "--case", tmp_path)["results"][0]["warnings"] == [
        "output 'zeros' is constant: every element is 0, so a match proves nothing",
        "output 'dead' is constant: another input gives the same values, so a match proves nothing",
    ]
    assert "warning: " in forge("verify", "--graph", tmp_path / "model.pbtxt").stderr
    assert "warning: " not in forge("verify", "--graph", DIGITS).stderr


def test_outputs_that_never_change_verify_nothing_until_an_input_tells(forge, tmp_path):
    graph = tmp_path / "model.pbtxt"
    graph.write_text(placeholder("x", 3) + constant("high", 5) + node("y", "Maximum", "x", "high"))
    build = ["build", "--graph", graph, "--target", "host", "--verify", "--out", tmp_path / "out"]
    result = forge(*build, status=1)
    assert "--feed x=FILE.npy" in result.stdout + result.stderr
    assert not (tmp_path / "out" / "host").exists()
    np.save(tmp_path / "x.npy", f32(1, 7, 9))
    forge(*build, "--feed", f"x={tmp_path / 'x.npy'}")


def test_an_argmax_that_is_asked_for_by_name_sees_the_saturated_scores(forge, tmp_path):
    """As in TensorFlow, whose optimiser leaves a fetched node alone."""
    import tensorflow as tf

    x = f32(130, 190, 150)
    with tf.Graph().as_default() as graph, tf.compat.v1.Session() as session:
        best = tf.argmax(tf.sigmoid(tf.compat.v1.placeholder(tf.float32, [3], "x")), name="best")
        tf.identity(best, "copy")
        expected = {name: session.run(f"{name}:0", {"x:0": x}) for name in ("best", "copy")}
    assert expected == {"best": 0, "copy": 1}
    (tmp_path / "model.pb").write_bytes(graph.as_graph_def().SerializeToString())
    for name, index in expected.items():
        forge("verify", "--case", write_case(tmp_path, "model.pb", {"x": x}, {name: index}))


def test_a_model_with_no_inputs_is_warned_of(forge, tmp_path):
    (tmp_path / "model.pbtxt").write_text(constant("c", 1) + node("y", "Neg", "c"))
    write_case(tmp_path, "model.pbtxt", {}, {"y": np.float32(-1)})
    assert "'y' is constant" in forge("verify", "--case", tmp_path).stderr


def test_bfloat16_is_expected_as_float32(forge, tmp_path):
    cast = node("y", "Cast", "x", SrcT="type: DT_FLOAT", DstT="type: DT_BFLOAT16")
    (tmp_path / "model.pbtxt").write_text(placeholder("x", 3) + cast)
    forge("verify", "--case", write_case(tmp_path, "model.pbtxt", {"x": A}, {"y": A}))
    forge("verify", "--case", write_case(tmp_path, "model.pbtxt", {"x": A}, {"y": -A}), status=1)


def test_cases_are_run_on_the_model_that_is_given(forge, tmp_path):
    write_echo_case(tmp_path / "cases" / "deep" / "one", {"y": A}, {"y": A})
    write_echo_case(tmp_path / "cases" / "two", {"y": A}, {"y": A})
    assert "2 of 2 match" in forge("verify", "--case", "cases", cwd=tmp_path).stdout

    graph = placeholder("in_y", -1) + node("y", "Neg", "in_y") + node("z", "Abs", "in_y")
    (tmp_path / "new.pbtxt").write_text(graph)
    flags = ("verify", "--case", "cases", "--graph", "new.pbtxt", "--output")
    result = forge(*flags, "alias=y", "--output", "z", cwd=tmp_path, status=1)
    assert "0 of 2 match" in result.stdout
    assert "output 'z' is not in the case" in result.stderr
    assert "has no output 'y'" in forge(*flags, "z", cwd=tmp_path, status=2).stderr
    assert "needs --graph" in forge("verify", "--case", tmp_path, "--output", "z", status=2).stderr
    (tmp_path / "none").mkdir()
    assert "no case.json" in forge("verify", "--case", tmp_path / "none", status=2).stderr


def test_a_mismatch_with_the_reference_kernels_names_the_first_node(forge):
    # With no tolerance, the optimised convolution's order of summing is enough.
    (result,) = forge.json("verify", "--graph", DIGITS, "--tolerance", 0, status=1)["results"]
    assert "(Conv2D)" in result["divergence"]["message"]
    assert f"'{result['divergence']['node']}'" in result["divergence"]["message"]


def test_junit_keeps_users_text_as_text(forge, tmp_path):
    hostile = "a\"'<b>&amp;]]> é"
    write_echo_case(tmp_path / hostile, {"y": A}, {"y": A})
    write_echo_case(tmp_path / "wrong\x01\udcff", {"y": A}, {"y": -A})
    write_echo_case(tmp_path / "x", {"y": A}, {"y": A})
    (tmp_path / "x" / "model.pbtxt").write_text(placeholder("in_y", 3) + node("y", "<No>", "in_y"))
    forge("verify", "--case", ".", "--junit", "reports/r.xml", cwd=tmp_path, status=1)

    report = ElementTree.parse(tmp_path / "reports" / "r.xml").getroot()
    for element in (report, report.find("testsuite")):
        assert [element.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "1"]
    right, wrong, refused = report.iter("testcase")
    assert right.get("name") == f"./{hostile}"
    assert [child.tag for child in right] == ["system-out"]
    assert wrong.get("name") == "./wrong\ufffd\ufffd"
    assert wrong.find("failure").get("message").startswith("y: largest error 2")
    assert "no kernel for <No>" in refused.find("error").text


def test_junit_shows_a_run_that_ended_early(forge, tmp_path):
    write_echo_case(tmp_path / "a", {"y": A}, {"y": A})
    (write_echo_case(tmp_path / "b", {"y": A}, {"y": A}) / "outputs0.npy").unlink()
    forge("verify", "--case", ".", "--junit", "r.xml", cwd=tmp_path, status=2)
    report = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert (report.get("tests"), report.get("errors")) == ("2", "1")
    assert "outputs0.npy" in report.find(".//error").text


def test_every_path_may_hold_odd_characters(forge, digits_case, tmp_path):
    odd = tmp_path / "a b #1 c:$d é模"
    shutil.copytree(digits_case, odd / "case")
    (odd / "tmp").mkdir()
    flags = ["--graph", odd / "case/digits.pb", "--case", odd / "case", "--out", odd / "out"]
    flags += ["--target", "rpi,ios-arm64", "--verify", "--junit", odd / "report.xml"]
    report = forge.json("build", *flags, cwd=odd, env={"TMPDIR": odd / "tmp"})
    assert all(Path(entry["archive"]).is_relative_to(odd) for entry in report["libraries"])
    assert 'failures="0"' in (odd / "report.xml").read_text()


def test_cases_are_found_through_links_and_once_each(forge, digits_case, tmp_path):
    shutil.copytree(digits_case, tmp_path / "cases/near")
    shutil.copytree(digits_case, tmp_path / "data/far")
    (tmp_path / "cases/more").symlink_to(tmp_path / "data")
    (tmp_path / "data/back").symlink_to(tmp_path)
    assert len(forge.json("verify", "--case", tmp_path / "cases")["results"]) == 2


def test_a_runner_for_a_mistyped_target_is_refused(forge):
    command = ["verify", "--graph", DIGITS, "--runner", "rip64=native"]
    assert "'rip64'" in forge(*command, "--target", "rpi64", status=2).stderr
    assert "needs a --target" in forge(*command, status=2).stderr


def test_a_case_of_another_graph_takes_no_models_settings(forge, digits_case, tmp_path):
    (tmp_path / "forge.yaml").write_text(f"models: {{small: {{graph: {DIGITS}, weights: int8}}}}")
    [result] = forge.json("verify", "--case", digits_case, cwd=tmp_path)["results"]
    assert result["passed"]
    assert "model" not in result
