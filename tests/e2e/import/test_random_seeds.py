"""A random op that has no seed gives new numbers in each session, unless that is given one."""

import numpy as np
import pytest
from libraries import TARGETS
from text_graphs import integers, node, placeholder

MAIN_TARGETS = ["host", "ios-arm64"]
OTHER_TARGETS = [pytest.param(name, marks=pytest.mark.full) for name in TARGETS]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Its graph adds to x the numbers of one op, and of another that is its twin."""
    folder = tmp_path_factory.mktemp("random")
    text = placeholder("x", 64) + integers("shape", 64)
    for name in ("first", "second"):
        text += node(f"{name}_noise", "RandomUniform", "shape", dtype="type: DT_FLOAT")
        text += node(name, "AddV2", "x", f"{name}_noise")
    (folder / "noise.pbtxt").write_text(text)
    np.save(folder / "x.npy", np.zeros(64, np.float32))
    return folder


def draw(forge, folder, *flags):
    forge("run", "--graph=noise.pbtxt", "--feed=x=x.npy", "--save=.", *flags, cwd=folder)
    return np.stack([np.load(folder / f"out{index}.npy") for index in range(2)])


def assert_unrelated(*draws):
    numbers = np.concatenate(draws, axis=None)
    assert ((numbers >= 0) & (numbers < 1)).all()
    assert len(set(numbers)) > numbers.size - 8


def test_each_process_and_each_op_draws_its_own_numbers(forge, folder):
    assert_unrelated(draw(forge, folder), draw(forge, folder))


def test_equal_seeds_give_equal_numbers_and_different_seeds_do_not(forge, folder):
    seven = draw(forge, folder, "--seed=7")
    np.testing.assert_array_equal(draw(forge, folder, "--seed=7"), seven)
    assert_unrelated(seven, draw(forge, folder, "--seed=8"))


@pytest.mark.parametrize("target", [*MAIN_TARGETS, *OTHER_TARGETS])
def test_a_target_has_entropy_and_is_verified_on_one_seed(forge, folder, target):
    flags = ["--target", target, "--threads=2"]
    assert_unrelated(draw(forge, folder, *flags), draw(forge, folder, *flags))
    np.testing.assert_array_equal(
        draw(forge, folder, *flags, "--seed=7"), draw(forge, folder, "--seed=7")
    )
    forge("verify", "--graph=noise.pbtxt", *flags, cwd=folder)


def test_the_weight_quantization_error_excludes_random_noise(forge, folder):
    report = forge.json("export", "--graph=noise.pbtxt", "--weights=fp16", "--out=p", cwd=folder)
    assert [output["error"] for output in report["weight_errors"]] == [0, 0]


def test_an_unused_random_op_leaves_no_kernel(forge, tmp_path):
    text = placeholder("x", 4) + integers("shape", 2, 2)
    text += node("noise", "RandomUniform", "shape", dtype="type: DT_FLOAT")
    text += node("size", "Shape", "noise") + node("y", "Reshape", "x", "size")
    (tmp_path / "unused.pbtxt").write_text(text)
    report = forge.json("export", "--graph=unused.pbtxt", "--out=p", cwd=tmp_path)
    assert [kernel for kernel in report["kernels"] if "Random" in kernel] == []


def test_extra_ops_add_the_kernels_of_an_unseeded_random_op(forge, folder, tmp_path):
    graph = placeholder("x", 64) + node("first", "Neg", "x") + node("second", "Abs", "x")
    (tmp_path / "quiet.pbtxt").write_text(graph)
    flags = ["--graph=quiet.pbtxt", "--target=host", "--extra-ops=RandomUniform,AddV2"]
    forge("build", *flags, cwd=tmp_path)
    forge("export", "--graph", folder / "noise.pbtxt", "--for", tmp_path / "out/host")
