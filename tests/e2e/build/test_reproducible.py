"""The same inputs give the same bytes, in every file that a build writes."""

import os
import platform
import shlex
from pathlib import Path

import pytest
from cached_builds import build_in, clone_folder, copy_entries, entries, write_graph, zig_folder
from libraries import DIGITS

full = pytest.mark.full
needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="emulates other x86 CPUs")

# Each would change a compiler's output, or stop it, if it got through.
ENVIRONMENT = {
    "CFLAGS": "-O0",
    "CXXFLAGS": "-O0",
    "CCC_OVERRIDE_OPTIONS": "+-O0",
    "SDKROOT": "/nowhere",
    "IPHONEOS_DEPLOYMENT_TARGET": "17.0",
    "ZIG_LIB_DIR": "/nowhere",
    "SOURCE_DATE_EPOCH": "86400",
    "TZ": "Asia/Kathmandu",
    "LC_ALL": "tr_TR.UTF-8",
    "USER": "someone",
}
LATER = ["faketime", "2041-02-03 04:05:06"]


def under(forge, *prefix):
    """forge, as another program starts it."""
    launcher = type(forge)(prefix[0])
    return lambda *words, **options: launcher(*prefix[1:], forge.program, *words, **options)


def usual_cache(forge):
    return Path(forge.json("cache")["cache"]["folder"])


@pytest.fixture(scope="module")
def zig(forge, tmp_path_factory):
    return zig_folder(forge, tmp_path_factory.mktemp("zig"))


def build_plainly(forge, folder, target, *flags):
    write_graph(folder)
    env = {"FORGE_CACHE": usual_cache(forge)}
    return build_in(forge, folder, *flags, target=target, env=env).files


@pytest.fixture(scope="module")
def expected(forge, tmp_path_factory):
    return build_plainly(forge, tmp_path_factory.mktemp("plain"), "ios-arm64")


@pytest.fixture
def rebuild(forge, expected, tmp_path):
    """Compiles the model and generates its code again, from the kernels' bitcode."""

    def again(program=forge, folder=tmp_path, env=None):
        write_graph(folder)
        copy_entries(usual_cache(forge), folder / "cache", "*.bc")
        outcome = build_in(program, folder, env=env)
        assert "generate the code of net for ios-arm64" in outcome.reasons
        assert outcome.sources == set()
        return outcome.files

    return again


def test_output_is_independent_of_the_folder(rebuild, expected, tmp_path):
    assert rebuild(folder=tmp_path / "a b #1" / "c:$ü'") == expected


def test_output_is_independent_of_the_time(forge, rebuild, expected):
    assert rebuild(under(forge, *LATER)) == expected


def test_output_is_independent_of_the_environment(rebuild, expected):
    assert rebuild(env=ENVIRONMENT) == expected


@full
@needs_x86
def test_output_is_independent_of_the_cpu_that_runs_the_toolchain(rebuild, expected, zig, tmp_path):
    slow = tmp_path / "emulated"
    slow.mkdir()
    (slow / "lib").symlink_to(zig / "lib" if (zig / "lib").exists() else zig.parent / "lib/zig")
    command = shlex.join(["qemu-x86_64", "-cpu", "Nehalem", str(zig / "zig")])
    (slow / "zig").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    (slow / "zig").chmod(0o755)
    assert rebuild(env={"FORGE_ZIG": slow / "zig"}) == expected


@needs_x86
@pytest.mark.parametrize("cpu", ["qemu64", "Haswell"])
def test_output_is_independent_of_the_cpu_that_folds_and_packs_weights(forge, tmp_path, cpu):
    def record_made_by(program, cache):
        """It holds the Program's hash. With no toolchain the build stops there, before it starts
        a child: qemu 7.2 misaligns the stack of a signal handler, such as SIGCHLD's."""
        env = {"FORGE_CACHE": cache, "FORGE_ZIG": tmp_path / "none"}
        program("build", "--graph", DIGITS, "--target", "ios-arm64", env=env, status=3)
        [entry] = entries(cache, "model.cbor")
        return (entry / "model.cbor").read_bytes()

    emulated = record_made_by(under(forge, "qemu-x86_64", "-cpu", cpu), tmp_path / "other")
    assert b"program_sha256" in emulated
    assert emulated == record_made_by(forge, tmp_path / "native")


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("ios-arm64", []),
        pytest.param("win-arm64", [], marks=full),
        pytest.param("linux-x64", [], marks=full),
        pytest.param("ios-arm64,win-arm64,rpi", ["--debug-info"], marks=full),
    ],
)
def test_output_is_reproducible_from_an_empty_cache(forge, zig, tmp_path, target, flags):
    expected = build_plainly(forge, tmp_path / "plain", target, *flags)

    folder = write_graph(tmp_path / "some where" / "else").parent
    os.utime(folder / "net.pbtxt", (0, 0))
    home = tmp_path / "another $home"
    usual_home = Path(forge.json("cache")["home"]["folder"])
    clone_folder(usual_home / "sources", home / "sources")
    if zig.is_relative_to(usual_home):
        clone_folder(zig, home / zig.relative_to(usual_home))
    env = ENVIRONMENT | {"FORGE_HOME": home}
    elsewhere = build_in(under(forge, *LATER), folder, "-j3", *flags, target=target, env=env)
    assert "runtime/api.cpp" in elsewhere.sources
    assert elsewhere.files == expected


def test_a_slash_after_the_home_folder_changes_nothing(forge, tmp_path):
    assert forge.json("cache", env={"FORGE_HOME": f"{tmp_path}/"})["home"]["folder"] == str(
        tmp_path
    )
