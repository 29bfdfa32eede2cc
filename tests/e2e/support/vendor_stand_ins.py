"""Stand-ins for Xcode, the Android NDK and Visual Studio, laid out as their makers document them.

Each is a folder of small scripts that note their arguments and hand the work to LLVM's tools. The
C++ headers are zig's copy of libc++. The C headers are Apple's from zig, musl's, and Wine's.
"""

import shlex
import shutil

from builder_helpers import write_files
from foreign_linkers import forge_home, zig_libc
from microsoft_neon import write_eigen_core

WINE_HEADERS = "/usr/include/wine/wine"

LIBCXX_SETTINGS = """
    #define _LIBCPP_ABI_VERSION 1
    #define _LIBCPP_ABI_NAMESPACE __1
    #define _LIBCPP_HARDENING_MODE _LIBCPP_HARDENING_MODE_NONE
    #define _LIBCPP_DISABLE_VISIBILITY_ANNOTATIONS
    #define _LIBCPP_PSTL_BACKEND_SERIAL
    """

# What Bionic's header has at every API level, and musl's lacks.
BIONIC_STDLIB = """
    #include_next <stdlib.h>
    #ifdef __cplusplus
    extern "C"
    #endif
    void arc4random_buf(void* buffer, size_t size);
    """

# What Microsoft's headers have and Wine's lack.
MICROSOFT_SETTINGS = """
    #define _LIBCPP_NO_AUTO_LINK
    #define _LIBCPP_NO_VCRUNTIME
    #define _UCRT
    #define _ACRTIMP
    #define __UCHAR_H
    #ifdef __cplusplus
    #include <__config>
    #undef _LIBCPP_MSVCRT
    extern "C" {
    #endif
    typedef int mbstate_t;
    struct timespec { long long tv_sec; long tv_nsec; };
    long double atan2l(long double, long double), fabsl(long double);
    double erfc(double), fma(double, double, double);
    float erfcf(float), fmaf(float, float, float);
    #ifdef __cplusplus
    }
    #endif
    """


def libcxx():
    return zig_libc().parent / "libcxx" / "include"


def tool(name):
    return shlex.quote(shutil.which(name))


class StandIn:
    def __init__(self, folder):
        self.folder = folder
        self.log = folder / "calls.log"
        self.settings = write_files(folder, {"settings.h": LIBCXX_SETTINGS}) / "settings.h"

    def script(self, path, body):
        note = f"(IFS='\t'; printf '%s\\n' \"{path.name}\t$*\" >>{shlex.quote(str(self.log))})"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{note}\n{body}\n")
        path.chmod(0o755)
        return path

    def forward(self, path, program, *flags):
        return self.script(path, f'exec {tool(program)} {shlex.join(map(str, flags))} "$@"')

    def clang(self, path, *flags):
        cxx = [f"-stdlib++-isystem{libcxx()}", "-imacros", self.settings]
        return self.forward(path, "clang-19", "-Qunused-arguments", *cxx, *flags)

    def calls(self, name):
        """The arguments of each run of a program."""
        lines = [line.rstrip("\t").split("\t") for line in self.log.read_text().splitlines()]
        return [words[1:] for words in lines if words[0] == name]


class Xcode(StandIn):
    def __init__(self, folder):
        super().__init__(folder)
        tools = folder / "Toolchains/XcodeDefault.xctoolchain/usr/bin"
        # On x86-64, Apple's Clang calls this for a frame of more than a page.
        probe = "-Xclang -default-function-attr -Xclang probe-stack=___chkstk_darwin"
        self.script(
            tools / "clang",
            f'case "$*" in *--target=x86_64-*) set -- {probe} "$@" ;; esac\n'
            f'exec {shlex.quote(str(self.clang(tools / "upstream-clang")))} "$@"',
        )
        self.forward(tools / "libtool", "llvm-libtool-darwin-19")
        answers = {}
        for name in ["iPhoneOS", "iPhoneSimulator", "MacOSX"]:
            (self.sdk(name) / "usr").mkdir(parents=True)
            (self.sdk(name) / "usr/include").symlink_to(zig_libc() / "include/any-macos-any")
            answers[f"--sdk {name.lower()} --show-sdk-path"] = self.sdk(name)
            for program in ["clang", "libtool"]:
                answers[f"--sdk {name.lower()} --find {program}"] = tools / program
        self.script(folder / "bin/xcrun", answering(answers))
        self.environment = {"PATH": f"{folder}/bin:/usr/bin:/bin"}

    def sdk(self, name):
        return self.folder / f"Platforms/{name}.platform/Developer/SDKs/{name}.sdk"


