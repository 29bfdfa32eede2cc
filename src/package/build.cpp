#include "package/build.h"

#include <fmt/core.h>

#include <set>

#include "package/c_api.h"
#include "package/library.h"
#include "package/manifest.h"
#include "package/names.h"
#include "package/output_folder.h"
#include "support/error.h"
#include "support/resources.h"

namespace forge::package {
namespace {

std::string header_path(const Library& library) {
  return fmt::format("include/{}.h", library.name);
}

TemplateData library_data(const Library& library) {
  TemplateData data = api_data(library.name);
  data.text["target"] = library.profile.name;
  data.text["library_file"] = library.profile.library_file(library.name);
  for (const std::string& name : library.profile.system_libraries) {
    data.sections["system_libraries"].emplace_back().text["library"] = name;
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

FileContents package_files(const Library& library, const compiler::CompiledModel& model,
                           const ModelSource& source) {
  const std::string& name = library.name;
  const TemplateData data = library_data(library);
  FileContents files = {
      {header_path(library), public_header(name, model)},
      {fmt::format("lib/cmake/{0}/{0}Config.cmake", name), render("config.cmake", data)},
      {fmt::format("lib/pkgconfig/{}.pc", name), render("library.pc", data)},
      {"example/main.c", example_program(name, model)},
      {"example/CMakeLists.txt", render("example.cmake", data)},
      {"licenses/NOTICE", render("NOTICE", data)},
      {"licenses/forge/LICENSE", std::string(resource("LICENSE"))},
  };
  files[archive_path(library)] = read_file(library.archive.path);
  for (const builder::Component& recipe : library.archive.recipes) {
    for (const fs::path& file : recipe.license_files) {
      files[fmt::format("licenses/{}/{}", recipe.name, file.filename().string())] = read_file(file);
    }
  }
  files[kManifestFile] = manifest_text(library, model, source, files);
  return files;
}

}  // namespace

Build::Build(const BuildRequest& request)
    : out_(request.out.empty() ? "out" : request.out),
      name_(library_name(request.name, request.model_path)),
      workspace_(builder::open_workspace(request.config_folders, request.jobs)) {
  std::set<std::string> seen;
  for (const std::string& target : request.targets) {
    if (seen.insert(target).second) profiles_.push_back(workspace_.settings.profile(target));
  }
  if (fs::exists(out_) && !fs::is_directory(out_)) {
    throw Error(Fault::usage, fmt::format("{} is not a folder", out_.string()),
                "choose another with --out");
  }
}

std::vector<Package> Build::write(const compiler::CompiledModel& model,
                                  const std::vector<fs::path>& model_files) const {
  const ModelSource source = describe_source(model_files);
  std::vector<Package> packages;
  for (const Library& library : build_libraries(workspace_, profiles_, name_, model)) {
    const fs::path folder = out_ / library.profile.name;
    write_output_folder(folder, package_files(library, model, source));
    packages.push_back({.target = library.profile.name,
                        .folder = folder,
                        .archive = folder / archive_path(library),
                        .header = folder / header_path(library),
                        .manifest = folder / kManifestFile,
                        .archive_bytes = fs::file_size(library.archive.path),
                        .code_bytes = library.audit.code_bytes});
  }
  return packages;
}

}  // namespace forge::package
