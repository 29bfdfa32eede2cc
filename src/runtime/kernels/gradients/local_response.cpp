// LRNGrad(gradient, x, y), where y is the LRN of x.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/nn/channel_windows.h"

namespace forge::rt {
namespace {

Status local_response_grad(Context& c) {
  const auto params = c.params<LocalResponseParams>();
  const float* gradient = c.input(0).as<f32>();
  const float* x = c.input(1).as<f32>();
  const float* y = c.input(2).as<f32>();
  float* out = c.output(0).as<f32>();
  const ChannelWindows windows(c);
  return windows.for_each_block([&](const ChannelWindows::Block& block) {
    float* terms = block.terms;
    const float* bases = block.sums[0];
    float* through_bases = block.sums[1];
    windows.find_bases(block, x);
    windows.for_each_element(block,
                             [=](Dim i, Dim at) { terms[at] = y[i] / bases[at] * gradient[i]; });
    windows.sum_terms(block, -2 * params.alpha * params.beta, 0, through_bases);
    windows.raise_bases(block);
    windows.for_each_element(
        block, [=](Dim i, Dim at) { out[i] = gradient[i] * bases[at] + x[i] * through_bases[at]; });
  });
}

}  // namespace

Status local_response_grad_shape(Context& c) {
  FORGE_TRY(c.require_rank(c.input(0), 4, "the gradient"));
  FORGE_TRY(require_shape(c, c.input(1), c.input(0).shape, "the input"));
  FORGE_TRY(require_shape(c, c.input(2), c.input(0).shape, "the output"));
  return same_shape(c);
}

FORGE_KERNEL(LRNGrad, (f32), local_response_grad, kUsesLibm)

}  // namespace forge::rt
