#include "feed/input_values.h"

#include <fmt/format.h>

#include "feed/formats/npz.h"
#include "feed/shapes.h"
#include "feed/sound_input.h"
#include "feed/table.h"
#include "graph/tensor_name.h"
#include "inspect/figures.h"
#include "support/log.h"
#include "verify/conversion.h"
#include "verify/npy.h"
#include "verify/stream.h"
#include "verify/subject.h"

namespace forge::feed {
namespace {

using compiler::Port;
using Ports = std::vector<const Port*>;

constexpr Dim kMaxRuns = 1'000'000;

// Of one input, in its type.
struct FedValue {
  const Port* input;
  Array array;
  bool has_runs;  // on its first axis
};

Array as_string(const DataFile& file) {
  return {DType::string, {}, file.bytes};
}

std::string names_of(const Ports& ports) {
  Words names;
  for (const Port* port : ports) names.push_back(port->name);
  return join(names, ", ");
}

bool has_name(const Port& port, const std::string& name) {
  return is_same_tensor(port.name, name) || (!name.empty() && port.alias == name);
}

class Feeder {
 public:
  Feeder(const Receiver& model, bool is_stream) : model_(model), is_stream_(is_stream) {}

  // The files with no name come last, and serve the inputs that are left.
  std::vector<FedValue> feed(const std::vector<DataFile>& files) {
    for (const DataFile& file : files) {
      if (!file.input.empty()) add(file, named_input(file.input));
    }
    for (const DataFile& file : files) {
      if (file.input.empty()) add_unnamed(file);
    }
    return std::move(values_);
  }

 private:
  const Port& named_input(const std::string& typed) const {
    const auto known = model_.input_names.find(typed);
    const std::string& name = known == model_.input_names.end() ? typed : known->second;
    return model_.inputs[verify::find_port(model_.inputs, name, "input", "--feed")];
  }

  Ports unfed_inputs() const {
    Ports unfed;
    for (const Port& input : model_.inputs) {
      if (std::ranges::count(values_, &input, &FedValue::input) == 0) unfed.push_back(&input);
    }
    return unfed;
  }

  void add_unnamed(const DataFile& file) {
    const Ports unfed = unfed_inputs();
    const std::string name = file.path.string();
    if (unfed.empty()) {
      throw Error(Fault::usage, name + ": no input is left for this file",
                  "a command takes one file for each input");
    }
    if (unfed.size() == 1) return add(file, *unfed[0]);

    const size_t before = values_.size();
    if (file.format == DataFormat::npz) add_arrays_by_name(file, unfed);
    if (file.format == DataFormat::text && lower_case(file.path.extension().string()) != ".txt")
      add_columns_by_name(file, unfed);
    if (values_.size() > before) return;
    throw Error(
        Fault::usage,
        fmt::format("{}: the file may be for any of the inputs {}", name, names_of(unfed)),
        fmt::format("name one, as in --feed {}={}; a .npz file's keys or a CSV file's header may "
                    "name several",
                    unfed[0]->name, name));
  }

  void add_arrays_by_name(const DataFile& file, const Ports& inputs) {
    for (const auto& [key, bytes] : read_npz(file.path)) {
      for (const Port* input : inputs) {
        if (has_name(*input, key)) add_array(verify::parse_npy(bytes, file.path.string()), *input);
      }
    }
  }

  void add_columns_by_name(const DataFile& file, const Ports& inputs) {
    const Table table(file.bytes, file.path.string());
    for (const Port* input : inputs) {
      const auto column = table.find_column(std::string(without_output_zero(input->name)));
      if (column) add_table(table, column, *input, file.path.string());
    }
  }

