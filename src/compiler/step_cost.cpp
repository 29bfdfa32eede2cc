#include "compiler/step_cost.h"

#include <algorithm>
#include <map>
#include <span>

#include "graph/graph.h"
#include "runtime/kernels/attention_params.h"
#include "runtime/kernels/cell.h"
#include "runtime/kernels/packed_conv.h"

namespace forge::compiler {
namespace {

using rt::Context;

double elements(const rt::Tensor& tensor) {
  return static_cast<double>(tensor.count());
}

// The pixels of an image, or the rows of a matrix.
double rows(const rt::Tensor& tensor) {
  return static_cast<double>(tensor.shape.count(0, tensor.rank() - 1));
}

// The elements of the filter that a packed one was made from.
double filter_size(const rt::ConvParams& params) {
  double size = static_cast<double>(params.packed.depth) * params.packed.columns;
  for (int axis = 0; axis < params.window.rank; ++axis) size *= params.window.axes[axis].size;
  return size;
}

double conv(Context& c) {
  return rows(c.output(0)) * elements(c.input(1));
}

double packed_conv(Context& c) {
  return rows(c.output(0)) * filter_size(c.params<rt::ConvParams>());
}

double conv_chain(Context& c) {
  const auto params = c.params<rt::ChainParams>();
  rt::Shape shape = c.input(0).shape;
  double total = 0;
  for (const rt::ConvParams& link : std::span(params.links, params.length)) {
    rt::ConvSize size;
    if (rt::resolve_packed(c, link, shape, size) != rt::Status::ok) break;
    shape = size.window.output_shape(size.columns);
    total += static_cast<double>(size.window.output_pixels()) * filter_size(link);
  }
  return total;
}

double matmul(Context& c) {
  const rt::Shape& a = c.input(0).shape;
  const Dim depth = a[a.rank - (c.params<rt::MatMulParams>().transpose_a != 0 ? 2 : 1)];
  return elements(c.output(0)) * static_cast<double>(depth);
}

double attention(Context& c) {
  const auto params = c.params<rt::AttentionParams>();
  const int last = c.input(1).rank() - 1;
  const Dim keys = c.input(1).shape[params.orders[1][last - 1]];
  const Dim depth = c.input(1).shape[params.orders[1][last]];
  return rows(c.output(0)) * static_cast<double>(keys * (depth + c.output(0).shape.back()));
}

double recurrence(Context& c) {
  const rt::Cell cell(c);
  double weights = 0;
  for (const rt::CellStep& step : cell.steps) {
    if (step.function.operation != rt::Operation::product) continue;
    weights += static_cast<double>(step.width) * step.operands[0].width;
  }
  return static_cast<double>(cell.rounds) * rows(c.output(0)) * weights;
}

double multiplies(std::string_view op, Context& step) {
  // A line for each op that is a convolution or a matrix product at heart.
  static const std::map<std::string_view, double (*)(Context&)> counts = {
      {"ActivatedMatMul", matmul},
      {"Attention", attention},
      {"BatchedMatMul", matmul},
      {"Conv", conv},
      {"ConvChain", conv_chain},
      {"ConvTranspose", [](Context& c) { return rows(c.input(0)) * elements(c.input(1)); }},
      {"MatMul", matmul},
      {"NarrowConv", packed_conv},
      {"PackedConv", packed_conv},
      {"PackedDepthwiseConv", packed_conv},
      {"PackedMatMul", matmul},
      {"QuantizedConv", conv},
      {"SlidingConv", packed_conv},
      {"Recurrence", recurrence},
      {"WinogradConv", packed_conv},
  };
  const auto found = counts.find(op);
  return found == counts.end() ? 0 : found->second(step);
}

double bytes_of(const rt::Tensor& tensor) {
  return tensor.dtype == DType::list ? 0 : static_cast<double>(tensor.bytes);
}

double bytes_moved(std::string_view op, const rt::Kernel& kernel, Context& c) {
  const bool only_passes_on = op == "While" || op == "Case" || op == "ListGet";
  if (kernel.run == nullptr || (kernel.traits & rt::kShapeOnly) != 0 || only_passes_on) return 0;
  double written = 0;
  for (int i = 0; i < c.output_count(); ++i) written += bytes_of(c.output(i));
  // A slice or a gather reads no more than it writes.
  const bool picks = (kernel.traits & rt::kRearranges) != 0 || op.starts_with("Gather");
  double read = 0;
  for (int i = 0; i < c.input_count(); ++i) read += bytes_of(c.input(i));
  return written + (picks ? std::min(read, written) : read);
}

}  // namespace

StepCost cost_of(std::string_view name, const rt::Kernel& kernel, rt::Context& step) {
  const std::string_view op = name.substr(0, name.find('.'));
  return {multiplies(op, step), bytes_moved(op, kernel, step)};
}

}  // namespace forge::compiler
