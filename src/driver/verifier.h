#pragma once

#include <functional>
#include <map>
#include <memory>

#include "driver/compile_library.h"
#include "driver/execute.h"
#include "driver/specs.h"
#include "verify/result.h"

namespace forge::driver {

// What one model is checked against.
struct Checks {
  std::vector<fs::path> cases = {};  // or folders of them; none for the reference kernels
  verify::RuleLayers rules = {};
};

struct VerifySpec {
  std::map<std::string, Checks> checks = {};  // by LibrarySpec::label()
  std::vector<FeedFile> feeds = {};  // with any, the reference kernels stand in for the cases
  int threads = 1;
  fs::path update = {};  // see Execution
};

// Told of each trial as it runs, since a verification can be long, and can end in an error.
class TrialObserver {
 public:
  virtual ~TrialObserver() = default;
  virtual void started(const verify::Result& result) = 0;
  virtual void finished(const verify::Result& result) = 0;
  virtual void skipped(const verify::PathNotRun& path) = 0;
};

using SharedSubject = std::shared_ptr<const verify::Subject>;

// One of the models that `library` was compiled to.
SharedSubject subject_of(const LibrarySpec& library, size_t model,
                         const compiler::CompiledModel& compiled,
                         const InputNames& input_names = {});

// Each case at or below these paths.
std::vector<fs::path> find_all_cases(const std::vector<fs::path>& paths);

// Runs trials on each target, for `verify` and `build --verify`. A mismatch does not stop the other
// trials, but a missing tool or a mistake in a case does. A library that has integer microkernels
// is run once for each of its paths, and each run is a result.
class Verifier {
 public:
  // Throws if a target cannot be run, so that this shows before anything is compiled.
  Verifier(const BuildSpec& build, const VerifySpec& spec, TrialObserver& observer);

  // On the model's cases, or else against the reference kernels.
  void verify_model(const LibrarySpec& library, const SharedSubject& subject);

  struct Names {
    const LibrarySpec& library;
    std::string label;  // see verify::Result, for this and the title
    std::string title;
  };
  // A model error from `make_trial` is a failed result on each target.
  void verify_trial(const Names& names, const std::function<verify::Trial()>& make_trial);

  const std::vector<verify::Result>& results() const { return results_; }

 private:
  void verify_path(const Names& names, const verify::Trial& trial, const std::string& target,
                   const std::string& path);
  // Returns the paths that the library holds, if it tells which one it took.
  Words run_trial(const LibrarySpec& library, const verify::Trial& given, const Execution& how,
                  verify::Result& result) const;
  void finish(const verify::Result& result);
  bool is_worth_tracing(const verify::Result& result) const;

  const BuildSpec& build_;
  const VerifySpec& spec_;
  TrialObserver& observer_;
  std::vector<verify::Result> results_;
};

}  // namespace forge::driver
