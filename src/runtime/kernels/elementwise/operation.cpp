#include "runtime/kernels/elementwise/operation.h"

#include "runtime/kernels/elementwise/reference_activations.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {
namespace {

float plain_value(const Function& function, float a, float b, float c) {
  const auto clamped = [&](float x) { return smaller(larger(x, function.low), function.high); };
  // clang-format off
  switch (function.operation) {
    case Operation::multiply_add: return clamped(a * b + c);
    case Operation::select: return a != 0 ? b : c;
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::maximum: return larger(a, b);
    case Operation::minimum: return smaller(a, b);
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
    case Operation::swish: return plain_swish(a);
    case Operation::hard_swish: return plain_hard_swish(a);
    case Operation::gelu: return plain_gelu(a);
    case Operation::gelu_tanh: return plain_gelu_tanh(a);
    default: return a;
  }
  // clang-format on
}

void compute_plainly(const Function& function, const BroadcastRows& piece) {
  auto* out = static_cast<float*>(piece.out);
  for (Dim row = 0; row < piece.rows; ++row) {
    for (Dim i = 0; i < piece.length; ++i) {
      float values[3] = {};
      for (int k = 0; k < operand_count(function.operation); ++k) {
        const BroadcastRows::Operand& in = piece.in[k];
        values[k] = static_cast<const float*>(in.data)[row * in.row_step + i * in.step];
      }
      *out++ = plain_value(function, values[0], values[1], values[2]);
    }
  }
}

void map_row(Isa isa, const Function& function, const float* in, float* out, Dim count) {
  // clang-format off
  switch (function.operation) {
    case Operation::clamp:
      return tuned_clamp_floats(isa)(in, out, count, function.low, function.high);
    case Operation::leaky_relu: return tuned_leaky_relu_floats(isa)(in, out, count, function.low);
    case Operation::negate: return tuned_negate_floats(isa)(in, out, count);
    case Operation::absolute: return tuned_absolute_floats(isa)(in, out, count);
    case Operation::exp: return tuned_exp_floats(isa)(in, out, count);
    case Operation::sigmoid: return tuned_sigmoid_floats(isa)(in, out, count);
    case Operation::tanh: return tuned_tanh_floats(isa)(in, out, count);
    case Operation::swish: return tuned_swish_floats(isa)(in, out, count);
    case Operation::hard_swish: return tuned_hard_swish_floats(isa)(in, out, count);
    case Operation::gelu: return tuned_gelu_floats(isa)(in, out, count);
    case Operation::gelu_tanh: return tuned_gelu_tanh_floats(isa)(in, out, count);
    default: std::memmove(out, in, count * sizeof(float));
  }
  // clang-format on
}

void map_rows(Isa isa, const Function& function, const BroadcastRows& piece) {
  const BroadcastRows::Operand& operand = piece.in[0];
  auto* out = static_cast<float*>(piece.out);
  for (Dim row = 0; row < piece.rows; ++row, out += piece.length) {
    const float* in = static_cast<const float*>(operand.data) + row * operand.row_step;
    if (operand.step == 0) {
      const float repeated = *in;
      for (Dim i = 0; i < piece.length; ++i) out[i] = repeated;
      in = out;
    }
    map_row(isa, function, in, out, piece.length);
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

void compute(Isa isa, const Function& function, BroadcastRows& piece) {
  if (kInDriver && isa == Isa::plain) return compute_plainly(function, piece);
  join_rows(piece, operand_count(function.operation));
  // clang-format off
  switch (function.operation) {
    case Operation::multiply_add:
      return tuned_multiply_add_rows(isa)(piece, function.low, function.high);
    case Operation::select: return tuned_select_rows(isa)(piece);
    case Operation::add: return tuned_add_rows(isa)(piece);
    case Operation::subtract: return tuned_subtract_rows(isa)(piece);
    case Operation::multiply: return tuned_multiply_rows(isa)(piece);
    case Operation::divide: return tuned_divide_rows(isa)(piece);
    case Operation::maximum: return tuned_maximum_rows(isa)(piece);
    case Operation::minimum: return tuned_minimum_rows(isa)(piece);
    case Operation::squared_difference: return tuned_squared_difference_rows(isa)(piece);
    case Operation::less: return tuned_less_rows(isa)(piece);
    case Operation::less_equal: return tuned_less_equal_rows(isa)(piece);
    default: return map_rows(isa, function, piece);
  }
  // clang-format on
}

}  // namespace forge::rt
