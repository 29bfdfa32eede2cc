// Non-maximum suppression (NMS). Each version adds an input or an output to the one before.
#include <limits>

#include "import/tensorflow/convert/tf_op.h"
#include "runtime/params/image_params.h"

namespace forge::tensorflow {
namespace {

constexpr size_t kLimitInput = 2;

struct Picks {
  ValueId indices;
  ValueId scores;
  ValueId count;
};

Picks suppress(TfOp& op) {
  std::vector<ValueId> inputs = op.inputs();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (i != kLimitInput) inputs[i] = op.cast(inputs[i], DType::f32);
  }
  if (inputs.size() == 3) inputs.push_back(op.scalar(DType::f32, op.real("iou_threshold", 0.5F)));
  if (inputs.size() == 4)
    inputs.push_back(op.scalar(DType::f32, std::numeric_limits<float>::lowest()));
  const std::vector<ValueId> outputs =
      op.emit_node(op.target(), DType::f32, inputs, {DType::i32, DType::f32, DType::i32},
                   rt::NmsParams{op.flag("pad_to_max_output_size", false)});
  return {outputs[0], outputs[1], outputs[2]};
}

void indices(TfOp& op) {
  op.set_output(suppress(op).indices);
}

void with_count(TfOp& op) {
  const Picks picks = suppress(op);
  op.set_outputs({picks.indices, picks.count});
}

void with_scores(TfOp& op) {
  const Picks picks = suppress(op);
  op.set_outputs({picks.indices, op.cast(picks.scores, op.type()), picks.count});
}

void combined(TfOp& op) {
  op.lower_to({DType::f32, DType::f32, DType::f32, DType::i32},
              rt::CombinedNmsParams{op.flag("pad_per_class", false), op.flag("clip_boxes", true)});
}

constexpr Converter kNmsConverters[] = {
    {"NonMaxSuppression", "f32, f32, index", indices},
    {"NonMaxSuppressionV2", "T, T, index, any", indices, Op::NonMaxSuppression},
    {"NonMaxSuppressionV3", "T, T, index, any, any", indices, Op::NonMaxSuppression},
    {"NonMaxSuppressionV4", "T, T, index, any, any", with_count, Op::NonMaxSuppression},
    {"NonMaxSuppressionV5", "T, T, index, T, T, T", with_scores, Op::SoftNonMaxSuppression},
    {"NonMaxSuppressionWithOverlaps", "f32, f32, index, f32, f32", indices},
    {"CombinedNonMaxSuppression", "f32, f32, index, index, f32, f32", combined},
};

}  // namespace

std::span<const Converter> suppression_ops() {
  return kNmsConverters;
}

}  // namespace forge::tensorflow
