"""The microkernels and the patched Eigen, as cl.exe for ARM64 would see them."""

import subprocess

import pytest
from foreign_programs import run_all
from libraries import ROOT, run
from microsoft_neon import write_arm_neon
from vendor_stand_ins import VisualStudio

MICROKERNELS = ROOT / "src/runtime/microkernels"


@pytest.fixture(scope="module")
def check(forge, forge_home_with_zig, tmp_path_factory):
    """Gives the command that checks a source against a copy of Eigen."""
    studio = VisualStudio(tmp_path_factory.mktemp("studio"))
    neon = write_arm_neon(tmp_path_factory.mktemp("neon"))
    eigen = forge.json("deps", "--target", "win-arm64", "eigen")["target"]["recipes"]["eigen"]

    def command(source, folder=eigen["include_paths"][0], isa="base"):
        return [
            *("clang-cl-19", "--target=aarch64-pc-windows-msvc", f"/winsysroot{studio.folder}"),
            *(f"/I{neon}", studio.as_cl, *studio.header_flags, f"/I{folder}", f"/I{ROOT}/src"),
            *(f"/D{name}" for name in [*eigen["defines"], "NOMINMAX", "NDEBUG"]),
            *(f"/DFORGE_ISA={isa}", f"/DFORGE_ISA_{isa}"),
            *("/std:c++17", "/permissive-", "/Zs", "-Wno-everything"),
            *("-Werror=c++11-narrowing", "-Werror=global-constructors", "--", source),
        ]

    return command


def test_the_packet_functions_compile_with_no_static_constructor(check):
    run_all([check(MICROKERNELS / "vector_math.cpp")])


@pytest.mark.full
def test_every_microkernel_file_compiles(check):
    run_all([check(source) for source in MICROKERNELS.rglob("*.cpp")])


@pytest.mark.parametrize("isa", ["base", "dotprod", "i8mm"])
def test_the_integer_gemm_compiles(check, isa):
    run_all([check(MICROKERNELS / "integer/qgemm.cpp", isa=isa)])


@pytest.mark.full
def test_eigen_without_the_patch_does_not_compile(forge, check, tmp_path):
    files = forge.json("deps", "--download", tmp_path / "mirror")["files"]
    archive = next(file["path"] for file in files if "eigen" in file["path"])
    run("tar", "-xf", archive, "-C", tmp_path)
    command = check(MICROKERNELS / "vector_math.cpp", next(tmp_path.glob("eigen*")))
    errors = subprocess.run(command, capture_output=True, text=True).stderr
    assert "no matching constructor for initialization of 'Packet4f'" in errors
    assert "cl_has_no_inline_assembly" in errors
