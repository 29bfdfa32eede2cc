#pragma once

#include <utility>

#include "runtime/kernel.h"
#include "runtime/kernels/common/broadcast.h"
#include "runtime/kernels/common/number.h"

// Makes kernels out of functions of single elements.
namespace forge::rt {

// For parallel_for: the cost of an element that calls the maths library, or that is vectorised.
constexpr Dim kLibmCost = 64;
constexpr Dim kSimpleCost = 4;

// Sets each element of output 0 to function() of the same element of input 0.
template <typename In, typename Function>
Status map_elements(Context& c, Dim cost, Function function) {
  const auto* in = c.input(0).as<In>();
  auto* out = c.output(0).as<decltype(function(*in))>();
  c.parallel_for(c.input(0).count(), cost, [=](Dim begin, Dim end, int) {
    const In* from = in;  // copies, which no store can change, so that the loop is vectorised
    auto* to = out;
    for (Dim i = begin; i < end; ++i) to[i] = function(from[i]);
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

  static void rows(const BroadcastRows& piece) { loop(piece, std::index_sequence_for<In...>()); }

  template <size_t... I>
  static void loop(BroadcastRows piece, std::index_sequence<I...>) {
    auto* out = static_cast<Out*>(piece.out);
    for (Dim row = 0; row < piece.rows; ++row) {
      for (Dim i = 0; i < piece.length; ++i) {
        *out++ = Function(static_cast<const In*>(
            piece.in[I].data)[row * piece.in[I].row_step + i * piece.in[I].step]...);
      }
    }
  }
};

template <auto Function, Dim Cost = kSimpleCost>
Status unary(Context& c) {
  return Elementwise<Function>::map(c, Cost);
}

// For a function of two or three operands, which broadcast.
template <auto Function, Dim Cost = kSimpleCost>
Status broadcast(Context& c) {
  return for_each_rows(c, Elementwise<Function>::kOperands, Cost, Elementwise<Function>::rows);
}

// `Pick` is a microkernel::name (dispatch.h), and `Reference` says what it computes.
template <auto Reference, auto Pick>
Status unary_microkernel(Context& c) {
  if (c.uses_reference()) return unary<Reference, kLibmCost>(c);
  return map_floats(c, 4 * kSimpleCost, Pick(c.cpu()));
}

template <auto Reference, auto Pick>
Status binary_microkernel(Context& c) {
  if (c.uses_reference()) return broadcast<Reference>(c);
  return for_each_rows(c, 2, kSimpleCost, Pick(c.cpu()));
}

}  // namespace forge::rt
