"""What forge's own build would give to cl.exe. Microsoft's compiler itself cannot run here."""

import json
import re
import shlex
import shutil

import pytest
from libraries import ROOT, run

# From Microsoft's list of the compiler's options.
DOCUMENTED = (
    r"[-/](nologo|TP|TC|c|FS|MT|EHsc|GR|O[12d]|Ob2|W[0-4]|w|utf-8|bigobj|permissive-|fp:precise"
    r"|Zc:preprocessor|arch:AVX(2|512)|std:(c11|c\+\+17|c\+\+20)|external:W0"
    r"|(D|I|external:I|Fo|Fd|Fp|FI|Yc|Yu).+)"
)


def test_no_embedded_file_is_one_literal_that_is_too_long_for_cl(forge):
    table = (ROOT / "build/src/support/embedded_table.cpp").read_bytes()
    literals = re.findall(rb'R"embedded\((.*?)\)embedded"', table, re.DOTALL)
    assert 0 < max(map(len, literals)) <= 16380  # error C2026


@pytest.mark.full
@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
def test_every_flag_is_one_of_cls(forge_home_with_zig, tmp_path, arch):
    run(ROOT / "scripts/debian-sources", forge_home_with_zig / "downloads", "--all")
    # Without __clang__, CMake takes it for Microsoft's.
    cl = tmp_path / "cl"
    flags = f"--target={arch}-pc-windows-msvc -fms-compatibility-version=19.40 -U__clang__"
    cl.write_text(f'#!/bin/sh\nexec clang-cl-19 {flags} "$@"\n')
    cl.chmod(0o755)
    tools = {"C_COMPILER": cl, "CXX_COMPILER": cl, "LINKER": "lld-link-19", "AR": "llvm-lib-19"}
    tools |= {"RC_COMPILER": "llvm-rc-19", "MT": "llvm-mt-19"}
    printed = run(
        *("cmake", "-S", ROOT, "-B", tmp_path / "built", "-GNinja", "-DCMAKE_SYSTEM_NAME=Windows"),
        *(f"-DCMAKE_{name}={shutil.which(tool)}" for name, tool in tools.items()),
        *("-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY", "-DCMAKE_BUILD_TYPE=Release"),
        *("-DFORGE_BUNDLE=ON", "-DFORGE_TESTS=OFF"),
    )
    assert "The CXX compiler identification is MSVC" in printed

    words = set()
    for entry in json.loads((tmp_path / "built/compile_commands.json").read_text()):
        # libuv tries its flags on the compiler, and Clang takes more than cl does.
        if "/libuv/src/" not in entry["file"]:
            words |= set(shlex.split(entry["command"])[1:]) - {entry["file"], "--"}
    assert {word for word in words if not re.fullmatch(DOCUMENTED, word)} == set()
    assert ("/arch:AVX2" in words) == (arch == "x86_64")
