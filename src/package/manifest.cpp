#include "package/manifest.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "package/run_archive.h"

namespace forge::package {
namespace {

using Json = nlohmann::ordered_json;

// Rises when a key is removed or changes its meaning, not when one is added.
constexpr int kFormatVersion = 1;

Json describe(const std::vector<compiler::Port>& ports) {
  Json list = Json::array();
  for (const compiler::Port& port : ports) {
    Json shape;
    if (port.shape) {
      shape = Json::array();
      for (const Dim dim : *port.shape) shape.push_back(rt::is_known(dim) ? dim : -1);
    }
    list.push_back({{"name", port.name}, {"dtype", rt::dtype_name(port.dtype)}, {"shape", shape}});
  }
  return list;
}

Json describe(const builder::Component& recipe) {
  return {{"name", recipe.name},
          {"version", recipe.version},
          {"license", recipe.license},
          {"url", recipe.url},
          {"sha256", recipe.sha256}};
}

Json describe(const Verification& verification) {
  Json json = {{"runner", verification.runner},
               {"emulated", verification.emulated},
               {"compared_with", verification.compared_with}};
  if (verification.emulated) json["note"] = kEmulatorNote;
  return json;
}

std::string link_line(const Library& library) {
  const bool is_msvc = library.profile.format == builder::ObjectFormat::coff;
  std::string line = archive_path(library);
  for (const std::string& name : library.profile.system_libraries) {
    line += is_msvc ? fmt::format(" {}.lib", name) : fmt::format(" -l{}", name);
  }
  for (const std::string& flag : library.profile.link_flags) line += ' ' + flag;
  return line;
}

}  // namespace

std::string archive_path(const Library& library) {
  return "lib/" + library.profile.library_file(library.name);
}

std::string shared_path(const Library& library) {
  const char* folder = library.profile.format == builder::ObjectFormat::coff ? "bin/" : "lib/";
  return folder + builder::shared_library_file(library.profile, library.name);
}

std::string import_library_path(const Library& library) {
  return "lib/" + builder::import_library_file(library.name);
}

std::string manifest_text(const Library& library, const ModelRecord& record,
                          const Verification* verification, const OutputFiles& files) {
  const compiler::CompiledModel& model = record.outline;
  const builder::Profile& profile = library.profile;
  const builder::Component& toolchain = library.archive.toolchain;
  Json manifest = {
      {"format_version", kFormatVersion},
      {"forge_version", FORGE_VERSION},
      {"name", library.name},
      {"target",
       {{"name", profile.name},
        {"os", profile.os},
        {"min_os", profile.min_os},
        {"arch", profile.arch},
        {"cpu", profile.cpu}}},
      {"model", {{"file", record.source.file}, {"sha256", record.source.sha256}}},
      {"optimize", record.optimize},
      {"inputs", describe(model.inputs)},
      {"outputs", describe(model.outputs)},
      {"kernels", Json::array()},
      {"sizes",
       {{"archive", library.bytes},
        {"code", library.audit.code_bytes},
        {"program", record.program_bytes},
        {"weights", model.weight_bytes}}},
      {"toolchain", {{"name", toolchain.name}, {"version", toolchain.version}}},
      {"recipes", Json::array()},
      {"link_line", link_line(library)},
      {"shared_library", library.shared ? Json(shared_path(library)) : Json()},
      {"exports", library.audit.exports},
      {"imports", library.audit.imports},
      {"verification", verification != nullptr ? describe(*verification) : Json()},
  };
  for (const compiler::KernelUse& kernel : model.kernels)
    manifest["kernels"].push_back(kernel.name);
  for (const builder::Component& recipe : library.archive.recipes) {
    manifest["recipes"].push_back(describe(recipe));
  }
  for (const auto& [path, file] : files) manifest["files"][path] = file.sha256;
  return manifest.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::optional<FileHashes> recorded_files(const fs::path& folder) {
  if (!fs::is_regular_file(folder / kManifestFile)) return std::nullopt;
  try {
    const Json manifest = Json::parse(read_file(folder / kManifestFile));
    if (!manifest.contains("forge_version")) return std::nullopt;
    return manifest.at("files").get<FileHashes>();
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace forge::package
