#include "compiler/fusion/cell.h"

#include <algorithm>
#include <utility>

#include "compiler/analysis/elementwise.h"
#include "runtime/params/array_params.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

using rt::Operation;

constexpr Dim kMaxColumns = Dim{1} << 24;

// Empty unless the value is a constant.
std::vector<int64_t> integers_of(const Value& value) {
  return value.constant ? value.constant->integers() : std::vector<int64_t>();
}

bool names_columns(const Value& axis) {
  const std::vector<int64_t> axes = integers_of(axis);
  return axes.size() == 1 && (axes[0] == 1 || axes[0] == -1);
}

bool is_sum_or_product(const Node& node) {
  return node.type == DType::f32 && (node.op == Op::Add || node.op == Op::MatMul);
}

template <typename Record>
ValueId emit_records(GraphBuilder& out, const std::vector<Record>& records) {
  const auto words = static_cast<Dim>(records.size() * (sizeof(Record) / sizeof(int32_t)));
  return out.constant(Array::of(DType::i32, {words}, records));
}

}  // namespace

// Zero if it is unknown. A scalar or a vector counts as a row.
int32_t Cell::width_of(ValueId id) const {
  const int rank = graph_.rank(id);
  if (rank < 0 || rank > 2) return 0;
  const Dim width = rank == 0 ? 1 : graph_[id].shape->back();
  return width > 0 && width <= kMaxColumns ? static_cast<int32_t>(width) : 0;
}

Cell::Columns Cell::input_at(Origin origin, ValueId value, int32_t width, Dim batch) {
  Columns columns{origin, value, 0, width, true, {}};
  if (batch != 1) {
    columns.batches.insert(batch);
    batches_.insert(batch);
  }
  return columns;
}

Cell::Columns Cell::add_step(rt::Function function, std::vector<Columns> operands, int32_t width) {
  Columns columns{kStep, static_cast<ValueId>(steps_.size()), 0, width, true, {}};
  for (const Columns& operand : operands) {
    columns.batches.insert(operand.batches.begin(), operand.batches.end());
  }
  steps_.push_back({function, std::move(operands), width});
  return columns;
}

Cell::Columns Cell::copy_of(const Columns& columns, int32_t width) {
  return add_step({Operation::copy, 0, 0}, {columns}, width);
}

bool Cell::add_state(ValueId param, ValueId first_value) {
  if (graph_[param].dtype != DType::f32 || graph_.rank(param) != 2 || width_of(param) == 0) {
    return false;
  }
  Columns state = input_at(kState, first_value, width_of(param), (*graph_[first_value].shape)[0]);
  // Several may have one first value.
  state.source = static_cast<ValueId>(inputs_[kState].size());
  inputs_[kState].push_back(first_value);
  columns_[param] = state;
  return true;
}

bool Cell::add_result(rt::CellResult::Kind kind, ValueId value) {
  if (graph_[value].dtype != DType::f32 || graph_.rank(value) != 2) return false;
  const Found columns = columns_of(value);
  if (!columns) return false;
  // The states are overwritten one after another.
  results_.emplace_back(kind,
                        columns->origin == kState ? copy_of(*columns, columns->width) : *columns);
  return true;
}

Cell::Found Cell::columns_of(ValueId id) {
  if (const auto found = columns_.find(id); found != columns_.end()) return found->second;
  Found columns = input_for(id, false);
  const Node* node = loop_.producer(id);
  if (!columns && node != nullptr && graph_.rank(id) == 2 && width_of(id) > 0) {
    columns = computed(*node, id);
  }
  return columns_[id] = columns;
}

// A vector is a row, or if `is_column` has an element for each row of the batch.
Cell::Found Cell::input_for(ValueId id, bool is_column) {
  const int32_t width = is_column ? 1 : width_of(id);
  const DType type = graph_[id].dtype;
  if (width == 0 || (type != DType::f32 && type != DType::boolean)) return std::nullopt;
  const int rank = graph_.rank(id);
  const Dim batch = rank == 2 || is_column ? (*graph_[id].shape)[0] : 1;
  const std::optional<ValueId> same = loop_.fixed(id);
  const std::optional<ValueId> outside = same ? same : loop_.sequence(id);
  if (!outside) return std::nullopt;
  ValueId matrices = out_.cast(*outside, DType::f32);
  for (int axes = rank; axes < 2; ++axes) {
    const int axis = is_column || axes == 0 ? -1 : -2;
    matrices = out_.emit(Op::ExpandDims, {matrices, out_.scalar(DType::i32, axis)});
  }
  return input_at(same ? kFixed : kSequence, matrices, width, batch);
}

