#pragma once

#include "compiler/compile.h"

namespace forge::cli {

// The kernels that --extra-ops asks for. Each name is one of TensorFlow's ops, a kernel, or "all".
std::vector<compiler::KernelUse> extra_kernels(const std::vector<std::string>& names);

}  // namespace forge::cli
