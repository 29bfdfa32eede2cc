#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands/commands.h"
#include "cli/commands/output.h"
#include "cli/options/common_flags.h"
#include "cli/options/to_specs.h"
#include "driver/custom_ops.h"
#include "driver/inspect_model.h"
#include "driver/report_page.h"
#include "package/port_json.h"
#include "support/byte_size.h"
#include "support/log.h"

namespace forge::cli {
namespace {

constexpr size_t kLineWidth = 100;
constexpr size_t kLabelWidth = 12;
constexpr size_t kLabelsShown = 5;
constexpr size_t kLayersShown = 5;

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

// In quotes and with escapes, as a terminal might obey a model's text. -v shows all of them.
Words shown_labels(const Words& labels) {
  const size_t count = log::is_verbose() ? labels.size() : std::min(labels.size(), kLabelsShown);
  Words shown;
  for (size_t i = 0; i < count; ++i) shown.push_back(fmt::format("{:?}", labels[i]));
  if (count < labels.size()) shown.push_back(fmt::format("and {} more", labels.size() - count));
  return shown;
}

// The layers with the most of something, and what the rest add up to. -v shows all of them.
template <typename Amount, typename Format>
void print_largest(std::vector<inspect::LayerCost> layers, Amount inspect::LayerCost::* amount,
                   Amount total, const Format& format) {
  std::erase_if(layers, [&](const inspect::LayerCost& layer) { return layer.*amount == 0; });
  std::ranges::stable_sort(layers, std::greater(), amount);
  const auto print = [&](Amount part, const std::string& what) {
    fmt::print("{:>{}} {:>6}  {}\n", format(part), kLabelWidth + 8,
               inspect::share_text(static_cast<double>(part), static_cast<double>(total)), what);
  };
  const bool shows_all = log::is_verbose() || layers.size() <= kLayersShown + 1;
  Amount rest = 0;
  for (size_t i = 0; i < layers.size(); ++i) {
    if (shows_all || i < kLayersShown) {
      print(layers[i].*amount, fmt::format("{} ({})", inspect::printable(layers[i].name),
                                           inspect::printable(layers[i].op)));
    } else {
      rest += layers[i].*amount;
    }
  }
  if (!shows_all) print(rest, fmt::format("{} more layers", layers.size() - kLayersShown));
}

void print_state(const inspect::Summary& summary) {
  if (summary.state_count > 0) {
    print_row("state",
              {fmt::format("{} bytes in {} tensor{}, which a session keeps until reset_state",
                           summary.state_bytes, summary.state_count,
                           summary.state_count == 1 ? "" : "s")});
  }
  if (summary.likely_states.empty()) return;
  print_row("state", {"it seems to take its state as inputs; to have a session carry that, pass"});
  for (const auto& [input, output] : summary.likely_states) {
    fmt::print("{:{}}--state {}={}\n", "", kLabelWidth, inspect::printable(input),
               inspect::printable(output));
  }
}

void print_summary(const driver::InspectReport& report) {
  const inspect::Summary& summary = report.summary;
  std::vector<std::string> signatures = report.signatures;
  for (std::string& key : signatures) key += key == report.signature ? " (shown)" : "";
  print_row("signatures", signatures);
  for (const compiler::Port& port : summary.inputs) {
    print_row("input", {describe(port)});
    if (!summary.normalization.contains(port.name)) continue;
    const Normalization& pixels = summary.normalization.at(port.name);
    print_row("  pixels", {fmt::format("mean {}", fmt::join(pixels.mean, ",")),
                           fmt::format("std {}", fmt::join(pixels.std, ","))});
  }
  for (const compiler::Port& port : summary.outputs) {
    print_row("output", {describe(port)});
    print_row("  labels", shown_labels(port.labels));
  }
  print_state(summary);

  std::vector<std::string> ops;
  ops.reserve(summary.ops.size());
  for (const auto& [op, count] : summary.ops) ops.push_back(fmt::format("{} x{}", op, count));
  print_row("ops", ops);
  print_row("kernels", summary.kernels);
  print_row("parameters", {fmt::format("{} bytes", summary.parameter_bytes)});
  print_largest(summary.layers, &inspect::LayerCost::parameter_bytes, summary.parameter_bytes,
                byte_size_text);
  print_row("MACs", {fmt::format("{}{:.0f} for a batch of 1",
                                 summary.macs_are_complete ? "" : "at least ", summary.macs)});
  print_largest(summary.layers, &inspect::LayerCost::macs, summary.macs, inspect::count_text);
  if (!summary.problems.empty()) return;

  print_row("program", {fmt::format("{} bytes", summary.program_bytes),
                        fmt::format("{} steps", summary.steps.size())});
  if (!log::is_verbose()) return;
  for (const inspect::StepSummary& step : summary.steps) {
    std::string shapes;
    for (const compiler::Port& output : step.outputs) shapes += to_string(output.shape);
    fmt::print("  {:<28} {:<22} {}\n", step.kernel, shapes, inspect::printable(step.node));
  }
}

uint64_t whole_number(double macs) {
  return static_cast<uint64_t>(std::min(macs, 1e18));
}

Json layers_json(const std::vector<inspect::LayerCost>& layers) {
  Json list = Json::array();
  for (const inspect::LayerCost& layer : layers) {
    list.push_back({{"name", layer.name},
                    {"op", layer.op},
                    {"parameter_bytes", layer.parameter_bytes},
                    {"multiplies", whole_number(layer.macs)},
                    {"multiplies_are_complete", layer.macs_are_complete}});
  }
  return list;
}

Json summary_json(const driver::InspectReport& report) {
  const inspect::Summary& summary = report.summary;
  Json steps = Json::array();
  for (const inspect::StepSummary& step : summary.steps) {
    Json outputs = package::to_json(step.outputs);
    for (Json& output : outputs) output.erase("name");
    steps.push_back({{"node", step.node}, {"kernel", step.kernel}, {"outputs", outputs}});
  }
  Json inputs = package::to_json(summary.inputs);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto pixels = summary.normalization.find(summary.inputs[i].name);
    if (pixels == summary.normalization.end()) continue;
    inputs[i]["normalization"] = {{"mean", pixels->second.mean}, {"std", pixels->second.std}};
  }
  Json likely_states = Json::array();
  for (const auto& [input, output] : summary.likely_states) {
    likely_states.push_back({{"input", input}, {"output", output}});
  }
  return {{"signatures", report.signatures},
          {"signature", report.signature.empty() ? Json() : Json(report.signature)},
          {"inputs", inputs},
          {"outputs", package::to_json(summary.outputs)},
          {"state_bytes", summary.state_bytes},
          {"likely_states", likely_states},
          {"ops", summary.ops},
          {"kernels", summary.kernels},
          {"parameter_bytes", summary.parameter_bytes},
          {"multiplies", whole_number(summary.macs)},
          {"multiplies_are_complete", summary.macs_are_complete},
          {"layers", layers_json(summary.layers)},
          {"program_bytes", summary.program_bytes},
          {"steps", steps},
          {"errors", to_json(summary.problems)}};
}

int run_inspect(const Settings& settings) {
  const driver::ModelSpec model = model_spec(each_model(settings).at(0));
  driver::load_custom_ops(build_spec(settings), library_specs(settings).at(0));
  const bool as_json = wants_json(settings);
  if (settings.has("--after")) {
    const std::string text =
        driver::print_model(model, settings.text("--after"), log::is_verbose());
    as_json ? print_json({{"graph", text}}) : fmt::print("{}", text);
    return 0;
  }
  if (settings.has("--dot")) {
    const bool is_compiled = settings.text("--dot") == "compiled";
    const std::string dot = driver::draw_model(
        model, is_compiled ? inspect::Stage::compiled : inspect::Stage::imported);
    as_json ? print_json({{"dot", dot}}) : fmt::print("{}", dot);
    return 0;
  }

  const fs::path page = settings.text("--html");
  if (!page.empty()) driver::require_page_file(page);
  const driver::InspectReport report = driver::summarise_model(model);
  if (!page.empty()) driver::write_page(page, model, report);
  as_json ? print_json(summary_json(report)) : print_summary(report);
  log_errors(report.summary.problems);
  return report.summary.problems.empty() ? 0 : static_cast<int>(Fault::model);
}

}  // namespace

Subcommand inspect_command() {
  return {
      .name = "inspect",
      .summary = "Show a model's inputs, outputs, ops and size, and all that would stop a build",
      .examples = {"forge inspect --graph model.pb",
                   "forge inspect --graph saved_model -v                  (with each step's shape)",
                   "forge inspect --graph model.pb --html model.html",
                   "forge inspect --graph model.pb --dot compiled | dot -Tsvg > steps.svg",
                   "forge inspect --graph model.pb -v --after fuse-epilogues"},
      .flags = all_of({
          model_flags(),
          precision_flags(),
          image_flags(),
          {
              Flag("--dot", Takes::text, "imported|compiled",
                   "Draw the graph for Graphviz, before or after compiling")
                  .one_of({"imported", "compiled"})
                  .implies("imported"),
              Flag("--after", Takes::text, "PASS",
                   "Print the graph as text, after import or after a pass of the compiler")
                  .one_of(driver::stage_names()),
              Flag("--html", Takes::text, "FILE",
                   "Write a page with the sizes and MACs on the graph")
                  .excludes("--dot")
                  .excludes("--after"),
              config_flag(),
              offline_flag(),
          },
      }),
      .run = run_inspect,
  };
}

}  // namespace forge::cli
