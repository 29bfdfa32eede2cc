#include "runtime/microkernels/half/half_convert.h"

#include "runtime/microkernels/half/half_simd.h"

namespace forge::rt::FORGE_ISA {

void floats_to_halves(const float* from, f16* to, Dim count, float& peak) {
  if (!halves::kIsUsed) return;
  halves::Peak largest;
  for (; count >= halves::kLanes; count -= halves::kLanes) {
    const halves::Floats x = halves::load_floats(from);
    largest.add(x);
    halves::store(to, halves::narrow(x));
    from += halves::kLanes;
    to += halves::kLanes;
  }
  if (count > 0) {
    float rest[halves::kLanes] = {};
    std::memcpy(rest, from, count * sizeof(float));
    const halves::Floats x = halves::load_floats(rest);
    largest.add(x);
    halves::store_part(to, halves::narrow(x), count);
  }
  peak = largest.value();
}

void halves_to_floats(const f16* from, float* to, Dim count, float& peak) {
  if (!halves::kIsUsed) return;
  halves::Peak largest;
  for (; count >= halves::kLanes; count -= halves::kLanes) {
    const halves::Floats x = halves::widen(halves::load(from));
    largest.add(x);
    halves::store_floats(to, x);
    from += halves::kLanes;
    to += halves::kLanes;
  }
  if (count > 0) {
    const halves::Floats x = halves::widen(halves::load_part(from, count));
    largest.add(x);
    float rest[halves::kLanes];
    halves::store_floats(rest, x);
    std::memcpy(to, rest, count * sizeof(float));
  }
  peak = largest.value();
}

void swap_overflow_flag(bool& flag) {
  if (halves::kIsUsed) flag = halves::exchange_overflow(flag);
}

}  // namespace forge::rt::FORGE_ISA
