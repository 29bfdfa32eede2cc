#include "driver/packaging.h"

#include <fmt/format.h>

#include <regex>

#include "driver/open_model.h"
#include "driver/open_workspace.h"
#include "package/bundle/java_library.h"
#include "package/bundle/npm.h"
#include "package/bundle/xcframework.h"
#include "package/bundle/zipped.h"
#include "package/generators/generators.h"
#include "package/output_folder.h"

namespace forge::driver {
namespace {

struct FormatInfo {
  const char* name;
  Words default_targets;
  // A typed call takes images wherever it can, but for the kinds whose updates could always be
  // exported with no image settings. In those, it does so for a model that has labels.
  ImageInput image_input;
};

const FormatInfo& info_of(Format format) {
  static const Words ios_targets = {"ios-arm64", "ios-sim-arm64", "ios-sim-x64"};
  static const std::map<Format, FormatInfo> formats = {
      {Format::xcode, {"xcode", ios_targets, ImageInput::off}},
      {Format::msvc, {"msvc", {"win-arm64", "win-x64"}, ImageInput::off}},
      {Format::cmake, {"cmake", {"host"}, ImageInput::off}},
      {Format::xcframework, {"xcframework", ios_targets, ImageInput::if_labelled}},
      {Format::wheel, {"wheel", {"host"}, ImageInput::if_labelled}},
      {Format::jar, {"jar", {"host"}, ImageInput::if_labelled}},
      {Format::aar,
       {"aar", {"android-arm64", "android-armv7", "android-x64"}, ImageInput::if_usable}},
      {Format::npm, {"npm", {"wasm32"}, ImageInput::if_usable}},
  };
  return formats.at(format);
}

bool serves(Format format, const builder::Profile& profile) {
  return format == Format::cmake || contains(profile.system.packages, info_of(format).name);
}

Words served_systems(Format format, const builder::Registry& registry) {
  Words systems;
  for (const builder::Profile& profile : registry.targets()) {
    if (serves(format, profile) && !contains(systems, profile.os)) systems.push_back(profile.os);
  }
  return systems;
}

Words served_targets(const PackagingRequest& request, const builder::Registry& registry) {
  const FormatInfo& format = info_of(request.format);
  Words targets;
  for (const std::string& target : request.build.targets) {
    if (serves(request.format, registry.profile(target))) {
      targets.push_back(target);
    } else if (request.requires_all_targets) {
      throw Error(Fault::usage,
                  fmt::format("{} is not for {}; it serves {}", format.name, target,
                              join(served_systems(request.format, registry), ", ")),
                  "try --target " + join(format.default_targets, ","));
    }
  }
  return targets.empty() ? format.default_targets : targets;
}

// The form that pip, Maven, SwiftPM and CocoaPods all take, and none respells.
void check_version(const std::string& version) {
  if (std::regex_match(version, std::regex(R"((0|[1-9]\d{0,8})(\.(0|[1-9]\d{0,8})){0,3})"))) return;
  throw Error(Fault::usage, fmt::format("the package's version cannot be '{}'", version),
              "join numbers with dots, as in 1.4.0");
}

LibrarySpec library_to_package(const PackagingRequest& request) {
  LibrarySpec library = request.library;
  if (library.image_input == ImageInput::off) {
    library.image_input = info_of(request.format).image_input;
  }
  return library;
}

// With one target the weights stay inside its library, which the system maps.
bool shares_weights(Format format, const package::Build& build) {
  return (format == Format::jar || format == Format::aar) && build.profiles().size() > 1;
}

package::JavaOptions java_options(const PackagingRequest& request, const package::Model& model) {
  return {.version = request.version,
          .java_package = request.java_package,
          .holds_program = model.compiled.is_external && !request.library.external_weights};
}

std::vector<fs::path> write_format(const PackagingRequest& request, const package::Build& build,
                                   const package::Model& model) {
  const std::string& name = build.name();
  const std::string kind = name_of(request.format);
  const auto write_folder = [&](const std::string& default_name, package::OutputFiles files) {
    fs::path folder = request.out.empty() ? build.out() / default_name : build.out();
    package::write_generated_folder(folder, kind, name, std::move(files), request.force);
    return folder;
  };
  const auto write_project = [&](auto generate) {
    return write_folder(name + '-' + kind, generate(build, model, request.prebuilt));
  };
  switch (request.format) {
    case Format::xcode:
      return {write_project(package::xcode_project) / (name + ".xcodeproj")};
    case Format::msvc:
      return {write_project(package::msvc_project) / (name + ".sln")};
    case Format::cmake:
      return {write_project(package::cmake_project) / "CMakeLists.txt"};
    case Format::wheel:
      return package::write_wheels(build, model, request.version);
    case Format::jar:
      return package::write_jar(build, model, java_options(request, model));
    case Format::aar:
      return package::write_aar(build, model, java_options(request, model));
    case Format::npm:
      return {write_folder(name + "-npm", package::npm_package(build, model, request.version))};
    case Format::xcframework:
      break;
  }
  // SwiftPM knows a package by its folder's name, so two must not share one.
  const fs::path folder = write_folder(package::swift_module_name(name),
                                       package::swift_package(build, model, request.version));
  return {folder / (name + ".xcframework"), folder / "Package.swift"};
}

}  // namespace

const char* name_of(Format format) {
  return info_of(format).name;
}

PackagingReport package_library(const PackagingRequest& request) {
  check_version(request.version);
  LibrarySpec library = library_to_package(request);
  const builder::Workspace workspace = open_workspace(request.build);
  const Words targets = served_targets(request, workspace.registry);
  const package::Build build(
      workspace,
      {.name = library.name, .targets = targets, .out = request.out, .code = library.code});
  library.external_weights |= shares_weights(request.format, build);
  const Lock lock(request.lock, workspace, targets, recipes_of({library}));
  const package::Model model = open_model(workspace, request.build, library);
  std::vector<fs::path> written = write_format(request, build, model);
  lock.save();
  return {library_report(library.name, model.compiled, model.accuracy), targets,
          std::move(written)};
}

}  // namespace forge::driver
