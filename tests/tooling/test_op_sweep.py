"""bench/ops.py, which times each op against TensorFlow."""

import json
import subprocess
import sys

import pytest


def sweep(root, *arguments):
    command = [sys.executable, root / "bench/ops.py", *arguments]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True)


def test_each_op_is_either_swept_or_listed_with_a_reason(root, forge):
    listing = sweep(root, "--list")
    assert listing.returncode == 0, listing.stderr
    swept, unswept = set(), set()
    for line in listing.stdout.splitlines():
        ops, _, description = line.partition(": ")
        (unswept if description.startswith("not swept") else swept).update(ops.split())
    assert not swept & unswept
    assert swept | unswept == {op["name"] for op in forge.json("ops")["ops"]}


@pytest.mark.full
def test_an_op_over_the_limit_fails_the_sweep(root, forge, tmp_path):
    flags = "--forge", forge.program, "--work", tmp_path, "--json", tmp_path / "results.json"
    ops = "StringJoin", "ResourceScatterAdd"
    assert sweep(root, *ops, *flags, "--max-ratio=0").returncode == 1
    results = json.loads((tmp_path / "results.json").read_text())
    assert {(row["op"], row["failure"]) for row in results} == {(op, None) for op in ops}
    assert sweep(root, *ops, *flags, "--max-ratio=inf").returncode == 0
