#pragma once

#include <cstdint>

namespace forge::rt {

// The values are part of every library's C API.
// clang-format off
enum class [[nodiscard]] Status : int32_t {
  ok = 0,
  invalid_argument = 1,  // the caller misused the API
  out_of_memory = 2,     // the allocator refused, or memory_limit would be passed
  run_failed = 3,        // a step cannot work on these inputs
  invalid_program = 4,
  missing_kernel = 5,
  system_error = 6,      // a thread could not be started, or a file opened
  cancelled = 7,
};
// clang-format on

}  // namespace forge::rt

#define FORGE_TRY(expression)                           \
  do {                                                  \
    const ::forge::rt::Status tried = (expression);     \
    if (tried != ::forge::rt::Status::ok) return tried; \
  } while (false)
