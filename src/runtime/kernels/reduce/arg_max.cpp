#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/wide_loops.h"

namespace forge::rt {
namespace {

// As in TensorFlow, the first of equal elements wins, and a NaN never does.
template <typename T, bool Largest>
struct Extreme {
  static constexpr T kWorst =
      Largest ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();
  static constexpr Dim kLanes = 16;
  static constexpr Dim kBlock = 8 * kLanes;

  static bool beats(T x, T best) { return Largest ? x > best : x < best; }

  static Dim find(const T* in, Dim length, Dim stride) {
    T best = kWorst;
    Dim place = 0;
    for (Dim i = 0; i < length; ++i) {
      const T x = in[i * stride];
      if (beats(x, best)) {
        best = x;
        place = i;
      }
    }
    return place;
  }

  static T best_of_block(const T* in) {
    T lanes[kLanes];
    for (T& lane : lanes) lane = kWorst;
    for (Dim first = 0; first < kBlock; first += kLanes) {
      for (Dim i = 0; i < kLanes; ++i)
        lanes[i] = beats(in[first + i], lanes[i]) ? in[first + i] : lanes[i];
    }
    for (Dim half = kLanes / 2; half > 0; half /= 2) {
      for (Dim i = 0; i < half; ++i)
        lanes[i] = beats(lanes[half + i], lanes[i]) ? lanes[half + i] : lanes[i];
    }
    return lanes[0];
  }

  // Vectors find the best block of a long row, and only that one is searched.
  static Dim find_in_row(const T* in, Dim length) {
    T best = kWorst;
    Dim block = 0;
    for (Dim next = 0; next < length; next += kBlock) {
      const Dim first = minimum(next, length - kBlock);  // the last may overlap the one before
      const T x = best_of_block(in + first);
      block = beats(x, best) ? first : block;
      best = beats(x, best) ? x : best;
    }
    if (best == kWorst) return 0;
    while (in[block] != best) ++block;
    return block;
  }
};

template <typename T, bool Largest>
Status arg_extreme(Context& c) {
  int axis = 0;
  FORGE_TRY(read_axis(c, c.input(1), c.input(0).rank(), axis));
  const Tensor& in = c.input(0);
  Tensor& out = c.output(0);
  const Dim length = in.shape[axis];
  const Dim inner = in.shape.count(axis + 1, in.rank());
  using Search = Extreme<T, Largest>;
  const bool is_long_row = inner == 1 && length >= Search::kBlock && !c.uses_reference();
  const auto find_in_row = widest<Search::find_in_row>(c.cpu());
  c.parallel_for(out.count(), 8 * length, [&](Dim begin, Dim end, int) {
    for (Dim i = begin; i < end; ++i) {
      const T* first = in.as<T>() + i / inner * length * inner + i % inner;
      out.set_index(i,
                    is_long_row ? find_in_row(first, length) : Search::find(first, length, inner));
    }
  });
  return Status::ok;
}

}  // namespace

Status arg_max_shape(Context& c) {
  int axis = 0;
  FORGE_TRY(read_axis(c, c.input(1), c.input(0).rank(), axis));
  const Shape& shape = c.input(0).shape;
  if (shape[axis] == 0) return c.fail("axis {} of shape {} is empty", {axis, shape});
  Shape result;
  result.append(shape, 0, axis);
  result.append(shape, axis + 1, shape.rank);
  c.output(0).shape = result;
  return Status::ok;
}

FORGE_KERNEL(ArgMax, (f32, f64, i32, i64, u64, boolean), arg_extreme<T, true>)
FORGE_KERNEL(ArgMin, (f32, f64, i32, i64, u64, boolean), arg_extreme<T, false>)

}  // namespace forge::rt
