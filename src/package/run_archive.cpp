#include "package/run_archive.h"

#include <fmt/format.h>

#include <bit>
#include <map>

#include "builder/audit/bytes.h"
#include "builder/runner/link.h"
#include "package/c_api.h"
#include "package/library.h"
#include "runtime/platform/cpu_features.h"
#include "support/error.h"
#include "support/hash.h"

// templates/harness.c.mustache describes the two files that pass between forge and the harness.
namespace forge::package {
namespace {

// The harness's exit statuses for a failure. No emulator, loader or shell uses them.
constexpr int kLibraryFailed = 10;
constexpr int kHarnessFailed = 11;
constexpr int kFieldBytes = sizeof(int64_t);

std::vector<builder::SourceFile> harness_sources(const Library& library,
                                                 const compiler::CompiledModel& model,
                                                 const RunRequest& request) {
  const std::string& name = library.name;
  TemplateData data = api_data(name);
  data.sections["reports_cpu_features"].resize(library.archive.reports_cpu_features ? 1 : 0);
  data.text["max_rank"] = std::to_string(rt::kMaxRank);
  data.text["library_failed"] = std::to_string(kLibraryFailed);
  data.text["harness_failed"] = std::to_string(kHarnessFailed);
  if (request.last_timed_step) {
    data.sections["times_steps"].emplace_back().text = {
        {"step_record_bytes", std::to_string(sizeof(rt::StepRecord))},
        {"last_step_offset", std::to_string(*request.last_timed_step)}};
  }
  return {{"harness.c", render("harness.c", data)}, {name + ".h", generic_header(name, model)}};
}

void append_fields(std::string& file, const std::vector<int64_t>& fields) {
  file.append(reinterpret_cast<const char*>(fields.data()), fields.size() * kFieldBytes);
}

void append_tensors(std::string& file, const std::vector<Array>& tensors) {
  for (const Array& tensor : tensors) {
    std::vector<int64_t> fields = {static_cast<int64_t>(tensor.dtype()), tensor.shape().rank,
                                   std::ssize(tensor.bytes())};
    fields.insert(fields.end(), tensor.shape().begin(), tensor.shape().end());
    append_fields(file, fields);
    file += tensor.bytes();
  }
}

std::string encode_inputs(const compiler::CompiledModel& model, const RunRequest& request) {
  std::string file;
  append_fields(file, {request.threads, request.timed_runs, 1 + std::ssize(request.later_inputs),
                       static_cast<int64_t>(request.seed)});
  const std::string_view update = request.update;
  const bool is_graph = model.takes_graphdefs && !update.empty() &&
                        !update.starts_with({rt::kProgramMagic, sizeof rt::kProgramMagic});
  std::string_view program = is_graph ? "" : update;
  if (update.empty()) program = model.external_program;
  for (const std::string_view bytes :
       {std::string_view(model.models.at(request.model).name), program, is_graph ? update : ""}) {
    append_fields(file, {std::ssize(bytes)});
    file += bytes;
  }
  append_tensors(file, request.inputs);
  for (const std::vector<Array>& inputs : request.later_inputs) append_tensors(file, inputs);
  return file;
}

class ResultsReader {
 public:
  explicit ResultsReader(std::string_view file) : rest_(file) {}

  bool is_done() const { return rest_.size() == 0; }

  uint64_t field() {
    const uint64_t value = rest_.u64(0);
    rest_ = rest_.from(kFieldBytes);
    return value;
  }

  std::vector<Array> tensors(size_t count) {
    std::vector<Array> all;
    while (all.size() < count) {
      const auto dtype = static_cast<DType>(field());
      const uint64_t rank = field();
      const uint64_t bytes = field();
      Shape shape;
      for (uint64_t axis = 0; axis < rank; ++axis) shape.push(static_cast<Dim>(field()));
      all.emplace_back(dtype, shape, std::string(rest_.text(0, bytes)));
      rest_ = rest_.from(bytes);
    }
    return all;
  }

