#include "graph/partial_shapes.h"

#include <algorithm>

#include "graph/list_shapes.h"
#include "graph/sizes.h"
#include "graph/sparse_shapes.h"
#include "graph/text_ops.h"
#include "runtime/params/all.h"

namespace forge {
namespace {

using rt::kFreeDim;
using Shapes = std::vector<Shape>;

// None unless the value is one known axis of that shape.
std::optional<int> known_axis(const Graph& graph, ValueId id, const Shape& shape) {
  const Array* axis = known_elements(graph, id);
  if (axis == nullptr || axis->count() != 1) return std::nullopt;
  const int64_t number = axis->integers()[0];
  if (number < -shape.rank || number >= shape.rank) return std::nullopt;
  return static_cast<int>(number < 0 ? number + shape.rank : number);
}

// All of it is free if the axis is not known.
Shape with_free_axis(Shape shape, std::optional<int> axis) {
  if (!axis) return free_shape(shape.rank);
  shape[*axis] = kFreeDim;
  return shape;
}

// With `rows` in the place of its first `replaced` axes.
Shapes with_rows(const Shape& shape, const std::optional<Shape>& replaced, Dim rows) {
  if (!replaced || replaced->rank > shape.rank) return {};
  Shape result{rows};
  result.append(shape, replaced->rank, shape.rank);
  return {result};
}

// Of [begin:end:step], where a bound may be left out.
Dim range_size(Dim size, std::optional<int64_t> begin, std::optional<int64_t> end, int64_t step) {
  if (!begin && !end && (step == 1 || step == -1)) return size;
  const int64_t first = begin.value_or(0);
  const int64_t last = end.value_or(size);
  if (first == 0 && last == size && step == 1) return size;
  if (step != 1 || !rt::is_known(size) || !rt::is_known(first) || !rt::is_known(last))
    return kFreeDim;
  const auto place = [&](int64_t at) {
    return std::clamp<int64_t>(at < 0 ? at + size : at, 0, size);
  };
  return std::max<Dim>(place(last) - place(first), 0);
}

Shapes strided_slice_shapes(const Graph& graph, const Node& node, const Shape& input) {
  const auto masks = node.params.as<rt::StridedSliceParams>();
  std::vector<std::vector<int64_t>> bounds;
  for (size_t i = 1; i <= 3; ++i) {
    const std::optional<Array> sizes = sizes_of(graph, node.inputs[i]);
    if (!sizes || (i > 1 && std::cmp_not_equal(sizes->count(), bounds[0].size()))) return {};
    bounds.push_back(sizes->integers());
  }
  const auto entries = static_cast<int>(bounds[0].size());
  if (entries > 31) return {};

  const auto has = [](int32_t mask, int entry) { return ((mask >> entry) & 1) != 0; };
  Shape result;
  int axis = 0;
  for (int i = 0; i < entries; ++i) {
    if (has(masks.ellipsis_mask, i)) {
      int until = input.rank;
      for (int later = i + 1; later < entries; ++later)
        until -= has(masks.new_axis_mask, later) ? 0 : 1;
      for (; axis < until; ++axis) result.push(input[axis]);
    } else if (has(masks.new_axis_mask, i)) {
      result.push(1);
    } else if (axis == input.rank) {
      return {};
    } else if (has(masks.shrink_axis_mask, i)) {
      ++axis;
    } else {
      const auto begin = has(masks.begin_mask, i) ? std::nullopt : std::optional(bounds[0][i]);
      const auto end = has(masks.end_mask, i) ? std::nullopt : std::optional(bounds[1][i]);
      result.push(range_size(input[axis++], begin, end, bounds[2][i]));
    }
  }
  result.append(input, axis, input.rank);
  return {result};
}

Shapes slice_shapes(const Graph& graph, const Node& node, const Shape& input) {
  Shape result = free_shape(input.rank);
  const std::optional<Array> begins = sizes_of(graph, node.inputs[1]);
  const std::optional<Array> sizes = sizes_of(graph, node.inputs[2]);
  if (!sizes || sizes->count() != input.rank) return {result};
  for (int axis = 0; axis < input.rank; ++axis) {
    const int64_t size = sizes->integers()[axis];
    const bool starts_at_0 =
        begins && begins->count() == input.rank && begins->integers()[axis] == 0;
    if (size >= 0 || size < kFreeDim) result[axis] = size;
    if (size == -1 && starts_at_0) result[axis] = input[axis];
  }
  return {result};
}

Shapes reduction_shapes(const Graph& graph, const Node& node, const Shape& input) {
  const bool is_arg = node.op == Op::ArgMax || node.op == Op::ArgMin;
  if (!is_arg && node.params.as<rt::ReduceParams>().keep_dims != 0) return {free_shape(input.rank)};
  // Several axes may repeat one.
  const std::optional<Shape>& axes = graph[node.inputs[1]].shape;
  if (input.rank == 0 || !axes || axes->count() != 1) return {};
  return {free_shape(input.rank - 1)};
}

Shapes gather_nd_shapes(const Shape& input, const std::optional<Shape>& indices) {
  if (!indices || indices->rank == 0 || indices->back() < 0 || indices->back() > input.rank)
    return {};
  Shape result;
  result.append(*indices, 0, indices->rank - 1);
  result.append(input, static_cast<int>(indices->back()), input.rank);
  return {result};
}

Shapes unique_shapes(const Graph& graph, const Node& node, const Shape& input) {
  const std::optional<int> axis = input.rank == 1 ? 0 : known_axis(graph, node.inputs[1], input);
  return {with_free_axis(input, axis), {axis ? input[*axis] : kFreeDim}, {kFreeDim}};
}

// For the ops whose outputs' ranks follow from that of input 0.
Shapes shapes_from_input(const Graph& graph, const Node& node, const Shape& input) {
  const auto shape_of = [&](size_t i) { return graph[node.inputs[i]].shape; };
  const auto for_each_output = [&](const Shapes& one) {
    return one.empty() ? one : Shapes(node.outputs.size(), one[0]);
  };
  Shape leading;
  leading.append(input, 0, std::max(input.rank - 1, 0));

  switch (node.op) {
    case Op::StridedSlice:
      return strided_slice_shapes(graph, node, input);
    case Op::Slice:
      return slice_shapes(graph, node, input);
    case Op::Sum:
    case Op::Mean:
    case Op::Prod:
    case Op::Max:
    case Op::Min:
    case Op::ArgMax:
    case Op::ArgMin:
      return reduction_shapes(graph, node, input);
    case Op::Unique:
      return unique_shapes(graph, node, input);
    case Op::GatherNd:
      return gather_nd_shapes(input, shape_of(1));
    case Op::Where:
      return {{kFreeDim, input.rank}};
    case Op::ExpandDims:
      return {free_shape(input.rank + 1)};
    case Op::NthElement:
      return {leading};
    case Op::TopK:
      leading.push(size_of(graph, node.inputs[1]));
      return {leading, leading};
    case Op::Split:
    case Op::SplitV:
      return for_each_output({with_free_axis(input, known_axis(graph, node.inputs.back(), input))});
    case Op::DynamicPartition:
      return for_each_output(with_rows(input, shape_of(1), kFreeDim));
    case Op::SegmentSum:
    case Op::SegmentProd:
    case Op::SegmentMax:
    case Op::SegmentMin:
      return with_rows(input, shape_of(1), size_of(graph, node.inputs[2]));
    case Op::DynamicStitch: {
      const std::optional<Shape> data = shape_of(node.inputs.size() / 2);
      return data ? with_rows(*data, input, kFreeDim) : Shapes();
    }
    case Op::StringTake:
      return {input};
    case Op::Transpose:
    case Op::Pad:
    case Op::MirrorPad:
    case Op::SpaceToBatchND:
    case Op::BatchToSpaceND:
    case Op::MaxPoolV2:
    case Op::RFFT:
    case Op::IRFFT:
    case Op::PlanarFFT:
    case Op::ConvFilterGrad:
      return for_each_output({free_shape(input.rank)});
    default:
      return {};
  }
}

// Range(0, n, 1) has n elements, as a size is never negative.
Shapes range_shapes(const Graph& graph, const Node& node) {
  const bool counts = size_of(graph, node.inputs[0]) == 0 && size_of(graph, node.inputs[2]) == 1;
  return {{counts ? size_of(graph, node.inputs[1]) : kFreeDim}};
}

// Any part that has a shape tells the rank, and the sizes of the other axes.
Shapes concat_shapes(const Graph& graph, const Node& node) {
  for (size_t i = 0; i + 1 < node.inputs.size(); ++i) {
    if (const std::optional<Shape>& part = graph[node.inputs[i]].shape)
      return {with_free_axis(*part, known_axis(graph, node.inputs.back(), *part))};
  }
  return {};
}

Shapes broadcast_to_shapes(const Graph& graph, const Node& node) {
  const std::optional<Array> sizes = sizes_of(graph, node.inputs[1]);
  if (!sizes) return {};
  Shape result;
  for (const int64_t size : sizes->integers())
    result.push(size < 0 && rt::is_known(size) ? kFreeDim : size);
  return {result};
}

// Up to the first input that has no shape.
Shapes numbering_shapes(const Graph& graph, const Node& node) {
  Shapes shapes;
  for (const ValueId input : node.inputs) {
    if (!graph[input].shape) break;
    shapes.push_back(*graph[input].shape);
  }
  return shapes;
}

// The parts of a table, with any number of entries.
Shapes changed_table_shapes(const Graph& graph, const Node& node) {
  Shapes shapes;
  for (size_t part = 0; part < node.outputs.size(); ++part) {
    std::optional<Shape> shape = graph[node.inputs[part]].shape;
    if (!shape || shape->rank == 0) break;
    (*shape)[0] = kFreeDim;
    shapes.push_back(*shape);
  }
  return shapes;
}

Shapes raw_shapes(const Graph& graph, const Node& node) {
  std::optional<Shape> shape = graph[node.inputs[0]].shape;
  if (!shape) return {};
  const Dim bytes = node.inputs.size() > 1 ? size_of(graph, node.inputs[1]) : kFreeDim;
  const auto element = static_cast<Dim>(rt::element_size(graph[node.outputs[0]].dtype));
  shape->push(rt::is_known(bytes) && element > 0 ? bytes / element : kFreeDim);
  return {*shape};
}

Shape decoded_image_shape(const Graph& graph, const Node& node) {
  const Dim channels = node.params.as<rt::DecodeImageParams>().channels;
  Shape shape = {kFreeDim, kFreeDim, channels != 0 ? channels : kFreeDim};
  const std::optional<Array> window =
      node.inputs.size() > 1 ? sizes_of(graph, node.inputs[1]) : std::nullopt;
  for (int axis = 0; window && window->count() == 4 && axis < 2; ++axis) {
    if (const int64_t size = window->integers()[axis + 2]; size > 0) shape[axis] = size;
  }
  return shape;
}

Shapes any_shapes(const Graph& graph, const Node& node) {
  switch (node.op) {
    case Op::StringPositions:
    case Op::StringIds:
      return numbering_shapes(graph, node);
    case Op::TableInsert:
    case Op::TableRemove:
      return changed_table_shapes(graph, node);
    case Op::Range:
      return range_shapes(graph, node);
    case Op::ListLength:
      return {Shape()};
    case Op::Shape:
    case Op::BroadcastArgs:
      return {{kFreeDim}};
    case Op::Concat:
      return concat_shapes(graph, node);
    case Op::BroadcastTo:
      return broadcast_to_shapes(graph, node);
    case Op::ListGet:
    case Op::ListStack:
    case Op::ListGather:
    case Op::ListConcat: {
      const std::optional<Shape> items = infer_items(graph, node);
      return items ? Shapes{*items, {list_shape_of(graph, node.inputs[0]).length}} : Shapes();
    }
    case Op::ReadVariable: {
      const auto index = static_cast<size_t>(node.params.as<rt::VariableParams>().index);
      const auto found = graph.inferred.variables.find(graph.variables.at(index));
      return found != graph.inferred.variables.end() ? Shapes{found->second} : Shapes();
    }
    case Op::NonMaxSuppression:
    case Op::SoftNonMaxSuppression:
    case Op::NonMaxSuppressionWithOverlaps: {
      const bool is_padded = node.params.as<rt::NmsParams>().pads_to_limit != 0;
      const Shape picks{is_padded ? size_of(graph, node.inputs[2]) : kFreeDim};
      return {picks, picks, Shape()};
    }
    case Op::NonMaxSuppressionByClass:
      return {{kFreeDim, 3}};
    case Op::ListDiff:
    case Op::BroadcastGradientArgs:
      return {{kFreeDim}, {kFreeDim}};
    case Op::HistogramFixedWidth:
      return {{size_of(graph, node.inputs[2])}};
    case Op::FeatureSteps:
    case Op::FeatureValues: {
      const std::optional<Shape>& features = graph[node.inputs[0]].shape;
      return {{kFreeDim}, {features ? rt::dim_sum(features->count(), 1) : kFreeDim}};
    }
    case Op::DecodeRaw:
      return raw_shapes(graph, node);
    case Op::DecodeJpeg:
    case Op::DecodePng:
    case Op::DecodeBmp:
    case Op::DecodeImage:
      return {decoded_image_shape(graph, node)};
    case Op::DecodeWav: {
      const auto params = node.params.as<rt::DecodeWavParams>();
      const auto unless_free = [](Dim size) { return size < 0 ? kFreeDim : size; };
      return {{unless_free(params.samples), unless_free(params.channels)}, Shape()};
    }
    default: {
      const bool has_shape = !node.inputs.empty() && graph[node.inputs[0]].shape;
      return has_shape ? shapes_from_input(graph, node, *graph[node.inputs[0]].shape) : Shapes();
    }
  }
}

}  // namespace

std::vector<Shape> partial_shapes(const Graph& graph, const Node& node) {
  Shapes shapes = sparse_shapes(graph, node);
  if (shapes.empty()) shapes = text_op_shapes(graph, node);
  if (shapes.empty()) shapes = any_shapes(graph, node);
  if (std::ranges::any_of(shapes, &Shape::too_many_dims)) return {};
  shapes.resize(std::min(shapes.size(), node.outputs.size()));
  return shapes;
}

}  // namespace forge
