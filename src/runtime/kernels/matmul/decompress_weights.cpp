// Turns compact weights back into float32, when a session is made.

#include "runtime/half.h"
#include "runtime/kernels/common/elementwise.h"

namespace forge::rt {
namespace {

Status expand_halves(Context& c) {
  return map_elements<f16>(c, kSimpleCost, [](f16 weight) { return to_float(weight); });
}

Status expand_bytes(Context& c) {
  const Dim outer = c.input(1).shape[0];
  const Dim inner = c.input(1).shape[1];
  const Dim slab = c.input(0).count() / outer;
  c.parallel_for(outer, slab, [&](Dim begin, Dim end, int) {
    const i8* quantized = c.input(0).as<i8>() + begin * slab;
    float* out = c.output(0).as<float>() + begin * slab;
    for (Dim i = begin; i < end; ++i) {
      const float* scales = c.input(1).as<float>() + i * inner;
      for (Dim done = 0; done < slab; done += inner, quantized += inner, out += inner) {
        for (Dim j = 0; j < inner; ++j) out[j] = static_cast<float>(quantized[j]) * scales[j];
      }
    }
  });
  return Status::ok;
}

}  // namespace

// ExpandBytes(quantized, scales) takes the quantized values as [outer, K, inner], for scales of
// [outer, inner].
Status expand_bytes_shape(Context& c) {
  FORGE_TRY(c.require_rank(c.input(1), 2, "the scales"));
  const Dim scales = c.input(1).count();
  if (scales == 0 || c.input(0).count() % scales != 0) return c.malformed();
  return same_shape(c);
}

FORGE_KERNEL(ExpandHalves, (f16), expand_halves)
FORGE_KERNEL(ExpandBytes, (i8), expand_bytes)

}  // namespace forge::rt
