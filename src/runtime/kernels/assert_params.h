#pragma once

namespace forge::rt {

struct AssertParams {
  // Stands in the message for the elements of the next input after the condition.
  static constexpr char kTensorMark = '\1';
  char message[384];
};

}  // namespace forge::rt