  void add(const DataFile& file, const Port& input) {
    const std::string name = file.path.string();
    if (file.format == DataFormat::npy) return add_array(file.array, input);
    if (input.dtype == DType::string) return keep(input, as_string(file), false);
    if (file.format == DataFormat::npz) return add_array(array_in_npz(file, input), input);
    if (file.format == DataFormat::wav)
      return keep(input, fit_sound(decode_wav(file.bytes, name), input, is_stream_, name), true);
    if (file.is_image()) {
      const auto decode = file.format == DataFormat::jpeg ? decode_jpeg : decode_png;
      return keep(input, fit_image(decode(file.bytes, name), input, model_.image_settings, name),
                  false);
    }
    if (file.format == DataFormat::text) {
      const Table table(file.bytes, name);
      if (!table.header().empty())
        log::info(name +
                  ": the first row is a header, and the columns are fed in the file's order");
      return add_table(table, std::nullopt, input, name);
    }
    throw Error(Fault::usage,
                fmt::format("{}: unsupported format for input {}", name, describe(input)),
                "by its content, it is none of JPEG, PNG, WAV, CSV, text, .npy and .npz; convert "
                "it to one of them");
  }

  static Array array_in_npz(const DataFile& file, const Port& input) {
    const std::map<std::string, std::string> arrays = read_npz(file.path);
    for (const auto& [key, bytes] : arrays) {
      if (arrays.size() == 1 || key == file.input || has_name(input, key))
        return verify::parse_npy(bytes, file.path.string());
    }
    throw Error(Fault::usage,
                fmt::format("{}: none of its arrays is named '{}'; it has {}", file.path.string(),
                            input.name, inspect::printable(join(keys_of(arrays), ", "))),
                "pass the array to numpy.savez under the input's name, or save it alone");
  }

  void add_array(const Array& array, const Port& input) {
    keep(input, array, array.shape().rank > 0);
  }

  void add_table(const Table& table, std::optional<size_t> column, const Port& input,
                 const std::string& name) {
    // However they are written, the numbers for a quantized input are real ones.
    const Array numbers = table.numbers(column, !is_float(input.dtype) && !input.quantization);
    const bool is_scalar = numbers.count() == 1 && input.shape.value_or(Shape()).rank == 0;
    if (!is_stream_ || is_scalar) return keep(input, fit_table(numbers, input, name), false);
    const Array row = verify::run_of(numbers, 0).reshaped({1, numbers.shape()[1]});
    const Shape shape = stacked(numbers.shape()[0], fit_table(row, input, name).shape());
    keep(input, numbers.reshaped(shape), true);
  }

  void keep(const Port& input, const Array& array, bool may_have_runs) {
    values_.push_back({&input, verify::converted_for(input, array), is_stream_ && may_have_runs});
  }

  const Receiver& model_;
  bool is_stream_;
  std::vector<FedValue> values_;
};

Dim count_runs(const std::vector<FedValue>& values) {
  const auto first = std::ranges::find_if(values, &FedValue::has_runs);
  if (first == values.end()) {
    throw Error(Fault::usage, "--stream, but no feed has an axis of runs",
                "feed an array with the runs on its first axis, a table or a sound");
  }
  const Dim runs = first->array.shape()[0];
  for (const auto& [input, array, has_runs] : values) {
    if (!has_runs || array.shape()[0] == runs) continue;
    throw Error(Fault::usage,
                fmt::format("input '{}' is fed {} runs, but '{}' is fed {}", first->input->name,
                            runs, input->name, array.shape()[0]),
                "with --stream, each array's first axis is the runs; --set fixes an input instead");
  }
  if (runs > 0 && runs <= kMaxRuns) return runs;
  throw Error(Fault::usage,
              fmt::format("input '{}' is fed {} runs, and a stream has 1 to 1,000,000",
                          first->input->name, runs));
}

verify::Feeds values_in_run(const std::vector<FedValue>& values, Dim run) {
  verify::Feeds feeds;
  for (const auto& [input, array, has_runs] : values) {
    feeds.emplace_back(input->name,
                       with_batch_axis(has_runs ? verify::run_of(array, run) : array, *input));
  }
  return feeds;
}

}  // namespace

verify::Feeds input_values(const std::vector<DataFile>& files, const Receiver& model) {
  return values_in_run(Feeder(model, false).feed(files), 0);
}

std::vector<verify::Feeds> streamed_values(const std::vector<DataFile>& files,
                                           const Receiver& model) {
  const std::vector<FedValue> values = Feeder(model, true).feed(files);
  std::vector<verify::Feeds> runs(count_runs(values));
  for (size_t run = 0; run < runs.size(); ++run)
    runs[run] = values_in_run(values, static_cast<Dim>(run));
  return runs;
}

}  // namespace forge::feed
