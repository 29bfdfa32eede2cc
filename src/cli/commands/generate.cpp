#include "driver/generate_output.h"
#include "package/generators/folder.h"
#include "package/generators/generators.h"

namespace forge::cli {
namespace {

struct GenerateFlags {
  std::string kind;
  std::string out;
  bool prebuilt = false;
  bool force = false;
};

std::vector<ProductKind> kinds() {
  return {{"xcode", {"ios", "macos"}, {"ios-arm64", "ios-sim-arm64", "ios-sim-x64"}},
          {"msvc", {"windows"}, {"win-arm64", "win-x64"}},
          {"cmake", {}, {"host"}}};
}

fs::path write_project(const GenerateFlags& options, const package::Build& build,
                       package::Model& model) {
  const auto generate = options.kind == "xcode"  ? package::xcode_project
                        : options.kind == "msvc" ? package::msvc_project
                                                 : package::cmake_project;
  fs::path folder = build.out();
  if (options.out.empty()) folder /= build.name() + '-' + options.kind;
  package::write_project_folder(
      {folder, options.kind, build.name(), generate(build, model, options.prebuilt)},
      options.force);
  if (options.kind == "xcode") return folder / (build.name() + ".xcodeproj");
  return folder / (options.kind == "msvc" ? build.name() + ".sln" : "CMakeLists.txt");
}

int generate(const Arguments& arguments, const GenerateFlags& options) {
  const auto write = [&](const package::Build& build, package::Model& model) {
    return std::vector{write_project(options, build, model)};
  };
  return make_product(arguments, kind_named(options.kind, kinds()), options.out, write);
}

}  // namespace

Subcommand generate_command(Arguments& arguments) {
  const auto options = std::make_shared<GenerateFlags>();
  return {
      .name = "generate",
      .summary = "Write an Xcode, Visual Studio or CMake project that builds with no forge",
      .examples = {"forge generate xcode --graph model.pb --out Net",
                   "forge generate msvc --graph model.pb --target win-arm64 --prebuilt",
                   "forge generate cmake --graph saved_model --name net --out third_party/net"},
      .flags = all_of({
          product_flags(arguments, kinds(), options->kind, options->out),
          {Flag("--prebuilt", &options->prebuilt, "",
                "Link the audited archives, instead of compiling the sources"),
           force_flag(options->force)},
      }),
      .run = [&arguments, options] { return generate(arguments, *options); },
      .project_use = ProjectUse::one_library,
  };
}

}  // namespace forge::cli
