#include "runtime/kernels/matmul/packing.h"

#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/params/matmul_conv_params.h"
#include "runtime/platform/cold.h"

namespace forge::rt {

Shape packed_shape(Dim k_size, Dim n_size) {
  return {is_known(n_size) ? dim_sum(n_size, kPanel - 1) / kPanel : kFreeDim, k_size, kPanel};
}

void pack_panels(const float* matrix, Dim k_size, Dim n_size, bool transposed, float* panels) {
  const Dim k_step = transposed ? 1 : n_size;
  const Dim column_step = transposed ? k_size : 1;
  for (Dim first = 0; first < n_size; first += kPanel) {
    const Dim width = n_size - first < kPanel ? n_size - first : kPanel;
    for (Dim k = 0; k < k_size; ++k, panels += kPanel) {
      const float* from = matrix + k * k_step + first * column_step;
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

Status require_packed(Context& c, Dim k_size, Dim n_size, int input) {
  for (int i = input; i < input + 2 && i < c.input_count(); ++i) {
    const bool is_bias = i > input;
    FORGE_TRY(require_shape(c, c.input(i), packed_shape(is_bias ? 1 : k_size, n_size),
                            is_bias ? "the bias" : "the weights"));
  }
  return Status::ok;
}

FORGE_END_COLD

namespace {

struct WeightsSize {
  Dim k_size;
  Dim n_size;
};

WeightsSize matrix_size(const Context& c) {
  const Shape& shape = c.input(0).shape;
  const Dim leading = shape.count(0, shape.rank - 1);
  if (c.params<PackParams>().transposed != 0) return {shape.back(), leading};
  return {leading, shape.back()};
}

Status pack(Context& c) {
  const WeightsSize size = matrix_size(c);
  pack_panels(c.input(0).as<f32>(), size.k_size, size.n_size,
              c.params<PackParams>().transposed != 0, c.output(0).as<f32>());
  return Status::ok;
}

}  // namespace

Status pack_panels_shape(Context& c) {
  FORGE_TRY(require_min_rank(c, c.input(0), 1, "the weights"));
  const WeightsSize size = matrix_size(c);
  c.output(0).shape = packed_shape(size.k_size, size.n_size);
  return Status::ok;
}

FORGE_KERNEL(PackPanels, (f32), pack)

}  // namespace forge::rt
