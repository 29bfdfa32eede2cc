#include "package/build.h"

#include <fmt/format.h>

#include <list>
#include <set>

#include "cli/commands.h"
#include "cli/commands/lock.h"
#include "cli/output.h"
#include "driver/compile_library.h"
#include "driver/open_model.h"
#include "driver/open_workspace.h"
#include "driver/verifier.h"
#include "driver/weight_error.h"
#include "support/byte_size.h"
#include "support/file_lock.h"
#include "support/text.h"

namespace forge::cli {
namespace {

struct BuildFlags {
  std::string out;
  std::string max_size;
  bool verify = false;
  bool shared = false;
};

using package::Package;

Json report(const std::string& name, const package::ModelRecord& model,
            const std::vector<Package>& packages) {
  Json json = ports_json(name, model.outline);
  report_weight_errors(model.outline, model.weight_errors, json);
  for (const Package& package : packages) {
    json["libraries"].push_back({{"target", package.target},
                                 {"folder", package.folder.string()},
                                 {"archive", package.archive.string()},
                                 {"header", package.header.string()},
                                 {"manifest", package.manifest.string()},
                                 {"sbom", package.sbom.string()},
                                 {"archive_bytes", package.archive_bytes},
                                 {"code_bytes", package.code_bytes}});
    if (!package.program.empty()) json["libraries"].back()["program"] = package.program.string();
    if (package.shared_library.empty()) continue;
    json["libraries"].back()["shared_library"] = package.shared_library.string();
  }
  return json;
}

void print_text(const compiler::CompiledModel& model, const std::vector<Package>& packages) {
  print_ports(model);
  for (const Package& package : packages) {
    fmt::print("header   {}\n", package.header.string());
    fmt::print("library  {} ({:.0f} kB, of which {:.0f} kB is code; audit passed)\n",
               package.archive.string(), package.archive_bytes / 1e3, package.code_bytes / 1e3);
    if (!package.program.empty()) fmt::print("program  {}\n", package.program.string());
    if (!package.shared_library.empty())
      fmt::print("shared   {}\n", package.shared_library.string());
  }
}

package::BuildRequest request_for(const Arguments& arguments, const BuildFlags& options) {
  package::BuildRequest request = {.targets = arguments.targets,
                                   .model_path = arguments.model.graph,
                                   .name = arguments.name,
                                   .out = options.out,
                                   .shared = options.shared};
  // Each library has a manifest of its own.
  if (arguments.has_several_models && !arguments.models.empty() && arguments.library.name.empty())
    request.out /= arguments.name;
  if (!options.max_size.empty()) request.max_size = parse_byte_size(options.max_size, "--max-size");
  return request;
}

// One library, on its way to an archive for each target.
struct Job {
  Job(const builder::Workspace& workspace, const Arguments& library, const BuildFlags& options)
      : arguments(library),
        build(workspace, request_for(library, options)),
        model(open_model(workspace, library)) {
    arguments.name = build.name();
  }

