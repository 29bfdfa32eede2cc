// Biases and normalisations. Most become arithmetic, which the compiler folds into a convolution.
#include "model/window.h"
#include "runtime/kernels/norm_params.h"

namespace forge::model {
namespace {

void bias_add(Op& op) {
  const bool channels_first = op.choice("data_format", {"NHWC", "NCHW"}) != 0;
  op.set_output(op.emit(channels_first ? "BiasAddChannelsFirst" : "Add", op.inputs()));
}

struct Statistics {
  ValueId mean;
  ValueId variance;
};

ValueId inverse_deviation(Op& op, ValueId variance, float epsilon) {
  return op.emit("Rsqrt", {op.emit("Add", {variance, op.scalar(op.dtype(variance), epsilon)})});
}

// Subtracting first, as TensorFlow does, keeps the digits of an input that lies close to its mean.
ValueId normalize(Op& op, ValueId x, ValueId mean, ValueId factor, ValueId offset) {
  return op.emit("Add", {op.emit("Mul", {op.emit("Sub", {x, mean}), factor}), offset});
}

ValueId moving_average(Op& op, ValueId old, ValueId next) {
  const float rate = op.real("exponential_avg_factor", 1);
  // The old value is then allowed to be empty.
  if (rate == 1) return next;
  return op.emit("Add", {op.emit("Mul", {old, op.scalar(DType::f32, 1 - rate)}),
                         op.emit("Mul", {next, op.scalar(DType::f32, rate)})});
}

void fused_batch_norm(Op& op) {
  const int format = op.choice("data_format", {"NHWC", "NCHW", "NDHWC", "NCDHW"});
  const Layout layout(op, 2 + format / 2, format % 2 != 0);
  const ValueId x = op.cast(layout.to_kernel(op.input(0)), DType::f32);
  Statistics used{op.input(3), op.input(4)};
  Statistics updated = used;
  if (op.flag("is_training", true)) {
    const std::vector<ValueId> moments =
        op.emit_node("ChannelMoments", DType::f32, {x}, {DType::f32, DType::f32, DType::f32});
    used = {moments[0], moments[1]};
    updated = {moving_average(op, op.input(3), moments[0]),
               moving_average(op, op.input(4), moments[2])};
  }
  const ValueId deviation = inverse_deviation(op, used.variance, op.real("epsilon", 1e-4F));
  const ValueId y =
      normalize(op, x, used.mean, op.emit("Mul", {deviation, op.input(1)}), op.input(2));

  std::vector<ValueId> outputs = {layout.from_kernel(op.cast(y, op.type())), updated.mean,
                                  updated.variance, used.mean, used.variance};
  if (op.node().op == "FusedBatchNormV3") outputs.push_back(op.scalar(DType::f32, 0));
  op.set_outputs(outputs);
}

void global_batch_norm(Op& op) {
  ValueId factor = inverse_deviation(op, op.input(2), op.real("variance_epsilon"));
  if (op.flag("scale_after_normalization")) factor = op.emit("Mul", {factor, op.input(4)});
  op.set_output(normalize(op, op.input(0), op.input(1), factor, op.input(3)));
}

void local_response(Op& op) {
  const int32_t radius = op.int32("depth_radius", 5);
  if (radius < 0) op.refuse("depth_radius must not be negative");
  op.lower(rt::LocalResponseParams{radius, op.real("bias", 1), op.real("alpha", 1),
                                   op.real("beta", 0.5F)});
}

constexpr OpRule kRules[] = {
    {"BiasAdd", "TT", bias_add, "Add"},
    {"BiasAddV1", "TT", direct, "Add"},
    {"FusedBatchNorm", "TFFFF", fused_batch_norm},
    {"FusedBatchNormV2", "TFFFF", fused_batch_norm},
    {"FusedBatchNormV3", "TFFFF", fused_batch_norm},
    {"BatchNormWithGlobalNormalization", "TTTTT", global_batch_norm},
    {"LRN", "T", local_response},
};

}  // namespace

std::span<const OpRule> norm_ops() {
  return kRules;
}

}  // namespace forge::model
