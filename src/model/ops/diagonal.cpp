// Ops on the diagonals of matrices. A first version knows only the main diagonal, and a second
// aligns every diagonal to the left.
#include "model/op.h"
#include "runtime/kernels/array_params.h"

namespace forge::model {
namespace {

void diag(Op& op) {
  const ValueId least = op.scalar(DType::i32, -1);
  op.set_output(
      op.emit("MatrixDiag", {op.input(0), op.ints({0}), least, least, op.scalar(op.type(), 0)}));
}

void diag_part(Op& op) {
  op.set_output(op.emit("MatrixDiagPart", {op.input(0), op.ints({0}), op.scalar(op.type(), 0)}));
}

void set_diag(Op& op) {
  op.set_output(op.emit("MatrixSetDiag", {op.input(0), op.input(1), op.ints({0})}));
}

void aligned(Op& op) {
  constexpr rt::DiagonalParams kAlignments[] = {{1, 0}, {0, 1}, {0, 0}, {1, 1}};
  op.lower(
      kAlignments[op.choice("align", {"RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT"})]);
}

constexpr OpRule kRules[] = {
    {"Diag", "T", direct},
    {"DiagPart", "T", direct},
    {"MatrixDiag", "T", diag},
    {"MatrixDiagV2", "TIIIT", direct, "MatrixDiag"},
    {"MatrixDiagV3", "TIIIT", aligned, "MatrixDiag"},
    {"MatrixDiagPart", "T", diag_part},
    {"MatrixDiagPartV2", "TIT", direct, "MatrixDiagPart"},
    {"MatrixDiagPartV3", "TIT", aligned, "MatrixDiagPart"},
    {"MatrixSetDiag", "TT", set_diag},
    {"MatrixSetDiagV2", "TTI", direct, "MatrixSetDiag"},
    {"MatrixSetDiagV3", "TTI", aligned, "MatrixSetDiag"},
    {"MatrixBandPart", "TII", direct},
};

}  // namespace

std::span<const OpRule> diagonal_ops() {
  return kRules;
}

}  // namespace forge::model
