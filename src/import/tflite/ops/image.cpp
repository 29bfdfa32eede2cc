// Resizing, and the selection of detections.

#include <span>

#include "import/tflite/convert/operands.h"
#include "import/tflite/format/custom_options.h"
#include "runtime/params/image_params.h"

namespace forge::tflite {
namespace {

template <typename Options>
rt::ResizeParams resize_params(const LiteOp& op) {
  return {op.option(Options::kAlignCorners) ? 1 : 0, op.option(Options::kHalfPixelCenters) ? 1 : 0};
}

void resize_bilinear(LiteOp& op) {
  const rt::ResizeParams params = resize_params<ResizeBilinearOptions>(op);
  if (params.align_corners != 0 && params.half_pixel_centers != 0) {
    op.refuse("align_corners and half_pixel_centers are both set", "export it with one of them");
  }
  if (!is_float(op.type())) op.refuse("its input must be of floats, or be quantized");
  const ValueId resized =
      op.emit(Op::ResizeBilinear, {op.cast(op.input(0), DType::f32), op.input(1)}, params);
  op.set_output(op.cast(resized, op.type()));
}

void resize_nearest(LiteOp& op) {
  op.lower(resize_params<ResizeNearestNeighborOptions>(op));
}

// Version 5 adds sigma to the inputs, and the scores to the outputs.
void non_max_suppression(LiteOp& op) {
  std::vector<ValueId> inputs = op.inputs();
  const bool is_soft = op.name().ends_with("V5");
  if (!is_soft) inputs.push_back(op.scalar(DType::f32, 0));
  std::vector<ValueId> outputs =
      op.emit_node(op.target(), DType::f32, inputs, {DType::i32, DType::f32, DType::i32});
  if (!is_soft) outputs.erase(outputs.begin() + 1);
  op.set_outputs(outputs);
}

ValueId as_real_numbers(LiteOp& op, size_t input) {
  const std::optional<Quantization> quantization = op.graph()[op.input(input)].quantization;
  const ValueId x = op.cast(op.input(input), DType::f32);
  if (!quantization) return x;
  if (quantization->is_per_channel()) op.refuse("its inputs must each have one scale");
  const ValueId centered = op.emit(Op::Sub, {x, op.scalar(DType::f32, quantization->zero_point())});
  return op.emit(Op::Mul, {centered, op.scalar(DType::f32, quantization->scale())});
}

void detection_post_process(LiteOp& op) {
  const OptionMap options(op.source().custom_options);
  const rt::DetectionParams params{
      .classes = options.integer("num_classes"),
      .max_detections = options.integer("max_detections"),
      .classes_per_detection = options.integer("max_classes_per_detection"),
      .suppresses_by_class = options.integer("use_regular_nms"),
      .detections_per_class = options.integer("detections_per_class", 100),
      .score_threshold = options.real("nms_score_threshold"),
      .iou_threshold = options.real("nms_iou_threshold"),
      .scales = {options.real("y_scale"), options.real("x_scale"), options.real("h_scale"),
                 options.real("w_scale")}};
  const std::vector<ValueId> inputs = {as_real_numbers(op, 0), as_real_numbers(op, 1),
                                       as_real_numbers(op, 2)};
  op.set_outputs(op.emit_node(op.target(), DType::f32, inputs, std::vector(4, DType::f32), params));
}

constexpr Converter kImageConverters[] = {
    {"NON_MAX_SUPPRESSION_V4", non_max_suppression, Op::PaddedNonMaxSuppression},
    {"NON_MAX_SUPPRESSION_V5", non_max_suppression, Op::PaddedNonMaxSuppression},
    {"RESIZE_BILINEAR", resize_bilinear},
    {"RESIZE_NEAREST_NEIGHBOR", resize_nearest, Op::ResizeNearestNeighbor, kAlsoQuantized},
    {"TFLite_Detection_PostProcess", detection_post_process, Op::DetectionPostProcess,
     kAlsoQuantized},
};

}  // namespace

std::span<const Converter> image_ops() {
  return kImageConverters;
}

}  // namespace forge::tflite
