#include "runtime/kernel.h"
#include "runtime/kernels/common/folds.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/params/reduction_params.h"

namespace forge::rt {
namespace {

template <typename T>
struct LogSumExpFold {
  static T start() { return min_value<T>(); }
  static T combine(T a, T b) {
    const T high = maximum(a, b);
    return high == min_value<T>() ? high : high + std::log1p(std::exp(minimum(a, b) - high));
  }
};

// Each row along the axis is made from the row before it, so memory is walked in order.
template <typename T, template <typename> class Fold>
Status scan(Context& c) {
  const Shape& shape = c.input(0).shape;
  int axis = 0;
  FORGE_TRY(read_axis(c, c.input(1), shape.rank, axis));
  const auto params = c.params<ScanParams>();
  const Dim length = shape[axis];
  const Dim inner = shape.count(axis + 1, shape.rank);
  const Dim step = params.reverse != 0 ? -inner : inner;
  const Dim lag = params.exclusive != 0 ? step : 0;
  const T* in = c.input(0).as<T>();
  T* out = c.output(0).as<T>();

  for (Dim outer = 0, count = shape.count(0, axis); outer < count; ++outer) {
    Dim row = (outer * length + (params.reverse != 0 ? length - 1 : 0)) * inner;
    for (Dim i = row; i < row + inner; ++i) out[i] = lag != 0 ? Fold<T>::start() : in[i];
    for (Dim done = 1; done < length; ++done) {
      row += step;
      for (Dim i = row; i < row + inner; ++i) out[i] = Fold<T>::combine(out[i - step], in[i - lag]);
    }
  }
  return Status::ok;
}

}  // namespace

Status scan_shape(Context& c) {
  FORGE_TRY(require_single(c, c.input(1), "the axis"));
  return same_shape(c);
}

FORGE_KERNEL(Cumsum, (f32, f64, i32, i64, u64, c64), scan<T, SumFold>)
FORGE_KERNEL(Cumprod, (f32, f64, i32, i64, u64, c64), scan<T, ProdFold>)
FORGE_KERNEL(CumulativeLogsumexp, (f32, f64), scan<T, LogSumExpFold>, kUsesLibm)

}  // namespace forge::rt
