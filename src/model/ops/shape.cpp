// Ops that tell or change a shape, or make a tensor of a given one.
#include "model/ops/operands.h"

namespace forge::model {
namespace {

void sizes(Op& op) {
  op.lower_to({op.index_type_attr("out_type", DType::i32)});
}

void rank(Op& op) {
  op.lower_to({DType::i32});
}

void shape_n(Op& op) {
  const DType type = op.index_type_attr("out_type", DType::i32);
  std::vector<ValueId> shapes;
  for (const ValueId input : op.inputs()) shapes.push_back(op.emit_as(type, "Shape", {input}));
  op.set_outputs(shapes);
}

void squeeze(Op& op) {
  const std::vector<int64_t> axes = op.integers("squeeze_dims");
  op.set_output(axes.empty() ? op.emit("SqueezeAll", {op.input(0)})
                             : op.emit("Squeeze", {op.input(0), op.ints(axes)}));
}

void ensure_shape(Op& op) {
  const auto* shape = op.find<TfShape>("shape");
  const bool says_nothing = shape == nullptr || !shape->dims;
  op.set_output(says_nothing ? op.input(0)
                             : op.emit("EnsureShape", {op.input(0), op.ints(*shape->dims)}));
}

void ones_like(Op& op) {
  op.set_output(filled(op, op.emit_as(DType::i64, "Shape", {op.input(0)}), op.type(), 1));
}

// Zeros serve where TensorFlow may leave the memory as it is.
void empty(Op& op) {
  op.set_output(filled(op, op.input(0), op.type_attr("dtype"), 0));
}

void broadcast_gradient_args(Op& op) {
  op.lower_to({op.type(), op.type()});
}

void bitcast(Op& op) {
  op.lower_to({op.type_attr("type")});
}

constexpr OpRule kRules[] = {
    {"Shape", "A", sizes},
    {"ShapeN", "T*", shape_n},
    {"Size", "A", sizes},
    {"Rank", "A", rank},
    {"Reshape", "TI", direct},
    {"ExpandDims", "TI", direct},
    {"Squeeze", "T", squeeze},
    {"EnsureShape", "T", ensure_shape},
    {"Fill", "IT", direct},
    {"ZerosLike", "T", direct},
    {"OnesLike", "T", ones_like},
    {"Empty", "I", empty},
    {"Range", "TTT", direct},
    {"LinSpace", "TTI", direct},
    {"BroadcastTo", "TI", direct},
    {"BroadcastArgs", "II", direct},
    {"BroadcastGradientArgs", "II", broadcast_gradient_args},
    {"Bitcast", "T", bitcast},
};

}  // namespace

std::span<const OpRule> shape_ops() {
  return kRules;
}

}  // namespace forge::model
