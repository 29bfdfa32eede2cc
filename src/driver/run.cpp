#include "driver/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "driver/compile_library.h"
#include "driver/custom_ops.h"
#include "driver/feeds.h"
#include "driver/half_precision.h"
#include "verify/stream.h"

namespace forge::driver {
namespace {

std::vector<compiler::Port> with_layouts_of(const std::vector<Array>& arrays,
                                            std::vector<compiler::Port> ports) {
  for (size_t i = 0; i < ports.size(); ++i) {
    ports[i].dtype = arrays[i].dtype();
    ports[i].shape = arrays[i].shape();
  }
  return ports;
}

void stack_outputs(package::RunResult& result, const std::vector<compiler::Port>& ports) {
  std::vector<std::vector<Array>> runs = std::exchange(result.later_outputs, {});
  runs.insert(runs.begin(), result.outputs);
  for (size_t i = 0; i < ports.size(); ++i) {
    const std::optional<Array> stacked = verify::stack_runs(runs, i);
    if (!stacked) {
      throw Error(Fault::usage,
                  fmt::format("cannot stack the runs of output {}", describe(ports[i])),
                  "a stream's outputs are numbers of one shape in all runs; choose with --output");
    }
    result.outputs[i] = *stacked;
  }
}

}  // namespace

Execution execution_of(const RunRequest& request) {
  const Words& targets = request.build.targets;
  if (targets.size() > 1) {
    throw Error(Fault::usage, "this command takes one --target", "run it once for each");
  }
  return {.target = targets.empty() ? kInProcess : targets[0],
          .threads = request.threads,
          .update = request.update,
          .oversubscribes = false};
}

FedModel compile_and_feed(const RunRequest& request, verify::Unfed unfed) {
  const DataFiles files = read_feeds(request.feeds);
  load_custom_ops(request.build, request.library);
  LibrarySpec library = with_fed_inputs(request.library, files);
  library.models[0].streams_samples = request.is_stream;
  // An image file can feed more kinds of input than a library's set_image, which is not called.
  if (request.build.targets.empty() && std::ranges::any_of(files, &feed::DataFile::is_image))
    library.image_input = ImageInput::off;
  Compilation result = compile_library(library);
  const feed::Receiver receiver =
      receiver_of(request.library.models[0], result.compiled.default_model().inputs,
                  result.input_names[0], [&] { return result.metadata[0]; });
  const std::vector<verify::Feeds> runs =
      request.is_stream ? feed::streamed_values(files, receiver)
                        : std::vector<verify::Feeds>{feed::input_values(files, receiver)};
  FedModel model = {std::move(result.compiled), arrange_feeds(receiver, runs[0], unfed)};
  for (size_t run = 1; run < runs.size(); ++run)
    model.later_inputs.push_back(arrange_feeds(receiver, runs[run], unfed));
  return model;
}

RunReport run_fed(const RunRequest& request, const Execution& how, const FedModel& model) {
  package::RunResult result = execute(request.build, how, request.library, model.library, 0,
                                      model.inputs, model.later_inputs);
  log_half_fallback(model.library, result);
  const compiler::Interface& ports = model.library.default_model();
  if (request.is_stream) stack_outputs(result, ports.outputs);
  return {.target = how.target,
          .inputs = with_layouts_of(model.inputs, ports.inputs),
          .outputs = with_layouts_of(result.outputs, ports.outputs),
          .result = std::move(result)};
}

RunReport run(const RunRequest& request, uint64_t seed) {
  Execution how = execution_of(request);
  how.seed = seed;
  require_runner(request.build, how);
  return run_fed(request, how, compile_and_feed(request, verify::Unfed::refuse));
}

}  // namespace forge::driver
