#include "compiler/lowering/keep_compact.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/integer/tabulate.h"
#include "compiler/lowering/compact_layers.h"
#include "compiler/lowering/compress_weights.h"
#include "runtime/half.h"

namespace forge::compiler {
namespace {

// Fewer, in all, save less than the kernels for them take.
constexpr Dim kMinKeptHalves = 16 * 1024;
// In smaller groups, the scales would take more room than the integers.
constexpr Dim kMinGroupSize = 16;

bool are_halves(const Array& weights) {
  return std::ranges::all_of(weights.elements<float>(), [](float weight) {
    return std::isfinite(weight) && rt::to_float(rt::to_f16(weight)) == weight;
  });
}

// The three numbers behind each weight, as float32 tensors of the weights' shape.
struct AffineParts {
  Array integers;
  Array scales;
  Array zero_points;
};

// Follows dequantized weights through the prepare block, which lays them out for their layer.
class DequantizeTracer {
 public:
  explicit DequantizeTracer(const Graph& graph) : graph_(graph) {
    for (const Node& node : graph.prepare.nodes) {
      if (node.outputs.size() == 1) producers_[node.outputs[0]] = &node;
    }
  }

  const Node* producer(ValueId id) const {
    return producers_.contains(id) ? producers_.at(id) : nullptr;
  }

  std::optional<AffineParts> trace(ValueId id, int steps_left = kMaxSteps) const {
    const Node* node = producer(id);
    if (node == nullptr || steps_left == 0) return std::nullopt;
    if (node->op == Op::AffineDequantize) return parts_of(*node);
    const bool moves = is_one_of(node->op, {Op::PackPanels, Op::Reshape, Op::Transpose, Op::Slice,
                                            Op::StridedSlice, Op::ExpandDims, Op::Squeeze});
    if (!moves && node->op != Op::Mul) return std::nullopt;
    std::vector<Array> operands(1);
    for (const ValueId input : std::span(node->inputs).subspan(1)) {
      if (!graph_[input].constant) return std::nullopt;
      operands.push_back(*graph_[input].constant);
    }
    std::optional<AffineParts> parts = trace(node->inputs[0], steps_left - 1);
    if (!parts) return std::nullopt;
    for (Array* part : {&parts->integers, &parts->scales, &parts->zero_points}) {
      if (!moves && part != &parts->scales) continue;
      operands[0] = *part;
      const std::optional<Array> result = evaluate_on(graph_, *node, operands);
      if (!result) return std::nullopt;
      *part = *result;
    }
    return parts->scales.shape() == parts->integers.shape() ? parts : std::nullopt;
  }

 private:
  static constexpr int kMaxSteps = 16;

  // A constant, or the same from packed bits.
  std::optional<Array> integers_of(ValueId id, int steps_left = kMaxSteps) const {
    const Node* node = producer(id);
    if (node == nullptr || steps_left == 0) return graph_[id].constant;
    if (!is_one_of(node->op, {Op::UnpackBits, Op::Reshape, Op::CastTo_i32})) return std::nullopt;
    std::vector<Array> operands;
    for (const ValueId input : node->inputs) {
      const std::optional<Array> operand = integers_of(input, steps_left - 1);
      if (!operand) return std::nullopt;
      operands.push_back(*operand);
    }
    return evaluate_on(graph_, *node, operands);
  }

  // The node itself broadcasts each part, given neutral values for the others.
  std::optional<AffineParts> parts_of(const Node& node) const {
    const std::optional<Array> integers = integers_of(node.inputs[0]);
    const std::optional<Array>& scales = graph_[node.inputs[1]].constant;
    const std::optional<Array> zero_points = integers_of(node.inputs[2]);
    if (node.type != DType::i8 || !integers || !scales || !zero_points) return std::nullopt;
    const auto filled = [&](char byte) {
      return Array(DType::i8, integers->shape(), std::string(integers->count(), byte));
    };
    const Array zero = Array::scalar(DType::i32, 0);
    const std::optional<Array> parts[] = {
        evaluate_on(graph_, node, {*integers, Array::scalar(DType::f32, 1), zero}),
        evaluate_on(graph_, node, {filled(1), *scales, zero}),
        evaluate_on(graph_, node, {filled(0), Array::scalar(DType::f32, -1), *zero_points})};
    for (const std::optional<Array>& part : parts) {
      if (!part || part->shape() != integers->shape()) return std::nullopt;
    }
    return AffineParts{*parts[0], *parts[1], *parts[2]};
  }

