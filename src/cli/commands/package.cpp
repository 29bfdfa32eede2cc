#include <fmt/format.h>

#include <regex>

#include "driver/generate_output.h"
#include "package/bundle/xcframework.h"
#include "package/bundle/zipped.h"
#include "package/generators/folder.h"

namespace forge::cli {
namespace {

struct PackageFlags {
  std::string kind;
  std::string out;
  std::string version = "1.0.0";
  std::string java_package;
  bool force = false;
};

std::vector<ProductKind> package_kinds() {
  const Words with_runtimes = {"linux", "macos", "windows", "android"};
  return {{"xcframework", {"ios", "macos"}, {"ios-arm64", "ios-sim-arm64", "ios-sim-x64"}},
          {"wheel", with_runtimes, {"host"}},
          {"jar", with_runtimes, {"host"}}};
}

// The form that pip, Maven, SwiftPM and CocoaPods all take, and none respells.
void check_version(const std::string& version) {
  if (std::regex_match(version, std::regex(R"((0|[1-9]\d{0,8})(\.(0|[1-9]\d{0,8})){0,3})"))) return;
  throw Error(Fault::usage, fmt::format("the package's version cannot be '{}'", version),
              "join numbers with dots, as in 1.4.0");
}

std::vector<fs::path> write_package(const PackageFlags& options, const package::Build& build,
                                    package::Model& model) {
  if (options.kind == "wheel") return package::write_wheels(build, model, options.version);
  if (options.kind == "jar") {
    return package::write_jar(build, model, options.version, options.java_package);
  }
  // SwiftPM knows a package by its folder's name, so two must not share one.
  fs::path folder = build.out();
  if (options.out.empty()) folder /= package::swift_module_name(build.name());
  package::write_project_folder(
      {folder, options.kind, build.name(), package::swift_package(build, model, options.version)},
      options.force);
  return {folder / (build.name() + ".xcframework"), folder / "Package.swift"};
}

int make_package(const Arguments& arguments, const PackageFlags& options) {
  check_version(options.version);
  const auto write = [&](const package::Build& build, package::Model& model) {
    return write_package(options, build, model);
  };
  return make_product(arguments, kind_named(options.kind, package_kinds()), options.out, write);
}

}  // namespace

Subcommand package_command(Arguments& arguments) {
  const auto options = std::make_shared<PackageFlags>();
  return {
      .name = "package",
      .summary = "Write a Swift package with an XCFramework, a Python wheel, or a jar",
      .examples = {"forge package xcframework --graph model.pb",
                   "forge package wheel --graph model.pb --target rpi,win-arm64",
                   "forge package jar --graph model.pb --target linux-x64,macos-arm64 "
                   "--java-package com.example.net"},
      .flags = all_of({
          product_flags(arguments, package_kinds(), options->kind, options->out),
          {Flag("--package-version", &options->version, "X.Y.Z", "Its version (default: 1.0.0)")
               .key("package.version"),
           Flag("--java-package", &options->java_package, "NAME",
                "The package of a jar's classes (default: forge.N)")
               .key("package.java_package"),
           force_flag(options->force)},
      }),
      .run = [&arguments, options] { return make_package(arguments, *options); },
      .project_use = ProjectUse::one_library,
  };
}

}  // namespace forge::cli
