#include "runtime/microkernels/patches.h"

#include "runtime/microkernels/panel_vectors.h"

namespace forge::rt::FORGE_ISA {

void add_runs(const float* from, Dim from_step, float* to, Dim to_step, Dim count, Dim length) {
  for (; count > 0; --count, from += from_step, to += to_step) {
    Dim i = 0;
    for (; i + kLanes <= length; i += kLanes) store(to + i, padd(load(to + i), load(from + i)));
    for (; i < length; ++i) to[i] += from[i];
  }
}

void finish_rows(const Output& output, Dim begin, Dim end) {
  const Output local = output;
  for (Dim row = begin; row < end; ++row) {
    for (Dim i = 0; i < local.stride; i += kLanes) {
      const Dim at = row * local.stride + i;
      const Dim lanes = min(kLanes, local.stride - i);
      Packet sum = load_part(local.data + at, lanes);
      if (local.bias != nullptr) sum = padd(sum, load_part(local.bias + i, lanes));
      if (local.addend != nullptr) sum = padd(sum, load_part(local.addend + at, lanes));
      store_part(local.data + at, clamp(sum, splat(local.low), splat(local.high)), lanes);
    }
  }
}

}  // namespace forge::rt::FORGE_ISA
