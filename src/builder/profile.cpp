#include "builder/profile.h"

#include <fmt/core.h>

#include "support/host.h"
#include "support/text.h"

namespace forge::builder {
namespace {

ObjectFormat read_format(const Setting& format) {
  return static_cast<ObjectFormat>(format.choice(format_names()));
}

std::vector<InstructionSet> read_instruction_sets(const Setting& sets) {
  sets.at("base");
  std::vector<InstructionSet> all;
  for (const Setting& set : sets.items) {
    // The runtime picks among these, and would never call a copy by another name.
    const Words known = {"base", "avx2", "avx512"};
    if (!contains(known, set.key)) {
      refuse(set.place, fmt::format("unknown instruction set '{}'", set.key),
             known_names_hint(set.key, known));
    }
    all.push_back({set.key, set.words()});
  }
  return all;
}

Variables variables_of(const Profile& profile, const Setting& settings) {
  Variables variables;
  variables.set("host_os", std::string(host::os()));
  variables.set("host_arch", std::string(host::arch()));
  variables.set("profile", profile.name);
  variables.set("os", profile.os);
  variables.set("arch", profile.arch);
  variables.set("cpu", profile.cpu);
  variables.set("cpu_identifier", replace_all(profile.cpu, "-", "_"));
  variables.set("min_os", profile.min_os);
  variables.set("format", std::string(format_name(profile.format)));
  variables.set("toolchain", profile.toolchain.text);
  variables.define("triple", settings.at("triple").patterns());
  variables.define("profile_flags", settings["flags"].patterns());
  return variables;
}

}  // namespace

const Words& format_names() {
  static const Words names = {"elf", "macho", "coff"};
  return names;
}

std::string_view format_name(ObjectFormat format) {
  return format_names()[static_cast<size_t>(format)];
}

std::string Profile::library_file(std::string_view library) const {
  return library_prefix + std::string(library) + library_suffix;
}

bool Profile::is_native() const {
  return os == host::os() && arch == host::arch();
}

Profile read_profile(const std::string& name, const Setting& settings) {
  Profile profile;
  profile.name = name;
  profile.description = settings["description"].text;
  profile.place = settings.place.substr(0, settings.place.rfind(':'));
  profile.os = settings.at("os").text;
  profile.arch = settings.at("arch").text;
  profile.cpu = settings.at("cpu").text;
  profile.min_os = settings.at("min_os").text;
  profile.format = read_format(settings.at("format"));
  profile.float_abi = settings["float_abi"].text;
  profile.toolchain = settings.at("toolchain").pattern();
  profile.instruction_sets = read_instruction_sets(settings.at("instruction_sets"));
  profile.variables = variables_of(profile, settings);
  profile.toolchain_variables = settings["toolchain_variables"];
  profile.library_prefix = settings.at("library")["prefix"].text;
  profile.library_suffix = settings.at("library").at("suffix").text;
  profile.system_libraries = settings["system_libraries"].words();
  profile.imports = settings["imports"].words();
  if (const Setting& emulator = settings["emulator"]; !emulator.items.empty()) {
    profile.emulator = Emulator{emulator.at("program").text, emulator.at("cpu").text,
                                emulator["sysroot"].text, emulator["packages"].words()};
  }
  return profile;
}

}  // namespace forge::builder
