// Non-maximum suppression. Each version adds an input or an output to the one before.
#include <limits>

#include "model/op.h"
#include "runtime/kernels/image_params.h"

namespace forge::model {
namespace {

constexpr size_t kLimitInput = 2;

struct Picks {
  ValueId indices;
  ValueId scores;
  ValueId count;
};

Picks suppress(Op& op) {
  std::vector<ValueId> inputs = op.inputs();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (i != kLimitInput) inputs[i] = op.cast(inputs[i], DType::f32);
  }
  if (inputs.size() == 3) inputs.push_back(op.scalar(DType::f32, op.real("iou_threshold", 0.5F)));
  if (inputs.size() == 4)
    inputs.push_back(op.scalar(DType::f32, std::numeric_limits<float>::lowest()));
  const std::vector<ValueId> outputs =
      op.emit_node(op.kernel(), DType::f32, inputs, {DType::i32, DType::f32, DType::i32},
                   rt::SuppressionParams{op.flag("pad_to_max_output_size", false)});
  return {outputs[0], outputs[1], outputs[2]};
}

void indices(Op& op) {
  op.set_output(suppress(op).indices);
}

void with_count(Op& op) {
  const Picks picks = suppress(op);
  op.set_outputs({picks.indices, picks.count});
}

void with_scores(Op& op) {
  const Picks picks = suppress(op);
  op.set_outputs({picks.indices, op.cast(picks.scores, op.type()), picks.count});
}

void combined(Op& op) {
  op.lower_to(
      {DType::f32, DType::f32, DType::f32, DType::i32},
      rt::CombinedSuppressionParams{op.flag("pad_per_class", false), op.flag("clip_boxes", true)});
}

constexpr OpRule kRules[] = {
    {"NonMaxSuppression", "FFI", indices},
    {"NonMaxSuppressionV2", "TTIA", indices, "NonMaxSuppression"},
    {"NonMaxSuppressionV3", "TTIAA", indices, "NonMaxSuppression"},
    {"NonMaxSuppressionV4", "TTIAA", with_count, "NonMaxSuppression"},
    {"NonMaxSuppressionV5", "TTITTT", with_scores, "SoftNonMaxSuppression"},
    {"NonMaxSuppressionWithOverlaps", "FFIFF", indices},
    {"CombinedNonMaxSuppression", "FFIIFF", combined},
};

}  // namespace

std::span<const OpRule> suppression_ops() {
  return kRules;
}

}  // namespace forge::model
