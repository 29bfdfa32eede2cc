#include "package/build.h"

#include <fmt/core.h>

#include <list>
#include <set>

#include "package/c_api.h"
#include "package/library.h"
#include "package/manifest.h"
#include "package/names.h"
#include "package/output_folder.h"
#include "package/sbom.h"
#include "support/byte_size.h"
#include "support/error.h"
#include "support/resources.h"

namespace forge::package {
namespace {

std::string header_path(const Library& library) {
  return fmt::format("include/{}.h", library.name);
}

std::string sbom_path(const Library& library) {
  return fmt::format("licenses/{}.cdx.json", library.name);
}

TemplateData library_data(const Library& library) {
  TemplateData data = api_data(library.name);
  data.text["target"] = library.profile.name;
  data.text["library_file"] = library.profile.library_file(library.name);
  for (const std::string& name : library.profile.system_libraries) {
    data.sections["system_libraries"].emplace_back().text["library"] = name;
  }
  for (const std::string& flag : library.profile.link_flags) {
    data.sections["link_flags"].emplace_back().text["flag"] = flag;
  }
  for (const builder::Component& recipe : library.archive.recipes) {
    data.sections["components"].push_back({{{"component", recipe.name},
                                            {"version", recipe.version},
                                            {"license", recipe.license},
                                            {"url", recipe.url},
                                            {"sha256", recipe.sha256}}});
  }
  return data;
}

OutputFiles package_files(const Library& library, const ModelRecord& model,
                          const Verification* verification) {
  const std::string& name = library.name;
  const TemplateData data = library_data(library);
  std::map<std::string, std::string> texts = {
      {header_path(library), public_header(name, model.outline)},
      {fmt::format("lib/cmake/{0}/{0}Config.cmake", name), render("config.cmake", data)},
      {fmt::format("lib/pkgconfig/{}.pc", name), render("library.pc", data)},
      {"example/main.c", example_program(name, model.outline)},
      {"example/CMakeLists.txt", render("example.cmake", data)},
      {"licenses/NOTICE", render("NOTICE", data)},
      {"licenses/forge/LICENSE", std::string(resource("LICENSE"))},
      {sbom_path(library), sbom_text(library, model.source)},
  };
  for (const builder::Component& recipe : library.archive.recipes) {
    for (const fs::path& file : recipe.license_files) {
      texts[fmt::format("licenses/{}/{}", recipe.name, file.filename().string())] = read_file(file);
    }
  }

  OutputFiles files;
  files[archive_path(library)] = {.sha256 = library.sha256, .original = library.archive.path};
  for (auto& [path, text] : texts) files[path] = OutputFile::of_text(std::move(text));
  const std::string manifest = manifest_text(library, model, verification, files);
  files[kManifestFile] = OutputFile::of_text(manifest);
  return files;
}

void check_sizes(const std::vector<Library>& libraries, const ModelRecord& model, uint64_t limit) {
  std::vector<Problem> problems;
  for (const Library& library : libraries) {
    if (library.bytes <= limit) continue;
    problems.push_back(
        {fmt::format("the library for {} is {} bytes, which is {} over --max-size",
                     library.profile.name, library.bytes, byte_size_text(library.bytes - limit)),
         fmt::format("{} is weights and {} is code; `forge inspect` shows what the model holds",
                     byte_size_text(model.outline.weight_bytes),
                     byte_size_text(library.audit.code_bytes))});
  }
  if (!problems.empty()) throw Error(Fault::model, std::move(problems));
}

}  // namespace

Build::Build(const builder::Workspace& workspace, const BuildRequest& request)
    : workspace_(workspace),
      out_(request.out.empty() ? "out" : request.out),
      name_(library_name(request.name, request.model_path)),
      max_size_(request.max_size) {
  std::set<std::string> seen;
  for (const std::string& target : request.targets) {
    if (seen.insert(target).second) profiles_.push_back(workspace_.settings.profile(target));
  }
  if (fs::exists(out_) && !fs::is_directory(out_)) {
    throw Error(Fault::usage, fmt::format("{} is not a folder", out_.string()),
                "choose another with --out");
  }
}

std::vector<Library> Build::make_archives(Model& model) const {
  std::vector<Library> libraries =
      build_libraries(workspace_, profiles_, name_, model.outline(), model.program());
  if (max_size_) check_sizes(libraries, model.record(), *max_size_);
  return libraries;
}

std::vector<Package> Build::write(Model& model,
                                  const std::map<std::string, Verification>& verifications) const {
  const std::vector<Library> libraries = make_archives(model);
  model.repeat_messages();

  std::list<StagedOutput> outputs;
  std::vector<Package> packages;
  for (const Library& library : libraries) {
    const std::string& target = library.profile.name;
    const fs::path folder = out_ / target;
    const Verification* verification =
        verifications.contains(target) ? &verifications.at(target) : nullptr;
    outputs.emplace_back(folder, package_files(library, model.record(), verification));
    packages.push_back({.target = target,
                        .folder = folder,
                        .archive = folder / archive_path(library),
                        .header = folder / header_path(library),
                        .manifest = folder / kManifestFile,
                        .sbom = folder / sbom_path(library),
                        .archive_bytes = library.bytes,
                        .code_bytes = library.audit.code_bytes});
  }
  for (const StagedOutput& output : outputs) output.put_in_place();
  return packages;
}

}  // namespace forge::package
