#pragma once

#include "graph/quantized/quantized_type.h"

// The quantized activations that have fixed-point arithmetic of their own. Each takes int8 or
// int16, unless it says otherwise. tables.h makes the others.
namespace forge {

// For int16, the output is in Q0.15.
ValueId emit_qsigmoid(GraphBuilder& out, ValueId x, const QuantizedType& output);
ValueId emit_qtanh(GraphBuilder& out, ValueId x, const QuantizedType& output);

// Of int8.
ValueId emit_qhard_swish(GraphBuilder& out, ValueId x, const QuantizedType& output);

// Negative inputs count as zero. The root is rounded down.
ValueId emit_qsqrt(GraphBuilder& out, ValueId x, const QuantizedType& output);
ValueId emit_qrsqrt(GraphBuilder& out, ValueId x, const QuantizedType& output);

// The slope is int8, and broadcasts.
ValueId emit_qprelu(GraphBuilder& out, ValueId x, ValueId slope, const QuantizedType& output);

// These two work along the last axis. Their outputs' ranges are fixed: see rt::QSoftmaxParams.
ValueId emit_qsoftmax(GraphBuilder& out, ValueId x, const QuantizedType& output, float beta);
// Of int8.
ValueId emit_qlog_softmax(GraphBuilder& out, ValueId x, const QuantizedType& output);

}  // namespace forge
