#include "runtime/kernels/elementwise/operation.h"

#include "runtime/kernels/elementwise/reference_activations.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {
namespace {

float reference_value(const Function& function, float a, float b, float c) {
  const auto clamped = [&](float x) { return minimum(maximum(x, function.low), function.high); };
  // clang-format off
  switch (function.operation) {
    case Operation::multiply_add: return clamped(a * b + c);
    case Operation::select: return a != 0 ? b : c;
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::maximum: return maximum(a, b);
    case Operation::minimum: return minimum(a, b);
    case Operation::squared_difference: return (a - b) * (a - b);
    case Operation::less: return a < b ? 1 : 0;
    case Operation::less_equal: return a <= b ? 1 : 0;
    case Operation::negate: return -a;
    case Operation::absolute: return std::fabs(a);
    case Operation::clamp: return clamped(a);
    case Operation::leaky_relu: return a > 0 ? a : a * function.low;
    case Operation::exp: return std::exp(a);
    case Operation::sigmoid: return logistic(a);
    case Operation::tanh: return std::tanh(a);
    case Operation::swish: return reference_swish(a);
    case Operation::hard_swish: return reference_hard_swish(a);
    case Operation::gelu: return reference_gelu(a);
    case Operation::gelu_tanh: return reference_gelu_tanh(a);
    default: return a;
  }
  // clang-format on
}

void reference_compute(const Function& function, const BroadcastRows& piece) {
  auto* out = static_cast<float*>(piece.out);
  for (Dim row = 0; row < piece.rows; ++row) {
    for (Dim i = 0; i < piece.length; ++i) {
      float values[3] = {};
      for (int k = 0; k < operand_count(function.operation); ++k) {
        const BroadcastRows::Operand& in = piece.in[k];
        values[k] = static_cast<const float*>(in.data)[row * in.row_step + i * in.step];
      }
      *out++ = reference_value(function, values[0], values[1], values[2]);
    }
  }
}

void map_row(CpuFeatures cpu, const Function& function, const float* in, float* out, Dim count) {
  // clang-format off
  switch (function.operation) {
    case Operation::clamp:
      return microkernel::clamp_floats(cpu)(in, out, count, function.low, function.high);
    case Operation::leaky_relu: return microkernel::leaky_relu_floats(cpu)(in, out, count, function.low);
    case Operation::negate: return microkernel::negate_floats(cpu)(in, out, count);
    case Operation::absolute: return microkernel::absolute_floats(cpu)(in, out, count);
    case Operation::exp: return microkernel::exp_floats(cpu)(in, out, count);
    case Operation::sigmoid: return microkernel::sigmoid_floats(cpu)(in, out, count);
    case Operation::tanh: return microkernel::tanh_floats(cpu)(in, out, count);
    case Operation::swish: return microkernel::swish_floats(cpu)(in, out, count);
    case Operation::hard_swish: return microkernel::hard_swish_floats(cpu)(in, out, count);
    case Operation::gelu: return microkernel::gelu_floats(cpu)(in, out, count);
    case Operation::gelu_tanh: return microkernel::gelu_tanh_floats(cpu)(in, out, count);
    default: std::memmove(out, in, count * sizeof(float));
  }
  // clang-format on
}

void map_rows(CpuFeatures cpu, const Function& function, const BroadcastRows& piece) {
  const BroadcastRows::Operand& operand = piece.in[0];
  auto* out = static_cast<float*>(piece.out);
  for (Dim row = 0; row < piece.rows; ++row, out += piece.length) {
    const float* in = static_cast<const float*>(operand.data) + row * operand.row_step;
    if (operand.step == 0) {
      const float repeated = *in;
      for (Dim i = 0; i < piece.length; ++i) out[i] = repeated;
      in = out;
    }
    map_row(cpu, function, in, out, piece.length);
  }
}

// Rows that continue one another in every operand are one row.
void join_rows(BroadcastRows& piece, int operands) {
  for (int i = 0; i < operands; ++i) {
    if (piece.in[i].row_step != piece.length * piece.in[i].step) return;
  }
  piece.length *= piece.rows;
  piece.rows = 1;
}

}  // namespace

void compute(CpuFeatures cpu, const Function& function, BroadcastRows& piece) {
  if (is_reference(cpu)) return reference_compute(function, piece);
  join_rows(piece, operand_count(function.operation));
  // clang-format off
  switch (function.operation) {
    case Operation::multiply_add:
      return microkernel::multiply_add_rows(cpu)(piece, function.low, function.high);
    case Operation::select: return microkernel::select_rows(cpu)(piece);
    case Operation::add: return microkernel::add_rows(cpu)(piece);
    case Operation::subtract: return microkernel::subtract_rows(cpu)(piece);
    case Operation::multiply: return microkernel::multiply_rows(cpu)(piece);
    case Operation::divide: return microkernel::divide_rows(cpu)(piece);
    case Operation::maximum: return microkernel::maximum_rows(cpu)(piece);
    case Operation::minimum: return microkernel::minimum_rows(cpu)(piece);
    case Operation::squared_difference: return microkernel::squared_difference_rows(cpu)(piece);
    case Operation::less: return microkernel::less_rows(cpu)(piece);
    case Operation::less_equal: return microkernel::less_equal_rows(cpu)(piece);
    default: return map_rows(cpu, function, piece);
  }
  // clang-format on
}

}  // namespace forge::rt
