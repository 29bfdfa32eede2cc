#include "compiler/quantize/calibration.h"

#include <algorithm>
#include <cmath>

#include "compiler/analysis/elementwise.h"

namespace forge::compiler {
namespace {

rt::AffineInput type_for_range(ValueRange range) {
  const float scale = (range.high - range.low) / 255;
  return {scale, static_cast<int32_t>(std::lround(INT8_MIN - range.low / scale))};
}

// Whether each of its results is one of its operand's elements, or else a bound.
bool passes_values_on(const Graph& graph, const Step& step) {
  if (step.role == Role::move || step.role == Role::concat) return step.node.outputs.size() == 1;
  const std::optional<Call> call = as_call(graph, step.node);
  return step.role == Role::table && call && call->function.operation == rt::Operation::clamp;
}

}  // namespace

bool reads_only_shape(const Node& node) {
  return has_trait(node.op, rt::kShapeOnly) && node.op != Op::ZerosLike;
}

Calibration::Calibration(Graph graph) : graph_(std::move(graph)), steps_(find_steps(graph_)) {
  graph_.main.nodes.clear();
  for (const Step& step : steps_) graph_.main.nodes.push_back(step.node);
  std::vector<int> uses = count_uses(graph_);
  for (const Step& step : steps_) {
    if (reads_only_shape(step.node)) --uses[step.node.inputs[0]];
  }
  for (size_t i = 0; i < steps_.size(); ++i) {
    const Step& step = steps_[i];
    if (step.role == Role::other) continue;
    if (step.role == Role::layer) {
      layers_.push_back(i);
      watch(step.operands[0], step.weights->inputs());
    }
    for (const ValueId operand : step.operands) {
      if (uses[operand] == 1) sole_readers_[operand] = i;
    }
  }
  for (const Step& step : steps_) {
    if (step.role == Role::other) continue;
    for (const ValueId operand : step.operands) watch(operand, 1);
    for (const ValueId output : step.node.outputs) watch(output, 1);
  }
  // Such a tensor takes the type of what becomes of it.
  std::erase_if(observations_, [&](const auto& entry) {
    const Step* reader = sole_reader(entry.first);
    return reader != nullptr && passes_values_on(graph_, *reader);
  });
}

void Calibration::watch(ValueId value, Dim channels) {
  const std::optional<Shape>& shape = graph_[value].shape;
  if (channels == 1 && shape && shape->rank > 0 && shape->back() > 0) channels = shape->back();
  observations_.try_emplace(value, channels);
}

const Step* Calibration::sole_reader(ValueId value) const {
  const auto found = sole_readers_.find(value);
  return found == sole_readers_.end() ? nullptr : &steps_[found->second];
}

Graph Calibration::observed_graph() const {
  Graph graph = graph_;
  graph.main.results.clear();
  for (const auto& [value, observation] : observations_) graph.main.results.push_back(value);
  graph.output_names.assign(observations_.size(), "");
  return graph;
}

void Calibration::observe(const std::vector<Array>& outputs) {
  auto output = outputs.begin();
  for (auto& [value, observation] : observations_) observation.add(*output++);
}

// From the last, so that each tensor's reader has its type already.
void Calibration::choose_types() {
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    if (step->role == Role::other) continue;
    for (const std::vector<ValueId>* values : {&step->node.outputs, &step->operands}) {
      for (const ValueId value : *values) {
        if (types_.contains(value)) continue;
        if (const auto type = choose_type(value)) types_[value] = *type;
      }
    }
  }
}

std::optional<rt::AffineInput> Calibration::choose_type(ValueId value) const {
  const auto found = observations_.find(value);
  if (found == observations_.end()) return type_of(sole_reader(value)->node.outputs[0]);
  if (!found->second.is_quantizable()) return std::nullopt;
  const Histogram& histogram = found->second.histogram();
  if (graph_[value].is_fixed()) return type_for_range(histogram.range());
  return type_for_range(histogram.best_range(images_of_bins(value)));
}

// Empty unless the value only goes to an activation, which may not care for much of its range.
std::vector<float> Calibration::images_of_bins(ValueId value) const {
  const Step* table = sole_reader(value);
  if (table == nullptr || table->role != Role::table || table->source != value) return {};
  const std::vector<float> centers = observation(value).histogram().bin_centers();
  const std::optional<Array> images =
      evaluate_table(graph_, *table, Array::of(DType::f32, {std::ssize(centers)}, centers), {});
  const auto is_finite = [](float image) { return std::isfinite(image); };
  if (!images || !std::ranges::all_of(images->elements<float>(), is_finite)) return {};
  return {images->elements<float>().begin(), images->elements<float>().end()};
}

std::optional<rt::AffineInput> Calibration::type_of(ValueId value) const {
  const auto found = types_.find(value);
  return found == types_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace forge::compiler
