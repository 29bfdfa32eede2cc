#include "builder/config/schemas.h"

#include "builder/config/profile.h"
#include "support/text.h"

namespace forge::builder {
namespace {

using config::Key;
using config::Schema;
using enum Key::Shape;
using Keys = std::vector<Key>;

Key map_of(std::string name, Key::Shape values) {
  return {std::move(name), map, {{"*", values}}};
}

// A misspelt value would quietly fail to match an `if`, so these are checked. The choices for `os`
// depend on the user's files, so SearchPath adds them.
Key fact(const std::string& name, Key::Shape shape) {
  Words choices;
  if (name == "host_os") choices = {"android", "ios", "linux", "macos", "wasi", "windows"};
  if (name.ends_with("arch")) choices = {"arm", "arm64", "riscv64", "wasm32", "x86", "x86_64"};
  if (name == "libc") choices = {"glibc", "musl", "system"};
  if (name == "threads") choices = {"futex", "none", "pthread", "windows"};
  if (name == "format") choices = format_names();
  return {name, shape, {}, choices};
}

Keys download_keys() {
  return {{"url", text_or_list}, {"pip"}, {"sha256"}, {"file_names", list}, {"folder"}};
}

Keys source_keys() {
  Keys keys = download_keys();
  append(keys, {{"git"}, {"commit"}, {"path"}, {"exclude", list}});
  return keys;
}

Keys find_keys() {
  return {{"what"},
          {"hint"},
          {"variable", text_or_list},
          {"program", text_or_list},
          {"folder", text_or_list},
          {"command"},
          {"batch_file"},
          {"keep", list}};
}

Keys cmake_toolchain_keys() {
  return {{"c"},
          {"cxx"},
          {"asm"},
          {"ar"},
          {"ranlib"},
          {"rc"},
          {"recipe_flags", list},
          {"link_flags", list},
          map_of("variables", text_or_list),
          map_of("environment", text),
          map_of("paths", text_or_list),
          map_of("files", text),
          {"libsystem", map, {{"from"}, {"to"}}}};
}

Key condition(std::string name, const Words& facts) {
  Key key = {std::move(name), map};
  for (const std::string& tested : facts) key.keys.push_back(fact(tested, text_or_list));
  return key;
}

// Adds `extends`, and `when`, whose entries test the facts and may set any other key.
Keys with_common_keys(Keys keys, const Words& facts) {
  keys.push_back({"extends"});
  Key when = {"when", list_of_maps, keys};
  when.keys.push_back(condition("if", facts));
  keys.push_back(when);
  return keys;
}

Words target_facts() {
  return {"host_os",   "host_arch", "profile",    "os",   "arch",   "format",
          "toolchain", "simulator", "debug_info", "libc", "threads"};
}

}  // namespace

const Schema& profile_schema() {
  const Keys keys = {
      {"description"},
      {"abstract"},
      {"aliases", list},
      fact("os", text),
      fact("arch", text),
      {"cpu"},
      {"min_os"},
      {"xcode_min_os"},
      fact("format", text),
      {"float_abi"},
      {"triple"},
      {"flags", list},
      map_of("instruction_sets", list),
      {"simulator"},
      {"link_flags", list},
      {"reserved_registers", list},
      {"toolchain"},
      {"sysroot"},
      {"debug_info", text, {}, {"false", "true"}},
      {"toolchain_variables", map, {map_of("*", text_or_list)}},
      {"library", map, {{"prefix"}, {"suffix"}}},
      {"system_libraries", list},
      {"imports", list},
      {"emulator",
       map,
       {{"program"}, {"cpu"}, map_of("cpu_names", text), map_of("cpus_with", text), {"sysroot"}}},
  };
  static const Schema schema = {"profile", "profiles",
                                with_common_keys(keys, {"host_os", "host_arch"})};
  return schema;
}

const Schema& system_schema() {
  const Keys keys = {
      fact("libc", text),
      {"whole_versions", text, {}, {"false", "true"}},
      {"lacks_setjmp", text, {}, {"false", "true"}},
      fact("threads", text),
      {"files", text, {}, {"mmap", "none", "read", "windows"}},
      {"cpu_features_import"},
      {"cmake_name"},
      {"apple",
       map,
       {{"macho_platform"},
        {"sdk"},
        {"stub_platform"},
        {"slice_platform"},
        {"slice_variant"},
        {"swift_platform"},
        {"swift_tools"},
        {"pod_platform"},
        {"simulator"}}},
      {"packages", list, {}, {"aar", "jar", "msvc", "npm", "wheel", "xcframework", "xcode"}},
      {"wheel_tag"},
      {"wheel_machine"},
      {"jar_folder"},
      {"runners", list, {}, {"loader", "node", "qemu", "rosetta", "simulator", "ssh", "wine"}},
      {"harness", map, {{"sources", list}, {"imports", list}}},
  };
  static const Schema schema = {
      "system", "profiles/systems",
      with_common_keys(keys, {"arch", "simulator", "abi", "armv6", "major"})};
  return schema;
}

const Schema& toolchain_schema() {
  const Keys keys = {
      {"abstract", text, {}, {"false", "true"}},
      condition("serves", target_facts()),
      {"find", map, {{"*", map, find_keys()}}},
      {"imports", list},
      {"version"},
      {"homepage"},
      {"license"},
      {"program", map, {{"name"}, {"variable"}, {"version_command"}}},
      {"downloads", list_of_maps, download_keys()},
      map_of("environment", text),
      map_of("variables", text_or_list),
      {"commands",
       map,
       {{"compile_c"},
        {"compile_cxx"},
        {"list_include_paths"},
        {"archive"},
        {"link_c"},
        {"link_cxx"},
        {"link_shared"},
        {"link_shared_with_mingw"},
        {"import_library"}}},
      {"has_no_sdk", text, {}, {"false", "true"}},
      {"system_files", map, {{"folder"}, {"borrow", list}, {"borrow_from", list}, {"empty", list}}},
      {"object_suffix"},
      {"model_code",
       map,
       {{"part_flags", list},
        {"part_suffix"},
        {"runtime_flags", list},
        {"user_flags", list},
        {"user_cxx_flags", list},
        map_of("instruction_sets", list),
        {"stages", list_of_maps, {{"name"}, {"output"}, {"command"}}}}},
      {"with_launcher",
       map,
       {map_of("environment", text),
        map_of("variables", text_or_list),
        {"model_code", map, {{"part_flags", list}}}}},
      {"model_data", map, {{"source"}, {"command"}}},
      {"harness", map, {{"compile"}, {"link"}}},
      {"wasm_module", map, {{"link"}, map_of("licenses", text)}},
      {"cmake", map, cmake_toolchain_keys()},
  };
  static const Schema schema = {"toolchain", "toolchains", with_common_keys(keys, target_facts())};
  return schema;
}

const Schema& recipe_schema() {
  const Keys keys = {
      {"version"},
      {"license"},
      {"license_files", list},
      {"source", map, source_keys()},
      {"patches", list},
      {"dependencies", list},
      {"host_dependencies", list},
      {"cmake", map, {map_of("options", text_or_list), {"folder"}}},
      map_of("variables", text_or_list),
      {"build", map, {{"include_paths", list}, {"defines", list}, {"flags", list}}},
      {"library", map, {{"name"}, {"sources", list}}},
      {"embedded", map, {{"sources", list}, {"include_paths", list}, {"imports", list}}},
      {"tools", map, {{"*", map, {{"sources", list}, {"flags", list}}}}},
      {"exports",
       map,
       {{"include_paths", list},
        {"defines", list},
        {"system_libraries", list},
        {"headers", list},
        {"libraries", list}}},
  };
  static const Schema schema = {"recipe", "recipes", with_common_keys(keys, target_facts())};
  return schema;
}

}  // namespace forge::builder
