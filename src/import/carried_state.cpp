#include "import/carried_state.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "graph/builder.h"
#include "graph/tensor_name.h"
#include "import/ports.h"
#include "runtime/params/variable_params.h"
#include "support/log.h"
#include "support/text.h"

namespace forge::importer {
namespace {

constexpr Dim kMaxStateElements = 250'000'000;
// Beyond this, the copy that ReadState makes would cost more than planning saves.
constexpr Dim kMaxElementsToCopy = 250'000;

bool is_choice_of(const InputChoice& choice, const StatePair& pair) {
  return choice.name == pair.input || choice.alias == pair.input;
}

[[noreturn]] void refuse_state(const StatePair& pair, const std::string& reason,
                               std::string hint = {}) {
  throw Error(Fault::usage, fmt::format("--state {}={}: {}", pair.input, pair.output, reason),
              std::move(hint));
}

// A size of 0 is that of a cache, which starts empty and grows.
Shape with_growing_sizes_as(Dim free, Shape shape) {
  std::replace(shape.dims, shape.dims + shape.rank, Dim{0}, free);
  return shape;
}

std::optional<Shape> shape_from_user(const Selection& selection, const StatePair& pair) {
  for (const InputChoice& choice : selection.inputs) {
    if (is_choice_of(choice, pair) && choice.shape) return choice.shape;
  }
  return std::nullopt;
}

Shape first_shape(const StatePair& pair, const std::optional<Shape>& declared) {
  const std::string hint = fmt::format(
      "pass --input {}=SHAPE, with 0 for the size of a cache that starts empty and grows",
      pair.input);
  if (!declared || std::ranges::count_if(*declared, std::not_fn(rt::is_known)) > 1) {
    refuse_state(pair, "the shape of its zeros is unknown: " + to_string(declared), hint);
  }
  Shape shape = *declared;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (!rt::is_known(shape[axis])) shape[axis] = 1;
  }
  if (shape.count() > kMaxStateElements) {
    refuse_state(pair, to_string(shape) + " is too large for a state", hint);
  }
  if (!declared->is_known()) {
    log::info(fmt::format("state '{0}' has the shape {1}; --input {0}=SHAPE gives it another",
                          pair.input, to_string(shape)));
  }
  return shape;
}

std::optional<Quantization> quantization_of(const std::map<std::string, Quantization>& ports,
                                            const std::string& name) {
  return ports.contains(name) ? std::optional(ports.at(name)) : std::nullopt;
}

Array zeros_of(DType dtype, const Shape& shape, const std::optional<Quantization>& quantization) {
  const Array zero = Array::scalar(dtype, quantization ? quantization->zero_point() : 0);
  std::string bytes;
  for (Dim i = 0; i < shape.count(); ++i) bytes += zero.bytes();
  return {dtype, shape, std::move(bytes)};
}

// A converter gives the two ends of a state scales of their own.
ValueId requantized(GraphBuilder& out, ValueId x, const Quantization& from,
                    const Quantization& to) {
  const DType type = out.dtype(x);
  const double span = std::exp2(8 * rt::element_size(type));
  const double lowest = type == DType::u8 || type == DType::u16 ? 0 : -span / 2;
  const auto number = [&](double value) { return out.scalar(DType::f32, value); };
  x = out.emit(Op::Sub, {out.cast(x, DType::f32), number(from.zero_point())});
  x = out.emit(Op::Rint, {out.emit(Op::Mul, {x, number(double{from.scale()} / to.scale())})});
  x = out.emit(Op::Add, {x, number(to.zero_point())});
  return out.cast(out.emit(Op::ClipByValue, {x, number(lowest), number(lowest + span - 1)}), type);
}

// Of one pair.
class StateCarrier {
 public:
  StateCarrier(Graph& graph, const StatePair& pair, size_t input, size_t output)
      : graph_(graph),
        pair_(pair),
        param_(graph.main.params[input]),
        result_(graph.main.results[output]),
        read_as_(quantization_of(graph.input_quantization, graph.input_names[input])),
        written_as_(quantization_of(graph.output_quantization, graph.output_names[output])) {}

  void carry(const std::optional<Shape>& from_user) {
    check_types();
    const Shape shape = first_shape(pair_, from_user ? from_user : graph_[param_].shape);
    const DType type = graph_[param_].dtype;
    const rt::VariableParams variable = {static_cast<int32_t>(graph_.variables.size())};
    graph_.variables.push_back(graph_.add_constant(zeros_of(type, shape, read_as_)));

    const Origin origin = {pair_.input, "state"};
    Node read = {Op::ReadVariable, type, {}, {param_}, variable, origin, {}, {}};
    if (shape.count() > 0 && shape.count() <= kMaxElementsToCopy) {
      read.op = Op::ReadState;
      read.inputs = {graph_.variables.back()};
    }
    graph_.main.nodes.insert(graph_.main.nodes.begin(), read);
    GraphBuilder out(graph_, graph_.main.nodes, origin);
    if (graph_[result_].dtype == DType::invalid) {  // it is refused, and stays so
      out.emit_unsupported({result_}, {.problem = {}, .has_effect = true});
    } else {
      out.emit_node(Op::AssignVariable, type, {next_state(out, shape)}, {}, variable);
    }
  }

