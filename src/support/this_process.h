#pragma once

#include "support/process.h"

namespace forge {

// The file that forge was started from.
fs::path own_program();

// All of its environment variables.
Environment own_environment();

}  // namespace forge
