#pragma once

#include <cstdint>
#include <string>

#include "builder/config/search_path.h"
#include "config/node.h"

namespace forge::builder {

// How Apple's tools and files name a system. All is empty for any other maker's.
struct AppleNames {
  uint32_t macho_platform = 0;  // the number in LC_BUILD_VERSION
  std::string sdk;              // "iPhoneSimulator"
  std::string stub_platform;    // in a .tbd file: "ios-simulator"
  std::string slice_platform;   // in an XCFramework: "ios"
  std::string slice_variant;    // likewise: "simulator", "maccatalyst" or nothing
  std::string swift_platform;   // in Package.swift: "iOS"
  std::string swift_tools;      // the oldest that know that name
  std::string pod_platform;     // "ios"; empty if CocoaPods has none
  std::string simulator;        // as simctl lists it: "iOS"
};

// What a profile's `os` stands for, from profiles/systems/. docs/reference/configuration.md
// describes each key.
struct System {
  std::string libc;  // "glibc", "musl" or "system"
  bool has_whole_versions = false;
  bool lacks_setjmp = false;
  std::string threads;
  Words runtime_defines;  // what runtime/platform/config.h would not assume
  std::string cpu_features_import;
  std::string cmake_name;
  AppleNames apple;

  Words packages;             // the formats of `forge package` and `forge generate` that serve it
  config::Pattern wheel_tag;  // of $major, $minor and $machine
  std::string wheel_machine;
  std::string jar_folder;  // empty for the one that the jar's own loader reads

  Words runners;
  FileTree harness_sources;
  Words harness_imports;
};

System read_system(const Document& document);

}  // namespace forge::builder
