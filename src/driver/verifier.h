#pragma once

#include "cli/options/arguments.h"
#include "cli/output.h"
#include "verify/result.h"

namespace forge::cli {

// --case, the rules of comparison, and --junit.
Flags verify_flags(Arguments& arguments);

// Before anything is compiled.
void require_runners(const Arguments& arguments);

// What a model's results are filed under.
std::string label_of(const Arguments& arguments);

// What `verify` and `build --verify` share. A mismatch does not stop the other trials, but a
// missing tool or a mistake in a case does.
class Verifier {
 public:
  explicit Verifier(const Arguments& arguments) : arguments_(arguments) {}

  // Calls `work`, which calls the functions below, and writes the JUnit report however that ends.
  void report_on(const std::function<void()>& work);

  // Runs a model on each of its targets: on its cases, or else against the plain kernels.
  void verify_model(const Arguments& arguments, verify::Subject subject);
  // Runs each case on the model in forge.yaml that it is from, or else on the graph that it names.
  void verify_loose_cases();

  const std::vector<verify::Result>& results() const { return results_; }
  bool passed() const;
  Json to_json() const;
  // "3 of 4 match"
  void print_summary() const;

 private:
  void verify(const Arguments& arguments, const std::string& title,
              const std::function<verify::Trial()>& make_trial);
  void run(const Arguments& arguments, const verify::Trial& trial, verify::Result& result);

  const Arguments& arguments_;
  std::vector<verify::Result> results_;
  verify::Result current_;  // for the report, if an error ends the run
};

}  // namespace forge::cli
