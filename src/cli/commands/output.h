#pragma once

#include <nlohmann/json.hpp>

#include "cli/options/settings.h"
#include "driver/library_report.h"

namespace forge::cli {

using Json = nlohmann::ordered_json;

inline bool wants_json(const Settings& settings) {
  return settings.is_on("--json");
}

// To standard output.
void print_json(const Json& json);

// To standard error.
void log_errors(const std::vector<Problem>& problems);

Json to_json(const std::vector<Problem>& problems);
Json error_json(const Error& error);

// A library's name, inputs and outputs, and what its compact weights or lower precision cost.
Json library_json(const driver::LibraryReport& library);
void print_ports(const driver::LibraryReport& library);

}  // namespace forge::cli
