// Ops that move elements to places that their attributes and small inputs fix.
#include <algorithm>

#include "model/ops/operands.h"
#include "runtime/kernels/array_params.h"

namespace forge::model {
namespace {

void concat_v2(Op& op) {
  if (op.inputs().size() < 2) op.refuse("there is nothing to concatenate");
  op.lower();
}

void concat(Op& op) {
  if (op.inputs().size() < 2) op.refuse("there is nothing to concatenate");
  std::vector<ValueId> inputs = op.inputs();
  std::rotate(inputs.begin(), inputs.begin() + 1, inputs.end());
  op.set_output(op.emit("Concat", inputs));
}

void pack(Op& op) {
  if (op.inputs().empty()) op.refuse("there is nothing to pack");
  op.lower(rt::NewAxisParams{op.int32("axis", 0)});
}

void unpack(Op& op) {
  op.lower_to(output_types(op, "num", 0), rt::NewAxisParams{op.int32("axis", 0)});
}

void split(Op& op) {
  op.set_outputs(op.emit_node("Split", op.type(), {op.input(1), op.input(0)},
                              output_types(op, "num_split", 1)));
}

void split_v(Op& op) {
  const ValueId sizes = as_index(op, op.input(1));
  op.set_outputs(op.emit_node("SplitV", op.type(), {op.input(0), sizes, op.input(2)},
                              output_types(op, "num_split", 1)));
}

rt::StridedSliceParams slice_masks(Op& op) {
  return {op.int32("begin_mask", 0), op.int32("end_mask", 0), op.int32("ellipsis_mask", 0),
          op.int32("new_axis_mask", 0), op.int32("shrink_axis_mask", 0)};
}

void strided_slice(Op& op) {
  op.lower(slice_masks(op));
}

void pad(Op& op) {
  op.set_output(op.emit("Pad", {op.input(0), op.input(1), op.scalar(op.type(), 0)}));
}

void mirror_pad(Op& op) {
  op.lower(rt::MirrorPadParams{op.choice("mode", {"REFLECT", "SYMMETRIC"})});
}

void depth_shuffle(Op& op) {
  op.lower(
      rt::DepthShuffleParams{op.int32("block_size"), op.choice("data_format", {"NHWC", "NCHW"})});
}

// Writes the gradient into zeros of the sliced tensor's shape.
void strided_slice_grad(Op& op) {
  std::vector<ValueId> inputs = op.inputs();
  inputs[0] = filled(op, op.input(0), op.type(), 0);
  op.set_output(op.emit("StridedSliceUpdate", inputs, slice_masks(op)));
}

void reverse_sequence(Op& op) {
  op.lower(rt::ReverseSequenceParams{op.int32("seq_dim"), op.int32("batch_dim", 0)});
}

void roll(Op& op) {
  op.set_output(op.emit("Roll", {op.input(0), op.cast(op.input(1), DType::i64), op.input(2)}));
}

void square_batch_shuffle(Op& op) {
  const int32_t block = op.int32("block_size");
  op.set_output(op.emit(op.kernel(), {op.input(0), op.ints({block, block}), op.input(1)}));
}

void conjugate_transpose(Op& op) {
  const ValueId moved = op.emit("Transpose", op.inputs());
  op.set_output(op.type() == DType::c64 ? op.emit("Conj", {moved}) : moved);
}

constexpr OpRule kRules[] = {
    {"Transpose", "TI", direct},
    {"ConjugateTranspose", "TI", conjugate_transpose},
    {"DepthToSpace", "T", depth_shuffle},
    {"SpaceToDepth", "T", depth_shuffle},
    {"Concat", "IT*", concat},
    {"ConcatV2", "T*I", concat_v2, "Concat"},
    {"Pack", "T*", pack},
    {"Unpack", "T", unpack},
    {"Split", "IT", split},
    {"SplitV", "TAI", split_v},
    {"Slice", "TII", direct},
    {"StridedSlice", "TIII", strided_slice},
    {"Pad", "TI", pad},
    {"PadV2", "TIT", direct, "Pad"},
    {"MirrorPad", "TI", mirror_pad},
    {"Tile", "TI", direct},
    {"StridedSliceGrad", "IIIIT", strided_slice_grad},
    {"TensorStridedSliceUpdate", "TIIIT", strided_slice, "StridedSliceUpdate"},
    {"Reverse", "TB", direct},
    {"ReverseV2", "TI", direct, "Reverse"},
    {"ReverseSequence", "TI", reverse_sequence},
    {"Roll", "TII", roll},
    {"SpaceToBatch", "TI", square_batch_shuffle, "SpaceToBatchND"},
    {"BatchToSpace", "TI", square_batch_shuffle, "BatchToSpaceND"},
    {"SpaceToBatchND", "TII", direct},
    {"BatchToSpaceND", "TII", direct},
};

}  // namespace

std::span<const OpRule> array_ops() {
  return kRules;
}

}  // namespace forge::model
