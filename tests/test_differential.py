"""Every op against TensorFlow, on the seeded graphs of tests/differential."""

import subprocess
import sys

import pytest


def compare(root, forge, *arguments):
    # In a process of its own, as TensorFlow takes its settings when it is first imported.
    command = [sys.executable, "-m", "tests.differential", "--forge", forge.program, *arguments]
    run = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    print(run.stdout)
    assert run.returncode == 0, run.stderr[-2000:]


def test_a_slice_of_each_op_matches_tensorflow(root, forge):
    compare(root, forge, "--count", "10")


@pytest.mark.full
def test_twenty_thousand_cases_match_tensorflow(root, forge):
    compare(root, forge, "--at-least", "20000", "--seed", "1")


@pytest.mark.full
def test_the_webassembly_packets_match_tensorflow(root, forge):
    makers = ["saturated", "spelled_out", "tree", "nan_through_clamps", "long_axis", "Transpose"]
    compare(root, forge, "--target", "wasm32", "--count", "3", *makers)
