// Ops that move elements to places that their options and small inputs fix.

#include <span>

#include "import/tflite/convert/operands.h"
#include "runtime/params/array_params.h"

namespace forge::tflite {
namespace {

void concatenation(LiteOp& op) {
  if (op.option(ConcatenationOptions::kActivation) != Activation::none) {
    op.refuse("it has a fused activation, which LiteRT does not run either");
  }
  std::vector<ValueId> inputs = op.inputs();
  for (size_t i = 0; i < inputs.size() && op.output_tensor().is_quantized(); ++i) {
    if (op.input_tensor(i).quantization != op.output_tensor().quantization) {
      op.refuse("its inputs and its output differ in their scales or zero points");
    }
  }
  inputs.push_back(op.scalar(DType::i32, op.option(ConcatenationOptions::kAxis)));
  op.set_output(op.emit(Op::Concat, inputs));
}

void pack(LiteOp& op) {
  op.lower(rt::NewAxisParams{op.option(PackOptions::kAxis)});
}

void unpack(LiteOp& op) {
  op.lower(rt::NewAxisParams{op.option(UnpackOptions::kAxis)});
}

void split(LiteOp& op) {
  op.lower_for(op.dtype(op.input(1)), {op.input(1), scalar_input(op, 0)});
}

void split_v(LiteOp& op) {
  op.lower_for(op.type(), {op.input(0), op.input(1), scalar_input(op, 2)});
}

// LiteRT heeds the begin mask also on an axis that it removes, where TensorFlow reads `begin`.
ValueId masked_begin(LiteOp& op, const rt::StridedSliceParams& masks) {
  const auto from_start = static_cast<uint32_t>(masks.begin_mask & masks.shrink_axis_mask);
  if (from_start == 0) return op.input(1);
  const std::optional<Shape> shape = op.shape(op.input(1));
  if (!shape || !shape->is_known() || shape->count() > 32) {
    op.refuse("with these masks, its begin must have a fixed length");
  }
  std::vector<int64_t> kept(shape->count());
  for (size_t i = 0; i < kept.size(); ++i) kept[i] = (from_start >> i & 1) != 0 ? 0 : 1;
  return op.emit(Op::Mul, {op.input(1), op.cast(op.ints(kept), op.dtype(op.input(1)))});
}

void strided_slice(LiteOp& op) {
  using Options = StridedSliceOptions;
  const rt::StridedSliceParams masks{op.option(Options::kBeginMask), op.option(Options::kEndMask),
                                     op.option(Options::kEllipsisMask),
                                     op.option(Options::kNewAxisMask),
                                     op.option(Options::kShrinkAxisMask)};
  const ValueId end =
      op.option(Options::kOffset) ? op.emit(Op::Add, {op.input(1), op.input(2)}) : op.input(2);
  op.lower_for(op.type(), {op.input(0), masked_begin(op, masks), end, op.input(3)}, masks);
}

void pad(LiteOp& op) {
  const ValueId filler = op.has_input(2) ? scalar_input(op, 2) : zero_of(op, op.input(0));
  op.set_output(op.emit(Op::Pad, {op.input(0), index_input(op, 1), filler}));
}

void mirror_pad(LiteOp& op) {
  op.lower(rt::MirrorPadParams{op.option(MirrorPadOptions::kMode) != 0 ? 1 : 0});
}

void depth_to_space(LiteOp& op) {
  op.lower(rt::DepthShuffleParams{op.option(DepthToSpaceOptions::kBlockSize), 0});
}

void space_to_depth(LiteOp& op) {
  op.lower(rt::DepthShuffleParams{op.option(SpaceToDepthOptions::kBlockSize), 0});
}

// The kernel pads with zeros, so any other zero point is padded in beforehand.
void space_to_batch(LiteOp& op) {
  const ValueId zero = zero_of(op, op.input(0));
  if (op.graph()[zero].constant->number(0) == 0) return op.lower();
  const ValueId none = op.scalar(op.dtype(op.input(2)), 0);
  const ValueId around = op.constant(Array::ints({1, 1, 0, 0}).reshaped({2, 2}));
  const ValueId widths = op.emit(Op::Pad, {op.input(2), around, none});
  const ValueId padded = op.emit(Op::Pad, {op.input(0), widths, zero});
  op.lower_for(op.type(), {padded, op.input(1), op.emit(Op::ZerosLike, {op.input(2)})});
}

void reverse_sequence(LiteOp& op) {
  op.lower(rt::ReverseSequenceParams{op.option(ReverseSequenceOptions::kSeqDim),
                                     op.option(ReverseSequenceOptions::kBatchDim)});
}

// Unlike TensorFlow, LiteRT counts a negative axis from the end.
void transpose(LiteOp& op) {
  ValueId order = op.input(1);
  if (const std::optional<Array>& given = op.graph()[order].constant;
      given && is_index(given->dtype())) {
    std::vector<int64_t> axes = given->integers();
    for (int64_t& axis : axes) axis += axis < 0 ? std::ssize(axes) : 0;
    order = op.ints(axes);
  } else {
    order = op.emit(Op::FloorMod, {order, op.emit_as(op.dtype(order), Op::Size, {order})});
  }
  op.lower_for(op.type(), {op.input(0), order});
}

void matrix_diag(LiteOp& op) {
  const ValueId least = op.scalar(DType::i32, -1);
  op.lower_for(op.type(), {op.input(0), op.ints({0}), least, least, op.scalar(op.type(), 0)});
}

void matrix_set_diag(LiteOp& op) {
  op.lower_for(op.type(), {op.input(0), op.input(1), op.ints({0})});
}

// Constants are made dense as they are read.
void densify(LiteOp& op) {
  op.set_output(op.input(0));
}

constexpr Converter kArrayConverters[] = {
    {"BATCH_TO_SPACE_ND", direct, Op::BatchToSpaceND, kAlsoQuantized},
    {"CONCATENATION", concatenation, Op::Concat, kAlsoQuantized},
    {"DENSIFY", densify, {}, kAlsoQuantized},
    {"DEPTH_TO_SPACE", depth_to_space, Op::DepthToSpace, kAlsoQuantized},
    {"MATRIX_DIAG", matrix_diag, Op::MatrixDiag, kAlsoQuantized},
    {"MATRIX_SET_DIAG", matrix_set_diag, Op::MatrixSetDiag, kAlsoQuantized},
    {"MIRROR_PAD", mirror_pad, Op::MirrorPad, kAlsoQuantized},
    {"PACK", pack, Op::Pack, kAlsoQuantized},
    {"PAD", pad, Op::Pad, kAlsoQuantized},
    {"PADV2", pad, Op::Pad, kAlsoQuantized},
    {"REVERSE_SEQUENCE", reverse_sequence, Op::ReverseSequence, kAlsoQuantized},
    {"REVERSE_V2", direct, Op::Reverse, kAlsoQuantized},
    {"SLICE", direct, Op::Slice, kAlsoQuantized},
    {"SPACE_TO_BATCH_ND", space_to_batch, Op::SpaceToBatchND, kAlsoQuantized},
    {"SPACE_TO_DEPTH", space_to_depth, Op::SpaceToDepth, kAlsoQuantized},
    {"SPLIT", split, Op::Split, kAlsoQuantized},
    {"SPLIT_V", split_v, Op::SplitV, kAlsoQuantized},
    {"STRIDED_SLICE", strided_slice, Op::StridedSlice, kAlsoQuantized},
    {"TILE", direct, Op::Tile, kAlsoQuantized},
    {"TRANSPOSE", transpose, Op::Transpose, kAlsoQuantized},
    {"UNPACK", unpack, Op::Unpack, kAlsoQuantized},
};

}  // namespace

std::span<const Converter> array_ops() {
  return kArrayConverters;
}

}  // namespace forge::tflite
