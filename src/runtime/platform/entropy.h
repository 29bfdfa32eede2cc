#pragma once

#include <cstdint>

namespace forge::rt {

// Random bits from the system. False if it has none.
bool read_entropy(uint64_t& bits);

}  // namespace forge::rt
