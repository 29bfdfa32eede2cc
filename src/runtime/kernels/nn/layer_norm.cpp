#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/microkernels/vector_math.h"
#include "runtime/params/norm_params.h"

namespace forge::rt {
namespace {

void reference_normalize(const float* in, float* out, Dim rows, const RowNorm& norm) {
  const auto length = static_cast<double>(norm.length);
  for (Dim row = 0; row < rows; ++row, in += norm.length, out += norm.length) {
    double mean = 0;
    double variance = 0;
    for (Dim i = 0; norm.centers && i < norm.length; ++i) mean += in[i] / length;
    for (Dim i = 0; i < norm.length; ++i) variance += (in[i] - mean) * (in[i] - mean) / length;
    const double factor = 1 / std::sqrt(variance + norm.epsilon);
    for (Dim i = 0; i < norm.length; ++i) {
      out[i] = static_cast<float>((in[i] - mean) * factor * norm.scale[i] + norm.offset[i]);
    }
  }
}

Status layer_norm(Context& c) {
  const auto params = c.params<LayerNormParams>();
  const RowNorm norm{c.input(1).count(), c.input(1).as<float>(), c.input(2).as<float>(),
                     params.epsilon, params.centers != 0};
  const auto normalize =
      c.uses_reference() ? reference_normalize : microkernel::normalize_rows(c.cpu());
  const auto* in = c.input(0).as<float>();
  auto* out = c.output(0).as<float>();
  const Dim rows = c.input(0).count() / norm.length;
  c.parallel_for(rows, 3 * kSimpleCost * norm.length, [&](Dim begin, Dim end, int) {
    normalize(in + begin * norm.length, out + begin * norm.length, end - begin, norm);
  });
  return Status::ok;
}

}  // namespace

Status layer_norm_shape(Context& c) {
  const Shape& shape = c.input(0).shape;
  const Shape& row = c.input(1).shape;
  Shape last_axes;
  if (row.rank <= shape.rank) last_axes.append(shape, shape.rank - row.rank, shape.rank);
  FORGE_TRY(require_shape(c, c.input(1), last_axes, "the scale"));
  FORGE_TRY(require_shape(c, c.input(2), last_axes, "the offset"));
  return same_shape(c);
}

FORGE_KERNEL(LayerNorm, (f32), layer_norm, kUsesLibm)

}  // namespace forge::rt
