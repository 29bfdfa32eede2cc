#pragma once

#include <functional>
#include <memory>

#include "cli/options/arguments.h"

namespace forge::cli {

// What a command takes from forge.yaml.
enum class ProjectUse { one_model, one_library, every_model, nothing };

struct Subcommand {
  std::string name;
  std::string summary;
  Words examples;
  Flags flags;               // besides --json and -v, which every command takes
  std::function<int()> run;  // gives the exit status, or throws an Error
  ProjectUse project_use = ProjectUse::one_model;
};

// In the order of the help. Their flags fill `arguments`.
std::vector<Subcommand> all_commands(Arguments& arguments);

// Each is in the file of its name.
Subcommand init_command(Arguments& arguments);
Subcommand lock_command(Arguments& arguments);
Subcommand build_command(Arguments& arguments);
Subcommand generate_command(Arguments& arguments);
Subcommand package_command(Arguments& arguments);
Subcommand export_command(Arguments& arguments);
Subcommand run_command(Arguments& arguments);
Subcommand verify_command(Arguments& arguments);
Subcommand bench_command(Arguments& arguments);
Subcommand inspect_command(Arguments& arguments);
Subcommand deps_command(Arguments& arguments);
Subcommand cache_command(Arguments& arguments);
Subcommand targets_command(Arguments& arguments);
Subcommand ops_command(Arguments& arguments);
Subcommand doctor_command(Arguments& arguments);
Subcommand completion_command(Arguments& arguments);

}  // namespace forge::cli
