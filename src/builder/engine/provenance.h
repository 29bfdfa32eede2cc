#pragma once

#include <map>
#include <string>
#include <string_view>

#include "config/variables.h"

namespace forge::builder {

// What a cached file was made from, in words for people. Only --explain reads it.
struct Provenance {
  std::string description;                         // "compile runtime/api.cpp for rpi"
  std::map<std::string, std::string> inputs = {};  // their keys, by their titles
  Words flags = {};
};

// A line for each fact. Lines of other kinds are skipped.
std::string to_lines(const Provenance& provenance);
Provenance provenance_in(std::string_view lines);

// "src/runtime/api.h changed; new flags: -O3"
std::string describe_change(const Provenance& before, const Provenance& now);

}  // namespace forge::builder
