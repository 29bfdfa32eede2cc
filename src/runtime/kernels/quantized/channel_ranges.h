#pragma once

#include "runtime/kernels/common/operand_checks.h"
#include "runtime/params/quantized_params.h"

// For kernels whose inputs 1 and 2 bound either all of input 0, or each of its slices on an axis.
namespace forge::rt {

inline Status require_bounds(Context& c, int axis) {
  if (axis != kWholeTensor) FORGE_TRY(c.resolve_axis(axis, c.input(0).rank(), axis));
  for (int i = 1; i <= 2; ++i) {
    FORGE_TRY(axis == kWholeTensor
                  ? require_single(c, c.input(i), "a bound of the range")
                  : require_shape(c, c.input(i), {c.input(0).shape[axis]}, "the bounds"));
  }
  return Status::ok;
}

// A shape as [outer, count, inner].
struct Channels {
  Dim outer = 1;
  Dim count = 1;
  Dim inner;

  Channels(const Shape& shape, int axis) : inner(shape.count()) {
    if (axis == kWholeTensor) return;
    if (axis < 0) axis += shape.rank;
    outer = shape.count(0, axis);
    count = shape[axis];
    inner = shape.count(axis + 1, shape.rank);
  }

  // Calls visit(begin, end) on each stretch of the channel's elements.
  template <typename Visit>
  void for_each_stretch(Dim channel, Visit visit) const {
    for (Dim i = 0; i < outer; ++i) {
      const Dim begin = (i * count + channel) * inner;
      visit(begin, begin + inner);
    }
  }

  // Sets the channel's elements in output 0 to function() of those in input 0.
  template <typename In, typename Function>
  void map(Context& c, Dim channel, Function function) const {
    if (count == 1) {
      c.parallel_for(outer * inner, 16,
                     [&](Dim begin, Dim end, int) { map_stretch<In>(c, begin, end, function); });
    } else {
      for_each_stretch(channel,
                       [&](Dim begin, Dim end) { map_stretch<In>(c, begin, end, function); });
    }
  }

 private:
  template <typename In, typename Function>
  static void map_stretch(Context& c, Dim begin, Dim end, Function function) {
    const auto* in = c.input(0).as<In>();
    auto* out = c.output(0).as<decltype(function(*in))>();
    for (Dim i = begin; i < end; ++i) out[i] = function(in[i]);
  }
};

}  // namespace forge::rt
