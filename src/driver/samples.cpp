#include "driver/samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "compiler/analysis/caches.h"
#include "driver/feeds.h"
#include "driver/image_input.h"
#include "feed/sample_values.h"
#include "graph/sizes.h"
#include "support/quiet_log.h"
#include "support/text.h"
#include "verify/subject.h"

namespace forge::driver {
namespace {

constexpr size_t kMaxStreamedRuns = 1000;
constexpr size_t kRunsWithState = 8;
constexpr size_t kMaxMeasuredSamples = 32;

// A state starts from zeros, so the first run says nothing of the weights that multiply it.
verify::SampleRuns repeated_for_state(const Graph& graph, const std::vector<Array>& inputs) {
  if (graph.variables.empty()) return {inputs};
  verify::SampleRuns runs(kRunsWithState, inputs);
  try {
    verify::run_samples(graph, {runs});
  } catch (const Error&) {
    runs.resize(1);  // such as a mask, which must grow with its cache
  }
  return runs;
}

std::vector<FeedFile> own_files(std::vector<FeedFile> files, const Graph& graph,
                                const std::vector<compiler::Port>& library_inputs) {
  std::erase_if(files, [&](const FeedFile& file) {
    return !verify::has_port(compiler::input_ports(graph), file.input) &&
           verify::has_port(library_inputs, file.input);
  });
  return files;
}

feed::Receiver receiver_of(const Graph& graph, const ModelSpec& model,
                           const InputNames& input_names) {
  return driver::receiver_of(model, compiler::input_ports(graph), input_names,
                             [&graph] { return graph.metadata; });
}

bool is_fed(const std::string& input, const verify::Feeds& feeds) {
  return std::ranges::count(feeds, input, &verify::Feeds::value_type::first) > 0;
}

// A decoder's first run. Seeded caches would not fit its seeded mask.
verify::Feeds with_empty_caches(const Graph& graph, verify::Feeds feeds) {
  for (const auto& [input, shape] : compiler::empty_caches(graph)) {
    const std::string& name = graph.input_names[input];
    if (is_fed(name, feeds)) continue;
    feeds.emplace_back(name, Array(graph[graph.main.params[input]].dtype, shape, std::string()));
  }
  return feeds;
}

// Seeded integers are 0 or 1. A language model makes nonsense of such text under such a mask, and
// magnifies any error tenfold. So its tokens span the vocabulary, and its other integers are 1.
std::vector<Array> with_plausible_text(const Graph& graph, const verify::Feeds& feeds,
                                       std::vector<Array> inputs) {
  if (!compiler::has_growing_cache(graph)) return inputs;
  std::mt19937 random;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!is_index(inputs[i].dtype()) || is_fed(graph.input_names[i], feeds)) continue;
    const std::optional<Dim> size = compiler::vocabulary_size(graph, graph.main.params[i]);
    std::vector<int64_t> elements(inputs[i].count(), 1);
    if (size) std::ranges::generate(elements, [&] { return static_cast<Dim>(random()) % *size; });
    inputs[i] = index_array(inputs[i].dtype(), inputs[i].shape(), elements);
  }
  return inputs;
}

// None unless the input takes photos whose pixels are scaled.
std::optional<float> largest_scaled_pixel(const compiler::Port& input,
                                          const feed::Receiver& model) {
  if (input.dtype != DType::f32 || !takes_images(input)) return std::nullopt;
  const log::Quiet quiet;
  const rt::ImageRecord record = model.image_settings(input);
  float largest = 0;
  for (int k = 0; k < 3; ++k) {
    if (record.scale[k] == 1) return std::nullopt;
    for (const float pixel : {0.F, 255.F})
      largest = std::max(largest, std::fabs((pixel - record.mean[k]) * record.scale[k]));
  }
  return largest;
}

// An array is fed as it is. The ranges of raw pixels would leave a photo only a few steps, and the
// samples that are held out would not show it.
void refuse_raw_pixels(const verify::Samples& samples, const feed::Receiver& model) {
  constexpr float kMargin = 4;
  for (size_t i = 0; i < model.inputs.size(); ++i) {
    const std::optional<float> limit = largest_scaled_pixel(model.inputs[i], model);
    if (!limit) continue;
    float reach = 0;
    for (const verify::SampleRuns& runs : samples) {
      for (const std::vector<Array>& inputs : runs) {
        for (const float value : inputs[i].elements<float>())
          reach = std::max(reach, std::fabs(value));
      }
    }
    if (reach <= kMargin * *limit) continue;
    throw Error(Fault::usage,
                fmt::format("--calibrate: the samples of input '{}' reach {:.4g}, but its photos "
                            "are scaled to at most {:.4g}",
                            model.inputs[i].name, reach, *limit),
                "an array is fed as it is, so apply the mean and the scale before saving it, or "
                "pass JPEG or PNG files");
  }
}

// So that any part of them spans the classes. std::shuffle differs between C++ libraries.
void shuffle(verify::Samples& samples) {
  std::mt19937 random;
  for (size_t count = samples.size(); count > 1; --count)
    std::swap(samples[count - 1], samples[random() % count]);
}

}  // namespace

std::vector<compiler::Port> inputs_of(const std::vector<compiler::Part>& parts) {
  std::vector<compiler::Port> inputs;
  for (const compiler::Part& part : parts) append(inputs, compiler::input_ports(part.graph));
  return inputs;
}

verify::Samples calibration_samples(const Graph& graph, const ModelSpec& model,
                                    const InputNames& input_names,
                                    const std::vector<compiler::Port>& library_inputs) {
  std::vector<feed::SampleSource> sources;
  for (const auto& [input, path] : own_files(model.calibration, graph, library_inputs))
    sources.push_back({input, path});
  const feed::Receiver receiver = receiver_of(graph, model, input_names);
  verify::Samples samples =
      feed::sample_values(sources, receiver, /*has_state=*/!graph.variables.empty());
  refuse_raw_pixels(samples, receiver);
  shuffle(samples);
  return samples;
}

verify::Samples measuring_samples(const Graph& graph, const ModelSpec& model,
                                  const InputNames& input_names,
                                  const std::vector<compiler::Port>& library_inputs) {
  if (!model.calibration.empty()) {
    verify::Samples all = calibration_samples(graph, model, input_names, library_inputs);
    return verify::take_runs(all, graph.variables.empty() ? kMaxMeasuredSamples : kMaxStreamedRuns);
  }
  const DataFiles files = read_feeds(own_files(model.samples, graph, library_inputs));
  const feed::Receiver receiver = receiver_of(graph, model, input_names);
  const auto arranged = [&](const verify::Feeds& feeds) {
    return with_plausible_text(
        graph, feeds,
        arrange_feeds(receiver, with_empty_caches(graph, feeds), verify::Unfed::seed));
  };
  if (!model.streams_samples)
    return {repeated_for_state(graph, arranged(feed::input_values(files, receiver)))};
  const std::vector<verify::Feeds> stream = feed::streamed_values(files, receiver);
  verify::SampleRuns runs(std::min(stream.size(), kMaxStreamedRuns));
  for (size_t run = 0; run < runs.size(); ++run) runs[run] = arranged(stream[run]);
  return {runs};
}

}  // namespace forge::driver
