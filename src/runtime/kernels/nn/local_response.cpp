// Local response normalisation.
#include "runtime/kernel.h"
#include "runtime/kernels/nn/channel_windows.h"

namespace forge::rt {
namespace {

Status local_response(Context& c) {
  const float* x = c.input(0).as<f32>();
  float* y = c.output(0).as<f32>();
  const ChannelWindows windows(c);
  return windows.for_each_block([&](const ChannelWindows::Block& block) {
    windows.find_bases(block, x);
    windows.raise_bases(block);
    windows.for_each_element(
        block, [x, y, factors = block.sums[0]](Dim i, Dim at) { y[i] = x[i] * factors[at]; });
  });
}

}  // namespace

Status local_response_shape(Context& c) {
  FORGE_TRY(c.require_rank(c.input(0), 4, "the input"));
  return same_shape(c);
}

FORGE_KERNEL(LRN, (f32), local_response, kUsesLibm)

}  // namespace forge::rt
