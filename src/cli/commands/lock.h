#pragma once

#include "builder/lock/lock_file.h"
#include "builder/workspace.h"
#include "cli/options/arguments.h"

namespace forge::cli {

Flag locked_flag(Arguments& arguments);

// The project's forge.lock, beside what the targets would be built with now. Without a project
// there is no file, and nothing to do.
class Lock {
 public:
  // With --locked, refuses any difference.
  Lock(const Arguments& arguments, const builder::Workspace& workspace);

  const fs::path& path() const { return path_; }

  // Forgets the recipes and toolchains that no target uses.
  void drop_unused();
  // Writes the file if it has changed, and says what moved. True if it did.
  bool save() const;

 private:
  fs::path path_;
  builder::Pins stored_;
  builder::Pins in_use_;
  builder::Pins pins_;  // those in use, laid over the stored ones
};

}  // namespace forge::cli
