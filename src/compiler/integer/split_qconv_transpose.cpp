// Along an axis, a transposed convolution adds input i times kernel position k to output
// i * stride + k, counted with the padding. So the outputs of one phase, which is their remainder
// by the stride, are an ordinary convolution with every stride-th position, in reverse.
#include "compiler/integer/integer_rules.h"
#include "runtime/params/integer_params.h"
#include "runtime/pieces.h"

namespace forge::compiler {
namespace {

struct PhasedAxis {
  Dim size;  // of the filter
  Dim stride;
  Dim before;
  Dim output;
  Dim taps;   // of one phase
  Dim steps;  // the outputs of one phase

  Dim position(Dim tap, Dim phase) const { return phase + (taps - 1 - tap) * stride; }
};

// From [height, width, outputs, inputs] to [taps, taps, inputs, phases * outputs].
Array phased_filter(const Array& filter, const PhasedAxis& down, const PhasedAxis& across,
                    int8_t zero) {
  const Dim outputs = filter.shape()[2];
  const Dim inputs = filter.shape()[3];
  const Dim phases = down.stride * across.stride;
  const Shape shape = {down.taps, across.taps, inputs, phases * outputs};
  std::vector<int8_t> phased(shape.count(), zero);
  for (Dim tap = 0; tap < down.taps * across.taps; ++tap) {
    for (Dim phase = 0; phase < phases; ++phase) {
      const Dim ky = down.position(tap / across.taps, phase / across.stride);
      const Dim kx = across.position(tap % across.taps, phase % across.stride);
      if (ky >= down.size || kx >= across.size) continue;
      const int8_t* from = &filter.elements<int8_t>()[(ky * across.size + kx) * outputs * inputs];
      for (Dim n = 0; n < outputs; ++n) {
        for (Dim k = 0; k < inputs; ++k) {
          phased[((tap * inputs + k) * phases + phase) * outputs + n] = from[n * inputs + k];
        }
      }
    }
  }
  return Array::of(DType::i8, shape, phased);
}

// A vector with an element for each output, once for each phase.
ValueId for_each_phase(GraphBuilder& out, ValueId vector, Dim outputs, Dim phases) {
  const Array& elements = *out.graph()[vector].constant;
  if (elements.count() != outputs) return vector;
  std::string bytes;
  for (Dim phase = 0; phase < phases; ++phase) bytes += elements.bytes();
  return out.constant({elements.dtype(), {phases * outputs}, std::move(bytes)});
}

}  // namespace

bool can_split_transpose(const rt::WindowParams& window, const Shape& filter, const Shape& input,
                         const Shape& output) {
  const auto fits = [&](int i) {
    return input[i + 1] > 0 && output[i + 1] > 0 && window.axes[i].dilation == 1 &&
           window.axes[i].stride <= 2 * filter[i];
  };
  return window.rank == 2 && fits(0) && fits(1) && output.back() == filter[2];
}

ValueId emit_batch_sizes(GraphBuilder& out, ValueId input, const Shape& output) {
  const ValueId first = out.scalar(DType::i32, 0);
  const ValueId input_sizes = out.emit_as(DType::i32, Op::Shape, {input});
  const ValueId batch = out.emit(Op::Gather, {input_sizes, out.ints({0}), first});
  return out.emit(Op::Concat, {batch, out.ints({output[1], output[2], output[3]}), first});
}

void split_qconv_transpose(Rewriter& graph, const Node& node) {
  if (node.op != Op::QConvTranspose || node.type != DType::i8) return;
  auto params = node.params.as<rt::QConvParams>();
  const std::optional<Shape>& input = graph[node.inputs[0]].shape;
  const std::optional<Shape>& output = graph[node.outputs[0]].shape;
  const auto is_constant = [&](int i) { return graph[node.inputs[i]].constant.has_value(); };
  if (params.window.rank != 2 || !input || !output || !is_constant(1) || !is_constant(2) ||
      !is_constant(3)) {
    return;
  }
  const Array& filter = *graph[node.inputs[1]].constant;
  PhasedAxis axes[2];
  for (int i = 0; i < 2; ++i) {
    rt::WindowParams::Axis& window = params.window.axes[i];
    const Dim size = filter.shape()[i];
    const Dim from = (*input)[i + 1];
    const Dim to = (*output)[i + 1];
    // Phases with no positions of their own would be mostly zeros.
    if (from < 1 || to < 1 || window.dilation != 1 || window.stride > 2 * size) return;
    const Dim needed = std::max<Dim>((from - 1) * window.stride + size - to, 0);
    const Dim before = params.window.same != 0 ? needed / 2 : window.before;
    axes[i] = {size,
               window.stride,
               before,
               to,
               rt::divide_up(size, window.stride),
               rt::divide_up(before + to, window.stride)};
    if (axes[i].steps < from || axes[i].steps > INT32_MAX) return;
    window = {0, 1, 1, static_cast<int32_t>(axes[i].taps - 1),
              static_cast<int32_t>(axes[i].steps - from)};
  }
  if (filter.count() == 0) return;
  params.window.same = 0;

  const auto& [down, across] = axes;
  const Dim channels = filter.shape()[2];
  const Dim phases = down.stride * across.stride;
  GraphBuilder out = graph.builder_at(node, node);
  const auto zero = static_cast<int8_t>(params.gemm.filter_zero_point);
  ValueId y = out.emit(Op::QConv,
                       {node.inputs[0], out.constant(phased_filter(filter, down, across, zero)),
                        for_each_phase(out, node.inputs[2], channels, phases),
                        for_each_phase(out, node.inputs[3], channels, phases)},
                       params);
  if (down.stride > 1) {
    y = out.reshape(y, {-1, across.steps, down.stride, across.stride * channels});
    y = out.transpose(y, {0, 2, 1, 3});
  }
  y = out.reshape(y, {-1, down.steps * down.stride, across.steps * across.stride, channels});
  if (down.steps * down.stride != down.output || across.steps * across.stride != across.output) {
    y = out.emit(Op::Slice, {y, out.ints({0, down.before, across.before, 0}),
                             out.ints({-1, down.output, across.output, channels})});
  }
  graph.replace(node, {y});
}

}  // namespace forge::compiler