  double milliseconds() { return std::bit_cast<double>(field()); }

  // Reads one run's steps, and keeps those that are the fastest so far.
  void merge_steps_into(std::map<uint32_t, StepSample>& best) {
    for (uint64_t offset = field(); offset != 0; offset = field()) {
      const StepSample sample = {static_cast<int>(field()), milliseconds()};
      StepSample& kept = best.try_emplace(static_cast<uint32_t>(offset), sample).first->second;
      if (sample.milliseconds < kept.milliseconds) kept = sample;
    }
  }

 private:
  builder::Bytes rest_;
};

// The newest of the library's paths that a processor with these features allows.
std::string path_taken(const Words& held, rt::CpuFeatures cpu) {
  using enum rt::CpuFeatures;
  const std::map<std::string, rt::CpuFeatures> needs = {
      {"base", none}, {"avx2", avx2},       {"avx512", avx512}, {"avx512_vnni", avx512_vnni},
      {"fp16", fp16}, {"dotprod", dotprod}, {"i8mm", i8mm}};
  std::string taken;
  for (const std::string& path : held) {
    if (has_all(cpu, needs.at(path))) taken = path;
  }
  return taken;
}

std::string hint_for(const ProcessResult& process, const builder::Profile& profile) {
  constexpr int kIllegalInstruction = 4;
  constexpr int kShellsSignalBase = 128;
  if (process.status == kHarnessFailed) {
    return "it could not read its inputs or write its results; is the memory or the disk full?";
  }
  if (process.signal == kIllegalInstruction ||
      process.status == kShellsSignalBase + kIllegalInstruction) {
    return fmt::format(
        "the processor lacks an instruction that {} has; choose another --cpu or --runner",
        profile.cpu);
  }
  return "-v prints the command";
}

}  // namespace

RunResult run_archive(const builder::Workspace& workspace, const builder::Profile& profile,
                      const compiler::CompiledModel& model, const RunRequest& request) {
  const builder::Runner runner =
      request.path.empty()
          ? builder::find_runner(profile, request.runner)
          : builder::find_runner_for_path(profile, request.path, request.runner).value();
  const Instrumentation instrumentation =
      request.last_timed_step ? Instrumentation::step_observer : Instrumentation::none;
  const Library library = build_libraries(workspace, {profile}, request.name, model,
                                          sha256(model.program), request.code, instrumentation)
                              .front();
  const builder::Executable harness =
      builder::link_for_runner(workspace, library.profile, runner,
                               harness_sources(library, model, request), library.archive.path);

  const auto [process, results] =
      builder::launch(runner, harness, encode_inputs(model, request), workspace.home);
  if (process.status == kLibraryFailed) throw Error(Fault::model, results);
  if (!process.ok()) {
    throw Error(Fault::tool,
                fmt::format("the library for {}, run {}, ended with {}\n{}", profile.name,
                            runner.description, process.ending(), process.err),
                hint_for(process, profile));
  }

  RunResult result;
  result.runner = runner.description;
  result.runner_name = runner.name;
  result.emulated = runner.emulated;
  result.archive_sha256 = library.sha256;
  ResultsReader reader(results);
  if (library.archive.reports_cpu_features) {
    result.held_paths = library.archive.paths;
    result.path = path_taken(result.held_paths, static_cast<rt::CpuFeatures>(reader.field()));
  }
  const size_t output_count = model.models.at(request.model).outputs.size();
  result.outputs = reader.tensors(output_count);
  while (result.later_outputs.size() < request.later_inputs.size()) {
    result.later_outputs.push_back(reader.tensors(output_count));
  }
  while (!reader.is_done()) {
    result.run_ms.push_back(reader.milliseconds());
    if (request.last_timed_step) reader.merge_steps_into(result.steps);
  }
  return result;
}

}  // namespace forge::package
