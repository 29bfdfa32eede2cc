#pragma once

#include "runtime/params/fields.h"

namespace forge::rt {

struct AssertParams {
  // Stands in the message for the elements of the next input after the condition.
  static constexpr char kTensorMark = '\1';
  char message[384];
  FORGE_FIELDS(message)
};

}  // namespace forge::rt
