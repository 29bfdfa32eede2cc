#include "runtime/kernels/matmul/epilogue.h"

#include "runtime/kernels/common/operand_checks.h"
#include "runtime/platform/cold.h"

namespace forge::rt {

FORGE_BEGIN_COLD

Status set_shape_with_epilogue(Context& c, int operands, const Shape& shape) {
  c.output(0).shape = shape;
  if (c.input_count() > operands && c.input(operands).count() < shape.back()) {
    return c.fail("the bias is too short");
  }
  if (c.input_count() <= operands + 1) return Status::ok;
  return require_shape(c, c.input(operands + 1), shape, "the residual");
}

FORGE_END_COLD

Output clamped_output(float* data, Dim stride, const Clamp& clamp) {
  if (clamp.active == 0)
    return {data, stride, nullptr, nullptr, min_value<f32>(), max_value<f32>()};
  return {data, stride, nullptr, nullptr, minimum(clamp.low, clamp.high), clamp.high};
}

Output output_with_epilogue(Context& c, int operands, const Clamp& clamp,
                            const Activator* activator) {
  Output output = clamped_output(c.output(0).as<f32>(), c.output(0).shape.back(), clamp);
  if (c.input_count() > operands) output.bias = c.input(operands).as<f32>();
  if (c.input_count() > operands + 1) output.addend = c.input(operands + 1).as<f32>();
  output.activator = activator;
  return output;
}

Output output_from(Output output, Dim row) {
  output.data += row * output.stride;
  if (output.addend != nullptr) output.addend += row * output.stride;
  return output;
}

void activate(const Output& output, Range rows, Range columns) {
  if (output.activator == nullptr) return;
  output.activator->apply(*output.activator, output_from(output, rows.begin).data + columns.begin,
                          output.stride, rows.end - rows.begin, columns.end - columns.begin);
}

void reference_epilogue(const Output& output, Dim count) {
  for (Dim i = 0; i < count; ++i) {
    float sum = output.data[i];
    if (output.bias != nullptr) sum += output.bias[i % output.stride];
    if (output.addend != nullptr) sum += output.addend[i];
    output.data[i] = minimum(maximum(sum, output.low), output.high);
  }
  activate(output, {0, count / output.stride}, {0, output.stride});
}

}  // namespace forge::rt
