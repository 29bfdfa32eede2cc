#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "package/bundle/zipped.h"
#include "package/c_api.h"
#include "package/contents.h"
#include "package/names.h"
#include "support/embedded_files.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"

namespace forge::package {
namespace {

// An architecture by its name in `names`, or else by the profile's.
std::string machine_of(const builder::Profile& profile,
                       const std::map<std::string, std::string>& names) {
  return names.contains(profile.arch) ? names.at(profile.arch) : profile.arch;
}

// From the Python packaging specification, "Platform compatibility tags".
std::string platform_tag(const builder::Profile& profile) {
  int major = 0;
  int minor = 0;
  std::istringstream(replace_all(profile.min_os, ".", " ")) >> major >> minor;
  if (profile.os == "windows") {
    return machine_of(profile, {{"arm64", "win_arm64"}, {"x86_64", "win_amd64"}, {"x86", "win32"}});
  }
  if (profile.os == "android") {
    return fmt::format("android_{}_{}", major,
                       machine_of(profile, {{"arm64", "arm64_v8a"}, {"arm", "armeabi_v7a"}}));
  }
  // Since macOS 11, pip knows only major releases.
  if (profile.os == "macos") {
    return fmt::format("macosx_{}_{}_{}", major, major >= 11 ? 0 : minor, profile.arch);
  }
  // There is no manylinux for ARMv6.
  const bool is_armv6 = profile.is_armv6();
  if (is_armv6 && profile.libc == "glibc") return "linux_armv6l";
  const std::string machine = machine_of(
      profile, {{"arm64", "aarch64"}, {"arm", is_armv6 ? "armv6l" : "armv7l"}, {"x86", "i686"}});
  return fmt::format("{}_{}_{}_{}", profile.libc == "musl" ? "musllinux" : "manylinux", major,
                     minor, machine);
}

// Each at the index of its value.
nlohmann::json names_of(const std::vector<TemplateData>& constants) {
  nlohmann::json names;
  for (const TemplateData& constant : constants) {
    names[std::stoi(constant.text.at("value"))] = constant.text.at("suffix");
  }
  return names;
}

OutputFiles python_package(const Library& library, const TemplateData& api) {
  const std::string file = library.shared->path.filename().string();
  const nlohmann::json description = {{"name", library.name},
                                      {"library", file},
                                      {"dtypes", names_of(api.sections.at("dtypes"))},
                                      {"statuses", names_of(api.sections.at("statuses"))}};
  OutputFiles files = {{"model.json", OutputFile::of_text(description.dump() + '\n')},
                       {"py.typed", OutputFile::of_text("")},
                       {file, OutputFile::copy_of(library.shared->path)}};
  for (const std::string module : {"__init__.py", "_c_api.py"}) {
    files[module] =
        OutputFile::of_text(std::string(embedded_file("package/templates/python/" + module)));
  }
  return files;
}

void write_wheel(const Library& library, const Model& model, const std::string& version,
                 const fs::path& folder) {
  TemplateData data = api_data(library.name);
  data.text["distribution"] = snake_case(library.name);
  data.text["version"] = version;
  data.text["tag"] = "py3-none-" + platform_tag(library.profile);
  const OutputFiles licences = licence_files(library, model.source);
  data.set_list("licences", "path", keys_of(licences));

  const std::string stem = snake_case(library.name) + '-' + version;
  const std::string info = stem + ".dist-info";
  std::vector<ZipEntry> entries;
  add_entries(module_name(library.name), python_package(library, data), entries);
  add_entries(info + "/licenses", licences, entries);
  entries.push_back({info + "/METADATA", render("python/METADATA", data)});
  entries.push_back({info + "/WHEEL", render("python/WHEEL", data)});
  std::string record;
  for (const ZipEntry& entry : entries) {
    record += fmt::format("{},sha256={},{}\n", entry.path, sha256_in_base64(entry.bytes),
                          entry.bytes.size());
  }
  entries.push_back({info + "/RECORD", record + info + "/RECORD,,\n"});
  write_zip(folder / fmt::format("{}-{}.whl", stem, data.text["tag"]), entries);
}

}  // namespace

std::vector<fs::path> write_wheels(const Build& build, const Model& model,
                                   const std::string& version) {
  if (snake_case(build.name()) == "numpy") {
    throw Error(Fault::usage, "a wheel named numpy would replace the NumPy that it needs",
                "choose another --name");
  }
  require_distinct(build.profiles(), platform_tag);
  std::vector<Library> libraries = build.make_archives(model);
  link_shared(build.workspace(), libraries);

  const ScratchFolder scratch(build.out());
  const fs::path done = scratch.path() / "done";
  fs::create_directory(done);
  for (const Library& library : libraries) write_wheel(library, model, version, done);
  return publish_all(done, build.out());
}

}  // namespace forge::package
