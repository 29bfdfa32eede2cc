#include "runtime/kernels/matmul/activator.h"

#include "runtime/microkernels/vector_math.h"

namespace forge::rt {

void FunctionActivator::apply_to_rows(const Activator& activator, float* data, Dim stride, Dim rows,
                                      Dim columns) {
  const auto& self = static_cast<const FunctionActivator&>(activator);
  if (columns == stride) return self.apply_to(data, rows * columns);
  for (Dim row = 0; row < rows; ++row) self.apply_to(data + row * stride, columns);
}

void FunctionActivator::apply_to(float* data, Dim count) const {
  switch (activation_.function) {
    case ActivationFunction::none:
      return;
    case ActivationFunction::leaky_relu:
      return microkernel::leaky_relu_floats(cpu_)(data, data, count, activation_.slope);
    case ActivationFunction::elu:
      return microkernel::elu_floats(cpu_)(data, data, count, 1, 1);
    case ActivationFunction::sigmoid:
      return microkernel::sigmoid_floats(cpu_)(data, data, count);
    case ActivationFunction::tanh:
      return microkernel::tanh_floats(cpu_)(data, data, count);
    case ActivationFunction::swish:
      return microkernel::swish_floats(cpu_)(data, data, count);
    case ActivationFunction::hard_swish:
      return microkernel::hard_swish_floats(cpu_)(data, data, count);
    case ActivationFunction::gelu:
      return microkernel::gelu_floats(cpu_)(data, data, count);
    case ActivationFunction::gelu_tanh:
      return microkernel::gelu_tanh_floats(cpu_)(data, data, count);
    case ActivationFunction::mish:
      return microkernel::mish_floats(cpu_)(data, data, count);
  }
}

}  // namespace forge::rt
