#include <fmt/format.h>

#include <utility>

#include "cli/commands.h"
#include "cli/output.h"
#include "compiler/pipeline.h"
#include "driver/compile_library.h"
#include "graph/text/printer.h"
#include "inspect/dot.h"
#include "inspect/summary.h"
#include "package/manifest.h"
#include "support/log.h"

namespace forge::cli {
namespace {

struct InspectFlags {
  std::string dot;    // which graph to draw, if any
  std::string after;  // the pass after which to print the graph, if any
};

constexpr std::string_view kImport = "import";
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

void print_text(const importer::LoadedGraph& loaded, const inspect::Summary& summary) {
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
  print_row("MACs", {fmt::format("{}{:.0f} for a batch of 1",
                                 summary.macs_are_complete ? "" : "at least ", summary.macs)});
  if (!summary.problems.empty()) return;

  print_row("program", {fmt::format("{} bytes", summary.program_bytes),
                        fmt::format("{} steps", summary.steps.size())});
  if (!log::is_verbose()) return;
  for (const inspect::StepSummary& step : summary.steps) {
    std::string shapes;
    for (const compiler::Port& output : step.outputs) shapes += to_string(output.shape);
    fmt::print("  {:<28} {:<22} {}\n", step.kernel, shapes, step.node);
  }
}

Json summary_json(const importer::LoadedGraph& loaded, const inspect::Summary& summary) {
  Json steps = Json::array();
  for (const inspect::StepSummary& step : summary.steps) {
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
          {"multiplies", static_cast<uint64_t>(std::min(summary.macs, 1e18))},
          {"multiplies_are_complete", summary.macs_are_complete},
          {"program_bytes", summary.program_bytes},
          {"steps", steps},
          {"errors", to_json(summary.problems)}};
}

std::string graph_text(Graph graph, const std::string& last_pass,
                       const compiler::Options& options) {
  if (last_pass != kImport) compiler::lower_through(graph, options, compiler::find_pass(last_pass));
  return print_graph(graph, {.shows_origins = log::is_verbose()});
}

std::vector<std::string> pass_names() {
  std::vector<std::string> names = {std::string(kImport)};
  for (const compiler::Pass& pass : compiler::pipeline()) names.emplace_back(pass.name);
  return names;
}

int run_inspect(const Arguments& arguments, const InspectFlags& options) {
  importer::Selection selection = to_selection(arguments.model);
  selection.any_signature_will_do = true;
  importer::LoadedGraph loaded = importer::load(selection);
  if (!options.after.empty()) {
    const std::string text =
        graph_text(std::move(loaded.graph), options.after, compile_options(arguments.model));
    arguments.json ? print_json({{"graph", text}}) : fmt::print("{}", text);
    return 0;
  }
  if (!options.dot.empty()) {
    const auto stage =
        options.dot == "compiled" ? inspect::Stage::compiled : inspect::Stage::imported;
    const std::string dot =
        inspect::to_dot(std::move(loaded.graph), stage, compile_options(arguments.model));
    arguments.json ? print_json({{"dot", dot}}) : fmt::print("{}", dot);
    return 0;
  }

  const inspect::Summary summary =
      inspect::summarise(std::exchange(loaded.graph, {}), compile_options(arguments.model));
  arguments.json ? print_json(summary_json(loaded, summary)) : print_text(loaded, summary);
  log_errors(summary.problems);
  return summary.problems.empty() ? 0 : static_cast<int>(Fault::model);
}

}  // namespace

Subcommand inspect_command(Arguments& arguments) {
  const auto options = std::make_shared<InspectFlags>();
  return {
      .name = "inspect",
      .summary = "Show a model's inputs, outputs, ops and size, and all that would stop a build",
      .examples = {"forge inspect --graph model.pb",
                   "forge inspect --graph saved_model -v                  (with each step's shape)",
                   "forge inspect --graph model.pb --dot compiled | dot -Tsvg > steps.svg",
                   "forge inspect --graph model.pb -v --after fuse-epilogues"},
      .flags = all_of({
          model_flags(arguments),
          {
              Flag("--dot", &options->dot, "imported|compiled",
                   "Draw the graph for Graphviz, before or after compiling")
                  .one_of({"imported", "compiled"})
                  .implies("imported"),
              Flag("--after", &options->after, "PASS",
                   "Print the graph as text, after import or after a pass of the compiler")
                  .one_of(pass_names()),
          },
      }),
      .run = [&arguments, options] { return run_inspect(arguments, *options); },
  };
}

}  // namespace forge::cli
