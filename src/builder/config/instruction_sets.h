#pragma once

#include <array>
#include <string_view>

namespace forge::builder {

constexpr const char* kBaseline = "base";

// An instruction set beyond the baseline that microkernels may have a copy for. The runtime picks
// among these (runtime/microkernels/dispatch.h), and would never call a copy by another name.
struct Extension {
  const char* name;
  std::string_view arch;
  // It is for integer or float16 kernels, and older compilers lack it.
  bool is_recent;
};

// Within an architecture, a processor that has one has those before it.
constexpr std::array<Extension, 6> kExtensions = {{{"avx2", "x86_64", false},
                                                   {"avx512", "x86_64", false},
                                                   {"avx512_vnni", "x86_64", true},
                                                   {"fp16", "arm64", true},
                                                   {"dotprod", "arm64", true},
                                                   {"i8mm", "arm64", true}}};

}  // namespace forge::builder
