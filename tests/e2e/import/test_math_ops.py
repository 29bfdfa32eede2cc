"""What the comparison with TensorFlow leaves out: runs that must fail, long sums and imports."""

import numpy as np
import pytest

TYPES = {"float32": "DT_FLOAT", "int32": "DT_INT32"}


def run_op(forge, folder, op, operands, *, status=0):
    """Feeds every operand, with no shape given, so that only the run can check it."""
    nodes, feeds = [], []
    for i, operand in enumerate(operands):
        np.save(folder / f"in{i}.npy", operand)
        feeds += ["--feed", f"in{i}={folder / f'in{i}.npy'}"]
        dtype = f'attr {{ key: "dtype" value {{ type: {TYPES[operand.dtype.name]} }} }}'
        nodes.append(f'node {{ name: "in{i}" op: "Placeholder" {dtype} }}')
    inputs = " ".join(f'input: "in{i}"' for i in range(len(operands)))
    nodes.append(f'node {{ name: "y" op: "{op}" {inputs} }}')
    graph = folder / "graph.pbtxt"
    graph.write_text("\n".join(nodes))
    arguments = ["--graph", graph, *feeds, "--output", "y", "--save", folder]
    return forge("run", *arguments, status=status)


def ints(value):
    return np.array(value, np.int32)


def ones(*shape):
    return np.ones(shape, np.float32)


FAILURES = [
    ("Add", [ones(2, 3), ones(2)], "[2,3] and [2] do not broadcast"),
    ("Div", [ints([1, 2]), ints([1, 0])], "division by zero"),
    ("FloorMod", [ints([1, 2]), ints(0)], "division by zero"),
    ("Pow", [ints(2), ints([1, -1])], "power -1"),
    ("ClipByValue", [ones(3), ones(2), ones()], "a bound must be"),
    ("Sum", [ones(2), ints([1])], "axis 1"),
    ("ArgMax", [ones(2, 0), ints(1)], "is empty"),
    ("TopKV2", [ones(3), ints(4)], "4 is out of range"),
    ("NthElement", [ones(3), ints(3)], "3 is out of range"),
    ("SegmentSum", [ones(3), ints([1, 0, 2])], "must be sorted"),
    ("SegmentSum", [ones(2), ints([-1, 0])], "index -1"),
    ("SegmentSum", [ones(2), ints([0])], "segment ids must have shape"),
    ("UnsortedSegmentMax", [ones(2), ints([0, 2]), ints(2)], "index 2 is not in [0, 2)"),
    ("SparseSegmentMean", [ones(2), ints([2]), ints([0])], "index 2 is not in [0, 2)"),
    ("Bincount", [ints([-1]), ints(2), ones(0)], "negative value -1"),
    ("SparseSoftmaxCrossEntropyWithLogits", [ones(1, 2), ints([2])], "index 2"),
    ("FakeQuantWithMinMaxVarsPerChannel", [ones(2, 3), ones(2), ones(2)], "bounds must have"),
    ("CudnnRNN", [ones(1, 1, 2), ones(1, 1, 1), ones(1, 1, 1), ones(19)], "shape [20]"),
]


@pytest.mark.parametrize(("op", "operands", "words"), FAILURES, ids=[case[0] for case in FAILURES])
def test_bad_operands_fail_with_the_node_and_the_cause(forge, tmp_path, op, operands, words):
    message = run_op(forge, tmp_path, op, operands, status=1).stderr
    assert "'y'" in message
    assert words in message
    assert not (tmp_path / "out0.npy").exists()


@pytest.mark.parametrize("shape", [(3_000_000,), (1_000_000, 3)])
def test_a_long_mean_keeps_its_precision(forge, tmp_path, shape):
    # A naive running sum in float32 is wrong here by about one part in a hundred.
    run_op(forge, tmp_path, "Mean", [ones(*shape) / 10, ints(0)])
    np.testing.assert_allclose(np.load(tmp_path / "out0.npy"), 0.1, rtol=1e-5)


def test_a_complex_exp_does_not_import_sincos_on_windows(forge, tmp_path):
    graph = tmp_path / "graph.pbtxt"
    graph.write_text("""
        node { name: "z" op: "Placeholder" attr { key: "dtype" value { type: DT_COMPLEX64 } } }
        node { name: "y" op: "Exp" input: "z" }
    """)
    forge("build", "--target", "win-arm64", "--graph", graph, "--name", "turn", "--out", tmp_path)
    assert b"sincos" not in (tmp_path / "win-arm64" / "lib" / "turn.lib").read_bytes()
