"""A library of every kernel, under Clang's sanitizers, on each test model."""

import json
import os
import struct
import subprocess

import numpy as np
import pytest
from libraries import DENSE, PROGRAMS, ROOT, STRICT, run
from public_models import cases_in

pytestmark = pytest.mark.full


@pytest.fixture(scope="module", params=["address,undefined", "thread"])
def sessions(request, forge):
    """It is built in build/, where a later run compiles only what has changed."""
    folder = ROOT / "build" / "sanitized"
    model = ["--graph", DENSE, "--name", "every", "--extra-ops", "all"]
    forge("generate", "cmake", *model, "--out", folder / "project")
    built = folder / request.param.replace(",", "-")
    flags = [f"-fsanitize={request.param}", "-fno-sanitize-recover=all", "-gline-tables-only"]
    run(
        *("cmake", "-GNinja", "-S", folder / "project", "-B", built),
        *("-DCMAKE_C_COMPILER=clang-19", "-DCMAKE_CXX_COMPILER=clang++-19"),
        *(f"-DCMAKE_{language}_FLAGS={' '.join(flags)}" for language in ("C", "CXX")),
    )
    run("cmake", "--build", built, "--parallel", 2, "--target", "every_code")
    run(
        *("clang-19", *flags, *STRICT, "-O1", f"-I{folder}/project/include"),
        *(PROGRAMS / "eight_processors.c", "-Wl,--wrap=syscall"),
        *(PROGRAMS / "sessions.c", built / "libevery.a", "-lm", "-o", built / "sessions"),
    )
    return built / "sessions"


def packed(path):
    """As sessions.c reads an input."""
    array = np.load(path) if path.suffix == ".npy" else np.array(path.read_bytes())
    dims = [*array.shape, *[0] * (8 - array.ndim)]
    return struct.pack("10q", array.ndim, array.nbytes, *dims) + array.tobytes()


def expect_clean(forge, sessions, case, folder, *flags):
    files = json.loads((case / "case.json").read_text())
    model = [f"--{key}={case / files[key]}" for key in ("graph", "checkpoint") if key in files]
    model += [f"--signature={files['signature']}"] if "signature" in files else []
    model += [f"--input={name}" for name in files["inputs"]]
    model += [f"--output={name}" for name in files["outputs"]]
    forge("export", *model, *flags, "--out", folder / "program")
    (folder / "inputs").write_bytes(b"".join(packed(case / n) for n in files["inputs"].values()))
    result = subprocess.run(
        [sessions, folder / "program", folder / "inputs"],
        capture_output=True,
        text=True,
        env=os.environ | {"TSAN_OPTIONS": "halt_on_error=1"},
    )
    assert (result.returncode, result.stdout + result.stderr) == (0, "")


@pytest.mark.parametrize("weights", ["fp32", "fp16", "int8"])
def test_the_digits_model_is_clean(forge, sessions, digits_case, tmp_path, weights):
    expect_clean(forge, sessions, digits_case, tmp_path, "--weights", weights)


@pytest.mark.parametrize("case", cases_in("real", "scenarios"))
def test_a_public_model_is_clean(forge, shared_models, sessions, tmp_path, case):
    expect_clean(forge, sessions, shared_models / case, tmp_path)
