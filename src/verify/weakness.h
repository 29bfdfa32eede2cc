#pragma once

#include "verify/trial.h"

namespace forge::verify {

// Why passing the trial would prove less than it seems to: an output that is constant, empty, or
// not checked at all.
std::vector<std::string> find_weaknesses(const Trial& trial);

}  // namespace forge::verify