  const Graph& graph_;
  std::map<ValueId, const Node*> producers_;
};

// The longest run along a channel within which no scale or zero point changes.
Dim group_size_of(const AffineParts& parts, const Channels& channels) {
  const auto [outer, length, inner] = channels;
  Dim size = 0;
  for (const Array* part : {&parts.scales, &parts.zero_points}) {
    const float* row = part->elements<float>().data();
    for (Dim i = 0; i < outer * length; ++i, row += inner) {
      if (i % length != 0 && !std::equal(row, row + inner, row - inner)) {
        size = std::gcd(size, i % length);
      }
    }
  }
  return size != 0 ? size : length;
}

struct IntegerRange {
  int lowest = INT8_MAX;
  int highest = INT8_MIN;
};

// A panel's padding has no scale, and does not count.
IntegerRange range_of(const AffineParts& parts) {
  const std::span<const float> integers = parts.integers.elements<float>();
  const std::span<const float> scales = parts.scales.elements<float>();
  IntegerRange range;
  for (size_t i = 0; i < integers.size(); ++i) {
    if (scales[i] == 0) continue;
    range.lowest = std::min(range.lowest, static_cast<int>(integers[i]));
    range.highest = std::max(range.highest, static_cast<int>(integers[i]));
  }
  return range;
}

// Takes `shift` off the integers and the zero points alike.
std::optional<GroupedIntegers> as_groups(const AffineParts& parts, const Channels& channels,
                                         Dim group_size, int shift) {
  const float* integers = parts.integers.elements<float>().data();
  const float* scales = parts.scales.elements<float>().data();
  const float* zero_points = parts.zero_points.elements<float>().data();
  GroupedIntegers grouped{channels, group_size, std::vector<int8_t>(parts.scales.count()), {}, {}};
  for (Dim row = 0, i = 0; row < channels.outer * channels.length; ++row) {
    const bool starts_group = row % channels.length % group_size == 0;
    for (Dim lane = 0; lane < channels.inner; ++lane, ++i) {
      const bool is_used = scales[i] != 0;
      if (is_used) grouped.integers[i] = static_cast<int8_t>(static_cast<int>(integers[i]) - shift);
      if (!starts_group) continue;
      const float zero_point = is_used ? zero_points[i] - static_cast<float>(shift) : 0;
      if (!std::isfinite(scales[i]) || zero_point < INT8_MIN || zero_point > INT8_MAX) return {};
      grouped.scales.push_back(scales[i]);
      grouped.zero_points.push_back(static_cast<int8_t>(zero_point));
    }
  }
  return grouped;
}

std::optional<Array> encode_parts(const AffineParts& parts, const Channels& channels) {
  const Dim group_size = group_size_of(parts, channels);
  const auto [lowest, highest] = range_of(parts);
  // Two bits would take twice the room in the library that they do now.
  if (group_size < kMinGroupSize || highest - lowest < 4) return std::nullopt;
  const bool is_int4 =
      highest - lowest < 16 && (group_size % 2 == 0 || group_size == channels.length);
  const int limit = is_int4 ? 8 : 128;
  // If the zero points are all equal, this mostly leaves none.
  const float first_zero_point = parts.zero_points.elements<float>()[0];
  const auto shift =
      static_cast<int>(std::clamp(first_zero_point, static_cast<float>(highest - limit + 1),
                                  static_cast<float>(lowest + limit)));
  std::optional<GroupedIntegers> grouped = as_groups(parts, channels, group_size, shift);
  if (!grouped && !is_int4) grouped = as_groups(parts, channels, group_size, 0);
  if (!grouped) return std::nullopt;
  return encode_integers(*grouped, is_int4 ? rt::Encoding::int4 : rt::Encoding::int8);
}

}  // namespace

bool has_float16_weights(const Graph& graph) {
  Dim count = 0;
  for (const Value& value : graph.values) {
    if (value.dtype == DType::f16 && value.constant) count += value.constant->count();
  }
  return count >= kMinKeptHalves;
}

void keep_float16_weights(Graph& graph) {
  std::vector<StoredWeights> plan = find_weights(graph);
  std::erase_if(plan, [&](const StoredWeights& stored) {
    return !stored.is_read_in_place || !are_halves(*graph[stored.value].constant);
  });
  Dim count = 0;
  for (StoredWeights& stored : plan) {
    stored.format = Weights::f16;
    count += graph[stored.value].constant->count();
  }
  if (count >= kMinKeptHalves) compress_weights(graph, plan);
}

void keep_integer_weights(Graph& graph) {
  const DequantizeTracer tracer(graph);
  const std::set<ValueId> tables = find_tables(graph);
  std::map<ValueId, Array> compact;
  for (const ValueId id : graph.prepare.results) {
    const Node* producer = tracer.producer(id);
    const bool is_packed =
        producer != nullptr && producer->op == Op::PackPanels && serves_runs_alone(graph, id);
    if (!is_packed && !tables.contains(id)) continue;
    const std::optional<AffineParts> parts = tracer.trace(id);
    if (!parts || parts->scales.count() == 0) continue;
    const Shape& shape = parts->scales.shape();
    const Channels channels{shape[0], shape[1], is_packed ? shape[2] : 1};
    if (const std::optional<Array> bytes = encode_parts(*parts, channels)) compact[id] = *bytes;
  }
  read_in_place(graph, compact);
}

}  // namespace forge::compiler
