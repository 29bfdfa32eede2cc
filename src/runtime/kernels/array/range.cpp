// Evenly spaced numbers.
#include <cmath>

#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/wide_loops.h"
#include "runtime/params/array_params.h"

namespace forge::rt {
namespace {

template <typename T>
Dim range_length(T start, T limit, T delta) {
  if constexpr (std::is_integral_v<T>) {
    // Unsigned, because the distance between two numbers may not fit their type.
    using Unsigned = std::make_unsigned_t<T>;
    const auto distance = [](T a, T b) {
      return static_cast<Unsigned>(a < b ? b : a) - static_cast<Unsigned>(a < b ? a : b);
    };
    if (start == limit) return 0;
    const Unsigned steps = (distance(start, limit) - 1) / distance(0, delta);
    return steps < static_cast<size_t>(kMaxDim) ? static_cast<Dim>(steps) + 1 : kMaxDim;
  } else {
    const T length = std::ceil(std::fabs((limit - start) / delta));
    return length < static_cast<T>(kMaxDim) ? static_cast<Dim>(length) : kMaxDim;
  }
}

template <typename T>
Status set_range_length(Context& c) {
  const T start = *c.input(0).as<T>();
  const T limit = *c.input(1).as<T>();
  const T delta = *c.input(2).as<T>();
  if (delta == 0) return c.fail("delta is zero");
  if (!(delta > 0 ? start <= limit : start >= limit)) {
    return c.fail("steps of delta do not lead from start to limit");
  }
  c.output(0).shape = {range_length(start, limit, delta)};
  return Status::ok;
}

// Vectors convert only int32 to floats, so the first loop counts in those.
template <typename T>
void fill_steps(T* out, Dim count, T start, T step) {
  const auto part = static_cast<i32>(minimum<Dim>(count, max_value<i32>()));
  for (i32 i = 0; i < part; ++i) out[i] = add(start, multiply(static_cast<T>(i), step));
  for (Dim i = part; i < count; ++i) out[i] = add(start, multiply(static_cast<T>(i), step));
}

template <typename T>
Status range(Context& c) {
  const T start = *c.input(0).as<T>();
  const T delta = *c.input(2).as<T>();
  const Dim count = c.output(0).shape[0];
  T* out = c.output(0).as<T>();
  if (std::is_integral_v<T> || c.params<RangeParams>().multiplies != 0) {
    widest<fill_steps<T>>(c.cpu())(out, count, start, delta);
    return Status::ok;
  }
  out[0] = start;
  for (Dim i = 1; i < count; ++i) out[i] = out[i - 1] + delta;
  return Status::ok;
}

template <typename T>
Status lin_space(Context& c) {
  const T start = *c.input(0).as<T>();
  const T stop = *c.input(1).as<T>();
  const Dim last = c.output(0).shape[0] - 1;
  T* out = c.output(0).as<T>();
  if (last > 0)
    widest<fill_steps<T>>(c.cpu())(out, last, start, (stop - start) / static_cast<T>(last));
  out[last] = stop;
  out[0] = start;
  return Status::ok;
}

}  // namespace

// Range(start, limit, delta)
Status range_shape(Context& c) {
  FORGE_TRY(require_single(c, c.input(0), "start"));
  FORGE_TRY(require_single(c, c.input(1), "limit"));
  FORGE_TRY(require_single(c, c.input(2), "delta"));
  const DType type = c.input(0).dtype;
  if (type == DType::f32) return set_range_length<f32>(c);
  if (type == DType::f64) return set_range_length<f64>(c);
  return type == DType::i32 ? set_range_length<i32>(c) : set_range_length<i64>(c);
}

// LinSpace(start, stop, count)
Status lin_space_shape(Context& c) {
  FORGE_TRY(require_single(c, c.input(0), "start"));
  FORGE_TRY(require_single(c, c.input(1), "stop"));
  FORGE_TRY(require_single(c, c.input(2), "num"));
  const Dim count = c.input(2).index(0);
  if (count <= 0 && is_known(count)) return c.fail("num is {}, but must be positive", {count});
  c.output(0).shape = {count};
  return Status::ok;
}

FORGE_KERNEL(Range, (f32, f64, i32, i64), range<T>)
FORGE_KERNEL(LinSpace, (f32, f64), lin_space<T>)

}  // namespace forge::rt
