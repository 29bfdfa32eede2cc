"""Sessions that run at once, run out of memory and are cancelled, under Clang's sanitizers.

tests/test_differential.py runs each op under them.
"""

import os
import subprocess

import pytest
from all_kernels import build_sanitized, export_case
from public_models import cases_in


@pytest.fixture(scope="module", params=["address,undefined", "thread"])
def optimised(request, forge):
    return build_sanitized(forge, request.param, "-O2")


def expect_clean(forge, built, case, folder, *flags):
    export_case(forge, case, folder, *flags)
    result = subprocess.run(
        [built / "sessions", folder / "program", folder / "inputs"],
        capture_output=True,
        text=True,
        env=os.environ | {"TSAN_OPTIONS": "halt_on_error=1"},
    )
    assert (result.returncode, result.stdout + result.stderr) == (0, "")


def test_digits_sessions_are_clean_under_asan_and_ubsan(forge, digits_case, tmp_path):
    expect_clean(forge, build_sanitized(forge, "address,undefined", "-O0"), digits_case, tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("weights", ["fp32", "fp16", "int8"])
def test_optimised_digits_sessions_are_clean(forge, optimised, digits_case, tmp_path, weights):
    expect_clean(forge, optimised, digits_case, tmp_path, "--weights", weights)


@pytest.mark.full
@pytest.mark.parametrize("case", cases_in("real", "scenarios"))
def test_sessions_of_a_public_model_are_clean(forge, shared_models, optimised, tmp_path, case):
    expect_clean(forge, optimised, shared_models / case, tmp_path)
