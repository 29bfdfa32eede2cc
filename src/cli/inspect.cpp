#include <fmt/format.h>

#include <utility>

#include "cli/commands.h"
#include "cli/load.h"
#include "cli/output.h"
#include "compiler/dot.h"
#include "compiler/summary.h"
#include "package/manifest.h"
#include "support/log.h"

namespace forge::cli {
namespace {

struct Options {
  std::string dot;  // which graph to draw, if any
};

constexpr size_t kLineWidth = 100;
constexpr size_t kLabelWidth = 12;

// A label, and then the items, wrapped.
void print_row(std::string_view label, const std::vector<std::string>& items) {
  if (items.empty()) return;
  std::string line = fmt::format("{:<{}}", label, kLabelWidth);
  for (const std::string& item : items) {
    if (line.size() > kLabelWidth && line.size() + item.size() + 2 > kLineWidth) {
      fmt::print("{},\n", line);
      line.assign(kLabelWidth, ' ');
    }
    line += (line.size() > kLabelWidth ? ", " : "") + item;
  }
  fmt::print("{}\n", line);
}

void print_text(const model::LoadedGraph& loaded, const compiler::Summary& summary) {
  std::vector<std::string> signatures = loaded.signatures;
  for (std::string& key : signatures) key += key == loaded.signature ? " (shown)" : "";
  print_row("signatures", signatures);
  for (const compiler::Port& port : summary.inputs) print_row("input", {describe(port)});
  for (const compiler::Port& port : summary.outputs) print_row("output", {describe(port)});

  std::vector<std::string> ops;
  ops.reserve(summary.ops.size());
  for (const auto& [op, count] : summary.ops) ops.push_back(fmt::format("{} x{}", op, count));
  print_row("ops", ops);
  print_row("kernels", summary.kernels);
  print_row("parameters", {fmt::format("{} bytes", summary.parameter_bytes)});
  print_row("multiplies",
            {fmt::format("{}{:.0f} for a batch of 1",
                         summary.multiplies_are_complete ? "" : "at least ", summary.multiplies)});
  if (!summary.problems.empty()) return;

  print_row("program", {fmt::format("{} bytes", summary.program_bytes),
                        fmt::format("{} steps", summary.steps.size())});
  if (!log::is_verbose()) return;
  for (const compiler::StepSummary& step : summary.steps) {
    std::string shapes;
    for (const compiler::Port& output : step.outputs) shapes += to_string(output.shape);
    fmt::print("  {:<28} {:<22} {}\n", step.kernel, shapes, step.node);
  }
}

Json to_json(const model::LoadedGraph& loaded, const compiler::Summary& summary) {
  Json steps = Json::array();
  for (const compiler::StepSummary& step : summary.steps) {
    Json outputs = package::to_json(step.outputs);
    for (Json& output : outputs) output.erase("name");
    steps.push_back({{"node", step.node}, {"kernel", step.kernel}, {"outputs", outputs}});
  }
  return {{"signatures", loaded.signatures},
          {"signature", loaded.signature.empty() ? Json() : Json(loaded.signature)},
          {"inputs", package::to_json(summary.inputs)},
          {"outputs", package::to_json(summary.outputs)},
          {"ops", summary.ops},
          {"kernels", summary.kernels},
          {"parameter_bytes", summary.parameter_bytes},
          {"multiplies", static_cast<uint64_t>(std::min(summary.multiplies, 1e18))},
          {"multiplies_are_complete", summary.multiplies_are_complete},
          {"program_bytes", summary.program_bytes},
          {"steps", steps},
          {"errors", cli::to_json(summary.problems)}};
}

int inspect(const Arguments& arguments, const Options& options) {
  model::Selection selection = to_selection(arguments.model);
  selection.any_signature_will_do = true;
  model::LoadedGraph loaded = model::load(selection);
  if (!options.dot.empty()) {
    const auto stage =
        options.dot == "compiled" ? compiler::Stage::compiled : compiler::Stage::imported;
    const std::string dot =
        compiler::to_dot(std::move(loaded.graph), stage, compile_options(arguments.model));
    arguments.json ? print_json({{"dot", dot}}) : fmt::print("{}", dot);
    return 0;
  }

  const compiler::Summary summary =
      compiler::summarise(std::exchange(loaded.graph, {}), compile_options(arguments.model));
  arguments.json ? print_json(to_json(loaded, summary)) : print_text(loaded, summary);
  log_errors(summary.problems);
  return summary.problems.empty() ? 0 : static_cast<int>(Fault::model);
}

}  // namespace

Subcommand inspect_command(Arguments& arguments) {
  const auto options = std::make_shared<Options>();
  return {
      .name = "inspect",
      .summary = "Show a model's inputs, outputs, ops and size, and all that would stop a build",
      .examples = {"forge inspect --graph model.pb",
                   "forge inspect --graph saved_model -v                  (with each step's shape)",
                   "forge inspect --graph model.pb --dot compiled | dot -Tsvg > steps.svg"},
      .flags = all_of({
          model_flags(arguments),
          {
              Flag("--dot", &options->dot, "imported|compiled",
                   "Draw the graph for Graphviz, before or after compiling")
                  .one_of({"imported", "compiled"})
                  .implies("imported"),
          },
      }),
      .run = [&arguments, options] { return inspect(arguments, *options); },
  };
}

}  // namespace forge::cli
