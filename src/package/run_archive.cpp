#include "package/run_archive.h"

#include <fmt/core.h>

#include <bit>

#include "builder/audit/bytes.h"
#include "builder/runner/runner.h"
#include "package/c_api.h"
#include "package/library.h"
#include "support/error.h"
#include "support/scratch.h"

// templates/harness.c.mustache describes the two files that pass between forge and the harness.
namespace forge::package {
namespace {

// The harness's exit status for a failure that the library reported. No emulator or loader uses it.
constexpr int kLibraryFailed = 10;
constexpr int kFieldBytes = sizeof(int64_t);

std::vector<builder::SourceFile> harness_sources(const std::string& name) {
  TemplateData data = api_data(name);
  data.text["max_rank"] = std::to_string(rt::kMaxRank);
  data.text["library_failed"] = std::to_string(kLibraryFailed);
  return {{"harness.c", render("harness.c", data)}, {name + ".h", generic_header(name)}};
}

std::string encode_inputs(const std::vector<Array>& inputs) {
  std::string file;
  for (const Array& input : inputs) {
    std::vector<int64_t> fields = {static_cast<int64_t>(input.dtype()), input.shape().rank,
                                   std::ssize(input.bytes())};
    fields.insert(fields.end(), input.shape().begin(), input.shape().end());
    file.append(reinterpret_cast<const char*>(fields.data()), fields.size() * kFieldBytes);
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

}  // namespace

RunResult run_archive(const compiler::CompiledModel& model, const RunRequest& request) {
  const builder::Workspace workspace =
      builder::open_workspace(request.config_folders, request.jobs);
  const builder::Profile profile = workspace.settings.profile(request.target);
  const builder::Runner runner = builder::find_runner(profile);
  const Library library = build_libraries(workspace, {profile}, request.name, model).front();
  const fs::path harness = builder::build_executable(
      workspace, profile, harness_sources(request.name), library.archive.path);

  const ScratchFolder scratch;
  const fs::path inputs = scratch.path() / "inputs";
  const fs::path results = scratch.path() / "results";
  write_file(inputs, encode_inputs(request.inputs));
  const ProcessResult process =
      runner.run(harness, {inputs.string(), results.string(), std::to_string(request.threads),
                           std::to_string(request.timed_runs)});
  if (process.status == kLibraryFailed) throw Error(Fault::model, process.err);
  if (!process.ok()) {
    throw Error(Fault::tool,
                fmt::format("the library for {}, run {}, ended with {}\n{}", profile.name,
                            runner.description, process.ending(), process.err),
                "-v prints the command");
  }

  RunResult result;
  result.runner = runner.description;
  result.emulated = runner.is_emulator();
  decode_results(read_file(results), model.outputs.size(), result);
  return result;
}

}  // namespace forge::package
