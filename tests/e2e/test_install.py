"""forge does its main job once it is installed, away from the checkout."""

import os
import shutil
import sys

import pytest
from builder_helpers import write_files
from libraries import DIGITS, MEAN, ROOT, run


def check_installation(prefix, folder, graph, **environment):
    """With no mirror, no network, and none of the tests' downloads or compiled files."""
    environment |= {
        "PATH": "/usr/bin:/bin",
        "HOME": folder,
        "FORGE_OFFLINE": "1",
    }
    forge = prefix / "bin/forge"
    shutil.copy(graph, folder)
    assert run(forge, "--version") == run(ROOT / "build/forge", "--version")
    flags = ["--target", "ios-arm64", "--graph", graph.name]
    assert "audit passed" in run(forge, "build", *flags, cwd=folder, env=environment)

    lists = "cmake_minimum_required(VERSION 3.21)\nproject(app NONE)\nfind_package(forge REQUIRED)"
    write_files(folder, {"CMakeLists.txt": lists + '\nmessage(STATUS "is ${FORGE_PROGRAM}")'})
    found = run("cmake", "-Bbuilt", cwd=folder, env={"PATH": f"{prefix}/bin:/usr/bin:/bin"})
    assert f"is {forge}\n" in found


def test_cmake_installs_it(forge, tmp_path):
    zig = forge.json("doctor", "--target", "host")["targets"][0]["toolchain"]["program"]
    run("cmake", "--install", ROOT / "build", "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "a prefix")
    check_installation(prefix, tmp_path, MEAN, FORGE_ZIG=zig)


@pytest.mark.full
def test_pip_installs_it_from_a_git_url_and_from_the_wheel_that_gives(forge, tmp_path):
    repository = tmp_path / "repository"
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.splitlines():
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "forge"]):
        run(*git, *command, cwd=repository)

    run(sys.executable, "-m", "venv", tmp_path / "env")
    pip = tmp_path / "env/bin/pip"
    # What is tested is the packing, so the program need not be quick.
    quick = ["cmake.build-type=None", "cmake.define.FORGE_PRECOMPILE=ON"]
    run(
        *(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+{repository.as_uri()}"),
        *(f"--config-settings={setting}" for setting in quick),
        env=os.environ | {"CMAKE_BUILD_PARALLEL_LEVEL": "2"},
    )
    shutil.rmtree(repository)
    (wheel,) = tmp_path.glob("forge_cross-*-py3-none-*.whl")
    run(pip, "install", wheel)
    check_installation(tmp_path / "env", tmp_path, DIGITS)
