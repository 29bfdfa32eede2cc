"""The steps of scripts/check_host.py that Linux can take. The hosts workflow runs the others."""

import os
import shutil
import subprocess
import sys

import pytest
from libraries import ROOT, run

SCRIPT = ROOT / "scripts" / "check_host.py"


@pytest.mark.full
@pytest.mark.parametrize("step", ["libraries", "compiler", "cmake", "wheel", "gradle"])
def test_each_check_host_step_passes(forge, step):
    if step == "gradle" and not shutil.which("gradle"):
        pytest.skip("Gradle is not installed")
    assert run(sys.executable, SCRIPT, "--forge", forge.program, step).endswith(f"ok      {step}\n")


def test_wrong_scores_fail_their_step_and_the_next_still_runs(tmp_path):
    programs = {
        "forge": "",
        "gradle": "echo [0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1]",
    }
    for name, body in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    result = subprocess.run(
        [sys.executable, SCRIPT, "--forge", tmp_path / "forge", "gradle", "cmake", "libraries"],
        env=os.environ | {"PATH": str(tmp_path), "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "FAILED  gradle: expected the scores" in result.stdout
    assert "FAILED  cmake: cannot find cmake" in result.stdout
    assert "ok      libraries" in result.stdout
