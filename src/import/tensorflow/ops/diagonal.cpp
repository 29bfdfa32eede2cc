// Ops on the diagonals of matrices. A first version knows only the main diagonal, and a second
// aligns every diagonal to the left.
#include "import/tensorflow/convert/tf_op.h"
#include "runtime/params/array_params.h"

namespace forge::tensorflow {
namespace {

void diag(TfOp& op) {
  const ValueId least = op.scalar(DType::i32, -1);
  op.set_output(
      op.emit(Op::MatrixDiag, {op.input(0), op.ints({0}), least, least, op.scalar(op.type(), 0)}));
}

void diag_part(TfOp& op) {
  op.set_output(op.emit(Op::MatrixDiagPart, {op.input(0), op.ints({0}), op.scalar(op.type(), 0)}));
}

void set_diag(TfOp& op) {
  op.set_output(op.emit(Op::MatrixSetDiag, {op.input(0), op.input(1), op.ints({0})}));
}

void aligned(TfOp& op) {
  constexpr rt::DiagonalParams kAlignments[] = {{1, 0}, {0, 1}, {0, 0}, {1, 1}};
  op.lower(
      kAlignments[op.choice("align", {"RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT"})]);
}

constexpr Converter kDiagonalConverters[] = {
    {"Diag", "T", direct},
    {"DiagPart", "T", direct},
    {"MatrixDiag", "T", diag},
    {"MatrixDiagV2", "T, index, index, index, T", direct, Op::MatrixDiag},
    {"MatrixDiagV3", "T, index, index, index, T", aligned, Op::MatrixDiag},
    {"MatrixDiagPart", "T", diag_part},
    {"MatrixDiagPartV2", "T, index, T", direct, Op::MatrixDiagPart},
    {"MatrixDiagPartV3", "T, index, T", aligned, Op::MatrixDiagPart},
    {"MatrixSetDiag", "T, T", set_diag},
    {"MatrixSetDiagV2", "T, T, index", direct, Op::MatrixSetDiag},
    {"MatrixSetDiagV3", "T, T, index", aligned, Op::MatrixSetDiag},
    {"MatrixBandPart", "T, index, index", direct},
};

}  // namespace

std::span<const Converter> diagonal_ops() {
  return kDiagonalConverters;
}

}  // namespace forge::tensorflow
