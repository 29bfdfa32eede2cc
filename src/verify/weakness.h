#pragma once

#include "verify/trial.h"

namespace forge::verify {

// Why passing a trial would prove less than it seems to.
struct Weaknesses {
  std::vector<std::string> warnings;  // for each output that is constant, empty or not checked
  // Set if forge has only its own kernels to compare with, and no output answers to the inputs.
  std::optional<Problem> fatal;
};

Weaknesses find_weaknesses(const Trial& trial);

}  // namespace forge::verify
