"""What sets an Intel Mac apart from other x86-64 machines."""

import pytest
from builder_helpers import write_files
from libraries import MEAN, ROOT, build, run
from vendor_stand_ins import Xcode

# A processor with every feature, whose system has not yet set the bits for AVX-512. The source
# reads them through these functions when it takes the compiler for Microsoft's.
MAC = {
    "intrin.h": """
        inline void __cpuidex(int* found, int, int) { for (int i = 0; i < 4; ++i) found[i] = -1; }
        inline unsigned _xgetbv(int) { return 7; }
        """,
    "sys/sysctl.h": """
        #include <stdlib.h>
        #include <string.h>
        inline int sysctlbyname(const char* name, void* value, size_t* bytes, void*, size_t) {
          const char* answer = getenv(name);
          if (!answer) return -1;
          if (*bytes == sizeof(int)) *(int*)value = atoi(answer);
          else strncpy((char*)value, answer, *bytes);
          return 0;
        }
        """,
    "main.cpp": """
        #include <stdio.h>
        #include "runtime/platform/cpu_features.cpp"
        using namespace forge::rt;
        int main() {
          printf(has_all(detect_cpu_features(), CpuFeatures::avx512) ? "avx512" : "less");
        }
        """,
}


def test_avx512_is_used_only_where_macos_offers_it_and_saves_its_registers(tmp_path):
    flags = ["-D_M_X64", "-D__x86_64__", "-I.", f"-I{ROOT}/src", "main.cpp", "-o"]
    run("g++", "-D__APPLE__", *flags, "mac", cwd=write_files(tmp_path, MAC))
    for release, offered, expected in [
        ("21.3.0", "1", "avx512"),
        ("25.0.0", "1", "avx512"),
        ("21.2.0", "1", "less"),
        ("20.6.0", "1", "less"),
        ("25.0.0", "0", "less"),
    ]:
        answers = {"kern.osrelease": release, "hw.optional.avx512f": offered}
        assert run(tmp_path / "mac", env=answers) == expected, release
    assert run(tmp_path / "mac", env={}) == "less"

    run("g++", *flags, "other", cwd=tmp_path)
    assert run(tmp_path / "other") == "less"


@pytest.mark.full
def test_apples_stack_probe_passes_the_audit_and_runs(forge, forge_home_with_zig, tmp_path):
    # Here every frame counts as a large one.
    toolchain = "extends: xcode\nvariables: {code_flags: [-mstack-probe-size=64]}"
    write_files(tmp_path, {"toolchains/xcode.yaml": toolchain})
    flags = ["--toolchain", "xcode", "--config", tmp_path, "--verify"]
    environment = Xcode(tmp_path / "Xcode.app").environment
    library = build(forge.always(env=environment), MEAN, "macos-x64", tmp_path / "out", *flags)
    assert "___chkstk_darwin" in library["macos-x64"].manifest["imports"]
