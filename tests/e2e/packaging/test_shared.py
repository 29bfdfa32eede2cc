"""`forge build --shared`, and the C++ wrapper that every build has."""

import re
import shutil
import subprocess

import pytest
from builder_helpers import write_files
from foreign_programs import DENSE_ON_ZEROS, QEMU, printed_outputs, run_windows_app
from libraries import DENSE, MEAN, PROGRAMS, STRICT, build, run
from vendor_stand_ins import VisualStudio

full = pytest.mark.full


def api_of(library):
    header = (library.include / f"{library.name}.h").read_text()
    return set(re.findall(rf"\b({library.name}_\w+)\((?!\))", header))


def exports_of(path):
    if path.suffix == ".dll":
        return set(re.findall(r"Name: (\w+)", run("llvm-readobj-19", "--coff-exports", path)))
    if path.suffix == ".dylib":
        listing = run("llvm-objdump-19", "--macho", "--exports-trie", path)
        # zig's linker gives every dylib these two.
        return set(re.findall(r"(?m)^0x\w+ +_(\w+)", listing)) - {
            "_mh_dylib_header",
            "__dso_handle",
        }
    return set(run("llvm-nm-19", "-D", "--defined-only", "--just-symbol-name", path).split())


@pytest.mark.parametrize(
    ("target", "toolchain"),
    [
        *((target, "zig") for target in ["host", "ios-arm64", "win-arm64"]),
        *(pytest.param(t, "zig", marks=full) for t in ["rpi", "rpi-zero", "rpi64", "macos-x64"]),
        pytest.param("rpi64", "gcc", marks=full),
        pytest.param("rpi", "clang", marks=full),
    ],
)
def test_a_shared_library_exports_only_the_api(forge, tmp_path, target, toolchain):
    forge = forge.always("--toolchain", toolchain, env={"FORGE_CLANG": "clang-19"})
    library = build(forge, MEAN, target, tmp_path, "--shared")[target]
    shared = library.folder / library.manifest["shared_library"]
    assert exports_of(shared) == api_of(library)
    if shared.suffix == ".so":
        loads = re.findall(r"LOAD +(\w+) (\w+) .* (\w+)\n", run("llvm-readelf-19", "-l", shared))
        assert loads
        for offset, address, alignment in ((int(n, 16) for n in load) for load in loads):
            assert alignment % 16384 == (address - offset) % 16384 == 0


def test_a_shared_library_loads_with_16_kb_pages(forge, tmp_path):
    library = build(forge, DENSE, "rpi64", tmp_path, "--shared")["rpi64"]
    gcc, folder = "aarch64-linux-gnu-gcc", library.archive.parent
    flags = [f"-I{library.include}", f"-L{folder}", f"-Wl,-rpath,{folder}", "-ldense"]
    run(gcc, library.example, *flags, "-o", tmp_path / "app")
    command = [*QEMU, "-p", "16384", tmp_path / "app"]
    assert printed_outputs(run(*command)) == DENSE_ON_ZEROS

    small = ["-Wl,-z,max-page-size=4096,--whole-archive", library.archive, "-Wl,--no-whole-archive"]
    run(gcc, "-shared", *small, "-o", folder / "libdense.so")
    assert subprocess.run(command, capture_output=True).returncode != 0


def test_cmake_links_it_and_a_later_build_leaves_no_old_one(forge, tmp_path):
    library = build(forge, DENSE, "host", tmp_path / "out", "--shared")["host"]
    lists = f"""
        cmake_minimum_required(VERSION 3.15)
        project(app C)
        find_package(dense REQUIRED)
        add_executable(app {library.example})
        target_link_libraries(app dense::shared)
        """
    write_files(tmp_path, {"CMakeLists.txt": lists})
    run("cmake", "-GNinja", "-Bbuilt", f"-DCMAKE_PREFIX_PATH={library.folder}", cwd=tmp_path)
    run("ninja", "-C", tmp_path / "built")
    assert "libdense.so" in run("llvm-readelf-19", "--needed-libs", tmp_path / "built/app")
    assert printed_outputs(run(tmp_path / "built/app")) == DENSE_ON_ZEROS

    build(forge, DENSE, "host", tmp_path / "out")
    assert not list(library.folder.rglob("*.so"))


@full
def test_a_dll_runs_under_wine_through_its_import_library(forge, tmp_path):
    library = build(forge, DENSE, "win-x64", tmp_path / "out", "--shared")["win-x64"]
    studio = VisualStudio(tmp_path / "studio")
    run(
        *("clang-cl-19", "-w", "/GS-", f"/winsysroot{studio.folder}", *studio.header_flags),
        *(f"/I{library.include}", "/c", "--", library.example),
        cwd=tmp_path,
    )
    shutil.copy(library.folder / "bin/dense.dll", tmp_path)
    inputs = ["main.obj", library.folder / "lib/dense.dll.lib"]
    assert printed_outputs(run_windows_app(inputs, "x86_64", tmp_path)) == DENSE_ON_ZEROS


def test_a_shared_library_for_webassembly_is_refused(forge, tmp_path):
    flags = ["--graph", MEAN, "--target", "wasm32", "--shared"]
    assert "no shared library for wasm32" in forge("build", *flags, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(("compiler", "standard"), [("g++", 17), ("clang++-19", 20)])
def test_the_cxx_wrapper_runs_and_throws(forge, tmp_path, compiler, standard):
    library = build(forge, DENSE, "host", tmp_path)["host"]
    run(
        *(compiler, f"-std=c++{standard}", *STRICT, "-Wshadow", "-Wconversion"),
        *(
            f"-I{library.include}",
            PROGRAMS / "wrapper.cpp",
            library.archive,
            "-o",
            tmp_path / "app",
        ),
    )
    assert run(tmp_path / "app") == "done\n"


def test_a_name_that_is_a_keyword_gets_an_underscore(forge, tmp_path):
    library = build(forge, MEAN, "host", tmp_path, "--name", "new")["host"]
    source = '#include "new.hpp"\nnew_::Session session;'
    run("g++", "-fsyntax-only", f"-I{library.include}", "-xc++", "-", input=source)
