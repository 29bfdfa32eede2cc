// Biases and normalisations.
#include "import/tensorflow/convert/window_attrs.h"
#include "runtime/params/norm_params.h"

namespace forge::tensorflow {
namespace {

void bias_add(TfOp& op) {
  const bool channels_first = op.choice("data_format", {"NHWC", "NCHW"}) != 0;
  op.set_output(emit_bias_add(op, op.input(0), op.input(1), layout_of(channels_first)));
}

struct Statistics {
  ValueId mean;
  ValueId variance;
};

ValueId moving_average(TfOp& op, ValueId old, ValueId next) {
  const float rate = op.real("exponential_avg_factor", 1);
  // The old value is then allowed to be empty.
  if (rate == 1) return next;
  return op.emit(Op::Add, {op.emit(Op::Mul, {old, op.scalar(DType::f32, 1 - rate)}),
                           op.emit(Op::Mul, {next, op.scalar(DType::f32, rate)})});
}

void fused_batch_norm(TfOp& op) {
  const int format = op.choice("data_format", {"NHWC", "NCHW", "NDHWC", "NCDHW"});
  const WindowAttrs attrs(op, 2 + format / 2, format % 2 != 0);
  const ValueId x = op.cast(attrs.to_kernel(op.input(0)), DType::f32);
  Statistics used{op.input(3), op.input(4)};
  Statistics updated = used;
  if (op.flag("is_training", true)) {
    const std::vector<ValueId> moments =
        op.emit_node(Op::ChannelMoments, DType::f32, {x}, {DType::f32, DType::f32, DType::f32});
    used = {moments[0], moments[1]};
    updated = {moving_average(op, op.input(3), moments[0]),
               moving_average(op, op.input(4), moments[2])};
  }
  const ValueId y = emit_batch_norm(
      op, x, {used.mean, used.variance, op.input(1), op.input(2), op.real("epsilon", 1e-4F)});

  std::vector<ValueId> outputs = {attrs.from_kernel(op.cast(y, op.type())), updated.mean,
                                  updated.variance, used.mean, used.variance};
  if (op.node().op == "FusedBatchNormV3") outputs.push_back(op.scalar(DType::f32, 0));
  op.set_outputs(outputs);
}

void global_batch_norm(TfOp& op) {
  BatchNorm norm{op.input(1), op.input(2), std::nullopt, op.input(3), op.real("variance_epsilon")};
  if (op.flag("scale_after_normalization")) norm.scale = op.input(4);
  op.set_output(emit_batch_norm(op, op.input(0), norm));
}

void local_response(TfOp& op) {
  const int32_t radius = op.int32("depth_radius", 5);
  if (radius < 0) op.refuse("depth_radius must not be negative");
  op.lower(rt::LocalResponseParams{radius, op.real("bias", 1), op.real("alpha", 1),
                                   op.real("beta", 0.5F)});
}

constexpr Converter kNormConverters[] = {
    {"BiasAdd", "T, T", bias_add},
    {"BiasAddV1", "T, T", direct, Op::Add},
    {"FusedBatchNorm", "T, f32, f32, f32, f32", fused_batch_norm},
    {"FusedBatchNormV2", "T, f32, f32, f32, f32", fused_batch_norm},
    {"FusedBatchNormV3", "T, f32, f32, f32, f32", fused_batch_norm},
    {"BatchNormWithGlobalNormalization", "T, T, T, T, T", global_batch_norm},
    {"LRN", "T", local_response},
};

}  // namespace

std::span<const Converter> norm_ops() {
  return kNormConverters;
}

}  // namespace forge::tensorflow
