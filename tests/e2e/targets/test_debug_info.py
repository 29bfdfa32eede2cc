"""--debug-info: an address in a linked program resolves to a line of forge's sources."""

import json
import re

import pytest
from foreign_linkers import Apple, Microsoft, write_caller
from libraries import MEAN, PROGRAMS, ROOT, build, run

full = pytest.mark.full


def with_debug_info(forge, target, folder, *flags):
    return build(forge, MEAN, target, folder / "out", "--debug-info", *flags)[target]


def symbolize(program, addresses):
    """(function, file, line) of each frame, inlined ones included."""
    text = run("llvm-symbolizer-19", "--output-style=JSON", f"--obj={program}", *addresses)
    frames = [frame for address in json.loads(text) for frame in address["Symbol"]]
    return [(frame["FunctionName"], frame["FileName"], frame["Line"]) for frame in frames]


def runtime_file(path):
    """Its path in the checkout, or None for any other file."""
    match = re.fullmatch(r"(?:\./)*(src/runtime/.*)", path.replace("\\", "/"))
    return match and match[1]


def check_lines(program, first, last):
    """Some addresses between the two lie in the kernel, and each names a line that it has."""
    frames = symbolize(program, [hex(address) for address in range(first, last, 16)])
    lines = {(runtime_file(path), line) for _, path, line in frames if runtime_file(path) and line}
    assert "src/runtime/kernels/reduce/reduce.cpp" in {path for path, _ in lines}
    sources = {path: (ROOT / path).read_text().splitlines() for path, _ in lines}
    assert [(path, line) for path, line in lines if not sources[path][line - 1].strip()] == []
    assert [path for _, path, _ in frames if path.startswith("/") and "main" not in path] == []


def code_range(program):
    headers = run("llvm-objdump-19", "--section-headers", program)
    size, start = re.search(r"[._]text +([0-9a-f]+) +([0-9a-f]+)", headers).groups()
    return int(start, 16), int(start, 16) + int(size, 16)


@pytest.mark.parametrize(
    "toolchain", ["zig", pytest.param("gcc", marks=full), pytest.param("clang", marks=full)]
)
def test_frame_pointers_lead_from_inside_a_run_to_main(forge, tmp_path, toolchain):
    forge = forge.always("--toolchain", toolchain, env={"FORGE_CLANG": "clang-19"})
    library = with_debug_info(forge, "rpi64", tmp_path)
    program = tmp_path / "app"
    run(
        *("aarch64-linux-gnu-gcc", "-static", f"-I{library.include}", PROGRAMS / "backtrace.c"),
        *(library.archive, "-lm", "-o", program),
    )
    frames = symbolize(program, run("qemu-aarch64", program).split())
    assert frames[-1][0] == "main"
    _, path, line = frames[0]
    assert "allocate_(" in (ROOT / runtime_file(path)).read_text().splitlines()[line - 1]
    assert "src/runtime/session.cpp" in [runtime_file(path) for _, path, _ in frames]


def test_mach_o_resolves_through_a_dsym(forge, tmp_path):
    library = with_debug_info(forge, "ios-arm64", tmp_path)
    program = Apple(tmp_path).link(write_caller([library], tmp_path / "main.c"), [library])
    run("dsymutil-19", "--flat", program, "-o", tmp_path / "app.dwarf")
    check_lines(tmp_path / "app.dwarf", *code_range(program))


def test_coff_resolves_through_a_pdb_and_has_unwind_tables(forge, tmp_path):
    library = with_debug_info(forge, "win-arm64", tmp_path)
    caller = write_caller([library], tmp_path / "main.c")
    program = Microsoft(tmp_path).link(caller, [library], "/debug", "/pdbsourcepath:.")
    check_lines(program, *code_range(program))
    assert "Function: mean_run" in run("llvm-readobj-19", "--unwind", library.archive)


@full
def test_wasm_addresses_resolve_to_source_lines(forge, tmp_path):
    library = with_debug_info(forge, "wasm32", tmp_path)
    program = tmp_path / "app.wasm"
    flags = ["--no-entry", "--allow-undefined", "--export=mean_run", "--export=mean_create"]
    run("wasm-ld-19", *flags, library.archive, "-o", program)
    check_lines(program, 0, library.manifest["sizes"]["code"])


@pytest.mark.parametrize(
    ("toolchain", "target"),
    [
        pytest.param("zig", "win-arm64", marks=full),
        pytest.param("zig", "rpi64", marks=full),
        pytest.param("gcc", "rpi64", marks=full),
    ],
)
def test_debug_info_does_not_depend_on_the_cache(
    forge, forge_home_with_zig, tmp_path, toolchain, target
):
    usual = with_debug_info(forge, target, tmp_path / "a", "--toolchain", toolchain)
    elsewhere = forge.always("--toolchain", toolchain, env={"FORGE_CACHE": tmp_path / "cache"})
    fresh = with_debug_info(elsewhere, target, tmp_path / "b").archive.read_bytes()
    assert fresh == usual.archive.read_bytes()
    assert bytes(forge_home_with_zig) not in fresh
