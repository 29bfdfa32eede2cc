"""A profile whose triple names musl."""

import zipfile

import pytest
from builder_helpers import write_files
from cached_builds import write_graph
from libraries import run

full = pytest.mark.full


def musl_profile(folder, parent, triple):
    write_files(folder, {"profiles/alpine.yaml": f"extends: {parent}\ntriple: {triple}"})
    return ["--config", folder, "--target", "alpine"]


@pytest.mark.parametrize(
    ("parent", "triple", "zigs"),
    [
        ("linux-x64", "x86_64-linux-musl", "x86_64-linux-musl"),
        ("rpi", "armv7a-linux-musleabihf", "arm-linux-musleabihf"),
    ],
)
def test_zig_compiles_against_musl(forge, tmp_path, parent, triple, zigs):
    log = forge("doctor", "-v", *musl_profile(tmp_path, parent, triple)).stderr
    assert f" -target {zigs} " in log


def test_the_machines_own_gcc_is_not_taken_for_musls(forge, tmp_path):
    flags = musl_profile(tmp_path, "linux-x64", "x86_64-unknown-linux-musl")
    report = forge("doctor", *flags, "--toolchain", "gcc", status=3).stdout
    assert "cannot find x86_64-unknown-linux-musl-gcc" in report


@full
@pytest.mark.parametrize(
    ("parent", "triple", "machine"),
    [("linux-x64", "x86_64-linux-musl", "x86_64"), ("rpi", "armv7a-linux-musleabihf", "armv7l")],
)
def test_a_musl_library_runs_and_its_wheel_is_tagged_musllinux(
    forge, tmp_path, parent, triple, machine
):
    flags = ["--graph", write_graph(tmp_path), *musl_profile(tmp_path, parent, triple)]
    forge("verify", *flags)
    forge("package", "wheel", *flags, "--out", tmp_path / "out")
    (wheel,) = (tmp_path / "out").iterdir()
    assert wheel.name.endswith(f"-py3-none-musllinux_1_2_{machine}.whl")
    library = zipfile.ZipFile(wheel).extract("net/libnet.so", tmp_path)
    needs = run("llvm-readelf-19", "--needed-libs", "--version-info", library)
    assert "libc.so\n" in needs
    assert "GLIBC" not in needs
