#pragma once

#include "runtime/context.h"
#include "runtime/kernels/common/number.h"

// What the kernels of Softmax and LogSoftmax share.
namespace forge::rt {

template <typename T, bool Logarithm>
void reference_softmax(const T* in, T* out, Dim rows, Dim length) {
  for (Dim row = 0; row < rows; ++row, in += length, out += length) {
    T largest = in[0];
    for (Dim i = 1; i < length; ++i) largest = maximum(largest, in[i]);
    double sum = 0;
    for (Dim i = 0; i < length; ++i) {
      const T shifted = in[i] - largest;
      const T power = std::exp(shifted);
      sum += power;
      out[i] = Logarithm ? shifted : power;
    }
    const T total = static_cast<T>(Logarithm ? std::log(sum) : sum);
    for (Dim i = 0; i < length; ++i) out[i] = Logarithm ? out[i] - total : out[i] / total;
  }
}

template <typename T>
Status map_softmax_rows(Context& c, Dim cost, void (*routine)(const T*, T*, Dim, Dim)) {
  const T* in = c.input(0).as<T>();
  T* out = c.output(0).as<T>();
  const Dim length = c.input(0).shape.back();
  c.parallel_for(c.input(0).count() / length, cost * length, [=](Dim begin, Dim end, int) {
    routine(in + begin * length, out + begin * length, end - begin, length);
  });
  return Status::ok;
}

}  // namespace forge::rt
