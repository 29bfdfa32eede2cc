#pragma once

#include <string>

namespace forge::builder {

// The path of "cmake" or "ninja", which every build needs, or an error that says how to get it.
std::string host_tool(const std::string& name);

}  // namespace forge::builder
