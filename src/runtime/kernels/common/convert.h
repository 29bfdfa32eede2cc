#pragma once

#include "runtime/half.h"
#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/wide_loops.h"

namespace forge::rt {

// One element, as TensorFlow's Cast converts it: the 16-bit floats go through float32, and a
// complex number loses its imaginary part.
template <typename To, typename From>
To convert(From x) {
  if constexpr (std::is_same_v<To, From>) {
    return x;
  } else if constexpr (std::is_same_v<From, f16> || std::is_same_v<From, bf16>) {
    return convert<To>(to_float(x));
  } else if constexpr (kIsComplex<From>) {
    return convert<To>(x.re);
  } else if constexpr (std::is_same_v<To, f16>) {
    return to_f16(static_cast<float>(x));
  } else if constexpr (std::is_same_v<To, bf16>) {
    return to_bf16(static_cast<float>(x));
  } else if constexpr (kIsComplex<To>) {
    return {static_cast<float>(x), 0};
  } else if constexpr (std::is_same_v<To, bool>) {
    return x != 0;
  } else if constexpr (std::is_same_v<From, bool>) {
    return static_cast<To>(bit_cast<u8>(x));  // a bool itself would be converted by a branch
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return truncate_to<To>(x);
  } else {
    return static_cast<To>(x);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
  }
}

template <typename To, typename From>
void convert_span(const From* in, To* out, Dim count) {
  for (Dim i = 0; i < count; ++i) out[i] = convert<To>(in[i]);
}

template <typename T>
constexpr bool kIsComputedIn = std::is_same_v<T, f32> || std::is_same_v<T, i32>;

template <typename To, typename From>
Status cast_elements(Context& c) {
  constexpr auto kLoop = convert_span<To, From>;
  auto loop = kLoop;
  // The other pairs are many, and rare.
  if constexpr (kIsComputedIn<To> || kIsComputedIn<From>) loop = widest<kLoop>(c.cpu());
  loop(c.input(0).as<From>(), c.output(0).as<To>(), c.input(0).count());
  return Status::ok;
}

}  // namespace forge::rt
