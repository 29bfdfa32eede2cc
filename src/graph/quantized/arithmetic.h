#pragma once

#include "graph/quantized/quantized_type.h"

// Quantized arithmetic on int8 or int16. Operands broadcast.
namespace forge {

struct QBinary {
  ValueId a;
  ValueId b;
  QuantizedType output;
  Interval clamp = {};
};

ValueId emit_qadd(GraphBuilder& out, const QBinary& op, bool subtracts);
// For scales that are powers of two, where the output's is the largest. It rounds each operand to
// the output's scale first. None for other scales.
std::optional<ValueId> emit_shifted_add(GraphBuilder& out, const QBinary& op, bool subtracts);
// Of int8.
ValueId emit_qsquared_difference(GraphBuilder& out, const QBinary& op);
// From int16 to int8, it takes its operands for Q0.15 and gives Q0.7.
ValueId emit_qmul(GraphBuilder& out, const QBinary& op);
ValueId emit_qdiv(GraphBuilder& out, const QBinary& op);

enum class QReduction { sum, mean, product };

// For a product, the axes and their sizes must be known.
ValueId emit_qreduce(GraphBuilder& out, QReduction reduction, ValueId x, ValueId axes,
                     bool keeps_dims, const QuantizedType& output);

}  // namespace forge
