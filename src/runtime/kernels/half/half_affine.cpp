// The elementwise op of float16: a product, a sum, a clamp and an activation. It serves for
// residual sums, gates, batch norms and activations alike.
#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/half/half_activation.h"
#include "runtime/microkernels/half/half_elementwise.h"
#include "runtime/params/half_params.h"

namespace forge::rt {
namespace {

// An operand has the shape of x, or a row for each image, or one row for all.
bool spreads_over(const Shape& operand, const Shape& x) {
  if (operand.rank == 0 || operand.rank > x.rank || !may_equal(operand.back(), x.back()))
    return false;
  if (may_equal(operand, x) || operand.count(0, operand.rank - 1) == 1) return true;
  return operand.rank == x.rank && may_equal(operand[0], x[0]) &&
         operand.count(1, operand.rank - 1) == 1;
}

Status half_affine(Context& c) {
  constexpr Dim kCachedElements = 8 * 1024;
  constexpr Dim kElementCost = 4;
  const auto params = c.params<HalfAffineParams>();
  const Tensor& x = c.input(0);
  const Dim length = x.shape.back();
  const Dim rows = x.count() / length;
  const Dim image_rows = x.rank() > 1 ? rows / x.shape[0] : 1;
  const auto step_of = [&](const Tensor& operand) {
    return operand.count() == x.count() ? length : 0;
  };
  const auto start_of = [&](const Tensor& operand, Dim row) {
    if (operand.count() == length) return operand.as<f16>();
    return operand.as<f16>() + (operand.count() == x.count() ? row : row / image_rows) * length;
  };
  const HalfOutput output = clamped_halves(c.output(0).as<f16>(), length, params.clamp);
  const Dim block = maximum<Dim>(kCachedElements / length, 1);
  return watched_parallel_for(
      c, rows, dim_product(length, kElementCost), [&](Dim row, Dim end, int) {
        while (row < end) {
          const Dim count = minimum(minimum(end - row, block), image_rows - row % image_rows);
          const HalfAffine affine{start_of(x, row),    start_of(c.input(1), row),
                                  step_of(c.input(1)), start_of(c.input(2), row),
                                  step_of(c.input(2)), halves_from(output, row)};
          microkernel::half_affine(c.cpu())(affine, count);
          activate_halves(c.cpu(), params.activation, affine.output, count, {0, length});
          row += count;
        }
      });
}

}  // namespace

Status half_affine_shape(Context& c) {
  const Shape& x = c.input(0).shape;
  if (x.rank == 0 || (is_known(x.back()) && x.back() < kHalfLanes)) return c.malformed();
  for (int i = 1; i < 3; ++i) {
    if (!spreads_over(c.input(i).shape, x)) {
      return c.fail("cannot spread {} over {}", {c.input(i).shape, x});
    }
  }
  return same_shape(c);
}

FORGE_KERNEL(HalfAffine, (f16), half_step<half_affine>, kUsesLibm)

}  // namespace forge::rt
