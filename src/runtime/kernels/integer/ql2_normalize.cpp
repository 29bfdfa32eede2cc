#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/integer/fixed_point_math.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::rt {
namespace {

void ql2_normalize_row(const QL2NormalizeParams& params, const i8* in, i8* out, Dim length) {
  const auto centered = [&](Dim i) { return subtract<int32_t>(in[i], params.zero_point); };
  int32_t squares = 0;
  for (Dim i = 0; i < length; ++i) squares = add(squares, multiply(centered(i), centered(i)));
  Multiplier inverse = fixed_inverse_sqrt(squares);
  const int32_t factor = params.shifts_first != 0 ? 128 : 1;
  if (params.shifts_first == 0) inverse.exponent += 7;
  for (Dim i = 0; i < length; ++i) {
    const int32_t scaled = multiply_rounding_twice(multiply(centered(i), factor), inverse);
    out[i] = static_cast<i8>(clamp_integer(scaled, INT8_MIN, INT8_MAX));
  }
}

Status ql2_normalize(Context& c) {
  const auto params = c.params<QL2NormalizeParams>();
  const Dim length = c.input(0).shape.back();
  c.parallel_for(
      c.input(0).count() / length, dim_product(length, 12), [&](Dim begin, Dim end, int) {
        for (Dim at = begin * length; at < end * length; at += length) {
          ql2_normalize_row(params, c.input(0).as<i8>() + at, c.output(0).as<i8>() + at, length);
        }
      });
  return Status::ok;
}

}  // namespace

Status ql2_normalize_shape(Context& c) {
  FORGE_TRY(require_min_rank(c, c.input(0), 1, "the input"));
  return same_shape(c);
}

FORGE_KERNEL(QL2Normalize, (i8), ql2_normalize)

}  // namespace forge::rt
