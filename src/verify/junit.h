#pragma once

#include "verify/result.h"

namespace forge::verify {

// JUnit's XML, as CI servers read it: a suite for each target, and a test for each trial. A
// mismatch is a <failure>, and a trial that could not run is an <error>.
std::string junit_text(const std::vector<Result>& results,
                       const std::vector<PathNotRun>& not_run = {});

}  // namespace forge::verify
