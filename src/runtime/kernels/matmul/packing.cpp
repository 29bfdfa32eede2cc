#include "runtime/kernels/matmul/packing.h"

#include "runtime/cold.h"
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::rt {

Shape packed_shape(Dim depth, Dim columns) {
  return {is_known(columns) ? dim_sum(columns, kPanel - 1) / kPanel : kFreeDim, depth, kPanel};
}

void pack_panels(const float* matrix, Dim depth, Dim columns, bool transposed, float* panels) {
  const Dim depth_step = transposed ? 1 : columns;
  const Dim column_step = transposed ? depth : 1;
  for (Dim first = 0; first < columns; first += kPanel) {
    const Dim width = columns - first < kPanel ? columns - first : kPanel;
    for (Dim k = 0; k < depth; ++k, panels += kPanel) {
      const float* from = matrix + k * depth_step + first * column_step;
      if (width == kPanel && !transposed) {
        std::memcpy(panels, from, kPanel * sizeof(float));
        continue;
      }
      for (Dim i = 0; i < width; ++i) panels[i] = from[i * column_step];
      for (Dim i = width; i < kPanel; ++i) panels[i] = 0;
    }
  }
}

FORGE_BEGIN_COLD

Status require_packed(Context& c, Dim depth, Dim columns, int input) {
  for (int i = input; i < input + 2 && i < c.input_count(); ++i) {
    const bool is_bias = i > input;
    FORGE_TRY(require_shape(c, c.input(i), packed_shape(is_bias ? 1 : depth, columns),
                            is_bias ? "the bias" : "the weights"));
  }
  return Status::ok;
}

FORGE_END_COLD

namespace {

struct WeightsSize {
  Dim depth;
  Dim columns;
};

WeightsSize matrix_size(const Context& c) {
  const Shape& shape = c.input(0).shape;
  const Dim leading = shape.count(0, shape.rank - 1);
  if (c.params<PackParams>().transposed != 0) return {shape.back(), leading};
  return {leading, shape.back()};
}

Status pack(Context& c) {
  const WeightsSize size = matrix_size(c);
  pack_panels(c.input(0).as<f32>(), size.depth, size.columns,
              c.params<PackParams>().transposed != 0, c.output(0).as<f32>());
  return Status::ok;
}

}  // namespace

Status pack_panels_shape(Context& c) {
  FORGE_TRY(require_min_rank(c, c.input(0), 1, "the weights"));
  const WeightsSize size = matrix_size(c);
  c.output(0).shape = packed_shape(size.depth, size.columns);
  return Status::ok;
}

FORGE_KERNEL(PackPanels, (f32), pack)

}  // namespace forge::rt
