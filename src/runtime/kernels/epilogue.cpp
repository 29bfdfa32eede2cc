#include "runtime/kernels/epilogue.h"

#include "runtime/kernels/operand_checks.h"

namespace forge::rt {

Status set_product_shape(Context& c, int operands, const Shape& shape) {
  c.output(0).shape = shape;
  if (c.input_count() > operands && c.input(operands).count() < shape.back()) {
    return c.fail("the bias is too short");
  }
  if (c.input_count() <= operands + 1) return Status::ok;
  return require_shape(c, c.input(operands + 1), shape, "the residual");
}

Output tuned_output(Context& c, int operands, const Clamp& clamp) {
  const auto optional = [&](int i) { return i < c.input_count() ? c.input(i).as<f32>() : nullptr; };
  return {c.output(0).as<f32>(),
          c.output(0).shape.back(),
          optional(operands),
          optional(operands + 1),
          clamp.active != 0 ? clamp.low : bottom<f32>(),
          clamp.active != 0 ? clamp.high : top<f32>()};
}

}  // namespace forge::rt
