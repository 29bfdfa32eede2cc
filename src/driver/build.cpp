#include "driver/build.h"

#include <list>
#include <set>

#include "driver/custom_ops.h"
#include "driver/open_model.h"
#include "driver/open_workspace.h"
#include "support/file_lock.h"

namespace forge::driver {
namespace {

// manifest.json has had these words since the first release.
constexpr const char* kComparedWithReference = "the plain kernels";

struct Job {
  const LibrarySpec& spec;
  package::Build build;
  package::Model model;
  std::vector<package::Library> archives = {};
};

Job start_job(const builder::Workspace& workspace, const BuildRequest& request,
              const LibrarySpec& library) {
  return {library,
          package::Build(workspace, {.name = library.name,
                                     .targets = request.build.targets,
                                     .out = request.folder_per_library ? request.out / library.name
                                                                       : request.out,
                                     .max_size = request.max_size,
                                     .shared = request.shared,
                                     .code = library.code}),
          open_model(workspace, request.build, library)};
}

// By target. A case is named without its folder, so that a build's place leaves no trace.
std::map<std::string, package::Verification> verifications_of(
    const LibrarySpec& library, const std::vector<verify::Result>& results) {
  Words labels;
  for (size_t i = 0; i < library.models.size(); ++i) labels.push_back(library.label(i));
  std::map<std::string, package::Verification> all;
  for (const verify::Result& result : results) {
    if (!contains(labels, result.model)) continue;
    package::Verification& verification = all[result.target];
    Words& paths = verification.paths;
    if (!result.path.empty() && !contains(paths, result.path)) paths.push_back(result.path);
    // The further paths ran the same cases.
    if (!paths.empty() && result.path != paths.front()) continue;
    verification.runner = result.runner;
    verification.emulated = result.emulated;
    verification.compared_with.push_back(result.is_recorded ? verify::case_name(result.title)
                                                            : kComparedWithReference);
  }
  return all;
}

// Unless all of them can be written, none is.
std::vector<BuiltLibrary> write_libraries(const std::vector<Job>& jobs,
                                          const std::vector<verify::Result>& results,
                                          const Lock& lock) {
  std::set<fs::path> folders;  // locked in one order by every process, so that none deadlocks
  for (const Job& job : jobs) folders.insert(fs::weakly_canonical(fs::absolute(job.build.out())));
  const std::list<FolderLock> in_use(folders.begin(), folders.end());

  std::vector<BuiltLibrary> built;
  std::list<package::StagedUpdate> updates;
  for (const Job& job : jobs) {
    const package::Model& model = job.model;
    built.push_back({library_report(job.spec.name, model.compiled, model.accuracy), {}});
    const auto verifications = verifications_of(job.spec, results);
    for (const package::Library& archive : job.archives) {
      const auto found = verifications.find(archive.profile.name);
      const package::Verification* verification =
          found != verifications.end() ? &found->second : nullptr;
      updates.emplace_back(job.build.folder_update(model, archive, verification));
      built.back().targets.push_back(job.build.output_of(model, archive));
    }
  }
  lock.save();
  for (const package::StagedUpdate& update : updates) update.commit();
  return built;
}

}  // namespace

std::vector<BuiltLibrary> build(const BuildRequest& request, TrialObserver& observer) {
  const builder::Workspace workspace = open_workspace(request.build);
  const Lock lock(request.lock, workspace, request.build.targets, recipes_of(request.libraries));
  std::optional<Verifier> verifier;
  if (request.verify) verifier.emplace(request.build, *request.verify, observer);

  std::vector<Job> jobs;
  jobs.reserve(request.libraries.size());
  for (const LibrarySpec& library : request.libraries)
    jobs.push_back(start_job(workspace, request, library));
  for (Job& job : jobs) job.archives = job.build.make_archives(job.model);
  if (!verifier) return write_libraries(jobs, {}, lock);

  for (const Job& job : jobs) {
    load_custom_ops(request.build, job.spec);
    for (size_t i = 0; i < job.spec.models.size(); ++i) {
      verifier->verify_model(job.spec, subject_of(job.spec, i, job.model.compiled));
    }
  }
  if (!std::ranges::all_of(verifier->results(), &verify::Result::passed)) return {};
  return write_libraries(jobs, verifier->results(), lock);
}

}  // namespace forge::driver
