#pragma once

#include "runtime/api.h"

// An input of the Program fuzzer is a Program, and after it for each of the model's inputs: a byte
// for the rank, two for each size, four for the length of the data, and the data.
namespace forge::fuzz {

// With every kernel.
const forge_library& whole_library();

}  // namespace forge::fuzz
