// Matrix multiplication and Einsum.
#include "graph/layers.h"
#include "import/tensorflow/convert/tf_op.h"

namespace forge::tensorflow {
namespace {

void matmul(TfOp& op) {
  const MatMulSpec spec{op.flag("transpose_a", false), op.flag("transpose_b", false)};
  op.set_output(emit_matmul(op, op.input(0), op.input(1), spec));
}

void batch_matmul(TfOp& op) {
  const MatMulSpec spec{op.flag("adj_x", false), op.flag("adj_y", false), true};
  const DType type = op.type_attr("Tout", op.type());
  const auto operand = [&](size_t i, bool is_adjoint) {
    const ValueId value = op.cast(op.input(i), type);
    return is_adjoint && type == DType::c64 ? op.emit(Op::Conj, {value}) : value;
  };
  const ValueId a = operand(0, spec.transposes_a);
  op.set_output(emit_matmul(op, a, operand(1, spec.transposes_b), spec));
}

void einsum(TfOp& op) {
  op.set_output(emit_einsum(op, op.text("equation"), op.inputs()));
}

constexpr Converter kMatmulConverters[] = {
    {"MatMul", "T, T", matmul},
    {"BatchMatMul", "T, T", batch_matmul},
    {"BatchMatMulV2", "T, T", batch_matmul},
    {"BatchMatMulV3", "any, any", batch_matmul},
    {"Einsum", "T...", einsum},
};

}  // namespace

std::span<const Converter> matmul_ops() {
  return kMatmulConverters;
}

}  // namespace forge::tensorflow
