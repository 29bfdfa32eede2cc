#pragma once

#include <string_view>

#include "runtime/params/einsum_params.h"

namespace forge {

// Throws an Error that says what is wrong with it.
rt::EinsumParams parse_einsum_equation(std::string_view equation, size_t input_count);

}  // namespace forge
