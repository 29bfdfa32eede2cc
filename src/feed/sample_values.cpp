#include "feed/sample_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "feed/sample_files.h"
#include "support/log.h"
#include "support/quiet_log.h"
#include "support/text.h"
#include "verify/subject.h"

namespace forge::feed {
namespace {

constexpr size_t kMaxSamples = 1024;
// Large inputs are read from fewer files, down to this many.
constexpr size_t kMinKeptFiles = 32;
constexpr size_t kMaxSampleBytes = size_t{256} << 20;
constexpr const char* kGapHint = "leave that sample out, or fill its gaps as the app will";

// The files that were given under one name, or under none.
struct SampleGroup {
  std::string input;
  std::string title;  // the first source
  std::vector<fs::path> files = {};
  bool is_folder = false;
};

struct Sample {
  verify::Feeds feeds;
  std::string place;  // for messages
  bool follows_in_file = false;
};

// Those with no name come last, and serve the inputs that are left.
std::vector<SampleGroup> group_sources(const std::vector<SampleSource>& sources) {
  std::vector<SampleGroup> groups;
  for (const auto& [input, path] : sources) {
    auto group = std::ranges::find(groups, input, &SampleGroup::input);
    if (group == groups.end()) group = groups.insert(group, {input, path.string()});
    const auto [samples, others] = sample_files(path);
    append(group->files, samples);
    group->is_folder = group->files.size() > 1;
    if (others.empty()) continue;
    log::info(fmt::format("--calibrate ignores {}{}, of another kind than the samples",
                          others[0].string(),
                          others.size() > 1 ? fmt::format(" and {} more", others.size() - 1) : ""));
  }
  std::ranges::stable_partition(groups, [](const auto& group) { return !group.input.empty(); });
  return groups;
}

template <class Item>
void keep_evenly(std::vector<Item>& items, size_t count) {
  if (items.size() <= count) return;
  std::vector<Item> kept(count);
  for (size_t i = 0; i < count; ++i) kept[i] = std::move(items[i * items.size() / count]);
  items = std::move(kept);
}

// The messages of --feed, for the flag that was typed. Each names the file.
[[noreturn]] void refuse_sample(const Error& error, const std::string& file) {
  std::vector<Problem> problems = error.problems();
  for (auto& [message, hint] : problems) {
    for (std::string* text : {&message, &hint}) {
      *text = replace_all(*text, "--feed", "--calibrate");
      *text = replace_all(*text, "write nan for a missing value", kGapHint);
      *text = replace_all(*text, "with --stream, each array's first axis is the runs",
                          "each array's first axis is the samples");
    }
    if (message.find(file) == std::string::npos) message.insert(0, file + ": ");
  }
  throw Error(error.fault(), std::move(problems));
}

void require_finite(const Array& array, const std::string& input, const std::string& place) {
  if (!is_float(array.dtype())) return;
  const auto is_finite = [](float value) { return std::isfinite(value); };
  if (array.dtype() == DType::f32 && std::ranges::all_of(array.elements<float>(), is_finite))
    return;
  for (Dim i = 0; i < array.count(); ++i) {
    if (std::isfinite(array.number(i))) continue;
    throw Error(Fault::usage,
                fmt::format("{}: input '{}' gets {} at element {}", place, input,
                            std::isnan(array.number(i)) ? "NaN" : "an infinity", i),
                kGapHint);
  }
}

class SampleReader {
 public:
  explicit SampleReader(Receiver model) : model_(std::move(model)) {}

  // Only the first file's notes are shown.
  std::vector<Sample> read(const SampleGroup& group) const {
    std::vector<Sample> samples;
    std::optional<log::Quiet> quiet;
    for (const fs::path& file : group.files) {
      append(samples, read_file(group, file));
      if (!quiet) quiet.emplace();
    }
    return samples;
  }

  std::vector<Sample> read_file(const SampleGroup& group, const fs::path& path) const {
    std::vector<verify::Feeds> runs;
    try {
      const DataFile file = read_data_file(group.input, path);
      runs = group.is_folder ? read_either(file, &SampleReader::as_one, &SampleReader::as_several)
                             : read_either(file, &SampleReader::as_several, &SampleReader::as_one);
    } catch (const Error& error) {
      refuse_sample(error, path.string());
    }
    std::vector<Sample> samples;
    for (size_t i = 0; i < runs.size(); ++i) {
      const std::string row = runs.size() > 1 ? fmt::format(", sample {}", i) : "";
      samples.push_back({std::move(runs[i]), path.string() + row, i > 0});
    }
    return samples;
  }

  void drop_inputs(const verify::Feeds& fed) {
    for (const auto& feed : fed)
      std::erase_if(model_.inputs, [&](const auto& port) { return port.name == feed.first; });
  }

  const std::vector<compiler::Port>& inputs_left() const { return model_.inputs; }

 private:
  using Reading = std::vector<verify::Feeds> (SampleReader::*)(const DataFile&) const;

