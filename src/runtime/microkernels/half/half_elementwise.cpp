#include "runtime/microkernels/half/half_elementwise.h"

#include "runtime/microkernels/half/half_simd.h"

namespace forge::rt::FORGE_ISA {
namespace halves {
namespace {

// So many vectors at once hide the latency of a function's long chain of steps.
constexpr int kInFlight = 4;

template <typename Function>
FORGE_INLINE void map_in_place(f16* data, Dim count, const Function& function) {
  if (!kIsUsed) return;
  FORGE_NO_UNROLL
  for (; count >= kInFlight * kLanes; count -= kInFlight * kLanes, data += kInFlight * kLanes) {
    Halves results[kInFlight];
    FORGE_UNROLL
    for (int v = 0; v < kInFlight; ++v) results[v] = function(load(data + v * kLanes));
    FORGE_UNROLL
    for (int v = 0; v < kInFlight; ++v) store(data + v * kLanes, results[v]);
  }
  FORGE_NO_UNROLL
  for (; count >= kLanes; count -= kLanes, data += kLanes) store(data, function(load(data)));
  if (count > 0) store_part(data, function(load_part(data, count)), count);
}

// exp(-x) for x >= 0, as 2^n * exp(-t) with |t| <= ln(2) / 2. It is 0 below the normal numbers.
FORGE_INLINE Halves exp_of_negative(const Halves& x) {
  constexpr float kLog2E = 1.442695F;
  constexpr float kLn2 = 0.693147F;
  // Its last place is 1, and its lowest bits are the bias of an exponent.
  constexpr float kCarrier = 1536 + 15;
  const Halves bounded = min(x, splat(15 * kLn2));
  const Halves carried = multiply_add(bounded, splat(-kLog2E), splat(kCarrier));
  const Halves power = shift_into_exponent(carried);
  const Halves t = multiply_add(subtract(carried, splat(kCarrier)), splat(kLn2), bounded);
  const Halves slope = multiply_add(t, splat(0.4961F), splat(-1.0146F));
  return multiply_add(slope, multiply(t, power), power);
}

FORGE_INLINE Halves logistic(const Halves& x) {
  const Halves one = splat(1);
  const Halves small = exp_of_negative(magnitude(x));
  return divide(select_by_sign(x, small, one), add(small, one));
}

}  // namespace
}  // namespace halves

void half_affine(const HalfAffine& affine, Dim rows) {
  if (!halves::kIsUsed) return;
  using halves::load;
  const Dim length = affine.output.stride;
  const halves::Halves low = halves::splat(affine.output.low);
  const halves::Halves high = halves::splat(affine.output.high);
  HalfAffine row = affine;
  const auto result = [&](Dim i) {
    return halves::clamp(
        halves::multiply_add(load(row.x + i), load(row.scale + i), load(row.offset + i)), low,
        high);
  };
  for (; rows > 0; --rows) {
    Dim i = 0;
    FORGE_NO_UNROLL
    for (; i + 2 * kHalfLanes <= length; i += 2 * kHalfLanes) {
      const halves::Halves first = result(i);
      const halves::Halves second = result(i + kHalfLanes);
      halves::store(row.output.data + i, first);
      halves::store(row.output.data + i + kHalfLanes, second);
    }
    // The last vector overlaps the one before.
    for (; i < length; i += kHalfLanes) {
      const Dim at = halves::smaller(i, length - kHalfLanes);
      halves::store(row.output.data + at, result(at));
    }
    row.x += length;
    row.scale += row.scale_step;
    row.offset += row.offset_step;
    row.output.data += length;
  }
}

void leaky_relu_halves(f16* data, Dim count, float slope) {
  if (!halves::kIsUsed) return;
  const halves::Halves factor = halves::splat(slope);
  halves::map_in_place(data, count, [&](const halves::Halves& x) {
    return halves::select_by_sign(x, halves::multiply(x, factor), x);
  });
}

void hard_swish_halves(f16* data, Dim count) {
  using halves::splat;
  halves::map_in_place(data, count, [](const halves::Halves& x) {
    // A sixth is rounded down, so the gate is formed from x + 3, which is exactly 0 at -3.
    const halves::Halves gate = halves::multiply(halves::add(x, splat(3)), splat(1.F / 6));
    return halves::multiply(x, halves::clamp(gate, splat(0), splat(1)));
  });
}

void sigmoid_halves(f16* data, Dim count) {
  halves::map_in_place(data, count, [](const halves::Halves& x) { return halves::logistic(x); });
}

void swish_halves(f16* data, Dim count) {
  halves::map_in_place(data, count, [](const halves::Halves& x) {
    return halves::multiply(x, halves::logistic(x));
  });
}

}  // namespace forge::rt::FORGE_ISA
