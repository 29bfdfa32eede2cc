// Ops that tell or change a shape, or make a tensor of a given one.

#include <span>

#include "import/tflite/convert/operands.h"

namespace forge::tflite {
namespace {

void reshape(LiteOp& op) {
  // Older files have the shape in the options, beside a second input that may be no vector.
  const std::optional<Shape> given = op.has_input(1) ? op.shape(op.input(1)) : Shape{};
  if (!given || (given->rank == 1 && is_index(op.dtype(op.input(1))))) return op.lower();
  const std::vector<int32_t> sizes = op.option(ReshapeOptions::kNewShape);
  // And they write a scalar's as [0].
  const bool is_scalar = sizes == std::vector{0};
  op.set_output(op.reshape(op.input(0), {sizes.begin(), is_scalar ? sizes.begin() : sizes.end()}));
}

void expand_dims(LiteOp& op) {
  op.lower_for(op.type(), {op.input(0), scalar_input(op, 1)});
}

void squeeze(LiteOp& op) {
  const std::vector<int32_t> axes = op.option(SqueezeOptions::kSqueezeDims);
  op.set_output(axes.empty()
                    ? op.emit(Op::SqueezeAll, {op.input(0)})
                    : op.emit(Op::Squeeze, {op.input(0), op.ints({axes.begin(), axes.end()})}));
}

void fill(LiteOp& op) {
  op.lower_for(op.dtype(op.input(1)), op.inputs());
}

constexpr Converter kShapeConverters[] = {
    {"BITCAST", direct, Op::Bitcast},
    {"BROADCAST_ARGS", direct, Op::BroadcastArgs},
    {"BROADCAST_TO", direct, Op::BroadcastTo, kAlsoQuantized},
    {"EXPAND_DIMS", expand_dims, Op::ExpandDims, kAlsoQuantized},
    {"FILL", fill, Op::Fill, kAlsoQuantized},
    {"RANGE", direct, Op::Range},
    {"RANK", direct, Op::Rank, kAlsoQuantized},
    {"RESHAPE", reshape, Op::Reshape, kAlsoQuantized},
    {"SHAPE", direct, Op::Shape, kAlsoQuantized},
    {"SQUEEZE", squeeze, Op::Squeeze, kAlsoQuantized},
    {"ZEROS_LIKE", direct, Op::ZerosLike},
};

}  // namespace

std::span<const Converter> shape_ops() {
  return kShapeConverters;
}

}  // namespace forge::tflite
