#pragma once

#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/files.h"

namespace forge {

// Throws the library's own exceptions for bad syntax. Its copying and printing recurse, so the
// depth has a limit.
inline nlohmann::ordered_json read_json(const fs::path& path) {
  return nlohmann::ordered_json::parse(read_file(path), [&](int depth, auto, auto&) {
    if (depth <= 16) return true;
    throw Error(Fault::usage, path.string() + ": the JSON is nested more than 16 deep");
  });
}

}  // namespace forge
