"""What an installed toolchain reads may change in place, and is then compiled again."""

import os
import shlex
from pathlib import Path

import pytest
from builder_helpers import write_files, write_recipe
from vendor_stand_ins import VisualStudio

SOURCE = "#include <answer.h>\nconst char answer[] = ANSWER;\n"


def write_answer(folder, word):
    """Of the same size and time as the last one."""
    write_files(folder, {"answer.h": f'#define ANSWER "the answer is {word}"\n'})
    os.utime(folder / "answer.h", (0, 0))


@pytest.fixture
def compile_toy(forge, tmp_path):
    """Gives the library's bytes, and what --explain said."""
    write_recipe(tmp_path, "toy", {"toy.c": SOURCE}, "library: {sources: [toy.c]}")

    def with_profile(profile, env=None):
        write_files(tmp_path, {"profiles/host.yaml": profile})
        env = {"FORGE_CACHE": tmp_path / "cache", "FORGE_CLANG": "clang-19"} | (env or {})
        result = forge(
            "deps", "--config", tmp_path, "--target", "host", "toy", "--explain", env=env
        )
        (path,) = shlex.split(result.stdout.split("TARGET_TOY_LIB=")[1].splitlines()[0])
        return Path(path).read_bytes(), result.stderr

    return with_profile


def expect_changes_to_show(compile_toy, headers, *arguments):
    write_answer(headers, "one")
    assert b"the answer is one" in compile_toy(*arguments)[0]
    write_answer(headers, "one")
    assert "nothing to compile" in compile_toy(*arguments)[1]
    write_answer(headers, "two")
    library, log = compile_toy(*arguments)
    assert b"the answer is two" in library
    assert "the system's headers changed" in log


@pytest.mark.parametrize("toolchain", ["gcc", "clang"])
def test_a_changed_sysroot_header_invalidates_the_cache(compile_toy, tmp_path, toolchain):
    root = tmp_path / "a root"
    profile = f"extends: host\ntoolchain: {toolchain}\nsysroot: {root}"
    expect_changes_to_show(compile_toy, root / "usr/include", profile)
    write_answer(root / "usr/local/include", "one that hides it")
    assert b"one that hides it" in compile_toy(profile)[0]


def test_a_changed_header_on_a_profiles_include_path_invalidates_the_cache(compile_toy, tmp_path):
    profile = f"extends: host\nflags: [-isystem, {tmp_path}/mine]"
    expect_changes_to_show(compile_toy, tmp_path / "mine", profile)


@pytest.mark.parametrize("toolchain", ["clang-cl", pytest.param("msvc", marks=pytest.mark.full)])
def test_a_changed_visual_studio_header_invalidates_the_cache(
    compile_toy, forge_home_with_zig, tmp_path, toolchain
):
    studio = VisualStudio(tmp_path / "studio")
    profile = f"extends: win-x64\ntoolchain: {toolchain}\nsysroot: {studio.folder}"
    environment = studio.environment | {"FORGE_CLANG_CL": "clang-cl-19"}
    headers = next(studio.folder.glob("VC/Tools/MSVC/*/include"))
    expect_changes_to_show(compile_toy, headers, profile, environment)


def test_a_changed_compiler_of_the_same_version_invalidates_the_cache(compile_toy, tmp_path):
    write_answer(tmp_path / "usr/include", "one")
    profile = f"extends: host\ntoolchain: gcc\nsysroot: {tmp_path}"
    for name in ("first", "second"):
        write_files(tmp_path, {"cc": f'#!/bin/sh\nexec gcc -Danswer={name}_name "$@"\n'})
        (tmp_path / "cc").chmod(0o755)
        assert f"{name}_name".encode() in compile_toy(profile, {"FORGE_GCC": tmp_path / "cc"})[0]
