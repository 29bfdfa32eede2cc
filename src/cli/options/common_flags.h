#pragma once

#include "cli/options/flag.h"

// The flags that several commands share. A command's own are in its file.
namespace forge::cli {

// --project and --no-project.
Flags project_flags();
// --graph, which is required, and the flags that choose a part of it.
Flags model_flags();
// --precision, --calibrate and --max-error.
Flags precision_flags();
// How an image becomes an input.
Flags image_flags();
// What bears on a Program besides the model: those two, how weights are stored, and --library.
Flags program_flags();
// Those, and what else goes into a library.
Flags library_flags();
Flag with_flag();
Flag dependency_flag();
Flag config_flag();
Flag offline_flag();
Flag feed_flag();
Flag update_flag();
Flag locked_flag();
Flag runner_flag();
// --feed, --threads and --runner.
Flags run_flags();
// --case, the rules of comparison, and --junit.
Flags verify_flags();
// The flag of one of verify::rule_keys(): "--top-k".
std::string rule_flag_name(const std::string& key);
// `form` is "T" or "T[,T...]".
Flag target_flag(const std::string& form, const std::string& help);
// --config, and the flags that override a profile.
Flags profile_flags();
// Those, and all else that any command that compiles takes.
Flags builder_flags();

}  // namespace forge::cli
