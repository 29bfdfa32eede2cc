#pragma once

#include "compiler/compile.h"

namespace forge::compiler {

// The kernels that a name in --extra-ops stands for: "all", a kernel ("Add.i32"), or an op, which
// stands for all that its float32 form may be compiled to. None if the name is unknown.
std::vector<KernelUse> kernels_for_op(const std::string& name);

// Every op that has a meaning there.
std::vector<std::string> extra_op_names();

}  // namespace forge::compiler
