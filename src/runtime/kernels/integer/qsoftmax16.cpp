// Softmax of int16.
#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/integer/fixed_point_math.h"
#include "runtime/kernels/integer/interpolated_lookup.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::rt {
namespace {

void qsoftmax16_row(const Context& c, Multiplier multiplier, const i16* in, i16* out, Dim length) {
  i16 largest = INT16_MIN;
  for (Dim i = 0; i < length; ++i) largest = maximum(largest, in[i]);
  int64_t sum = 0;
  for (Dim i = 0; i < length; ++i) {
    const int64_t difference = multiply_rounding_twice(in[i] - largest, multiplier);
    out[i] = interpolate_table(c.input(1).as<i16>(), Fixed16::saturate(difference + INT16_MAX));
    sum += out[i];
  }
  sum = clamp_integer(sum, 2, INT32_MAX);

  // The sum is 2^shift times a number from 1 to 2, which is moved to the table's range.
  const int shift = 31 - leading_zeros(static_cast<uint32_t>(sum));
  const int64_t in_q16 = ((sum << (30 - shift)) + (1 << 13)) >> 14;
  const int64_t inverse =
      interpolate_table(c.input(2).as<i16>(), Fixed16::saturate(in_q16 - (3 << 15)));
  for (Dim i = 0; i < length; ++i) {
    const int64_t share = (out[i] * inverse + (1 << (shift - 1))) >> shift;
    out[i] = static_cast<i16>(clamp_integer(share, 0, INT16_MAX));
  }
}

Status qsoftmax16(Context& c) {
  const Multiplier multiplier = c.params<QSoftmaxParams>().multiplier;
  const Dim length = c.input(0).shape.back();
  c.parallel_for(c.input(0).count() / length, dim_product(length, 24),
                 [&](Dim begin, Dim end, int) {
                   for (Dim at = begin * length; at < end * length; at += length) {
                     qsoftmax16_row(c, multiplier, c.input(0).as<i16>() + at,
                                    c.output(0).as<i16>() + at, length);
                   }
                 });
  return Status::ok;
}

}  // namespace

Status qsoftmax16_shape(Context& c) {
  FORGE_TRY(require_min_rank(c, c.input(0), 1, "the logits"));
  for (const int table : {1, 2}) {
    FORGE_TRY(require_shape(c, c.input(table), {kInterpolatedTableSize}, "a table"));
  }
  return same_shape(c);
}

FORGE_KERNEL(QSoftmax16, (i16), qsoftmax16)

}  // namespace forge::rt