 private:
  void check_types() const {
    const DType read = graph_[param_].dtype;
    const DType written = graph_[result_].dtype;
    if (written != DType::invalid && written != read) {
      refuse_state(pair_, fmt::format("the input is {}, but the output is {}", rt::dtype_name(read),
                                      rt::dtype_name(written)));
    }
    if (read == DType::string) refuse_state(pair_, "a state cannot hold strings");
    if ((read_as_ && read_as_->is_per_channel()) ||
        (written_as_ && written_as_->is_per_channel())) {
      refuse_state(pair_, "a state cannot be quantized per channel");
    }
  }

  // The run checks what the shapes do not show, so later passes can rely on the state's.
  ValueId next_state(GraphBuilder& out, const Shape& first) const {
    const Shape shape = with_growing_sizes_as(rt::kFreeDim, first);
    const std::optional<Shape>& written = graph_[result_].shape;
    if (written && !rt::may_equal(*written, shape)) {
      refuse_state(pair_,
                   fmt::format("the input is {}, but the output is {}", to_string(shape),
                               to_string(written)),
                   "`forge inspect` suggests the pairs that fit");
    }
    const Shape sizes = with_growing_sizes_as(-1, first);
    const ValueId next =
        out.emit(Op::EnsureShape, {result_, out.ints({sizes.begin(), sizes.end()})});
    const bool changes_scale = read_as_ && written_as_ && read_as_ != written_as_;
    return changes_scale ? requantized(out, next, *written_as_, *read_as_) : next;
  }

  Graph& graph_;
  const StatePair& pair_;
  ValueId param_;
  ValueId result_;
  std::optional<Quantization> read_as_;
  std::optional<Quantization> written_as_;
};

void remove_ports(const std::set<size_t>& places, Words& names, std::vector<ValueId>& values) {
  for (const size_t place : std::vector(places.rbegin(), places.rend())) {
    names.erase(names.begin() + static_cast<ptrdiff_t>(place));
    values.erase(values.begin() + static_cast<ptrdiff_t>(place));
  }
}

// Any tensor can become an input or an output, so such a pair would run, and mean nothing.
void refuse_if_reversed(const Graph& graph, const StatePair& pair, size_t input, size_t output) {
  if (contains(graph.output_names, graph.input_names[input]) &&
      contains(graph.input_names, graph.output_names[output])) {
    refuse_state(pair,
                 fmt::format("'{}' is an output, and '{}' is an input", pair.input, pair.output),
                 fmt::format("pass --state {}={}", pair.output, pair.input));
  }
}

// An output that has an alias is another port, which stays.
bool is_chosen(const Selection& selection, const std::string& output) {
  return std::ranges::any_of(selection.outputs, [&](const OutputChoice& choice) {
    return is_same_tensor(choice.alias.empty() ? choice.name : choice.alias, output);
  });
}

}  // namespace

Selection with_state_ports(Selection selection) {
  const bool chooses_outputs = !selection.outputs.empty();
  for (const StatePair& pair : selection.states) {
    bool is_named = false;
    for (InputChoice& choice : selection.inputs) {
      if (!is_choice_of(choice, pair)) continue;
      is_named = true;
      if (choice.shape) choice.shape = with_growing_sizes_as(rt::kFreeDim, *choice.shape);
    }
    if (!is_named) selection.inputs.push_back({pair.input, std::nullopt});
    if (chooses_outputs && !is_chosen(selection, pair.output)) {
      selection.outputs.push_back({{}, pair.output});
    }
  }
  return selection;
}

bool add_missing_state_outputs(const Graph& graph, Selection& selection) {
  std::vector<OutputChoice> missing;
  for (const StatePair& pair : selection.states) {
    if (!find_output(graph, selection, pair.output)) missing.push_back({{}, pair.output});
  }
  if (missing.empty() || !selection.outputs.empty()) return false;
  for (const std::string& name : graph.output_names) selection.outputs.push_back({{}, name});
  append(selection.outputs, missing);
  return true;
}

void carry_state(const Selection& selection, const Selection& imported, LoadedGraph& loaded) {
  if (selection.states.empty()) return;
  Graph& graph = loaded.graph;
  std::set<size_t> inputs;
  std::set<size_t> outputs;
  for (const StatePair& pair : selection.states) {
    const auto name = std::ranges::find(graph.input_names, loaded.input_names.at(pair.input));
    const auto input = static_cast<size_t>(name - graph.input_names.begin());
    const size_t output = find_output(graph, imported, pair.output).value();
    if (!inputs.insert(input).second) refuse_state(pair, "another state has that input");
    refuse_if_reversed(graph, pair, input, output);
    StateCarrier(graph, pair, input, output).carry(shape_from_user(selection, pair));
    std::erase(graph.optional_inputs, graph.main.params[input]);
    outputs.insert(output);
  }
  if (outputs.size() == graph.output_names.size()) {
    const std::string& last = selection.states.back().output;
    refuse_state(selection.states.back(), "the states leave the model no output",
                 fmt::format("to keep one as an output too, pass --output result={}", last));
  }
  remove_ports(inputs, graph.input_names, graph.main.params);
  remove_ports(outputs, graph.output_names, graph.main.results);
}

}  // namespace forge::importer
