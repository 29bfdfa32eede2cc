#include "cli/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "support/error.h"
#include "support/log.h"
#include "support/suggest.h"

namespace forge::cli {
namespace {

// Each occurrence takes one value, so that a list does not swallow what follows it.
CLI::Option* add_repeated(CLI::App& app, const char* flag, std::vector<std::string>& values,
                          const char* form, const char* help) {
  return app.add_option(flag, values, help)->type_name(form)->allow_extra_args(false);
}

CLI::Option* add_model(CLI::App& app, ModelArguments& model) {
  CLI::Option* graph =
      app.add_option("--graph", model.graph, "A .pb, .pbtxt or .meta file, or a SavedModel folder")
          ->type_name("PATH");
  add_repeated(app, "--input", model.inputs, "NAME[=1x?x3]",
               "Cut the graph at this tensor, or fix an input's shape; ? is a free size");
  add_repeated(app, "--output", model.outputs, "[ALIAS=]NAME", "A tensor to compute");
  add_repeated(app, "--set", model.settings, "NAME=VALUE", "Fix an input, such as is_training");
  app.add_option("--signature", model.signature, "Which of a SavedModel's signatures")
      ->type_name("KEY");
  app.add_option("--checkpoint", model.checkpoint, "The variables of a graph that is not frozen")
      ->type_name("PREFIX");
  return graph;
}

void add_feeds(CLI::App& app, Arguments& arguments) {
  add_repeated(app, "--feed", arguments.model.feeds, "NAME=FILE",
               "An input's value: a .npy file, or any other file as one string")
      ->allow_extra_args();
  app.add_option("--threads", arguments.threads, "Threads to run on (default 1)")
      ->check(CLI::Range(1, 256));
}

void add_config(CLI::App& app, Arguments& arguments) {
  add_repeated(app, "--config", arguments.config_folders, "DIR",
               "A folder with your own profiles/, toolchains/ and recipes/");
}

CLI::Option* add_targets(CLI::App& app, Arguments& arguments, const char* form, const char* help) {
  CLI::Option* targets =
      add_repeated(app, "--target", arguments.targets, form, help)->delimiter(',');
  add_config(app, arguments);
  app.add_option("-j,--jobs", arguments.jobs, "Compiles at once (default: one a core)")
      ->check(CLI::PositiveNumber);
  return targets;
}

struct Command {
  const char* name;
  const char* summary;
  const char* examples;
  void (*add_options)(CLI::App&, Arguments&);
  CommandFunction function;
};

const Command kCommands[] = {
    {"build", "Build and audit a static library for each target",
     "  forge build --target ios-arm64 --graph model.pb\n"
     "  forge build --target rpi,win-arm64 --graph model.pb --input image=1x224x224x3 --name net",
     [](CLI::App& app, Arguments& arguments) {
       add_model(app, arguments.model)->required();
       add_targets(app, arguments, "T[,T...]", "What to build for; see `forge targets`")
           ->required();
       app.add_option("--name", arguments.name, "The start of every C name (default: the model's)")
           ->type_name("N");
       app.add_option("--out", arguments.out, "Where to write each target's folder (default: out)")
           ->type_name("DIR");
     },
     build_command},
    {"run", "Run a model once, and save its outputs",
     "  forge run --graph model.pb --feed image=cat.npy --save results\n"
     "  forge run --graph model.pb --feed image=cat.npy --save results --target rpi",
     [](CLI::App& app, Arguments& arguments) {
       add_model(app, arguments.model)->required();
       add_feeds(app, arguments);
       app.add_option("--save", arguments.save, "Where to write out0.npy, out1.npy...")
           ->type_name("DIR");
       add_targets(app, arguments, "T", "Build this target's archive and run that");
     },
     run_command},
    {"verify", "Check a model's results against recorded ones, or against the plain kernels",
     "  forge verify --case cases/cat cases/dog --target host,rpi\n"
     "  forge verify --graph model.pb --target rpi",
     [](CLI::App& app, Arguments& arguments) {
       CLI::Option* graph = add_model(app, arguments.model);
       add_feeds(app, arguments);
       app.add_option("--case", arguments.cases, "Folders with a case.json")
           ->type_name("DIR")
           ->excludes(graph);
       add_targets(app, arguments, "T[,T...]", "Check these targets' archives");
     },
     verify_command},
    {"bench", "Time a model",
     "  forge bench --graph model.pb --input image=1x224x224x3 --target host\n"
     "  forge bench --graph model.pb --feed image=cat.npy --threads 2 --profile",
     [](CLI::App& app, Arguments& arguments) {
       add_model(app, arguments.model)->required();
       add_feeds(app, arguments);
       app.add_option("--runs", arguments.runs, "Runs to time (default: a second's worth)")
           ->check(CLI::PositiveNumber);
       CLI::Option* target = add_targets(app, arguments, "T", "Time this target's archive");
       app.add_flag("--profile", arguments.profile, "Also time each step")->excludes(target);
     },
     bench_command},
    {"deps", "Build recipes for the host and a target, and print their paths",
     "  eval \"$(forge deps --target rpi --format env)\"\n"
     "  forge deps --target ios-arm64 protobuf --format cmake > deps.cmake",
     [](CLI::App& app, Arguments& arguments) {
       app.add_option("recipe", arguments.recipes, "What to build (default: eigen and nsync)");
       add_targets(app, arguments, "T", "What to build for, besides the host")->required();
       app.add_option("--format", arguments.format, "How to print the paths (default env)")
           ->type_name("env|cmake|json");
       app.add_flag("--no-tools", arguments.no_tools, "Leave out host programs, such as protoc");
     },
     deps_command},
    {"targets", "List the targets that forge builds for",
     "  forge targets\n  forge targets --config my-settings --json", add_config, targets_command},
    {"inspect", "Show a model's inputs, outputs, ops and size, and all that would stop a build",
     "  forge inspect --graph model.pb\n"
     "  forge inspect --graph saved_model -v                  (with each step's shape)\n"
     "  forge inspect --graph model.pb --dot compiled | dot -Tsvg > steps.svg",
     [](CLI::App& app, Arguments& arguments) {
       add_model(app, arguments.model)->required();
       app.add_option("--dot", arguments.dot,
                      "Draw the graph for Graphviz, before or after compiling")
           ->expected(0, 1)
           ->default_str("imported")
           ->check(CLI::IsMember({"imported", "compiled"}));
     },
     inspect_command},
    {"ops", "List the TensorFlow ops that forge takes", "  forge ops\n  forge ops --json",
     [](CLI::App&, Arguments&) {}, ops_command},
};

// CLI11 reports leftovers only once all else is right, which would hide a mistyped flag behind
// the required one that it was meant to be.
void refuse_leftovers(const CLI::App& app) {
  const bool is_command = app.get_parent() != nullptr;
  for (const CLI::App* command : app.get_subcommands()) refuse_leftovers(*command);
  if (app.remaining().empty()) return;

  const std::string word = app.remaining().front();
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  const std::string usage = is_command ? "forge " + app.get_name() : "forge";
  const std::string suggestion = did_you_mean(word.substr(0, word.find('=')), known);
  throw Error(Fault::usage, fmt::format("`{}` does not take '{}'", usage, word),
              suggestion.empty() ? fmt::format("see `{} --help`", usage) : suggestion);
}

}  // namespace

CommandFunction parse_command_line(int argc, char** argv, Arguments& arguments) {
  CLI::App app("Turns a TensorFlow model into one small static library for a target.", "forge");
  app.set_version_flag("--version", "forge " FORGE_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Example:\n  forge build --target ios-arm64 --graph model.pb\n\n"
      "Exit status: 0 success, 1 the model or a verification is at fault, 2 usage or\n"
      "configuration, 3 a tool or download failed.");

  bool verbose = false;
  for (const Command& command : kCommands) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary);
    command.add_options(parser, arguments);
    parser.add_flag("--json", arguments.json, "Print the result as JSON");
    parser.add_flag("-v,--verbose", verbose, "Print each command that forge runs");
    parser.footer(std::string("Examples:\n") + command.examples);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    arguments.json = std::find(argv, argv + argc, std::string_view("--json")) != argv + argc;
    refuse_leftovers(app);
    const auto chosen = app.get_subcommands();
    throw Error(
        Fault::usage, error.what(),
        fmt::format("see `forge {}--help`", chosen.empty() ? "" : chosen[0]->get_name() + ' '));
  }
  log::set_verbose(verbose);
  for (const Command& command : kCommands) {
    if (app.got_subcommand(command.name)) return command.function;
  }
  throw Error(Fault::usage, "no command was given", "see `forge --help`");
}

}  // namespace forge::cli
