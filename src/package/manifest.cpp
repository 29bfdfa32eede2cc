#include "package/manifest.h"

#include <fmt/format.h>

#include "package/features.h"
#include "package/port_json.h"
#include "package/run_archive.h"
#include "support/hash.h"
#include "support/json_file.h"
#include "support/text.h"

namespace forge::package {
namespace {

using compiler::Goal;
using Json = nlohmann::ordered_json;

// Rises when a key is removed or changes its meaning, not when one is added.
constexpr int kFormatVersion = 1;

Json describe(const std::vector<compiler::Interface>& models) {
  Json list = Json::array();
  for (const compiler::Interface& model : models) list.push_back(to_json(model));
  return list;
}

Json features_of(const compiler::CompiledModel& model) {
  Json list = Json::array();
  if (model.takes_images) list.push_back(kImageInput);
  if (model.takes_graphdefs) list.push_back(kGraphDefLoader);
  return list;
}

Json describe(const builder::Component& recipe) {
  Json patches = Json::array();
  for (const builder::Patch& patch : recipe.patches) {
    patches.push_back({{"name", patch.name}, {"sha256", patch.sha256}});
  }
  Json json = {{"name", recipe.name}, {"version", recipe.version}, {"license", recipe.license},
               {"url", recipe.url},   {"sha256", recipe.sha256},   {"patches", patches}};
  if (!recipe.commit.empty()) json["commit"] = recipe.commit;
  return json;
}

Json describe(const Verification& verification) {
  Json json = {{"runner", verification.runner},
               {"emulated", verification.emulated},
               {"compared_with", verification.compared_with}};
  if (!verification.paths.empty()) json["paths"] = verification.paths;
  if (verification.emulated) json["note"] = kEmulatorNote;
  return json;
}

std::string ports_text(const std::vector<compiler::Port>& ports) {
  Words texts;
  for (const compiler::Port& port : ports) {
    texts.push_back(fmt::format("{} {} {}{}", port.name, rt::dtype_name(port.dtype),
                                to_json(port).at("shape").dump(), describe_quantization(port)));
  }
  return join(texts, ", ");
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

void refuse_if_folder_has_several(const fs::path& missing) {
  std::vector<std::string> paths;
  for (const RecordedLibrary& library : recorded_libraries(fs::absolute(missing).parent_path())) {
    paths.push_back((missing.parent_path() / library.manifest).string());
  }
  if (paths.empty()) return;
  throw Error(
      Fault::usage,
      fmt::format("there is no {}, as that folder is for several libraries", missing.string()),
      "name the library's own: " + join(paths, " or "));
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

std::string manifest_text(const Library& library, const Model& model,
                          const Verification* verification, const OutputFiles& files,
                          const FileHashes& earlier) {
  const compiler::CompiledModel& compiled = model.compiled;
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
      {"model", {{"file", model.source.file}, {"sha256", model.source.sha256}}},
      {"optimize", name_of(model.goal)},
      {"weights", name_of(model.weights)},
      {"precision", name_of(model.precision)},
      {"with", features_of(compiled)},
      {"external_weights", compiled.is_external},
      {"program_version", rt::kProgramVersion},
      {"binds_by_name", true},
      {"models", describe(compiled.models)},
      {"inputs", to_json(compiled.default_model().inputs)},
      {"outputs", to_json(compiled.default_model().outputs)},
      {"kernels", Json::array()},
      {"paths", library.archive.paths},
      {"sizes",
       {{"archive", library.bytes},
        {"code", library.audit.code_bytes},
        {"program", compiled.program.size()},
        {"weights", compiled.weight_bytes}}},
      {"toolchain", {{"name", toolchain.name}, {"version", toolchain.version}}},
      {"recipes", Json::array()},
      {"sources", Json::array()},
      {"link_line", link_line(library)},
      {"shared_library", library.shared ? Json(shared_path(library)) : Json()},
      {"exports", library.audit.exports},
      {"imports", library.audit.imports},
      {"verification", verification != nullptr ? describe(*verification) : Json()},
  };
  for (const compiler::KernelUse& kernel : compiled.kernels)
    manifest["kernels"].push_back(kernel.name);
  for (const builder::Component& recipe : library.archive.recipes) {
    manifest["recipes"].push_back(describe(recipe));
  }
  const builder::UserFiles user_files(library.code);
  for (const fs::path& file : user_files.all()) {
    manifest["sources"].push_back(
        {{"file", user_files.name_of(file)}, {"sha256", sha256_of_file(file)}});
  }
  for (const auto& [path, file] : files) manifest["files"][path] = file.sha256;
  if (!earlier.empty()) manifest["earlier_files"] = earlier;
  return manifest.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

ShippedLibrary read_manifest(const fs::path& path) {
  const fs::path file = fs::is_directory(path) ? path / kManifestFile : path;
  if (file.filename() == kManifestFile && !fs::exists(file)) refuse_if_folder_has_several(file);
  try {
    const Json manifest = read_json(file);
    ShippedLibrary library = {
        .name = manifest.at("name"),
        .program_version = manifest.at("program_version"),
        .goal = manifest.at("optimize") == name_of(Goal::size) ? Goal::size : Goal::speed,
        .kernels = manifest.at("kernels"),
        .takes_images = contains<std::string>(manifest.at("with"), kImageInput),
        .binds_by_name = manifest.value("binds_by_name", false),
        .models = {}};
    for (const Json& model : manifest.at("models")) {
      library.models.push_back(
          {model.at("name"), read_ports(model.at("inputs")), read_ports(model.at("outputs"))});
    }
    return library;
  } catch (const Json::exception& error) {
    throw Error(Fault::usage, fmt::format("{} is not a manifest: {}", file.string(), error.what()),
                "pass the manifest.json that `forge build` wrote beside the library");
  }
}

std::string interface_text(const compiler::Interface& model) {
  return ports_text(model.inputs) + " -> " + ports_text(model.outputs);
}

}  // namespace forge::package