Cell::Found Cell::computed(const Node& node, ValueId id) {
  const int32_t width = width_of(id);
  if (is_sum_or_product(node)) return summed(node, width);
  if (const std::optional<Call> call = as_call(graph_.graph(), node)) {
    return applied(call->function, call->operands, width);
  }
  if (node.op == Op::Select) return selected_by_row(node, width);

  if (node.inputs.empty() || graph_.rank(node.inputs[0]) != 2) return std::nullopt;
  Found whole = columns_of(node.inputs[0]);
  if (!whole) return std::nullopt;
  if (node.op == Op::ZerosLike) {
    Columns zero = input_at(kFixed, out_.reshape(out_.scalar(DType::f32, 0), {1, 1}), 1, 1);
    zero.batches = whole->batches;
    return copy_of(zero, width);
  }
  if (node.op == Op::Tile) {
    const std::vector<int64_t> repeats = integers_of(graph_[node.inputs[1]]);
    if (whole->width != 1 || repeats != std::vector<int64_t>{1, width}) return std::nullopt;
    return copy_of(*whole, width);
  }
  const std::optional<int32_t> first = first_column(node, id);
  if (!first) return std::nullopt;
  whole->is_whole = whole->is_whole && width == whole->width;
  whole->first += *first;
  whole->width = width;
  return whole;
}

Cell::Found Cell::applied(rt::Function function, const std::vector<ValueId>& operands,
                          int32_t width) {
  std::vector<Columns> all;
  for (const ValueId operand : operands) {
    const Found columns = columns_of(operand);
    if (!columns) return std::nullopt;
    all.push_back(*columns);
  }
  return add_step(function, std::move(all), width);
}

Cell::Found Cell::selected_by_row(const Node& node, int32_t width) {
  const Found mask = graph_.rank(node.inputs[0]) == 1 ? input_for(node.inputs[0], true) : Found();
  const Found a = columns_of(node.inputs[1]);
  const Found b = columns_of(node.inputs[2]);
  if (!mask || !a || !b) return std::nullopt;
  return add_step({Operation::select, 0, 0}, {*mask, *a, *b}, width);
}

// Reorders the sum, so that the biases and the inputs' products are one input, from which the
// product of a state starts.
Cell::Found Cell::summed(const Node& node, int32_t width) {
  Terms terms;
  if (!add_terms(node, width, terms)) return std::nullopt;
  for (const auto& [matrix, weights] : terms.products) {
    std::vector<Columns> operands = {matrix, weights};
    if (terms.input) operands.push_back(*terms.input);
    terms.input.reset();
    terms.others.push_back(add_step({Operation::matmul, 0, 0}, std::move(operands), width));
  }
  Found sum = terms.input;
  for (const Columns& term : terms.others) {
    sum = sum ? add_step({Operation::add, 0, 0}, {*sum, term}, width) : term;
  }
  return sum;
}

bool Cell::add_terms(const Node& node, int32_t width, Terms& terms) {
  if (node.op == Op::MatMul) return add_product(node, width, terms);
  return std::ranges::all_of(node.inputs, [&](ValueId id) {
    const Node* inner = loop_.producer(id);
    if (inner != nullptr && is_sum_or_product(*inner) && graph_.has_one_use(id) &&
        graph_.rank(id) == 2 && width_of(id) == width) {
      return add_terms(*inner, width, terms);
    }
    const Found term = columns_of(id);
    if (term) add_term(*term, width, terms);
    return term.has_value();
  });
}

void Cell::add_term(const Columns& term, int32_t width, Terms& terms) {
  if ((term.origin != kSequence && term.origin != kFixed) || !term.is_whole ||
      term.width != width) {
    terms.others.push_back(term);
  } else if (!terms.input) {
    terms.input = term;
  } else {
    terms.input->source = out_.emit(Op::Add, {terms.input->source, term.source});
    terms.input->origin = std::min(terms.input->origin, term.origin);
    terms.input->batches.insert(term.batches.begin(), term.batches.end());
  }
}

// TensorFlow 1's cells multiply the input and the state side by side. The product is then a sum
// with a term for each, and the input's can leave the loop.
bool Cell::add_product(const Node& node, int32_t width, Terms& terms) {
  const auto params = node.params.as<rt::MatMulParams>();
  std::optional<ValueId> weights = loop_.fixed(node.inputs[1]);
  if (!weights || params.transpose_a != 0 || graph_.rank(node.inputs[0]) != 2 ||
      graph_.rank(node.inputs[1]) != 2 || !graph_[node.inputs[1]].shape->is_known()) {
    return false;
  }
  if (params.transpose_b != 0) weights = out_.transpose(*weights, {1, 0});

  std::vector<ValueId> parts = {node.inputs[0]};
  const Node* concat = loop_.producer(node.inputs[0]);
  if (concat != nullptr && concat->op == Op::Concat &&
      names_columns(graph_[concat->inputs.back()])) {
    parts.assign(concat->inputs.begin(), concat->inputs.end() - 1);
  }
  int64_t row = 0;
  for (const ValueId part : parts) {
    const int32_t k = width_of(part);
    ValueId rows = *weights;
    if (parts.size() > 1) {
      rows = out_.emit(Op::Slice, {rows, out_.ints({row, 0}), out_.ints({k, -1})});
    }
    if (k == 0 || !add_partial_product(part, rows, width, terms)) return false;
    row += k;
  }
  return true;
}

