// Ops that move elements to places that their attributes and small inputs fix.
#include <algorithm>

#include "import/tensorflow/ops/operands.h"
#include "runtime/params/array_params.h"

namespace forge::tensorflow {
namespace {

void concat_v2(TfOp& op) {
  if (op.inputs().size() < 2) op.refuse("there is nothing to concatenate");
  op.lower();
}

void concat(TfOp& op) {
  if (op.inputs().size() < 2) op.refuse("there is nothing to concatenate");
  std::vector<ValueId> inputs = op.inputs();
  std::rotate(inputs.begin(), inputs.begin() + 1, inputs.end());
  op.set_output(op.emit(Op::Concat, inputs));
}

void pack(TfOp& op) {
  if (op.inputs().empty()) op.refuse("there is nothing to pack");
  op.lower(rt::NewAxisParams{op.int32("axis", 0)});
}

void unpack(TfOp& op) {
  op.lower_to(output_types(op, "num", 0), rt::NewAxisParams{op.int32("axis", 0)});
}

void split(TfOp& op) {
  op.set_outputs(op.emit_node(Op::Split, op.type(), {op.input(1), op.input(0)},
                              output_types(op, "num_split", 1)));
}

void split_v(TfOp& op) {
  const ValueId sizes = as_index(op, op.input(1));
  op.set_outputs(op.emit_node(Op::SplitV, op.type(), {op.input(0), sizes, op.input(2)},
                              output_types(op, "num_split", 1)));
}

rt::StridedSliceParams slice_masks(TfOp& op) {
  return {op.int32("begin_mask", 0), op.int32("end_mask", 0), op.int32("ellipsis_mask", 0),
          op.int32("new_axis_mask", 0), op.int32("shrink_axis_mask", 0)};
}

void strided_slice(TfOp& op) {
  op.lower(slice_masks(op));
}

void pad(TfOp& op) {
  op.set_output(op.emit(Op::Pad, {op.input(0), op.input(1), op.scalar(op.type(), 0)}));
}

void mirror_pad(TfOp& op) {
  op.lower(rt::MirrorPadParams{op.choice("mode", {"REFLECT", "SYMMETRIC"})});
}

void depth_shuffle(TfOp& op) {
  op.lower(
      rt::DepthShuffleParams{op.int32("block_size"), op.choice("data_format", {"NHWC", "NCHW"})});
}

// Writes the gradient into zeros of the sliced tensor's shape.
void strided_slice_grad(TfOp& op) {
  std::vector<ValueId> inputs = op.inputs();
  inputs[0] = filled(op, op.input(0), op.type(), 0);
  op.set_output(op.emit(Op::StridedSliceUpdate, inputs, slice_masks(op)));
}

void reverse_sequence(TfOp& op) {
  op.lower(rt::ReverseSequenceParams{op.int32("seq_dim"), op.int32("batch_dim", 0)});
}

void roll(TfOp& op) {
  op.set_output(op.emit(Op::Roll, {op.input(0), op.cast(op.input(1), DType::i64), op.input(2)}));
}

void square_batch_shuffle(TfOp& op) {
  const int32_t block = op.int32("block_size");
  op.set_output(op.emit(op.target(), {op.input(0), op.ints({block, block}), op.input(1)}));
}

void conjugate_transpose(TfOp& op) {
  const ValueId moved = op.emit(Op::Transpose, op.inputs());
  op.set_output(op.type() == DType::c64 ? op.emit(Op::Conj, {moved}) : moved);
}

constexpr Converter kArrayConverters[] = {
    {"Transpose", "T, index", direct},
    {"ConjugateTranspose", "T, index", conjugate_transpose},
    {"DepthToSpace", "T", depth_shuffle},
    {"SpaceToDepth", "T", depth_shuffle},
    {"Concat", "index, T...", concat},
    {"ConcatV2", "T..., index", concat_v2, Op::Concat},
    {"Pack", "T...", pack},
    {"Unpack", "T", unpack},
    {"Split", "index, T", split},
    {"SplitV", "T, any, index", split_v},
    {"Slice", "T, index, index", direct},
    {"StridedSlice", "T, index, index, index", strided_slice},
    {"Pad", "T, index", pad},
    {"PadV2", "T, index, T", direct, Op::Pad},
    {"MirrorPad", "T, index", mirror_pad},
    {"Tile", "T, index", direct},
    {"StridedSliceGrad", "index, index, index, index, T", strided_slice_grad},
    {"TensorStridedSliceUpdate", "T, index, index, index, T", strided_slice,
     Op::StridedSliceUpdate},
    {"Reverse", "T, boolean", direct},
    {"ReverseV2", "T, index", direct, Op::Reverse},
    {"ReverseSequence", "T, index", reverse_sequence},
    {"Roll", "T, index, index", roll},
    {"SpaceToBatch", "T, index", square_batch_shuffle, Op::SpaceToBatchND},
    {"BatchToSpace", "T, index", square_batch_shuffle, Op::BatchToSpaceND},
    {"SpaceToBatchND", "T, index, index", direct},
    {"BatchToSpaceND", "T, index, index", direct},
};

}  // namespace

std::span<const Converter> array_ops() {
  return kArrayConverters;
}

}  // namespace forge::tensorflow
