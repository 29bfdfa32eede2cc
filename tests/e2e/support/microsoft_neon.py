"""Headers with which Clang sees Eigen and NEON as cl.exe does.

Eigen has a branch for cl alone, which clang-cl never takes. And in Microsoft's arm_neon.h all the
vector types of one size are one union, with no operators.
"""

import re
from pathlib import Path

from builder_helpers import write_files
from libraries import run

# The C++ library and the intrinsics still need to know that this is Clang.
EIGEN_CORE = """
    #pragma once
    #include <algorithm>
    #include <array>
    #include <complex>
    #include <functional>
    #include <sstream>
    #include <string>
    #include <intrin.h>
    #ifdef _M_ARM64
    #include <arm_neon.h>
    #endif
    #pragma push_macro("__clang__")
    #undef __clang__
    #undef __llvm__
    #undef __aarch64__
    #undef __ARM_ARCH
    #undef __ARM_FEATURE_FMA
    #undef __ARM_FP16_FORMAT_IEEE
    #define __asm__ cl_has_no_inline_assembly
    #include_next <Eigen/Core>
    #pragma pop_macro("__clang__")
    #if !EIGEN_COMP_MSVC_STRICT
    #error "Eigen does not take this for cl"
    #endif
    """

UNIONS = """
    #pragma once
    #include <stdint.h>
    union alignas(8) __n64 { uint64_t n64_u64[1]; float n64_f32[2]; };
    union alignas(16) __n128 { uint64_t n128_u64[2]; float n128_f32[4]; };
    typedef float float32_t;
    typedef double float64_t;
    """


def write_eigen_core(folder):
    """A folder to search before Eigen's own."""
    return write_files(folder, {"Eigen/Core": EIGEN_CORE})


def declarations(header):
    """Of the intrinsics in Clang's header. Those that take a lane's number are macros there."""
    functions = re.findall(r"(?m)^__ai \S+ (\w+) (v\w+)\((.*)\) \{", header)
    found = {name: f"{result} {name}({arguments});" for result, name, arguments in functions}
    for name, arguments, body in re.findall(r"#define (v\w+)\((.*)\) .*\\\n((?:.*\\\n)*)", header):
        result = re.search(r"(\w+) __ret", body)
        types = {number: kind for kind, number in re.findall(r"(\w+) __s(\d)\w* = __p", body)}
        if name.startswith(("vld", "vst")):
            types["0"] = "const void*"
        listed = ", ".join(types.get(str(at), "int") for at in range(arguments.count(",") + 1))
        found.setdefault(name, f"{result[1] if result else 'void'} {name}({listed});")
    return [line for line in found.values() if not re.search("poly|float16", line)]


def write_arm_neon(folder):
    """It only declares the intrinsics, so it serves to check syntax."""
    resources = Path(run("clang-19", "-print-resource-dir").strip())
    lines = declarations((resources / "include/arm_neon.h").read_text())
    types = []
    for kind, bits, lanes in sorted(set(re.findall(r"(u?int|float)(\d+)x(\d+)_t", "".join(lines)))):
        name, union = f"{kind}{bits}x{lanes}", f"__n{int(bits) * int(lanes)}"
        types.append(f"typedef {union} {name}_t;")
        types += [f"struct {name}x{count}_t {{ {union} val[{count}]; }};" for count in (2, 3, 4)]
    return write_files(folder, {"arm_neon.h": "\n".join([UNIONS, *types, *lines])})
