#include "builder/runner/link.h"

#include <fmt/core.h>

#include <cctype>
#include <map>
#include <set>

#include "builder/compiler.h"
#include "support/hash.h"
#include "support/resources.h"
#include "support/text.h"

namespace forge::builder {
namespace {

SourceFile program_file(const std::string& name) {
  return {name, std::string(resource("builder/runner/programs/" + name))};
}

Profile with_zig(Profile profile) {
  profile.toolchain = {"zig", ""};
  profile.variables.set("toolchain", profile.toolchain.text);
  return profile;
}

// A program can import these and nothing else, as the stand-ins for the system's libraries list
// only them.
std::set<std::string> imports_of(const Profile& profile, const Words& clock) {
  std::set<std::string> names = {"exit", "fclose", "fopen", "fread", "fwrite"};
  names.insert(clock.begin(), clock.end());
  names.insert(profile.imports.begin(), profile.imports.end());
  return names;
}

// A text stub, which is all that Apple's SDKs have of libSystem too.
std::string libsystem_stub(const Profile& profile) {
  std::string symbols = "dyld_stub_binder";
  for (const std::string& name : imports_of(profile, {"clock_gettime"})) symbols += ", _" + name;
  return fmt::format(
      "--- !tapi-tbd\ntbd-version: 4\ntargets: [ {0}-{1} ]\n"
      "install-name: '/usr/lib/libSystem.B.dylib'\n"
      "exports:\n  - targets: [ {0}-{1} ]\n    symbols: [ {2} ]\n...\n",
      profile.arch, profile.platform(), symbols);
}

// Module-definition files, by their DLL's name. The Windows API's names start with a capital.
std::map<std::string, std::string> dll_definitions(const Profile& profile) {
  std::map<std::string, std::string> files;
  for (const std::string& name :
       imports_of(profile, {"QueryPerformanceCounter", "QueryPerformanceFrequency"})) {
    const bool is_api = std::isupper(static_cast<unsigned char>(name[0])) != 0;
    const std::string dll = name == "__chkstk" ? "ntdll" : is_api ? "kernel32" : "ucrtbase";
    if (!files.contains(dll)) files[dll] = fmt::format("LIBRARY {}.dll\nEXPORTS\n", dll);
    files[dll] += name + '\n';
  }
  return files;
}

// Adds the steps of one program, in the words of zig's `harness`.
class Linker {
 public:
  Linker(const Workspace& workspace, const Profile& profile, Plan& plan)
      : plan_(plan), compiler_(workspace, with_zig(profile), plan) {}

  Artifact standalone(const std::string& name, const std::vector<SourceFile>& files,
                      const std::vector<Artifact>& archives, const Words& defines = {}) {
    const Profile& profile = compiler_.profile();
    std::vector<Artifact> inputs;
    for (const Source& source : add_sources(files, defines)) inputs.push_back(compile(source));
    append(inputs, archives);
    if (profile.format == ObjectFormat::coff) append(inputs, import_libraries());

    Variables variables = compiler_.variables_for(inputs);
    if (profile.format == ObjectFormat::macho) {
      const std::string stub = libsystem_stub(profile);
      variables.set("library_paths", folder_for({stub}));
      inputs.push_back(plan_.add_file(folder_for({stub}) + "/libSystem.tbd", stub));
    }
    return compiler_.add({.description = "link " + name,
                          .inputs = inputs,
                          .output_name = profile.os == "windows" ? name + ".exe" : name},
                         harness().at("link"), variables);
  }

  Artifact with_system_libraries(const std::string& name, const std::vector<SourceFile>& files,
                                 const Words& defines) {
    return compiler_.executable(name, compiler_.objects(add_sources(files, defines)), {}, false);
  }

 private:
  const Setting& harness() const { return compiler_.toolchain().settings.at("harness"); }

  static std::string folder_for(const Words& texts) {
    return fmt::format("harness/{:.32}", sha256_of_fields(texts));
  }

  std::vector<Source> add_sources(const std::vector<SourceFile>& files, const Words& defines) {
    Words texts;
    for (const SourceFile& file : files) append(texts, {file.name, file.text});
    CompileOptions options = {.defines = defines};
    std::vector<Source> sources;
    for (const SourceFile& file : files) {
      options.inputs.push_back(plan_.add_file(folder_for(texts) + '/' + file.name, file.text));
      if (file.name.ends_with(".c")) sources.push_back({options.inputs.back(), file.name, {}});
    }
    for (Source& source : sources) source.options = options;
    return sources;
  }

  Artifact compile(const Source& source) {
    const Setting* command = harness().find("compile");
    if (command == nullptr) return compiler_.objects({source}).at(0);
    return compiler_.add({.description = "compile " + source.title,
                          .inputs = source.options.inputs,
                          .output_name = source.title + ".o"},
                         *command, compiler_.variables_for({source.file}, source.options));
  }

  std::vector<Artifact> import_libraries() {
    std::vector<Artifact> libraries;
    for (const auto& [dll, text] : dll_definitions(compiler_.profile())) {
      const Artifact file = plan_.add_file(fmt::format("{}/{}.def", folder_for({text}), dll), text);
      libraries.push_back(compiler_.add(
          {.description = "describe " + dll, .inputs = {file}, .output_name = dll + ".lib"},
          harness().at("import_library"), compiler_.variables_for({file})));
    }
    return libraries;
  }

  Plan& plan_;
  Compiler compiler_;
};

Artifact add_loader(const Workspace& workspace, ObjectFormat format, const Runner& runner,
                    Plan& plan) {
  const bool loads_pe = format == ObjectFormat::coff;
  const std::vector<SourceFile> files = {program_file("loader.h"), program_file("loader.c"),
                                         program_file("c_library.c"),
                                         program_file(loads_pe ? "pe.c" : "macho.c"),
                                         program_file(loads_pe ? "windows.c" : "darwin.c")};
  const Words defines = loads_pe ? Words{"LOADS_PE"} : Words{};
  // The built-in profile, as the user's --cpu and --min-os are meant for the library.
  const Profile profile = Settings().profile(runner.loader_target);
  Linker linker(workspace, profile, plan);
  return runner.standalone_loader ? linker.standalone("loader", files, {}, defines)
                                  : linker.with_system_libraries("loader", files, defines);
}

}  // namespace

Executable link_for_runner(const Workspace& workspace, const Profile& profile, const Runner& runner,
                           const std::vector<SourceFile>& sources, const fs::path& archive) {
  if (!runner.standalone) return {build_executable(workspace, profile, sources, archive)};

  std::vector<SourceFile> files = sources;
  if (profile.os == "windows") files.push_back(program_file("start_windows.c"));
  if (profile.os == "android") files.push_back(program_file("bionic.c"));
  const Artifact library = {sha256(read_file(archive)), fs::absolute(archive).string()};

  Plan plan(workspace);
  std::vector<Artifact> goals = {
      Linker(workspace, profile, plan).standalone("program", files, {library})};
  if (!runner.loader_target.empty()) {
    goals.push_back(add_loader(workspace, profile.format, runner, plan));
  }
  plan.build(goals);
  return {plan.cached_path(goals[0]), goals.size() > 1 ? plan.cached_path(goals[1]) : fs::path()};
}

}  // namespace forge::builder
