#pragma once

#include <utility>

#include "runtime/kernel.h"
#include "runtime/kernels/common/broadcast.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/spans.h"
#include "runtime/kernels/common/wide_loops.h"

// Makes kernels out of functions of single elements.
namespace forge::rt {

// For parallel_for: the cost of an element that calls the maths library, or that is vectorised.
constexpr Dim kLibmCost = 64;
constexpr Dim kSimpleCost = 4;

template <typename In, typename Out, typename Function>
void map_span(const In* in, Out* out, Dim count, Function function) {
  for (Dim i = 0; i < count; ++i) out[i] = function(in[i]);
}

// Sets each element of output 0 to function() of the same element of input 0.
template <typename In, typename Function>
Status map_elements(Context& c, Dim cost, Function function) {
  const auto* in = c.input(0).as<In>();
  using Out = decltype(function(*in));
  auto* out = c.output(0).as<Out>();
  constexpr auto kLoop = map_span<In, Out, Function>;
  const auto loop = cost < kLibmCost ? widest<kLoop>(c.cpu()) : kLoop;
  c.parallel_for(c.input(0).count(), cost, [=](Dim begin, Dim end, int) {
    loop(in + begin, out + begin, end - begin, function);
  });
  return Status::ok;
}

// The same through a microkernel, routine(in, out, count, settings...).
template <typename Routine, typename... Settings>
Status map_floats(Context& c, Dim cost, Routine routine, Settings... settings) {
  const auto* in = c.input(0).as<float>();
  auto* out = c.output(0).as<float>();
  c.parallel_for(c.input(0).count(), cost, [=](Dim begin, Dim end, int) {
    routine(in + begin, out + begin, end - begin, settings...);
  });
  return Status::ok;
}

template <auto Function, typename = decltype(Function)>
struct Elementwise;

template <auto Function, typename Out, typename... In>
struct Elementwise<Function, Out (*)(In...)> {
  static constexpr int kOperands = sizeof...(In);

  static Status map(Context& c, Dim cost) {
    return map_elements<In...>(c, cost, [](In... x) { return Function(x...); });
  }

  template <size_t... I>
  static void span(const void* const* operands, void* results, Dim count) {
    const void* const in[] = {operands[I]...};  // a copy, which no store can change
    auto* out = static_cast<Out*>(results);
    for (Dim i = 0; i < count; ++i) out[i] = Function(static_cast<const In*>(in[I])[i]...);
  }

  template <Dim Cost, size_t... I>
  static Status broadcast(Context& c, std::index_sequence<I...> /*operands*/) {
    static_assert(kOperands <= kMaxSpanOperands);
    SpanLoop loop = span<I...>;
    if constexpr (Cost < kLibmCost) loop = widest<span<I...>>(c.cpu());
    return for_each_span(c, kOperands, Cost, loop);
  }
};

template <auto Function, Dim Cost = kSimpleCost>
Status unary(Context& c) {
  return Elementwise<Function>::map(c, Cost);
}

// For a function of two or three operands, which broadcast.
template <auto Function, Dim Cost = kSimpleCost>
Status broadcast(Context& c) {
  using Loops = Elementwise<Function>;
  return Loops::template broadcast<Cost>(c, std::make_index_sequence<Loops::kOperands>());
}

// `Pick` is a microkernel::name (dispatch.h), and `Reference` says what it computes.
template <auto Reference, auto Pick>
Status unary_microkernel(Context& c) {
  if (c.uses_reference()) return unary<Reference, kLibmCost>(c);
  return map_floats(c, 4 * kSimpleCost, Pick(c.cpu()));
}

template <auto Reference, auto Pick>
Status binary_microkernel(Context& c) {
  if (c.uses_reference()) return broadcast<Reference, kLibmCost>(c);
  return for_each_rows(c, 2, kSimpleCost, Pick(c.cpu()));
}

}  // namespace forge::rt
