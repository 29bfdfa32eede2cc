#pragma once

#include <string_view>

// Progress and diagnostics, on standard error.
namespace forge::log {

void set_verbose(bool verbose);
bool is_verbose();

// Shown only with -v.
void detail(std::string_view message);
void info(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);

}  // namespace forge::log
