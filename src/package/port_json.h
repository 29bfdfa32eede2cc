#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "compiler/compile.h"

// Inputs and outputs as manifests and --json have them.
namespace forge::package {

// The shape is null for an unknown rank, and has -1 for a free size.
nlohmann::ordered_json to_json(const compiler::Port& port);
nlohmann::ordered_json to_json(const std::vector<compiler::Port>& ports);
nlohmann::ordered_json to_json(const compiler::Interface& model);

std::vector<compiler::Port> read_ports(const nlohmann::ordered_json& list);

}  // namespace forge::package
