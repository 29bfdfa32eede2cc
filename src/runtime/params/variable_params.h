#pragma once

#include "runtime/params/fields.h"

namespace forge::rt {

struct VariableParams {
  int32_t index;  // into the Program's variables
  FORGE_FIELDS(index)
};

}  // namespace forge::rt
