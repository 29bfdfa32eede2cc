#pragma once

#include <cstdint>

namespace forge::rt {

struct VariableParams {
  int32_t index;  // into the Program's variables
};

}  // namespace forge::rt
