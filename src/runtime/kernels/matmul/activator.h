#pragma once

#include "runtime/kernels/matmul/epilogue.h"

namespace forge::rt {

// Applies a GEMM's Activation with the microkernels that the activations' own kernels use.
class FunctionActivator : Activator {
 public:
  FunctionActivator() = default;
  FunctionActivator(CpuFeatures cpu, const Activation& activation)
      : Activator{apply_to_rows}, cpu_(cpu), activation_(activation) {}

  // For Output::activator.
  const Activator* or_null() const {
    return activation_.function == ActivationFunction::none ? nullptr : this;
  }

 private:
  static void apply_to_rows(const Activator& activator, float* data, Dim stride, Dim rows,
                            Dim columns);
  void apply_to(float* data, Dim count) const;

  CpuFeatures cpu_;
  Activation activation_;
};

// The whole epilogue, for sums that reference loops have left in output 0.
template <typename T, typename Params>
void apply_epilogue(Context& c, int operands, const Params& params) {
  if constexpr (std::is_same_v<T, f32>) {
    const bool is_activated =
        params.clamp.active != 0 || params.activation.function != ActivationFunction::none;
    if (c.input_count() == operands && !is_activated) return;
    const FunctionActivator activator(c.cpu(), params.activation);
    reference_epilogue(output_with_epilogue(c, operands, params.clamp, activator.or_null()),
                       c.output(0).count());
  }
}

}  // namespace forge::rt
