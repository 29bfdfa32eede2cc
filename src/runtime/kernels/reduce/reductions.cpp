#include "runtime/kernel.h"
#include "runtime/kernels/common/folds.h"
#include "runtime/kernels/reduce/reduce.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {
namespace {

// Pairwise, so that a long sum keeps its precision.
template <typename T, typename Fold>
T fold_strided(const T* in, Dim first, Dim length, Dim stride) {
  if (length > 64) {
    const Dim half = length / 2;
    return Fold::combine(fold_strided<T, Fold>(in, first, half, stride),
                         fold_strided<T, Fold>(in, first + half * stride, length - half, stride));
  }
  T result = Fold::start();
  for (Dim i = 0; i < length; ++i) result = Fold::combine(result, in[first + i * stride]);
  return result;
}

template <typename T, typename Fold>
void reference_fold(const ReductionSlab& slab) {
  for (Dim outer = 0; outer < slab.outer; ++outer) {
    for (Dim i = 0; i < slab.width; ++i) {
      static_cast<T*>(slab.out)[outer * slab.inner + i] =
          fold_strided<T, Fold>(static_cast<const T*>(slab.in),
                                outer * slab.length * slab.inner + i, slab.length, slab.inner);
    }
  }
}

template <typename T, template <typename> class Fold>
Status reduce(Context& c) {
  return reduce_slabs(c, reference_fold<T, Fold<T>>);
}

template <typename T, template <typename> class Fold, auto Pick>
Status reduce_with_microkernel(Context& c) {
  if constexpr (std::is_same_v<T, f32>) {
    if (!c.uses_reference()) return reduce_slabs(c, Pick(c.cpu()));
  }
  return reduce<T, Fold>(c);
}

template <typename T>
Status sum(Context& c) {
  return reduce_with_microkernel<T, SumFold, microkernel::sum_slab>(c);
}

template <typename T>
Status mean(Context& c) {
  FORGE_TRY(sum<T>(c));
  const Dim results = c.output(0).count();
  const Dim length = c.input(0).count() / results;
  // The mean of nothing is NaN, where the type has one.
  if (length == 0 && !std::is_floating_point_v<T>) return Status::ok;
  T* out = c.output(0).as<T>();
  for (Dim i = 0; i < results; ++i) out[i] = quotient(out[i], number<T>(length));
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(Sum, (f32, f64, i32, i64, u64, c64), sum<T>)
FORGE_KERNEL(Mean, (f32, f64, i64, u64, c64), mean<T>)
FORGE_KERNEL(Prod, (f32, f64, i32, i64, u64, c64), reduce<T, ProdFold>)
// Each integer type has its own, as the result for no elements is that type's extreme.
FORGE_KERNEL(Max, (f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, boolean),
             reduce_with_microkernel<T, MaxFold, microkernel::max_slab>)
FORGE_KERNEL(Min, (f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, boolean),
             reduce_with_microkernel<T, MinFold, microkernel::min_slab>)

}  // namespace forge::rt
