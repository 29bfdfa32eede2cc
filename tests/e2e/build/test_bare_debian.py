"""`pip install git+URL` works in a Debian that has only a compiler, Git and Python."""

import os
import shutil
import sys
import tomllib

import pytest
from builder_helpers import write_files
from libraries import DIGITS, ROOT, run

pytestmark = pytest.mark.full

# Kept between runs. Nothing but /home is ever written to.
SYSTEM = ROOT / "build" / "bare-debian"
HOME = SYSTEM / "home"
FORGE = "/home/env/bin/forge"


def run_inside(*command, **variables):
    """With no network, and none of this machine's files or variables."""
    variables |= {"HOME": "/home", "TMPDIR": "/home/tmp", "PATH": "/usr/bin:/bin"}
    isolation = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc", f"--root={SYSTEM}"]
    return run(shutil.which("unshare"), *isolation, "--wd=/home", *command, env=variables)


def make_system():
    if not (SYSTEM / "complete").exists():
        shutil.rmtree(SYSTEM, ignore_errors=True)
        run(
            "debootstrap", "--variant=minbase", "--include=g++,git,python3-venv", "bookworm", SYSTEM
        )
        (SYSTEM / "complete").touch()
    shutil.rmtree(HOME)
    (HOME / "tmp").mkdir(parents=True)


def commit_the_checkout(repository):
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.splitlines():
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "forge"]):
        run(*git, *command, cwd=repository)


def download_python_packages(folder):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    names = project["build-system"]["requires"] + project["project"]["dependencies"]
    flags = ["--only-binary=:all:", "--python-version=3.11", "--dest", folder]
    run(sys.executable, "-m", "pip", "download", *flags, *names)


@pytest.fixture(scope="module", autouse=True)
def _installation():
    if os.geteuid() != 0 or not shutil.which("debootstrap"):
        pytest.skip("making a bare Debian takes root and debootstrap")
    make_system()
    commit_the_checkout(HOME / "repository")
    download_python_packages(HOME / "wheels")
    run(ROOT / "scripts/debian-sources", HOME / "mirror", "--all")

    run_inside("python3", "-m", "venv", "env")
    run_inside(
        *("env/bin/pip", "install", "--no-index", "--find-links=/home/wheels"),
        # Optimising would double the time. test_cross_wheels.py runs optimised builds.
        "--config-settings=cmake.build-type=None",
        "--config-settings=build-dir=/home/build",  # so that a failure can be looked into
        "git+file:///home/repository",
        FORGE_MIRROR="mirror",
        PWD="/home",
        CMAKE_BUILD_PARALLEL_LEVEL=os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "2"),
    )
    for name in ("repository", "wheels", "mirror", "build"):
        shutil.rmtree(HOME / name)
    shutil.copy(DIGITS, HOME)


def test_the_system_has_no_build_tool_and_none_of_the_libraries():
    packages = set(run_inside("dpkg-query", "--show", "--showformat=${Package} ").split())
    assert packages.isdisjoint({"cmake", "make", "ninja-build", "protobuf-compiler"})
    headers = {name for name in packages if name.endswith("-dev")}
    of_the_compiler = {"libc6-dev", "libcrypt-dev", "libgcc-12-dev", "libstdc++-12-dev"}
    of_the_compiler |= {"libnsl-dev", "libtirpc-dev", "linux-libc-dev"}
    assert headers <= of_the_compiler


def test_a_git_install_builds_a_library_for_ios():
    report = run_inside(FORGE, "build", "--target", "ios-arm64", "--graph", "digits.pb")
    assert "audit passed" in report


def test_the_hosts_library_gives_tensorflows_results(digits_case):
    shutil.copytree(digits_case, HOME / "case")
    assert "1 of 1 match" in run_inside(FORGE, "verify", "--case", "case", "--target", "host")


def test_a_git_install_writes_a_valid_wheel(tmp_path):
    run_inside(FORGE, "package", "wheel", "--graph", "digits.pb", "--out", "packages")
    (wheel,) = HOME.glob("packages/*.whl")
    run(sys.executable, "-m", "wheel", "unpack", "--dest", tmp_path, wheel)


def test_cmake_finds_the_package_of_a_git_install():
    lists = "cmake_minimum_required(VERSION 3.21)\nproject(app NONE)\nfind_package(forge REQUIRED)"
    write_files(HOME, {"app/CMakeLists.txt": lists + '\nmessage(STATUS "is ${FORGE_PROGRAM}")'})
    path = "PATH=/home/env/bin:/usr/bin"
    assert f"is {FORGE}\n" in run_inside("env", path, "cmake", "-GNinja", "-Sapp", "-Bapp/build")
