#pragma once

#include <string>
#include <vector>

#include "builder/config/instruction_sets.h"
#include "package/build.h"

// A library as sources that any build system can compile.
//
// What is compiled is the small files in units/. Each sets up the preprocessor and then includes
// one real source. So a project needs no defines and no forced includes, no two objects share a
// name, and macros give every symbol the library's prefix.
namespace forge::package {

// The units that only one kind of system compiles.
struct SystemPart {
  Words units;
  Words include_paths;
  Words system_libraries;
};

// The units that one architecture compiles with more instructions. They are empty on any other.
struct WidePart {
  builder::Extension extension;
  Words gnu_flags;
  Words units;

  // What follows /arch:AVX for cl: "2" or "512". It is empty on Arm, where cl needs no flag.
  std::string cl_arch() const {
    if (extension.arch != "x86_64") return "";
    return std::string_view(extension.name) == "avx2" ? "2" : "512";
  }
};

struct SourceTree {
  OutputFiles files;  // but for the public headers, which go in include/
  Words units;
  Words include_paths;
  std::vector<WidePart> wide;       // each has units
  std::vector<SystemPart> systems;  // in the order of the profiles
};

// `systems` has a profile for each kind of system that the project serves.
SourceTree source_tree(const Build& build, const Model& model,
                       const std::vector<builder::Profile>& systems);

// For GCC and Clang: adds the Program, and the unit that embeds it. Returns that unit.
std::string add_embedded_program(const std::string& name, const Model& model, SourceTree& tree);

}  // namespace forge::package
