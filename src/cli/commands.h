#pragma once

#include "cli/arguments.h"

// Each gives the exit status, or throws an Error.
namespace forge::cli {

int build_command(const Arguments& arguments);
int run_command(const Arguments& arguments);
int verify_command(const Arguments& arguments);
int bench_command(const Arguments& arguments);
int deps_command(const Arguments& arguments);
int targets_command(const Arguments& arguments);
int inspect_command(const Arguments& arguments);
int ops_command(const Arguments& arguments);

}  // namespace forge::cli
