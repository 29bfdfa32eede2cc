#pragma once

#include <set>
#include <string>
#include <string_view>

#include "config/variables.h"

// Which of the runtime's built-in files a library needs. Paths are such as "runtime/api.h".
namespace forge::builder {

// The runtime's headers that a text includes, directly or not. An #include counts even where the
// preprocessor would skip it.
std::set<std::string> included_headers(std::string_view text);

// The core, the chosen sources, and the source beside each header that any of those includes.
std::set<std::string> needed_sources(const Words& chosen);

// Whether the source is compiled once for each instruction set.
bool is_microkernel(std::string_view source);

}  // namespace forge::builder
