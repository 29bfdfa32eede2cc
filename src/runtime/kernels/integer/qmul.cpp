#include "runtime/kernel.h"
#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/integer/reference_epilogue.h"

namespace forge::rt {
namespace {

template <typename T>
void reference_qmul_rows(const BroadcastRows& piece) {
  const auto& params = *static_cast<const QMulParams*>(piece.settings);
  const auto element = [&](int operand, Dim row, Dim i) {
    const BroadcastRows::Operand& in = piece.in[operand];
    return static_cast<const T*>(in.data)[row * in.row_step + i * in.step];
  };
  T* out = static_cast<T*>(piece.out);
  for (Dim row = 0; row < piece.rows; ++row) {
    for (Dim i = 0; i < piece.length; ++i) {
      const int32_t product = wrap_to_int32(centered_product(
          element(0, row, i), params.a_zero_point, element(1, row, i), params.b_zero_point));
      *out++ = to_output<T>(multiply_rounding_twice(product, params.multiplier), params.output);
    }
  }
}

template <typename T>
Status qmul(Context& c) {
  const auto params = c.params<QMulParams>();
  return for_each_rows(c, 2, kSimpleCost, reference_qmul_rows<T>, &params);
}

}  // namespace

FORGE_KERNEL(QMul, (i8, i16), qmul<T>)

}  // namespace forge::rt
