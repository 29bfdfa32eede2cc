"""forge does its main job once it is installed, away from the checkout."""

import shutil

from builder_helpers import write_files
from libraries import MEAN, ROOT, run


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


def test_a_cmake_install_works_away_from_the_checkout(forge, tmp_path):
    zig = forge.json("doctor", "--target", "host")["targets"][0]["toolchain"]["program"]
    run("cmake", "--install", ROOT / "build", "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "a prefix")
    check_installation(prefix, tmp_path, MEAN, FORGE_ZIG=zig)
