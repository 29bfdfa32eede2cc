#include "builder/engine/ninja.h"

#include <fmt/format.h>

#include <sstream>

#include "builder/fetch/host_tool.h"
#include "support/error.h"
#include "support/log.h"
#include "support/progress.h"
#include "support/text.h"

namespace forge::builder {
namespace {

// Starts Ninja's own status lines, to tell them from what compilers print.
constexpr std::string_view kStatusMark = "ninja-status ";
constexpr std::string_view kFailureMark = "FAILED: ";

std::string escaped_value(const std::string& text) {
  if (text.find_first_of("\r\n") != std::string::npos) {
    throw Error(Fault::usage, "a path or flag holds a line break, which Ninja cannot pass on",
                text);
  }
  return replace_all(text, "$", "$$");
}

std::string escaped_path(const std::string& path) {
  return replace_all(replace_all(escaped_value(path), " ", "$ "), ":", "$:");
}

std::string manifest(const std::vector<NinjaEdge>& edges) {
  std::string text = "rule step\n  command = $line\n  description = $title\n";
  for (const NinjaEdge& edge : edges) {
    text += fmt::format("\nbuild {}: step", escaped_path(edge.output));
    for (const std::string& input : edge.inputs) text += ' ' + escaped_path(input);
    text += fmt::format("\n  line = {}\n  title = {}\n", escaped_value(command_line(edge.command)),
                        escaped_value(edge.description));
  }
  return text;
}

// cl.exe prints the name of each file that it compiles.
bool is_source_name(std::string_view line) {
  const bool is_one_name = line.find_first_of(" :/\\") == std::string_view::npos;
  return is_one_name && (line.ends_with(".c") || line.ends_with(".cc") || line.ends_with(".cpp"));
}

// Sorts Ninja's output into progress, warnings and failures.
class Transcript {
 public:
  explicit Transcript(const std::vector<NinjaEdge>& edges) : edges_(edges) {}

  void read(std::string_view line) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with(kStatusMark)) {
      progress_.show(line.substr(kStatusMark.size()));
      in_failure_ = false;
    } else if (line.starts_with(kFailureMark)) {
      failures_.push_back({"cannot " + description_in(line), ""});
      in_failure_ = true;
    } else if (in_failure_ && !line.starts_with("ninja: build stopped")) {
      std::string& words = failures_.back().hint;
      words += fmt::format("{}{}", words.empty() ? "" : "\n", line);
    } else if (!in_failure_ && !is_source_name(line)) {
      remarks_.emplace_back(line);
    }
  }

  void finish(const ProcessResult& result) {
    progress_.clear();
    if (!failures_.empty()) throw Error(Fault::tool, failures_);
    if (!result.ok()) {
      throw Error(Fault::tool, fmt::format("ninja failed ({})", result.ending()),
                  result.err + join(remarks_, "\n"));
    }
    for (const std::string& remark : remarks_) log::info(remark);
  }

 private:
  std::string description_in(std::string_view failure) const {
    for (const NinjaEdge& edge : edges_) {
      if (failure.find(edge.output) != std::string_view::npos) return edge.description;
    }
    return "build " + std::string(failure.substr(kFailureMark.size()));
  }

  const std::vector<NinjaEdge>& edges_;
  Progress progress_;
  std::vector<Problem> failures_;
  Words remarks_;
  bool in_failure_ = false;
};

}  // namespace

void run_ninja(const NinjaRun& run) {
  write_file(run.folder / "build.ninja", manifest(run.edges));
  Transcript transcript(run.edges);
  Command ninja = {.arguments = {host_tool("ninja"), fmt::format("-j{}", run.jobs)},
                   .folder = run.folder,
                   .environment = run.environment,
                   .on_line = [&](std::string_view line) { transcript.read(line); }};
  (*ninja.environment)["NINJA_STATUS"] = std::string(kStatusMark) + "[%f/%t] ";
  if (log::is_verbose()) ninja.arguments.emplace_back("-v");
  transcript.finish(run_process(ninja));
}

std::set<std::string> finished_outputs(const fs::path& folder) {
  std::set<std::string> outputs;
  if (!fs::exists(folder / ".ninja_log")) return outputs;
  std::istringstream log(read_file(folder / ".ninja_log"));
  for (std::string line; std::getline(log, line);) {
    // start, end, file time, output, hash of the command
    std::istringstream fields(line);
    std::string field;
    int count = 0;
    while (count < 4 && std::getline(fields, field, '\t')) ++count;
    if (count == 4) outputs.insert(field);
  }
  return outputs;
}

}  // namespace forge::builder
