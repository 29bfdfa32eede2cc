"""Full-size image models, as bench/make_case.py writes them."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.full


@pytest.fixture(scope="module", params=["MobileNetV2", "ResNet50"])
def case(request, root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("keras")
    command = [sys.executable, root / "bench" / "make_case.py", request.param, "--out", folder]
    subprocess.run(command, check=True)
    return folder / request.param


@pytest.mark.parametrize("target", [None, "host", "rpi"])
def test_a_frozen_model_matches_tensorflow(forge, case, target):
    forge("verify", "--case", case, *(["--target", target] if target else []))