bool Cell::add_partial_product(ValueId part, ValueId weights, int32_t width, Terms& terms) {
  const std::optional<ValueId> same = loop_.fixed(part);
  if (const std::optional<ValueId> outside = same ? same : loop_.sequence(part)) {
    rt::MatMulParams params{};
    params.batched = 1;
    const ValueId product = out_.emit(Op::MatMul, {*outside, weights}, params);
    add_term(input_at(same ? kFixed : kSequence, product, width, (*graph_[part].shape)[0]), width,
             terms);
    return true;
  }
  Found matrix = columns_of(part);
  if (!matrix) return false;
  if (!matrix->is_whole || (matrix->origin != kState && matrix->origin != kStep)) {
    matrix = copy_of(*matrix, matrix->width);
  }
  const ValueId panels = out_.emit(Op::PackPanels, {weights}, rt::PackParams{0});
  terms.products.emplace_back(*matrix, input_at(kWeights, panels, width, 1));
  return true;
}

// Of a node's output that is some neighbouring columns of its input 0, with all their rows.
std::optional<int32_t> Cell::first_column(const Node& node, ValueId id) const {
  if ((node.op == Op::Split || node.op == Op::SplitV) &&
      names_columns(graph_[node.inputs.back()])) {
    int32_t first = 0;
    for (size_t i = 0; node.outputs[i] != id; ++i) first += width_of(node.outputs[i]);
    return first;
  }
  if (node.op != Op::Slice && node.op != Op::StridedSlice) return std::nullopt;
  const Shape& whole = *graph_[node.inputs[0]].shape;
  const std::vector<int64_t> begin = integers_of(graph_[node.inputs[1]]);
  if (begin.size() != 2 || (*graph_[id].shape)[0] != whole[0]) return std::nullopt;
  if (node.op == Op::Slice) return begin[0] == 0 ? std::optional<int32_t>(begin[1]) : std::nullopt;

  const auto masks = node.params.as<rt::StridedSliceParams>();
  if (masks.ellipsis_mask > 1 || masks.new_axis_mask != 0 || masks.shrink_axis_mask != 0 ||
      integers_of(graph_[node.inputs[3]]) != std::vector<int64_t>{1, 1}) {
    return std::nullopt;
  }
  if ((masks.begin_mask & 2) != 0) return 0;
  return static_cast<int32_t>(begin[1] < 0 ? std::max<int64_t>(begin[1] + whole[1], 0) : begin[1]);
}

void Cell::list_input(const Columns& columns) {
  if (columns.origin == kState || columns.origin == kStep) return;
  std::vector<ValueId>& listed = inputs_[columns.origin];
  if (std::ranges::count(listed, columns.source) == 0) listed.push_back(columns.source);
}

rt::CellOperand Cell::operand_for(const Columns& columns) const {
  auto source = static_cast<int32_t>(columns.source);
  if (columns.origin != kState && columns.origin != kStep) {
    const std::vector<ValueId>& listed = inputs_[columns.origin];
    source = static_cast<int32_t>(std::ranges::find(listed, columns.source) - listed.begin());
  }
  source += rt::RecurrenceParams::kFirstState;
  for (int origin = 0; origin < columns.origin; ++origin) {
    source += static_cast<int32_t>(inputs_[origin].size());
  }
  return {source, columns.first, columns.width};
}

std::optional<std::vector<ValueId>> Cell::emit() {
  for (const Step& step : steps_) {
    for (const Columns& operand : step.operands) list_input(operand);
  }
  for (const auto& [kind, columns] : results_) list_input(columns);
  // Without a product, the loop is not worth the code of the kernel.
  if (inputs_[kWeights].empty()) return std::nullopt;
  std::vector<rt::CellResult> results;
  for (const auto& [kind, columns] : results_) {
    // The kernel gives every result the same batch.
    if (columns.batches != batches_) return std::nullopt;
    results.push_back({kind, operand_for(columns)});
  }
  std::vector<rt::CellStep> steps;
  for (const Step& step : steps_) {
    steps.push_back({step.function, {}, step.width});
    std::ranges::transform(step.operands, steps.back().operands,
                           [&](const Columns& operand) { return operand_for(operand); });
  }
  std::vector<ValueId> inputs = {*loop_.trip_count(), emit_records(out_, steps),
                                 emit_records(out_, results)};
  for (const auto& some : inputs_) inputs.insert(inputs.end(), some.begin(), some.end());
  const auto count = [&](Origin origin) { return static_cast<int32_t>(inputs_[origin].size()); };
  return out_.emit_node(Op::Recurrence, DType::f32, inputs, std::vector(results.size(), DType::f32),
                        rt::RecurrenceParams{count(kState), count(kSequence), count(kFixed)});
}

}  // namespace forge::compiler