  // If neither fits, the error is that of the first.
  std::vector<verify::Feeds> read_either(const DataFile& file, Reading first,
                                         Reading second) const {
    if (file.is_image()) return as_one(file);
    try {
      return (this->*first)(file);
    } catch (const Error& error) {
      try {
        return (this->*second)(file);
      } catch (const Error&) {
        throw Error(error.fault(), error.problems());
      }
    }
  }

  std::vector<verify::Feeds> as_one(const DataFile& file) const {
    return {fitted(input_values({file}, model_))};
  }

  std::vector<verify::Feeds> as_several(const DataFile& file) const {
    std::vector<verify::Feeds> runs = streamed_values({file}, model_);
    for (verify::Feeds& feeds : runs) feeds = fitted(std::move(feeds));
    return runs;
  }

  verify::Feeds fitted(verify::Feeds feeds) const {
    for (auto& [name, array] : feeds) {
      const auto port = std::ranges::find(model_.inputs, name, &compiler::Port::name);
      array = verify::arrange_inputs({*port}, {{name, name}}, {{name, array}},
                                     verify::Unfed::refuse)[0];
    }
    return feeds;
  }

  Receiver model_;
};

// Folders that pair up file by file need not be read whole.
void thin_out_files(std::vector<SampleGroup>& groups, const Receiver& model) {
  const size_t count = groups[0].files.size();
  const auto pairs_up = [&](const SampleGroup& group) { return group.files.size() == count; };
  if (count <= kMinKeptFiles || !std::ranges::all_of(groups, pairs_up)) return;
  const log::Quiet quiet;
  size_t bytes = 1;
  for (const Sample& sample : SampleReader(model).read_file(groups[0], groups[0].files[0])) {
    for (const auto& [name, array] : sample.feeds) bytes += array.bytes().size();
  }
  const size_t kept = std::clamp(kMaxSampleBytes / bytes, kMinKeptFiles, kMaxSamples);
  for (SampleGroup& group : groups) keep_evenly(group.files, kept);
}

// One sample serves all of the other's.
void pair_up(std::vector<Sample>& samples, const std::string& title, std::vector<Sample> more,
             const std::string& more_title) {
  if (samples.size() != more.size() && samples.size() != 1 && more.size() != 1) {
    throw Error(Fault::usage,
                fmt::format("--calibrate: {} has {} samples, but {} has {}", title, samples.size(),
                            more_title, more.size()),
                "give each input as many, in the same order");
  }
  if (samples.size() < more.size()) samples.swap(more);
  for (size_t i = 0; i < samples.size(); ++i) append(samples[i].feeds, more[i % more.size()].feeds);
}

std::vector<Sample> read_groups(const std::vector<SampleGroup>& groups, const Receiver& model) {
  SampleReader reader(model);
  std::vector<Sample> samples(1);
  std::string title;
  for (const SampleGroup& group : groups) {
    std::vector<Sample> more = reader.read(group);
    reader.drop_inputs(more[0].feeds);
    for (const Sample& sample : more) {
      for (const auto& [name, array] : sample.feeds) require_finite(array, name, sample.place);
    }
    if (samples.size() == 1) title = group.title;
    pair_up(samples, title, std::move(more), group.title);
  }
  std::vector<Problem> problems;
  for (const compiler::Port& port : reader.inputs_left()) {
    problems.push_back(
        {fmt::format("--calibrate has no samples for input '{}'", port.name),
         fmt::format("add --calibrate {0}=PATH, or fix it with --set {0}=VALUE", port.name)});
  }
  if (!problems.empty()) throw Error(Fault::usage, std::move(problems));
  return samples;
}

std::vector<Array> in_input_order(const Sample& sample, const Receiver& model) {
  std::vector<Array> inputs;
  for (const compiler::Port& port : model.inputs) {
    const auto feed = std::ranges::find(sample.feeds, port.name, &verify::Feeds::value_type::first);
    if (feed == sample.feeds.end()) {
      throw Error(Fault::usage,
                  fmt::format("{}: it has no value for input '{}'", sample.place, port.name),
                  "give every sample the same arrays or columns");
    }
    inputs.push_back(feed->second);
  }
  return inputs;
}

}  // namespace

verify::Samples sample_values(const std::vector<SampleSource>& sources, const Receiver& model,
                              bool has_state) {
  std::vector<SampleGroup> groups = group_sources(sources);
  if (!groups.empty() && !has_state) thin_out_files(groups, model);
  std::vector<Sample> samples = read_groups(groups, model);
  const bool has_streams = std::ranges::any_of(samples, &Sample::follows_in_file);
  if (!has_state) keep_evenly(samples, kMaxSamples);

  verify::Samples sessions;
  for (const Sample& sample : samples) {
    const bool continues = has_state && (sample.follows_in_file || !has_streams);
    if (sessions.empty() || !continues) sessions.emplace_back();
    sessions.back().push_back(in_input_order(sample, model));
  }
  return sessions;
}

}  // namespace forge::feed
