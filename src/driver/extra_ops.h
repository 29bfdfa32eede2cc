#pragma once

#include "compiler/compile.h"

namespace forge::driver {

// The kernels that --extra-ops asks for. Each name is an op of a model format, a kernel, or "all".
std::vector<compiler::KernelUse> extra_kernels(const std::vector<std::string>& names);

}  // namespace forge::driver
