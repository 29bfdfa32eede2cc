#include "runtime/microkernels/numeric/local_response.h"

#include "runtime/microkernels/numeric/exponentials.h"

namespace forge::rt::FORGE_ISA {

// A running sum would let a large element decide the error of all that follow it.
void sum_windows(const float* in, float* out, Dim count, Dim width, float scale, float offset) {
  using V = Vector<float>;
  for (Dim i = 0; i < count; i += V::kLanes) {
    V sum = 0;
    for (Dim k = 0; k < width; ++k) sum = sum + V::load(in + i + k, count - i);
    madd(sum, scale, offset).store(out + i, count - i);
  }
}

// Nearly every model has one of the first two exponents, and roots are faster than powers.
void inverse_powers(const float* in, float* out, Dim count, float exponent) {
  using V = Vector<float>;
  if (exponent == 0.5F) return map_vectors(in, out, count, [](V x) { return 1 / square_root(x); });
  if (exponent == 0.75F) {
    return map_vectors(in, out, count, [](V x) {
      const V root = square_root(x);
      return 1 / (root * square_root(root));
    });
  }
  // The logarithm serves for all but odd bases, such as those of a negative bias.
  map_vectors(
      in, out, count, [](V x) { return (x < Real<float>::kMinNormal) | (x > Real<float>::kMax); },
      [=](V x) { return vector_exp(vector_log(x) * -exponent); },
      [=](V x) { return lane_by_lane(x, [=](float base) { return ::powf(base, -exponent); }); });
}

}  // namespace forge::rt::FORGE_ISA
