#pragma once

#include "builder/workspace.h"
#include "config/variables.h"
#include "support/process.h"

namespace forge::builder {

// The workspace's ccache, sccache, distcc or the like.
class CompilerLauncher {
 public:
  // One that is not installed is a tool error.
  explicit CompilerLauncher(const Workspace& workspace);

  // The command that has it run a compile.
  Words wrap(Words compile) const;
  // The user's variables that launchers are set up with, which compilers do not otherwise see.
  static Environment environment();

 private:
  fs::path program_;
  fs::path scripts_;
};

}  // namespace forge::builder