class AndroidSdk(StandIn):
    """An SDK with two NDKs, of which only the newer works."""

    def __init__(self, folder, oldest_level=21):
        super().__init__(folder)
        self.ndk = folder / "ndk/27.2.12479018"
        (folder / "ndk/9.0.1").mkdir(parents=True)
        tools = self.ndk / "toolchains/llvm/prebuilt/linux-x86_64/bin"
        write_files(folder, {"bionic/stdlib.h": BIONIC_STDLIB})
        headers = ["aarch64-linux-musl", "generic-musl", "aarch64-linux-any", "any-linux-any"]
        self.clang(
            tools / "clang",
            *("-nostdlibinc", "-D__errno_location=__errno", f"-idirafter{folder}/bionic"),
            *(f"-idirafter{zig_libc()}/include/{name}" for name in headers),
        )
        self.forward(tools / "llvm-ar", "llvm-ar-19")
        for level in range(oldest_level, 36):
            (tools.parent / f"sysroot/usr/lib/aarch64-linux-android/{level}").mkdir(parents=True)
        self.environment = {"ANDROID_HOME": folder, "ANDROID_NDK_HOME": "", "ANDROID_NDK_ROOT": ""}


class VisualStudio(StandIn):
    """Its vcvarsall.bat runs in Wine's cmd. The folder also suits clang-cl's /winsysroot."""

    def __init__(self, folder):
        super().__init__(folder)
        write_files(folder, {"settings.h": LIBCXX_SETTINGS + MICROSOFT_SETTINGS})
        self.header_flags = [f"/I{libcxx()}", f"/FI{folder}/settings.h"]
        self.as_cl = f"/I{write_eigen_core(folder / 'as cl')}"
        tools = folder / "VC/Tools/MSVC/14.44.35207"
        include = ";".join(map(str, self.write_headers(tools / "include")))

        batch = ["@echo off"]
        for pair, name, arch in [("amd64", "x64", "x86_64"), ("amd64_arm64", "arm64", "aarch64")]:
            programs = tools / "bin/Hostx64" / name
            self.write_compiler(programs, name, arch)
            batch.append(f'if "%1"=="{pair}" set "PATH={programs}:/usr/bin:/bin"')
        batch += [f'set "INCLUDE={include}"', f'set "LIB={tools}/lib/%1"']
        self.vcvarsall = folder / "VC/Auxiliary/Build/vcvarsall.bat"
        self.vcvarsall.parent.mkdir(parents=True)
        self.vcvarsall.write_text("\r\n".join(batch) + "\r\n")

        query = "-latest -products * -requires {} -property installationPath -utf8"
        components = [
            f"Microsoft.VisualStudio.Component.VC.Tools.{x}" for x in ["x86.x64", "ARM64"]
        ]
        self.script(
            folder / "Program Files/Microsoft Visual Studio/Installer/vswhere",
            answering({query.format(component): folder for component in components}),
        )
        wine = [f"{name}={value}" for name, value in wine_environment().items()]
        self.environment = {
            "ProgramFiles(x86)": folder / "Program Files",
            "ComSpec": self.forward(folder / "cmd", "env", *wine, "wine", "cmd"),
        }

    def write_headers(self, own):
        kit = self.folder / "Windows Kits/10/Include/10.0.22621.0"
        kit.mkdir(parents=True)
        (kit / "ucrt").symlink_to(f"{WINE_HEADERS}/msvcrt")
        (kit / "um").symlink_to(f"{WINE_HEADERS}/windows")
        # Wine defines a function that clang-cl has built in.
        winnt = (kit / "um/winnt.h").read_text().replace(" && !defined(__clang__)", "")
        write_files(own, {"winnt.h": winnt, "Windows.h": "#include <windows.h>\n"})
        return [own, kit / "ucrt", kit / "um"]

    def write_compiler(self, programs, name, arch):
        banner = f"Microsoft (R) C/C++ Optimizing Compiler Version 19.44.35207 for {name}"
        flags = shlex.join([f"--target={arch}-pc-windows-msvc", "-w", *self.header_flags])
        flags += f" {shlex.quote(self.as_cl)}" if name == "arm64" else ""
        # Like this release of cl, it makes calls of Arm's atomics unless it is told not to.
        atomics = "-Xclang -target-feature -Xclang +outline-atomics" if name == "arm64" else ""
        self.script(
            programs / "cl",
            f"[ $# = 0 ] && echo '{banner}' >&2 && echo 'usage: cl [ option... ]' && exit\n"
            f"atomics='{atomics}'\n"
            "for word; do shift; case $word in\n"
            '  /forceInterlockedFunctions-) atomics= ;; *) set -- "$@" "$word" ;;\n'
            "esac; done\n"
            f'exec {tool("clang-cl-19")} {flags} $atomics "$@"',
        )
        self.forward(programs / "lib", "llvm-lib-19")


def answering(answers):
    """A script that knows these command lines and refuses any other."""
    cases = [
        f"{shlex.quote(question)}) echo {shlex.quote(str(answer))} ;;"
        for question, answer in answers.items()
    ]
    return "\n".join(['case "$*" in', *cases, '*) echo "unknown: $*" >&2; exit 64 ;;', "esac"])


def wine_environment():
    """The prefix of forge's own runner, as a new one takes seconds to make."""
    return {
        "WINEPREFIX": str(forge_home() / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    }
