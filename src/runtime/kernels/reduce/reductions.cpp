#include "runtime/kernel.h"
#include "runtime/kernels/common/folds.h"
#include "runtime/kernels/common/wide_loops.h"
#include "runtime/kernels/reduce/reduce.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {
namespace {

// Longer runs are folded pairwise, so that a long sum keeps its precision.
constexpr Dim kMaxSerialFold = 64;

template <typename T, typename Fold>
T fold_strided(const T* in, Dim first, Dim length, Dim stride) {
  if (length > kMaxSerialFold) {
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

// Folds rows of `width` elements, `stride` apart, into `out`.
template <typename T, typename Fold>
void fold_rows_into(const T* in, Dim rows, Dim stride, Dim width, T* __restrict out) {
  Dim row = 0;
  for (; row + 4 <= rows; row += 4) {
    const T* four = in + row * stride;
    for (Dim i = 0; i < width; ++i) {
      const T upper = Fold::combine(four[i], four[stride + i]);
      const T lower = Fold::combine(four[2 * stride + i], four[3 * stride + i]);
      out[i] = Fold::combine(out[i], Fold::combine(upper, lower));
    }
  }
  for (; row < rows; ++row) {
    for (Dim i = 0; i < width; ++i) out[i] = Fold::combine(out[i], in[row * stride + i]);
  }
}

// For the types that have no microkernels. It folds whole rows at once, which compilers vectorise.
template <typename T, typename Fold, bool kIsWide>
struct VectorFold {
  static void combine(const T* in, Dim rows, Dim stride, Dim width, T* out) {
    constexpr auto kLoop = fold_rows_into<T, Fold>;
    (kIsWide ? widest<kLoop>(CpuFeatures::avx2) : kLoop)(in, rows, stride, width, out);
  }

  static void columns(const T* in, Dim rows, Dim stride, Dim width, T* out) {
    if (!std::is_integral_v<T> && rows > 4 * kMaxSerialFold) {
      T second_half[ReductionSlab::kMaxWidth];
      columns(in, rows / 2, stride, width, out);
      columns(in + rows / 2 * stride, rows - rows / 2, stride, width, second_half);
      return combine(second_half, 1, 0, width, out);
    }
    for (Dim i = 0; i < width; ++i) out[i] = Fold::start();
    combine(in, rows, stride, width, out);
  }

  // Takes it as rows of kLanes, and then folds the lanes by halves.
  static T row(const T* in, Dim length) {
    constexpr Dim kLanes = sizeof(T) == 1 ? 128 : 32;
    if (length < 2 * kLanes) return fold_strided<T, Fold>(in, 0, length, 1);
    T lanes[kLanes];
    const Dim rest = length % kLanes;
    columns(in, length / kLanes, kLanes, kLanes, lanes);
    if (rest != 0) combine(in + length - rest, 1, 0, rest, lanes);
    for (Dim half = kLanes / 2; half > 0; half /= 2) {
      for (Dim i = 0; i < half; ++i) lanes[i] = Fold::combine(lanes[i], lanes[half + i]);
    }
    return lanes[0];
  }

  static void slab(const ReductionSlab& slab) {
    if (slab.length * slab.width <= kMaxSerialFold / 2) return reference_fold<T, Fold>(slab);
    for (Dim outer = 0; outer < slab.outer; ++outer) {
      const T* in = static_cast<const T*>(slab.in) + outer * slab.length * slab.inner;
      T* out = static_cast<T*>(slab.out) + outer * slab.inner;
      if (slab.inner == 1) {
        *out = row(in, slab.length);
      } else {
        columns(in, slab.length, slab.inner, slab.width, out);
      }
    }
  }
};

template <typename T, template <typename> class Fold>
Status reduce(Context& c) {
  if (c.uses_reference()) return reduce_slabs(c, reference_fold<T, Fold<T>>);
  if constexpr (kHasWideLoops) {
    if (has_all(c.cpu(), CpuFeatures::avx2))
      return reduce_slabs(c, VectorFold<T, Fold<T>, true>::slab);
  }
  return reduce_slabs(c, VectorFold<T, Fold<T>, false>::slab);
}

// A few rows that are shorter than a vector, such as an image's colours, cost less as scalars.
template <typename Fold>
void fold_few(const ReductionSlab& slab) {
  for (Dim i = 0; i < slab.width; ++i) {
    const float* in = static_cast<const float*>(slab.in) + i;
    float* out = static_cast<float*>(slab.out) + i;
    for (Dim outer = 0; outer < slab.outer; ++outer) {
      float result = Fold::start();
      for (Dim row = 0; row < slab.length; ++row) {
        result = Fold::combine(result, in[(outer * slab.length + row) * slab.inner]);
      }
      out[outer * slab.inner] = result;
    }
  }
}

template <typename T, template <typename> class Fold, auto Pick>
Status reduce_with_microkernel(Context& c) {
  if constexpr (std::is_same_v<T, f32>) {
    if (c.uses_reference()) return reduce_slabs(c, reference_fold<T, Fold<T>>);
    return reduce_slabs(c, Pick(c.cpu()), fold_few<Fold<T>>);
  } else {
    return reduce<T, Fold>(c);
  }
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
