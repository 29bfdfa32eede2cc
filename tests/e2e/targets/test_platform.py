"""The runtime's platform layer: back ends chosen by a define, and CPU feature detection."""

import platform
from pathlib import Path

import pytest
from builder_helpers import write_files
from libraries import PROGRAMS, ROOT, run

RUNTIME = ROOT / "src/runtime"
FLAGS = ["-std=c++17", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/src"]

# The values of rt::Status.
OK, OUT_OF_MEMORY, SYSTEM_ERROR = 0, 2, 6


def run_back_end(folder, *defines):
    """The lines that programs/platform.cpp prints, and the symbols that it imports."""
    sources = ["mapped_file", "memory", "shape", "thread_pool"]
    sources += [f"platform/{name}" for name in ("entropy", "file", "float_mode", "thread")]
    unit = "".join(f'#include "runtime/{name}.cpp"\n' for name in sources)
    files = {"unit.cpp": unit, "small": "hello", "large": "world" * 4000, "empty": ""}
    write_files(folder, files)
    run("g++", *FLAGS, *defines, "unit.cpp", PROGRAMS / "platform.cpp", "-o", "main", cwd=folder)
    lines = run(folder / "main", "small", "large", "empty", "missing", cwd=folder).splitlines()
    symbols = run("nm", "--undefined-only", "--format=just-symbols", folder / "main").split()
    return lines, {symbol.partition("@")[0] for symbol in symbols}


def test_the_back_end_for_no_os_has_one_thread_and_no_files_or_entropy(tmp_path):
    lines, imports = run_back_end(tmp_path, "-DFORGE_OS=FORGE_OS_NONE")
    files = [f"{name} {SYSTEM_ERROR} ''" for name in ("small", "large", "empty", "missing")]
    assert lines == ["threads 1", "entropy 0", *files]
    assert "malloc" in imports
    assert not imports & {"open", "mmap", "pread", "pthread_create", "syscall"}


def test_posix_without_threads_or_mmap_reads_files_within_the_memory_limit(tmp_path):
    lines, imports = run_back_end(tmp_path, "-DFORGE_HAS_THREADS=0", "-DFORGE_HAS_MMAP=0")
    assert lines == [
        "threads 1",
        "entropy 1",
        f"small {OK} 'hello'",
        f"large {OUT_OF_MEMORY} ''",
        f"empty {OK} ''",
        f"missing {SYSTEM_ERROR} ''",
    ]
    assert "pread" in imports
    assert not imports & {"mmap", "pthread_create"}


PRINT_FEATURES = """
#include <stdio.h>
#include "runtime/platform/cpu_features.cpp"
#define SHOW(name) if (has_all(detect_cpu_features(), CpuFeatures::name)) puts(#name);
using namespace forge::rt;
int main() { SHOW(avx2) SHOW(avx512) SHOW(avx512_vnni) SHOW(dotprod) SHOW(i8mm) SHOW(fp16) }
"""


def build_for_arm64(folder, *flags, headers=None):
    write_files(folder, {"main.cpp": PRINT_FEATURES} | (headers or {}))
    compiler = ["clang++-19", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-static"]
    run(*compiler, *FLAGS, "-I.", *flags, "main.cpp", "-o", "main", cwd=folder)
    return folder / "main"


def arm64_features(program, cpu, *options):
    return run("qemu-aarch64", "-cpu", cpu, *options, program).split()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 host")
def test_x86_features_are_those_that_linux_reports(tmp_path):
    write_files(tmp_path, {"main.cpp": PRINT_FEATURES})
    run("g++", *FLAGS, "main.cpp", "-o", "main", cwd=tmp_path)
    reported = set(Path("/proc/cpuinfo").read_text().split())
    needs = {
        "avx2": {"avx2", "fma"},
        "avx512": {"avx512f", "avx512dq", "avx512bw", "avx512vl"},
        "avx512_vnni": {"avx512_vnni"},
    }
    assert run(tmp_path / "main").split() == [name for name in needs if needs[name] <= reported]
    assert run("qemu-x86_64", "-cpu", "qemu64", tmp_path / "main") == ""


def test_arm64_features_are_those_of_the_emulated_core(tmp_path):
    program = build_for_arm64(tmp_path, "-DFORGE_DETECT_ARM_FEATURES")
    assert arm64_features(program, "cortex-a53") == []
    assert arm64_features(program, "a64fx") == ["fp16"]
    assert arm64_features(program, "cortex-a76") == ["dotprod", "fp16"]
    assert arm64_features(program, "max") == ["dotprod", "i8mm", "fp16"]


def test_arm64_detection_imports_nothing_unless_the_build_asks_for_it(tmp_path):
    def imports(*defines):
        source, output = RUNTIME / "platform/cpu_features.cpp", tmp_path / "features.o"
        flags = ["--target=aarch64-linux-gnu", *FLAGS, *defines]
        run("clang++-19", *flags, "-fno-exceptions", "-c", source, "-o", output)
        return run("llvm-nm-19", "--undefined-only", "--format=just-symbols", output).split()

    assert imports() == []
    assert imports("-DFORGE_DETECT_ARM_FEATURES") == ["getauxval"]


# Stand-ins for the systems' calls, which know only what the environment tells them.
SYSTEM_HEADERS = {
    "sys/sysctl.h": """
        #include <stdlib.h>
        inline int sysctlbyname(const char* name, void* value, size_t*, void*, size_t) {
          if (!getenv(name)) return -1;
          *(unsigned*)value = strtoul(getenv(name), 0, 0);
          return 0;
        }
        """,
    "windows.h": """
        #include <stdio.h>
        #include <stdlib.h>
        inline int IsProcessorFeaturePresent(int id) {
          char name[16];
          snprintf(name, sizeof name, "%d", id);
          return getenv(name) != 0;
        }
        """,
}
DOTPROD, I8MM, FP16 = (f"hw.optional.arm.FEAT_{name}" for name in ("DotProd", "I8MM", "FP16"))
ANSWERS = {
    "__APPLE__": [
        (f"{DOTPROD}=1", ["dotprod"]),
        (f"{DOTPROD}=1,{I8MM}=1", ["dotprod", "i8mm"]),
        (f"{DOTPROD}=0,{FP16}=1", ["fp16"]),
        # Before iOS 15 and macOS 12: an A12, an A13 and an M1.
        ("hw.cpufamily=0x07d34b9f", []),
        ("hw.cpufamily=0x462504d2", ["dotprod", "fp16"]),
        ("hw.cpufamily=0x1b588bb3", ["dotprod", "fp16"]),
    ],
    "_WIN32": [
        ("43=1", ["dotprod", "fp16"]),
        ("43=1,66=1", ["dotprod", "i8mm", "fp16"]),
        ("43=1,57=1", ["dotprod", "i8mm", "fp16"]),
        ("66=1", []),  # an i8mm copy uses dot products too
        ("67=1", ["fp16"]),
    ],
}


@pytest.mark.parametrize("system", ANSWERS)
def test_apple_and_windows_are_asked_for_each_arm64_feature_by_name(tmp_path, system):
    flags = ["-DFORGE_DETECT_ARM_FEATURES", f"-D{system}"]
    program = build_for_arm64(tmp_path, *flags, headers=SYSTEM_HEADERS)
    for answers, features in ANSWERS[system]:
        assert arm64_features(program, "max", "-E", answers) == features, answers
