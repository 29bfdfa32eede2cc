"""The C API in use and misuse, when the system refuses it something, and over time."""

import subprocess

import pytest
from libraries import DIGITS, PROGRAMS, STRICT, build, link_for_host, run


@pytest.fixture(scope="module")
def digits(forge, tmp_path_factory):
    return build(forge, DIGITS, "host,rpi", tmp_path_factory.mktemp("digits"))


@pytest.fixture(scope="module")
def c_api(digits):
    return link_for_host(PROGRAMS / "c_api.c", [digits["host"]], digits["host"].folder / "c_api")


@pytest.fixture(scope="module")
def endurance(digits):
    source, program = PROGRAMS / "endurance.c", digits["host"].folder / "endurance"
    wraps = [PROGRAMS / "eight_processors.c", "-Wl,--wrap=pthread_create,--wrap=syscall"]
    return link_for_host(source, [digits["host"]], program, *wraps)


def expect_silent_success(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize(
    "check", ["queries", "threads", "allocator", "memory_limit", "misuse", "overflow"]
)
def test_each_check_of_the_c_api_passes(c_api, check):
    expect_silent_success(c_api, check)


@pytest.mark.parametrize("check", ["no_threads", "idle", "flat_memory", "cancel"])
def test_a_session_endures(endurance, check):
    expect_silent_success(endurance, check)


def test_misuse_is_refused_on_a_32_bit_target(digits, tmp_path):
    run(
        *("arm-linux-gnueabihf-gcc", "-std=c99", *STRICT, f"-I{digits['rpi'].include}", "-static"),
        *(PROGRAMS / "c_api.c", digits["rpi"].archive, "-lm", "-o", tmp_path / "c_api"),
    )
    for check in ("misuse", "overflow"):
        expect_silent_success("qemu-arm", tmp_path / "c_api", check)
