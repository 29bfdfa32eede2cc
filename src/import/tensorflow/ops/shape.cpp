// Ops that tell or change a shape, or make a tensor of a given one.
#include "import/tensorflow/ops/operands.h"
#include "runtime/params/array_params.h"

namespace forge::tensorflow {
namespace {

void sizes(TfOp& op) {
  op.lower_to({op.index_type_attr("out_type", DType::i32)});
}

void rank(TfOp& op) {
  op.lower_to({DType::i32});
}

void shape_n(TfOp& op) {
  const DType type = op.index_type_attr("out_type", DType::i32);
  std::vector<ValueId> shapes;
  for (const ValueId input : op.inputs()) shapes.push_back(op.emit_as(type, Op::Shape, {input}));
  op.set_outputs(shapes);
}

void squeeze(TfOp& op) {
  const std::vector<int64_t> axes = op.integers("squeeze_dims");
  op.set_output(axes.empty() ? op.emit(Op::SqueezeAll, {op.input(0)})
                             : op.emit(Op::Squeeze, {op.input(0), op.ints(axes)}));
}

void ensure_shape(TfOp& op) {
  const auto* shape = op.find<TfShape>("shape");
  const bool says_nothing = shape == nullptr || !shape->dims;
  op.set_output(says_nothing ? op.input(0)
                             : op.emit(Op::EnsureShape, {op.input(0), op.ints(*shape->dims)}));
}

void ones_like(TfOp& op) {
  op.set_output(filled(op, op.emit_as(DType::i64, Op::Shape, {op.input(0)}), op.type(), 1));
}

// Zeros serve where TensorFlow may leave the memory as it is.
void empty(TfOp& op) {
  op.set_output(filled(op, op.input(0), op.type_attr("dtype"), 0));
}

void evenly_spaced(TfOp& op) {
  op.lower(rt::RangeParams{is_float(op.type())});
}

void broadcast_gradient_args(TfOp& op) {
  op.lower_to({op.type(), op.type()});
}

void bitcast(TfOp& op) {
  op.lower_to({op.type_attr("type")});
}

constexpr Converter kShapeConverters[] = {
    {"Shape", "any", sizes},
    {"ShapeN", "T...", shape_n},
    {"Size", "any", sizes},
    {"Rank", "any", rank},
    {"Reshape", "T, index", direct},
    {"ExpandDims", "T, index", direct},
    {"Squeeze", "T", squeeze},
    {"EnsureShape", "T", ensure_shape},
    {"Fill", "index, T", direct},
    {"ZerosLike", "T", direct},
    {"OnesLike", "T", ones_like},
    {"Empty", "index", empty},
    {"Range", "T, T, T", evenly_spaced},
    {"LinSpace", "T, T, index", direct},
    {"BroadcastTo", "T, index", direct},
    {"BroadcastArgs", "index, index", direct},
    {"BroadcastGradientArgs", "index, index", broadcast_gradient_args},
    {"Bitcast", "T", bitcast},
};

}  // namespace

std::span<const Converter> shape_ops() {
  return kShapeConverters;
}

}  // namespace forge::tensorflow
