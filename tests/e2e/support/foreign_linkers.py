"""Links for iOS and Windows with LLVM's linkers, against stand-ins for the vendors' SDKs.

The stand-ins export what zig's copies of Apple's libSystem.tbd and of MinGW-w64's .def files list,
so they owe nothing to the profiles' lists of imports. A program may include no system header but
stddef.h and stdint.h. Every member of each archive is linked, and nothing is stripped.
"""

import os
import re
from pathlib import Path

from libraries import run

# The C runtime that an MSVC app links, and the Windows API.
WINDOWS_DLLS = ["ucrtbase", "vcruntime140", "kernel32"]
# The static part of MSVC's runtime holds the stack probe.
STACK_PROBE = ".globl __chkstk\n__chkstk: ret\n"


def forge_home():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("FORGE_HOME") or cache / "forge" / "home")


def zig_libc():
    """Valid once forge has built for some target."""
    return next(forge_home().glob("toolchains/*/lib/libc"))


class Apple:
    def __init__(self, folder):
        self.folder = folder
        # zig has the macOS file only. iOS shares the C library's names with it.
        stub = (zig_libc() / "darwin" / "libSystem.tbd").read_text()
        (folder / "libSystem.tbd").write_text(stub.replace("arm64-macos", "arm64-ios"))

    def link(self, source, libraries):
        main = self.folder / "main.o"
        run(
            *("clang-19", "--target=arm64-apple-ios13.0", "-ffreestanding", "-w"),
            *(f"-I{library.include}" for library in libraries),
            *("-c", source, "-o", main),
        )
        run(
            *("ld64.lld-19", "-arch", "arm64", "-platform_version", "ios", "13.0", "13.0"),
            *("-fatal_warnings", "-all_load", main, *(library.archive for library in libraries)),
            *(f"-L{self.folder}", "-lSystem", "-o", self.folder / "app"),
        )
        return self.folder / "app"


class Microsoft:
    def __init__(self, folder, arch="arm64"):
        self.folder = folder
        self.processor = {"arm64": "aarch64"}.get(arch, arch)
        self.machine = {"x86_64": "x64"}.get(arch, arch)
        mingw = zig_libc() / "mingw"
        for dll in WINDOWS_DLLS:
            exports = run(
                *("clang-19", f"--target={self.processor}-w64-mingw32", "-E", "-P", "-w", "-xc"),
                *(f"-I{mingw}/def-include", mingw / "lib-common" / f"{dll}.def.in"),
            )
            # "a == b" is MinGW's own alias, which Microsoft's libraries do not have.
            (folder / f"{dll}.def").write_text(re.sub(r"(?m)^.*==.*$", "", exports))
            machine = {"x86_64": "i386:x86-64"}.get(arch, arch)
            run(
                "llvm-dlltool-19", "-m", machine, "-d", f"{dll}.def", "-l", f"{dll}.lib", cwd=folder
            )
        self.compile("-xassembler", "-", "-o", folder / "probe.obj", input=STACK_PROBE)

    def compile(self, *arguments, **options):
        run("clang-19", f"--target={self.processor}-pc-windows-msvc", "-c", *arguments, **options)

    def link(self, source, libraries, *flags):
        includes = [f"-I{library.include}" for library in libraries]
        self.compile("-ffreestanding", "-w", *includes, source, "-o", self.folder / "main.obj")
        archives = [f"/wholearchive:{library.archive}" for library in libraries]
        return self.link_files("/entry:main", "/wx", "/opt:noref", "main.obj", *flags, *archives)

    def link_files(self, *arguments):
        run(
            *("lld-link-19", f"/machine:{self.machine}", "/subsystem:console", "/out:app.exe"),
            *("probe.obj", *arguments, *(f"{dll}.lib" for dll in WINDOWS_DLLS)),
            cwd=self.folder,
        )
        return self.folder / "app.exe"


LINKERS = {"ios-arm64": Apple, "win-arm64": Microsoft}

# What llvm-readobj must say of every member.
HEADERS = {
    "ios-arm64": ["Format: Mach-O arm64", "Platform: ios\n", "Version: 13.0\n"],
    "win-arm64": ["Format: COFF-ARM64"],
}


def write_caller(libraries, path):
    """A program that refers to every function of each library."""
    lines = [f'#include "{library.name}.h"' for library in libraries]
    functions = [
        f"(void (*)(void)){name}"
        for library in libraries
        for name in library.manifest["exports"]
        if not name.startswith((f"{library.name}_program", f"{library.name}_internal_"))
    ]
    lines.append(f"void (*functions[])(void) = {{{', '.join(functions)}}};")
    lines.append(f"int main(void) {{ return {libraries[0].name}_run(0); }}")
    path.write_text("\n".join(lines) + "\n")
    return path


def inspect_and_link(target, libraries, folder):
    for library in libraries:
        headers = run("llvm-readobj-19", "--macho-version-min", library.archive)
        for words in HEADERS[target]:
            assert headers.count(words) == headers.count("File: ") == 2
        prefix = f"_{library.name}_" if target == "ios-arm64" else f"{library.name}_"
        exports = library.symbols("--extern-only", "--defined-only")
        assert f"{prefix}run" in exports
        assert {name for name in exports if not name.startswith(prefix)} == set()
    program = LINKERS[target](folder).link(write_caller(libraries, folder / "main.c"), libraries)
    assert program.stat().st_size > sum(lib.manifest["sizes"]["program"] for lib in libraries)
