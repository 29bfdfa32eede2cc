// Ops on batches of NHWC images.
#include "model/op.h"
#include "runtime/kernels/image_params.h"

namespace forge::model {
namespace {

rt::ResizeParams resize_params(Op& op) {
  const rt::ResizeParams params{op.flag("align_corners", false),
                                op.flag("half_pixel_centers", false)};
  if (params.align_corners != 0 && params.half_pixel_centers != 0) {
    op.refuse("align_corners and half_pixel_centers are both set", "export it with one of them");
  }
  return params;
}

// Kernels that interpolate give float32. They read bytes as they are, because a camera frame is
// often far larger than the result; any other type is cast first, which changes no value.
void interpolate(Op& op, const Params& params) {
  std::vector<ValueId> inputs = op.inputs();
  if (op.type() != DType::u8) inputs[0] = op.cast(inputs[0], DType::f32);
  op.set_output(op.emit_as(DType::f32, op.kernel(), inputs, params));
}

void resize(Op& op) {
  interpolate(op, resize_params(op));
}

void resize_nearest(Op& op) {
  op.lower(resize_params(op));
}

constexpr OpRule kRules[] = {
    {"ResizeBilinear", "TI", resize},
    {"ResizeNearestNeighbor", "TI", resize_nearest},
};

}  // namespace

std::span<const OpRule> image_ops() {
  return kRules;
}

}  // namespace forge::model
