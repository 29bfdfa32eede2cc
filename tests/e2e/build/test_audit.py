"""Each check of the audit stops a real build that a user's settings have spoilt."""

import json

import pytest
from libraries import DENSE


def assembly(text):
    """Settings that add to the member which holds the model's data."""
    return {"model_data": {"source": ".data\n.globl dense_extra\ndense_extra:\n" + text + "\n"}}


def wasm_assembly(name, value):
    lines = ['.section .data.x, "", @', f".globl {name}", f"{name}: .int32 {value}"]
    return {"model_data": {"source": "\n".join([*lines, f".size {name}, 4", ""])}}


def assembled_for(triple, **more):
    command = f"$program clang --target={triple} -c $inputs -o $output"
    return {"model_data": {"command": command, **more}}


SPOILT = {
    "prefix on ELF": ("rpi", assembly(".globl stray\nstray:"), "prefix 'dense_': stray"),
    "prefix on Mach-O": ("ios-arm64", assembly(".globl _stray\n_stray:"), "stray"),
    "prefix on COFF": ("win-arm64", assembly(".globl stray\nstray:"), "prefix 'dense_': stray"),
    "import on ELF": ("rpi", assembly(".long abort"), "does not list: abort"),
    "import on Mach-O": ("ios-arm64", assembly(".quad _fstat"), "fstat"),
    "import on COFF": ("win-arm64", assembly(".quad __imp_ExitProcess"), "ExitProcess"),
    "constructor on ELF": ("rpi", assembly(".section .init_array\n.long 0"), "constructors"),
    "constructor on Mach-O": ("ios-arm64", assembly(".mod_init_func\n.quad 0"), "constructors"),
    "constructor on COFF": ("win-arm64", assembly(".section .CRT$$XCU\n.quad 0"), "constructors"),
    "thread-local on ELF": ("rpi", assembly(".section .tdata\n.long 1"), "thread-local"),
    "thread-local on Mach-O": ("ios-arm64", assembly(".tdata\n.long 1"), "thread-local"),
    "thread-local on COFF": ("win-arm64", assembly(".section .tls$$\n.long 1"), "thread-local"),
    "format": ("win-arm64", assembled_for("aarch64-linux-gnu", source=".data"), "is 'elf'"),
    "architecture": ("rpi", assembled_for("aarch64-linux-gnu"), "is 'arm64'"),
    "platform": ("ios-arm64", assembled_for("arm64-apple-ios14.0-simulator"), "ios-simulator"),
    "minimum OS": ("ios-arm64", assembled_for("arm64-apple-ios15.2"), "is '15.2'"),
    "float ABI": ("rpi", assembled_for("armv7a-linux-gnueabi", source="bx lr"), "is 'soft'"),
    "x18": ("ios-arm64", assembly(".text\nmov x18, #1"), "writes the register x18"),
    "prefix on wasm": ("wasm32", wasm_assembly("stray", 0), "prefix 'dense_': stray"),
    "import on wasm": ("wasm32", wasm_assembly("dense_extra", "environ"), "dense_program, environ"),
    "alignment": ("ios-arm64", {"variables": {"archive_format": "gnu"}}, "not aligned"),
}


def write_toolchain(folder, settings):
    (folder / "toolchains").mkdir()
    (folder / "toolchains" / "zig.yaml").write_text(json.dumps({"extends": "zig", **settings}))


@pytest.mark.parametrize("fault", SPOILT)
def test_a_failed_audit_leaves_no_archive(forge, tmp_path, fault):
    target, settings, words = SPOILT[fault]
    write_toolchain(tmp_path, settings)
    flags = ["--target", target, "--config", tmp_path]
    result = forge("build", "--graph", DENSE, *flags, cwd=tmp_path, status=1)
    assert f"the audit for {target} failed" in result.stderr
    assert words in result.stderr
    assert not (tmp_path / "out").exists()


def test_one_failed_audit_stops_every_target(forge, tmp_path):
    write_toolchain(tmp_path, {"when": [{"if": {"os": "ios"}, **assembly(".quad _fstat")}]})
    flags = ["--target", "rpi,ios-arm64", "--config", tmp_path]
    result = forge("build", "--graph", DENSE, *flags, cwd=tmp_path, status=1)
    assert "the audit for rpi" not in result.stderr
    assert not (tmp_path / "out").exists()
