// Quantized reductions, normalisations, and other ops that work along axes.

#include "graph/quantized/activations.h"
#include "graph/quantized/arithmetic.h"
#include "import/tflite/convert/operands.h"
#include "import/tflite/quantized/families.h"
#include "import/tflite/quantized/quantized_operands.h"
#include "runtime/params/image_params.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::tflite {
namespace {

template <QReduction kReduction>
void reduce(LiteOp& op) {
  op.set_output(emit_qreduce(op, kReduction, op.input(0), op.input(1),
                             op.option(ReducerOptions::kKeepDims), quantized_output(op)));
}

void softmax(LiteOp& op) {
  op.set_output(
      emit_qsoftmax(op, op.input(0), quantized_output(op), op.option(SoftmaxOptions::kBeta)));
}

void log_softmax(LiteOp& op) {
  op.set_output(emit_qlog_softmax(op, op.input(0), quantized_output(op)));
}

void l2_normalization(LiteOp& op) {
  if (op.option(L2NormOptions::kActivation) != Activation::none) {
    op.refuse("it has a fused activation, which LiteRT does not run either");
  }
  if (quantized_output(op) != QuantizedType{DType::i8, 1.F / 128, 0}) {
    op.refuse("its output must have 8 bits, which span -1 to 1");
  }
  op.lower(rt::QL2NormalizeParams{quantized_type_of(op, op.input(0)).zero_point,
                                  is_unsigned(op, 0) ? 1 : 0});
}

// The output's scale is taken to be the input's.
void pool(LiteOp& op) {
  const rt::Requantization limits =
      requantization(quantized_output(op), clamp_of(op, op.option(Pool2DOptions::kActivation)));
  op.lower(rt::QPoolParams{window_of(op), limits.low, limits.high, is_unsigned(op, 0) ? 1 : 0});
}

void resize_bilinear(LiteOp& op) {
  const rt::ResizeParams params{op.option(ResizeBilinearOptions::kAlignCorners) ? 1 : 0,
                                op.option(ResizeBilinearOptions::kHalfPixelCenters) ? 1 : 0};
  if (params.align_corners != 0 && params.half_pixel_centers != 0) {
    op.refuse("it cannot both align corners and have half-pixel centres");
  }
  op.lower(params);
}

constexpr Converter kReductionConverters[] = {
    {"AVERAGE_POOL_2D", pool, Op::QAvgPool},
    {"L2_NORMALIZATION", l2_normalization, Op::QL2Normalize},
    {"LOG_SOFTMAX", log_softmax},
    {"MAX_POOL_2D", pool, Op::QMaxPool},
    {"MEAN", reduce<QReduction::mean>},
    {"REDUCE_PROD", reduce<QReduction::product>},
    {"RESIZE_BILINEAR", resize_bilinear, Op::QResizeBilinear},
    {"SOFTMAX", softmax},
    {"SUM", reduce<QReduction::sum>},
};

}  // namespace

std::span<const Converter> quantized_reduction_ops() {
  return kReductionConverters;
}

}  // namespace forge::tflite
