#include "runtime/kernel.h"
#include "runtime/kernels/integer/int8_ranges.h"
#include "runtime/kernels/integer/integer_pairs.h"
#include "runtime/kernels/integer/reference_epilogue.h"
#include "runtime/microkernels/integer/qarithmetic.h"

namespace forge::rt {
namespace {

template <typename T>
T requantized_product(T a, T b, const QMulParams& params) {
  const int32_t product =
      wrap_to_int32(centered_product(a, params.a_zero_point, b, params.b_zero_point));
  return to_output<T>(multiply_rounding_twice(product, params.multiplier), params.output);
}

bool suits_microkernel(const QMulParams& params) {
  const Multiplier& multiplier = params.multiplier;
  return fits_int8(params.a_zero_point) && fits_int8(params.b_zero_point) &&
         is_int8_range(range_of(params.output)) && multiplier.significand >= 1 << 30 &&
         multiplier.exponent < 0 && multiplier.exponent >= -31;
}

template <typename T>
Status qmul(Context& c) {
  const auto params = c.params<QMulParams>();
  auto rows = IntegerPairs<&requantized_product<T>>::rows;
  if constexpr (std::is_same_v<T, i8>) {
    if (!c.uses_reference() && suits_microkernel(params)) rows = microkernel::qmul_rows(c.cpu());
  }
  return for_each_rows(c, 2, kSimpleCost, rows, &params);
}

}  // namespace

FORGE_KERNEL(QMul, (i8, i16), qmul<T>, kInPlace)

}  // namespace forge::rt