  Arguments arguments;
  package::Build build;
  std::unique_ptr<package::Model> model;
  std::vector<package::Library> libraries;
  std::vector<Package> packages;
};

// By target. A case is named without its folder, so that a build's place leaves no trace.
std::map<std::string, package::Verification> verifications_of(const Job& job,
                                                              const Verifier& verifier) {
  Words labels;
  for (const Arguments& one : each_model(job.arguments)) labels.push_back(label_of(one));
  std::map<std::string, package::Verification> all;
  for (const verify::Result& result : verifier.results()) {
    if (!contains(labels, result.model)) continue;
    package::Verification& verification = all[result.target];
    verification.runner = result.runner;
    verification.emulated = result.emulated;
    verification.compared_with.push_back(result.is_recorded ? verify::case_name(result.title)
                                                            : "the plain kernels");
  }
  return all;
}

// Or a release would seem to be gated, and not be.
void refuse_idle_flags(const Arguments& arguments) {
  const auto is_compact = [](const Arguments& one) {
    return compile_options(one.model).weights != compiler::Weights::f32;
  };
  Arguments unused;
  for (const Flag& flag : all_of({run_flags(unused), verify_flags(unused)})) {
    if (flag.name() == "--feed" && std::ranges::any_of(each_model(arguments), is_compact)) continue;
    if (arguments.typed.contains(flag.name()))
      throw Error(Fault::usage, flag.name() + " needs --verify");
  }
}

// Unless all of them can be written, none is.
Json write_libraries(std::list<Job>& jobs, const Verifier& verifier, const Lock& lock) {
  std::set<fs::path> folders;  // in one order for every process, so that none waits for ever
  for (Job& job : jobs) {
    job.libraries = job.build.make_archives(*job.model);
    folders.insert(fs::weakly_canonical(fs::absolute(job.build.out())));
  }
  const std::list<FolderLock> in_use(folders.begin(), folders.end());
  std::list<package::StagedOutput> outputs;
  for (Job& job : jobs) {
    job.packages =
        job.build.stage(*job.model, job.libraries, verifications_of(job, verifier), outputs);
  }
  lock.save();
  for (const package::StagedOutput& output : outputs) output.put_in_place();

  Json reports = Json::array();
  for (const Job& job : jobs) {
    reports.push_back(report(job.build.name(), job.model->record(), job.packages));
    if (!job.arguments.json) print_text(job.model->outline(), job.packages);
  }
  return reports.size() == 1 ? reports[0] : Json{{"models", reports}};
}

Json report_mismatch() {
  const std::vector<Problem> problems = {
      {"the results do not match, so no library was written", ""}};
  log_errors(problems);
  return {{"status", static_cast<int>(Fault::model)}, {"errors", to_json(problems)}};
}

Json build_all(const Arguments& arguments, const BuildFlags& options, Verifier& verifier) {
  const builder::Workspace workspace = workspace_for(arguments);
  const Lock lock(arguments, workspace);
  if (options.verify) require_runners(arguments);
  std::list<Job> jobs;
  for (const Arguments& library : each_library(arguments))
    jobs.emplace_back(workspace, library, options);

  // Nothing is written until every archive has passed all of its checks.
  if (options.verify) {
    for (Job& job : jobs) job.build.make_archives(*job.model);
    for (Job& job : jobs) {
      size_t index = 0;
      for (const Arguments& one : each_model(job.arguments)) {
        verifier.verify_model(one, subject_of(job.model->compiled(), index++, {one.model, {}}));
      }
    }
    if (!arguments.json) verifier.print_summary();
    if (!verifier.passed()) return report_mismatch();
  }
  return write_libraries(jobs, verifier, lock);
}

int build(const Arguments& arguments, const BuildFlags& options) {
  if (!options.verify) refuse_idle_flags(arguments);
  Verifier verifier(arguments);
  Json json;
  verifier.report_on([&] { json = build_all(arguments, options, verifier); });
  if (options.verify) json["verification"] = verifier.to_json();
  if (arguments.json) print_json(json);
  return verifier.passed() ? 0 : static_cast<int>(Fault::model);
}

}  // namespace

Subcommand build_command(Arguments& arguments) {
  const auto options = std::make_shared<BuildFlags>();
  return {
      .name = "build",
      .summary = "Build and audit a static library for each target",
      .examples = {"forge build --target ios-arm64 --graph model.pb",
                   "forge build --target rpi,win-arm64 --graph model.pb --input image=1x224x224x3 "
                   "--name net",
                   "forge build --locked --verify --junit report.xml"},
      .flags = all_of({
          model_flags(arguments),
          {
              target_flag(arguments, "T[,T...]", "What to build for; see `forge targets`")
                  .key("targets")
                  .required(),
              Flag("--name", &arguments.name, "N",
                   "The start of every C name (default: the model's)"),
              Flag("--out", &options->out, "DIR",
                   "Where to write each target's folder (default: out)")
                  .key("out")
                  .path(),
              Flag("--max-size", &options->max_size, "SIZE",
                   "Fail if an archive is larger than this, such as 15MB")
                  .key("max_size"),
              Flag("--shared", &options->shared, "", "Also link a shared library").key("shared"),
              locked_flag(arguments),
              Flag("--verify", &options->verify, "",
                   "Run each archive, and write none unless all give the right results")
                  .key("verify"),
          },
          library_flags(arguments),
          run_flags(arguments),
          verify_flags(arguments),
          builder_flags(arguments),
      }),
      .run = [&arguments, options] { return build(arguments, *options); },
      .project_use = ProjectUse::every_model,
  };
}

}  // namespace forge::cli
