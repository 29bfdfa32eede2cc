#include "runtime/kernels/half/half_activation.h"

#include "runtime/kernels/matmul/activator.h"
#include "runtime/microkernels/half/half_elementwise.h"

namespace forge::rt {
namespace {

// For the functions that float16 is too coarse to compute.
void activate_as_floats(CpuFeatures cpu, const Activation& activation, f16* data, Dim count) {
  constexpr Dim kPiece = 512;
  const FunctionActivator activator(cpu, activation);
  const Activator& function = *activator.or_null();
  float piece[kPiece];
  float peak = 0;
  // Their results are no larger than their inputs, so an overflow inside them is harmless.
  bool flag = false;
  microkernel::swap_overflow_flag(cpu)(flag);
  for (Dim done = 0; done < count; done += kPiece) {
    const Dim length = minimum(kPiece, count - done);
    microkernel::halves_to_floats(cpu)(data + done, piece, length, peak);
    function.apply(function, piece, length, 1, length);
    microkernel::floats_to_halves(cpu)(piece, data + done, length, peak);
  }
  microkernel::swap_overflow_flag(cpu)(flag);
}

void activate_run(CpuFeatures cpu, const Activation& activation, f16* data, Dim count) {
  switch (activation.function) {
    case ActivationFunction::leaky_relu:
      return microkernel::leaky_relu_halves(cpu)(data, count, activation.slope);
    case ActivationFunction::hard_swish:
      return microkernel::hard_swish_halves(cpu)(data, count);
    case ActivationFunction::sigmoid:
      return microkernel::sigmoid_halves(cpu)(data, count);
    case ActivationFunction::swish:
      return microkernel::swish_halves(cpu)(data, count);
    default:
      return activate_as_floats(cpu, activation, data, count);
  }
}

}  // namespace

void activate_halves(CpuFeatures cpu, const Activation& activation, const HalfOutput& output,
                     Dim rows, Range columns) {
  if (activation.function == ActivationFunction::none) return;
  const Dim width = columns.end - columns.begin;
  if (width == output.stride) return activate_run(cpu, activation, output.data, rows * width);
  for (Dim row = 0; row < rows; ++row) {
    activate_run(cpu, activation, output.data + row * output.stride + columns.begin, width);
  }
}

}  // namespace forge::rt
