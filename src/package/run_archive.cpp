#include "package/run_archive.h"

#include <fmt/format.h>

#include <bit>

#include "builder/audit/bytes.h"
#include "builder/runner/link.h"
#include "package/c_api.h"
#include "package/library.h"
#include "support/error.h"
#include "support/hash.h"

// templates/harness.c.mustache describes the two files that pass between forge and the harness.
namespace forge::package {
namespace {

// The harness's exit statuses for a failure. No emulator, loader or shell uses them.
constexpr int kLibraryFailed = 10;
constexpr int kHarnessFailed = 11;
constexpr int kFieldBytes = sizeof(int64_t);

std::vector<builder::SourceFile> harness_sources(const std::string& name,
                                                 const compiler::CompiledModel& model) {
  TemplateData data = api_data(name);
  data.text["max_rank"] = std::to_string(rt::kMaxRank);
  data.text["library_failed"] = std::to_string(kLibraryFailed);
  data.text["harness_failed"] = std::to_string(kHarnessFailed);
  return {{"harness.c", render("harness.c", data)}, {name + ".h", generic_header(name, model)}};
}

void append_fields(std::string& file, const std::vector<int64_t>& fields) {
  file.append(reinterpret_cast<const char*>(fields.data()), fields.size() * kFieldBytes);
}

std::string encode_inputs(const compiler::CompiledModel& model, const RunRequest& request) {
  std::string file;
  append_fields(file, {request.threads, request.timed_runs, static_cast<int64_t>(request.seed)});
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
  for (const Array& input : request.inputs) {
    std::vector<int64_t> fields = {static_cast<int64_t>(input.dtype()), input.shape().rank,
                                   std::ssize(input.bytes())};
    fields.insert(fields.end(), input.shape().begin(), input.shape().end());
    append_fields(file, fields);
    file += input.bytes();
  }
  return file;
}

void decode_results(std::string_view file, size_t output_count, RunResult& result) {
  builder::Bytes rest(file);
  const auto take_field = [&] {
    const uint64_t field = rest.u64(0);
    rest = rest.from(kFieldBytes);
    return field;
  };
  while (result.outputs.size() < output_count) {
    const auto dtype = static_cast<DType>(take_field());
    const uint64_t rank = take_field();
    const uint64_t bytes = take_field();
    Shape shape;
    for (uint64_t axis = 0; axis < rank; ++axis) shape.push(static_cast<Dim>(take_field()));
    result.outputs.emplace_back(dtype, shape, std::string(rest.text(0, bytes)));
    rest = rest.from(bytes);
  }
  while (rest.size() > 0) result.run_ms.push_back(std::bit_cast<double>(take_field()));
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
  const builder::Runner runner = builder::find_runner(profile, request.runner);
  const Library library =
      build_libraries(workspace, {profile}, request.name, model, sha256(model.program)).front();
  const builder::Executable harness = builder::link_for_runner(
      workspace, profile, runner, harness_sources(request.name, model), library.archive.path);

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
  decode_results(results, model.models.at(request.model).outputs.size(), result);
  return result;
}

}  // namespace forge::package
