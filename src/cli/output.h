#pragma once

#include <nlohmann/json.hpp>

#include "compiler/compile.h"

namespace forge::cli {

using Json = nlohmann::ordered_json;

// To standard output.
void print_json(const Json& json);

// To standard error.
void log_errors(const std::vector<Problem>& problems);

Json to_json(const std::vector<Problem>& problems);

// A library's name, inputs and outputs.
Json ports_json(const std::string& name, const compiler::CompiledModel& model);
void print_ports(const compiler::CompiledModel& model);

}  // namespace forge::cli
