// Ops that move elements to places that their attributes and small inputs fix.
#include <algorithm>

#include "model/op.h"
#include "runtime/kernels/array_params.h"

namespace forge::model {
namespace {

// The types of an op's outputs, whose number an attribute gives.
std::vector<DType> output_types(Op& op, std::string_view count_attr, int least) {
  constexpr int kMostOutputs = 1 << 20;
  const int32_t count = op.int32(count_attr);
  if (count < least || count > kMostOutputs) {
    op.refuse(std::string(count_attr) + " is " + std::to_string(count) + ", but must be from " +
              std::to_string(least) + " to " + std::to_string(kMostOutputs));
  }
  std::vector<DType> types(count, op.type());
  return types;
}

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
  const ValueId sizes = is_index(op.dtype(op.input(1))) ? op.input(1)  //
                                                        : op.cast(op.input(1), DType::i32);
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

constexpr OpRule kRules[] = {
    {"Transpose", "TI", direct},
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
};

}  // namespace

std::span<const OpRule> array_ops() {
  return kRules;
}

}  // namespace forge::model
