"""The wheels that `scripts/cross-build --wheel` has made. That takes too long for a test to do."""

import json
import os
import re
import sys

import numpy as np
import pytest
from foreign_programs import QEMU
from libraries import DIGITS, MEAN, ROOT, build, run
from vendor_stand_ins import wine_environment

pytestmark = pytest.mark.full

# What may be imported, and what runs the program here.
LINUX = r"(lib(c|m|dl|rt|pthread)\.so|ld-linux).*"
WINDOWS = (
    r"(?i)(api-ms-win-.*|advapi32|bcrypt|crypt32|iphlpapi|kernel32|psapi|secur32|shell32|user32"
    r"|userenv|ws2_32)\.dll"
)
PLATFORMS = {
    "manylinux_2_28_x86_64": ("elf64-x86-64", LINUX, []),
    "manylinux_2_28_aarch64": ("elf64-littleaarch64", LINUX, QEMU),
    "win_amd64": ("COFF-x86-64", WINDOWS, ["wine"]),
    "win_arm64": ("COFF-ARM64", WINDOWS, None),
    "macosx_13_0_arm64": ("Mach-O arm64", r"/usr/lib/(libSystem\.B|libcurl\.4)\.dylib", None),
}


def install(platform, folder):
    wheels = list((ROOT / "build/wheels").glob(f"*-{platform}.whl"))
    if not wheels:
        pytest.skip(f"there is no wheel for {platform}; scripts/cross-build --wheel makes it")
    flags = ["--no-deps", "--platform", platform, "--target", folder]
    run(sys.executable, "-m", "pip", "install", *flags, *wheels)
    return next(folder.glob("forge_cross/bin/forge*"))


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_wheel_links_only_system_libraries_and_includes_the_sources(tmp_path, platform):
    program = install(platform, tmp_path)
    file_format, allowed, _ = PLATFORMS[platform]
    report = run("llvm-readobj-19", "--needed-libs", program)
    assert f"Format: {file_format}\n" in report
    needed = report.partition("NeededLibraries [")[2].rstrip("]\n").split()
    assert needed
    assert [name for name in needed if not re.fullmatch(allowed, name)] == []
    assert len(list(tmp_path.glob("forge_cross/share/forge/sources/*"))) == 2


@pytest.mark.parametrize("platform", [name for name in PLATFORMS if PLATFORMS[name][2] is not None])
def test_a_wheel_runs_a_model_as_tensorflow_does(digits_case, tmp_path, platform):
    program = install(platform, tmp_path / "site")
    run(
        *(*PLATFORMS[platform][2], program, "run", "--graph", DIGITS, "--threads", 2),
        *("--feed", f"image={digits_case / 'image.npy'}", "--save", tmp_path),
        env=os.environ | wine_environment(),
    )
    expected = np.load(digits_case / "scores.npy")
    np.testing.assert_allclose(np.load(tmp_path / "out0.npy"), expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize("platform", [name for name in PLATFORMS if "linux" in name])
def test_a_wheel_builds_the_same_library_offline(forge, tmp_path, platform):
    program = install(platform, tmp_path / "site")
    zig = forge.json("doctor", "--target", "host")["targets"][0]["toolchain"]["program"]
    flags = ["--graph", MEAN, "--target", "ios-arm64", "--offline", "--json"]
    environment = {"PATH": "/usr/bin:/bin", "HOME": tmp_path, "FORGE_ZIG": zig}
    report = run(*PLATFORMS[platform][2], program, "build", *flags, cwd=tmp_path, env=environment)
    archive = tmp_path / json.loads(report)["libraries"][0]["archive"]
    expected = build(forge, MEAN, "ios-arm64", tmp_path / "expected")["ios-arm64"]
    assert archive.read_bytes() == expected.archive.read_bytes()
