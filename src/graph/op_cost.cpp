#include "graph/op_cost.h"

#include <algorithm>
#include <cmath>

#include "graph/evaluator.h"
#include "runtime/kernels/common/window.h"
#include "runtime/kernels/rnn/cell.h"
#include "runtime/params/attention_params.h"
#include "runtime/params/einsum_params.h"
#include "runtime/params/integer_params.h"

namespace forge {
namespace op_cost {
namespace {

double length_of(const Shape& shape, int axis) {
  const bool is_known = axis >= 0 && axis < shape.rank && rt::is_known(shape[axis]);
  return is_known ? static_cast<double>(shape[axis]) : NAN;
}

// The pixels of an image, or the rows of a matrix.
double rows(const rt::Tensor& tensor) {
  double count = 1;
  for (int axis = 0; axis < tensor.rank() - 1; ++axis) count *= length_of(tensor.shape, axis);
  return count;
}

double elements(const rt::Tensor& tensor) {
  return tensor.rank() == 0 ? 1 : rows(tensor) * length_of(tensor.shape, tensor.rank() - 1);
}

// The elements of the filter that a packed one was made from.
double filter_size(const rt::WindowParams& window, const rt::PackedSize& packed) {
  double size = static_cast<double>(packed.k) * packed.n;
  for (int axis = 0; axis < window.rank; ++axis) size *= window.axes[axis].size;
  return size;
}

// `packed_of` gives a link's PackedSize.
template <typename ChainParams, typename PackedOf>
double chain_macs(rt::Context& step, const PackedOf& packed_of) {
  const auto params = step.params<ChainParams>();
  Shape shape = step.input(0).shape;
  double total = 0;
  for (const auto& link : std::span(params.links, params.length)) {
    rt::Window window;
    if (rt::resolve_window(step, link.window, shape, nullptr, window) != rt::Status::ok) break;
    shape = window.output_shape(packed_of(link).n);
    total +=
        static_cast<double>(window.output_pixels()) * filter_size(link.window, packed_of(link));
  }
  return total;
}

}  // namespace

double superlinear(rt::Context& /*step*/) {
  return 0;
}

double conv(rt::Context& step) {
  return rows(step.output(0)) * elements(step.input(1));
}

double conv_transpose(rt::Context& step) {
  return rows(step.input(0)) * elements(step.input(1));
}

double packed_conv(rt::Context& step) {
  const auto params = step.params<rt::ConvParams>();
  return rows(step.output(0)) * filter_size(params.window, params.packed);
}

double packed_qconv(rt::Context& step) {
  const auto params = step.params<rt::QConvParams>();
  return rows(step.output(0)) * filter_size(params.window, params.gemm.packed);
}

double conv_chain(rt::Context& step) {
  return chain_macs<rt::ChainParams>(step, [](const auto& link) { return link.packed; });
}

double qconv_chain(rt::Context& step) {
  return chain_macs<rt::QChainParams>(step, [](const auto& link) { return link.gemm.packed; });
}

double matmul(rt::Context& step) {
  const Shape& b = step.input(1).shape;
  const int k_axis = b.rank - (step.params<rt::MatMulParams>().transpose_b != 0 ? 1 : 2);
  return elements(step.output(0)) * length_of(b, k_axis);
}

double qmatmul(rt::Context& step) {
  const Shape& a = step.input(0).shape;
  return elements(step.output(0)) * length_of(a, a.rank - 1);
}

double packed_matmul(rt::Context& step) {
  return elements(step.output(0)) * step.params<rt::MatMulParams>().packed.k;
}

// Each output sums over the first operand's labels that the output lacks.
double einsum(rt::Context& step) {
  if (step.input_count() != 2) return 0;
  const auto params = step.params<rt::EinsumParams>();
  const Shape& first = step.input(0).shape;
  const std::span kept(params.output.labels, params.output.count);
  double total = elements(step.output(0));
  int axis = 0;
  for (const int32_t label : std::span(params.inputs[0].labels, params.inputs[0].count)) {
    const bool is_ellipsis = label == rt::EinsumParams::kEllipsis;
    if (!is_ellipsis && std::ranges::count(kept, label) == 0) total *= length_of(first, axis);
    axis += is_ellipsis ? first.rank - params.inputs[0].named_axes() : 1;
  }
  return total;
}

double attention(rt::Context& step) {
  const auto params = step.params<rt::AttentionParams>();
  const Shape& key = step.input(1).shape;
  const Shape& output = step.output(0).shape;
  const double keys = length_of(key, params.orders[1][key.rank - 2]);
  const double features = length_of(key, params.orders[1][key.rank - 1]);
  return rows(step.output(0)) * keys * (features + length_of(output, output.rank - 1));
}

double recurrence(rt::Context& step) {
  if (step.input(0).data == nullptr) return NAN;
  const rt::Cell cell(step);
  double weights = 0;
  for (const rt::CellStep& part : cell.steps) {
    if (part.function.operation != rt::Operation::matmul) continue;
    weights += static_cast<double>(part.width) * part.operands[0].width;
  }
  return static_cast<double>(cell.timesteps) * rows(step.output(0)) * weights;
}

}  // namespace op_cost

std::optional<double> count_macs(const Graph& graph, const Node& node) {
  const auto rule = op_info(node.op).macs;
  if (rule == op_cost::linear || rule == op_cost::superlinear) return 0;
  if (!graph[node.outputs[0]].shape) return std::nullopt;

  std::vector<rt::Tensor> operands;
  for (const std::vector<ValueId>* side : {&node.inputs, &node.outputs}) {
    for (const ValueId id : *side) {
      rt::Tensor& tensor = operands.emplace_back(tensor_of(graph[id]));
      if (!graph[id].shape) tensor.shape = {rt::kFreeDim, rt::kFreeDim, rt::kFreeDim};
      if (!rt::is_known(tensor.shape[0])) tensor.shape[0] = 1;
    }
  }
  const double macs = Evaluator(graph).apply(rule, node, std::move(operands));
  return std::isnan(macs) ? std::nullopt : std::optional(macs);
}

}  // namespace forge
