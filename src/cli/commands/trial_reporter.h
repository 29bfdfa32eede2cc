#pragma once

#include <functional>

#include "cli/commands/output.h"
#include "driver/verifier.h"

namespace forge::cli {

// How `verify` and `build --verify` show their trials: as text while they run, as JSON, and as the
// JUnit report that --junit asks for.
class TrialReporter : public driver::TrialObserver {
 public:
  explicit TrialReporter(const Settings& settings);

  // Calls `work`, and writes the JUnit report however that ends.
  void report_on(const std::function<void()>& work);

  void started(const verify::Result& result) override;
  void finished(const verify::Result& result) override;
  void skipped(const verify::PathNotRun& path) override;

  bool passed() const;
  int exit_status() const { return passed() ? 0 : static_cast<int>(Fault::model); }
  Json json() const;
  // "3 of 4 match"
  void print_summary() const;

 private:
  bool prints_text_;
  fs::path junit_;
  std::vector<verify::Result> results_;
  std::vector<verify::PathNotRun> not_run_;
  std::optional<verify::Result> running_;
};

}  // namespace forge::cli
