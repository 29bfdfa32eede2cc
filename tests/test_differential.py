"""Every op against its format's runtime, on the cases that the makers draw."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import all_kernels
import numpy as np
import pytest
from all_kernels import describe
from libraries import run

CASES_PER_MAKER = 10
LITERT_CASES_PER_MAKER = 2
ONNX_CASES_PER_MAKER = 6
# Each export starts a process, so a maker of a single op gets few.
PROGRAMS_PER_OP = 3
# `--extra-ops all` leaves these out. test_decoders.py runs them on targets, and a fuzzer with ASan.
NEED_RECIPES = {"DecodeJpeg.any", "DecodePng.any", "DecodeImage.any"}


def run_differential(root, forge, *arguments, generator="tests.differential"):
    # In a process of its own, as TensorFlow takes its settings when it is first imported.
    command = [sys.executable, "-m", generator, "--forge", forge.program, *arguments]
    return subprocess.run(list(map(str, command)), cwd=root, capture_output=True, text=True)


def expect_success(result):
    assert result.returncode == 0, result.stdout + result.stderr[-2000:]


@pytest.fixture(scope="module")
def case_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("differential")


@pytest.fixture(scope="module")
def in_process_run(root, forge, case_folder):
    return run_differential(root, forge, "--count", CASES_PER_MAKER, "--save", case_folder)


@pytest.fixture(scope="module")
def cases(in_process_run, case_folder):
    """The folders that the run left, by maker."""
    makers = sorted(case_folder.iterdir())
    assert makers, in_process_run.stderr[-2000:]
    return {maker.name: sorted(maker.iterdir()) for maker in makers}


@pytest.fixture(scope="module")
def litert_run(root, forge, tmp_path_factory):
    folder = tmp_path_factory.mktemp("litert")
    flags = "--count", LITERT_CASES_PER_MAKER, "--save", folder
    return run_differential(root, forge, *flags, generator="tests.litert"), folder


@pytest.fixture(scope="module")
def litert_cases(litert_run):
    result, folder = litert_run
    folders = sorted(folder.glob("*/*"))
    assert folders, result.stderr[-2000:]
    return folders


@pytest.fixture(scope="module")
def onnx_run(root, forge, tmp_path_factory):
    folder = tmp_path_factory.mktemp("onnx")
    flags = "--count", ONNX_CASES_PER_MAKER, "--save", folder
    return run_differential(root, forge, *flags, generator="tests.onnx_cases"), folder


@pytest.fixture(scope="module")
def onnx_cases(onnx_run):
    result, folder = onnx_run
    folders = sorted(folder.iterdir())
    assert folders, result.stderr[-2000:]
    return folders


def export_cases(forge, folders):
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        kernels = pool.map(lambda case: all_kernels.export_case(forge, case, case), folders)
        return dict(zip(folders, kernels, strict=True))


@pytest.fixture(scope="module")
def programs(forge, cases, litert_cases, onnx_cases):
    """A slice of the cases, exported. Gives the kernels of each."""
    chosen = list(litert_cases)
    for maker, folders in cases.items():
        is_single_op = maker.count(".") == 2
        # A case with no inputs may be folded to a constant, so those come last.
        folders = sorted(folders, key=lambda case: not describe(case)["inputs"])
        chosen += folders[:PROGRAMS_PER_OP] if is_single_op else folders
    exported = export_cases(forge, chosen)
    # Of ONNX's cases, those with a kernel that no other format's case has.
    reached = {kernel for kernels in exported.values() for kernel in kernels}
    for case, kernels in export_cases(forge, onnx_cases).items():
        if not reached.issuperset(kernels):
            exported[case] = kernels
    return exported


def expect_no_failures(command, programs):
    held = [case for case, kernels in programs.items() if not NEED_RECIPES.intersection(kernels)]
    failures = all_kernels.find_failures(command, held)
    assert not failures, "\n".join(f"{case}: {reason}" for case, reason in failures.items())


def expect_all_reached(ops, reached, generator="tests/differential"):
    missing = ", ".join(sorted(ops - reached))
    assert not missing, f"no case reaches {missing}; add a maker to {generator}/makers"


def test_each_op_matches_tensorflow_in_process(in_process_run):
    expect_success(in_process_run)


def test_a_case_reaches_every_tensorflow_op(forge, cases):
    supported = {op["name"] for op in forge.json("ops")["ops"]}
    reached = {op for folders in cases.values() for case in folders for op in describe(case)["ops"]}
    assert supported
    expect_all_reached(supported, reached)


def test_operands_that_tensorflow_refuses_fail_the_run(root, forge):
    run(sys.executable, "-m", "tests.differential.bad_operands", forge.program, cwd=root)


def test_each_tflite_op_matches_litert_in_process(litert_run):
    expect_success(litert_run[0])


def test_a_case_reaches_every_tflite_op(forge, litert_cases):
    supported = {op["name"] for op in forge.json("ops")["tflite_ops"]}
    reached = {op for case in litert_cases for op in describe(case)["ops"]}
    assert supported
    expect_all_reached(supported, reached, "tests/litert")


def test_each_onnx_op_matches_onnx_runtime_in_process(onnx_run):
    expect_success(onnx_run[0])


def test_a_case_reaches_every_onnx_op(forge, onnx_cases):
    supported = {op["name"] for op in forge.json("ops")["onnx_ops"]}
    reached = {op for case in onnx_cases for op in describe(case)["ops"]}
    assert supported
    expect_all_reached(supported, reached, "tests/onnx_cases")


# The ops that only a flag or a stored Program brings about.
TESTED_ELSEWHERE = {
    "test_custom_ops.py": {"Custom", "DynamicCustom"},
    "test_state.py": {"ReadState"},
    "test_growing_caches.py": {"AppendToCache"},
    "test_updates.py": {"TableFind"},
    "test_weights_in_place.py": {
        *("CompactConv", "CompactGather", "CompactRecurrence", "WidenWeights"),
        *("ExpandBytes", "ExpandHalves"),
    },
    "test_half_precision.py": {
        *("ToHalf", "FromHalf", "HalfBranch", "HalfAffine", "HalfMatMul", "HalfMean"),
        *("HalfConv", "HalfConvChain", "HalfDepthwiseConv", "HalfWinogradConv"),
        *("HalfAvgPool", "HalfMaxPool"),
    },
}


def test_a_program_reaches_every_op_of_the_op_table(root, programs):
    table = "".join(file.read_text() for file in (root / "src/runtime/op_table").iterdir())
    ops = set(re.findall(r"^FORGE_(?:DYNAMIC_)?OP\((\w+),", table, re.MULTILINE))
    reached = {kernel.partition(".")[0] for kernels in programs.values() for kernel in kernels}
    assert reached <= ops, "the table was misread"
    expect_all_reached(ops - set().union(*TESTED_ELSEWHERE.values()), reached)


def test_each_op_matches_tensorflow_under_asan_and_ubsan(forge, programs):
    built = all_kernels.build_sanitized(forge, "address,undefined", "-O0")
    expect_no_failures([built / "run_programs"], programs)


def test_each_op_matches_tensorflow_on_32_bit_arm(forge, programs, tmp_path):
    expect_no_failures(all_kernels.build_for_armv7(forge, tmp_path), programs)


@pytest.mark.parametrize(
    ("actual", "expected", "limits", "matches"),
    [
        ([100.005, np.nan], [100.0, np.nan], {"tolerance": 1e-4}, True),
        ([100.02, np.nan], [100.0, np.nan], {"tolerance": 1e-4}, False),
        ([np.nan], [1.0], {"tolerance": 1e-4}, False),
        ([1e-9], [0.0], {"tolerance": 1e-4}, False),
        ([1 + 2j], [1 + 1j], {"tolerance": 1e-4}, False),
        ([[1.0]], [1.0], {"tolerance": 1e-4}, False),
        ([100_001], [100_000], {"tolerance": 1e-4}, False),
        ([101, 100], [100, 100], {"mean_tolerance": 0.006}, True),
        ([101, 101], [100, 100], {"mean_tolerance": 0.006}, False),
    ],
)
def test_exported_outputs_are_held_to_the_cases_limits(actual, expected, limits, matches):
    mismatch = all_kernels.find_mismatch(np.array(actual), np.array(expected), limits)
    assert (mismatch is None) == matches


def test_an_op_that_no_output_needs_is_not_reached(root):
    program = """if True:
        import tensorflow as tf
        from tests.differential.case import needed_ops

        with tf.Graph().as_default() as graph:
            x = tf.compat.v1.placeholder(tf.float32)
            tf.exp(x)
            with tf.control_dependencies([tf.no_op()]):
                tf.negative(tf.function(lambda x: (tf.cos(x), tf.sin(x))[1])(x), "out")
        print(*needed_ops(graph.as_graph_def(), ["out:0"]))
    """
    ops = set(run(sys.executable, "-c", program, cwd=root).split()) - {"Identity"}
    assert ops == {"Placeholder", "NoOp", "PartitionedCall", "Sin", "Neg"}


@pytest.mark.full
def test_twenty_thousand_cases_match_tensorflow(root, forge):
    expect_success(run_differential(root, forge, "--at-least", "20000", "--seed", "1"))


@pytest.mark.full
def test_ten_thousand_converted_cases_match_litert(root, forge):
    flags = "--at-least", "10000", "--seed", "1"
    expect_success(run_differential(root, forge, *flags, generator="tests.litert"))


@pytest.mark.full
def test_fifty_cases_of_each_maker_match_onnx_runtime(root, forge):
    flags = "--count", "50", "--seed", "1"
    expect_success(run_differential(root, forge, *flags, generator="tests.onnx_cases"))


@pytest.mark.full
def test_the_webassembly_simd_kernels_match_tensorflow(root, forge):
    makers = ["saturated", "decomposed", "tree", "nan_through_clamps", "long_axis", "Transpose"]
    expect_success(run_differential(root, forge, "--target", "wasm32", "--count", "3", *makers))
