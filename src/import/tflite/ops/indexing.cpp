// Ops that move elements to places that data names, or that find such places.

#include <span>

#include "import/tflite/convert/operands.h"
#include "runtime/params/array_params.h"

namespace forge::tflite {
namespace {

void gather(LiteOp& op) {
  const ValueId axis = op.scalar(DType::i32, op.option(GatherOptions::kAxis));
  op.lower_for(op.type(), {op.input(0), index_input(op, 1), axis},
               rt::GatherParams{op.option(GatherOptions::kBatchDims)});
}

void gather_nd(LiteOp& op) {
  op.lower_for(op.type(), {op.input(0), index_input(op, 1)});
}

void embedding_lookup(LiteOp& op) {
  op.lower_for(op.dtype(op.input(1)), {op.input(1), op.input(0), op.scalar(DType::i32, 0)});
}

// Updates to one place add up, which for bools means "or".
void scatter_nd(LiteOp& op) {
  const DType type = op.output_type() == DType::boolean ? DType::i32 : op.output_type();
  const ValueId zeros = op.emit_node(Op::Fill, type, {op.input(2), op.scalar(type, 0)}, {type})[0];
  const ValueId sums = op.emit(Op::ScatterAdd, {zeros, op.input(0), op.cast(op.input(1), type)});
  op.set_output(op.cast(sums, op.output_type()));
}

void sparse_to_dense(LiteOp& op) {
  op.lower_for(op.output_type(), {op.input(0), op.input(1), op.input(2), scalar_input(op, 3)});
}

void one_hot(LiteOp& op) {
  op.lower_for(op.output_type(),
               {op.input(0), scalar_input(op, 1), scalar_input(op, 2), scalar_input(op, 3)},
               rt::NewAxisParams{op.option(OneHotOptions::kAxis)});
}

void select(LiteOp& op) {
  op.lower_for(op.output_type(), op.inputs());
}

void where(LiteOp& op) {
  op.lower_for(DType::boolean, {op.cast(op.input(0), DType::boolean)});
}

void unique(LiteOp& op) {
  const DType places = op.output_type(1);
  const std::vector<ValueId> results =
      op.emit_node(Op::Unique, op.type(), {op.input(0), op.ints({})}, {op.type(), places, places});
  op.set_outputs({results[0], results[1]});
}

// The start moves back as far as the update needs to fit.
void dynamic_update_slice(LiteOp& op) {
  const DType type = op.dtype(op.input(2));
  const ValueId sizes = op.emit_as(type, Op::Shape, {op.input(1)});
  const ValueId room = op.emit(Op::Sub, {op.emit_as(type, Op::Shape, {op.input(0)}), sizes});
  const ValueId begin =
      op.emit(Op::Maximum, {op.emit(Op::Minimum, {op.input(2), room}), op.scalar(type, 0)});
  const ValueId strides = op.emit(Op::Add, {op.emit(Op::ZerosLike, {sizes}), op.scalar(type, 1)});
  op.lower_for(op.type(),
               {op.input(0), begin, op.emit(Op::Add, {begin, sizes}), strides, op.input(1)});
}

constexpr Converter kIndexingConverters[] = {
    {"DYNAMIC_UPDATE_SLICE", dynamic_update_slice, Op::StridedSliceUpdate, kAlsoQuantized},
    {"EMBEDDING_LOOKUP", embedding_lookup, Op::Gather, kAlsoQuantized},
    {"GATHER", gather, Op::Gather, kAlsoQuantized},
    {"GATHER_ND", gather_nd, Op::GatherNd, kAlsoQuantized},
    {"ONE_HOT", one_hot, Op::OneHot},
    {"SCATTER_ND", scatter_nd, Op::ScatterAdd, kAlsoQuantized},
    {"SELECT", select, Op::Select, kAlsoQuantized},
    {"SELECT_V2", select, Op::SelectV2, kAlsoQuantized},
    {"SPARSE_TO_DENSE", sparse_to_dense, Op::SparseToDense, kAlsoQuantized},
    {"UNIQUE", unique, Op::Unique, kAlsoQuantized},
    {"WHERE", where, Op::Where},
};

}  // namespace

std::span<const Converter> indexing_ops() {
  return kIndexingConverters;
}

}  // namespace forge::tflite
