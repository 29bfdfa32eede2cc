#include "builder/config/system.h"

#include <fmt/format.h>

#include <charconv>

#include "support/text.h"

namespace forge::builder {
namespace {

std::string text_or(const config::Node& node, const std::string& otherwise) {
  return node.text.empty() ? otherwise : node.text;
}

uint32_t read_platform_number(const config::Node& node) {
  uint32_t number = 0;
  const char* end = node.text.data() + node.text.size();
  if (std::from_chars(node.text.data(), end, number).ptr != end || number == 0) {
    config::refuse(node.place, fmt::format("'{}' is not the number of a platform", node.text),
                   "give the value of its PLATFORM_ constant in <mach-o/loader.h>");
  }
  return number;
}

AppleNames read_apple_names(const config::Node& apple) {
  if (apple.items.empty()) return {};
  return {.macho_platform = read_platform_number(apple.at("macho_platform")),
          .sdk = apple.at("sdk").text,
          .stub_platform = apple.at("stub_platform").text,
          .slice_platform = apple.at("slice_platform").text,
          .slice_variant = apple["slice_variant"].text,
          .swift_platform = apple.at("swift_platform").text,
          .swift_tools = apple.at("swift_tools").text,
          .pod_platform = apple["pod_platform"].text,
          .simulator = apple["simulator"].text};
}

Words read_runtime_defines(const config::Node& settings) {
  const config::Node& threads = settings.at("threads");
  const config::Node& files = settings.at("files");
  if (files.text == "none") {
    if (threads.text == "none") return {"FORGE_OS=FORGE_OS_NONE"};
    config::refuse(threads.place, "the runtime has no back end with threads and without files",
                   "write `threads: none`, or `files: read`");
  }
  Words defines;
  if (threads.text == "none") defines.emplace_back("FORGE_HAS_THREADS=0");
  if (files.text == "read") defines.emplace_back("FORGE_HAS_MMAP=0");
  return defines;
}

FileTree read_harness_sources(const Document& document) {
  FileTree sources;
  for (const config::Pattern& name : document.settings["harness"]["sources"].patterns()) {
    const auto file = document.overlay_files.find(name.text);
    if (file == document.overlay_files.end()) {
      config::refuse(name.place, fmt::format("there is no file '{}'", name.text),
                     "put it in the folder that has this system's name, beside its YAML file");
    }
    sources.insert(*file);
  }
  return sources;
}

}  // namespace

System read_system(const Document& document) {
  const config::Node& settings = document.settings;
  System system = {.libc = text_or(settings["libc"], "system"),
                   .has_whole_versions = settings.flag("whole_versions"),
                   .lacks_setjmp = settings.flag("lacks_setjmp"),
                   .threads = settings.at("threads").text,
                   .runtime_defines = read_runtime_defines(settings),
                   .cpu_features_import = settings["cpu_features_import"].text,
                   .cmake_name = text_or(settings["cmake_name"], "Generic"),
                   .apple = read_apple_names(settings["apple"]),
                   .packages = settings["packages"].words(),
                   .wheel_tag = settings["wheel_tag"].pattern(),
                   .wheel_machine = settings["wheel_machine"].text,
                   .jar_folder = settings["jar_folder"].text,
                   .runners = settings["runners"].words(),
                   .harness_sources = read_harness_sources(document),
                   .harness_imports = settings["harness"]["imports"].words()};
  if (contains(system.packages, "wheel")) settings.at("wheel_tag");
  if (contains(system.packages, "xcframework")) settings.at("apple");
  return system;
}

}  // namespace forge::builder
