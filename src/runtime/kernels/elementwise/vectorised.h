#pragma once

#include "runtime/kernels/common/elementwise.h"

// Kernels of real functions that have a microkernel for float32 and one for float64.
namespace forge::rt {

constexpr Dim kVectorisedCost = 4 * kSimpleCost;

// Picks the microkernel for T, of two that are each a microkernel::name (dispatch.h).
template <typename T, auto PickFloats, auto PickDoubles>
auto routine_for(CpuFeatures cpu) {
  if constexpr (std::is_same_v<T, f32>) {
    return PickFloats(cpu);
  } else {
    return PickDoubles(cpu);
  }
}

// Calls routine(in, out, count, settings...) for pieces of input 0 and output 0.
template <typename In, typename Out, typename... Settings>
Status map_with(Context& c, Dim cost, void (*routine)(const In*, Out*, Dim, Settings...),
                Settings... settings) {
  const In* in = c.input(0).as<In>();
  Out* out = c.output(0).as<Out>();
  c.parallel_for(c.input(0).count(), cost, [=](Dim begin, Dim end, int) {
    routine(in + begin, out + begin, end - begin, settings...);
  });
  return Status::ok;
}

// `Reference` says what the microkernels compute.
template <typename T, T (*Reference)(T), auto PickFloats, auto PickDoubles>
Status vectorised(Context& c) {
  if (c.uses_reference()) return unary<Reference, kLibmCost>(c);
  return map_with(c, kVectorisedCost, routine_for<T, PickFloats, PickDoubles>(c.cpu()));
}

}  // namespace forge::rt
