// The FFT of complex128 numbers, which no tensor can hold, so their parts come in two.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/signal/fft_plan.h"
#include "runtime/params/signal_params.h"

namespace forge::rt {
namespace {

struct PlanarTransform {
  using Kind = PlanarFftParams::Kind;

  int axis = 0;
  Dim length = 0;
  Dim read = 0;  // elements along the axis
  Dim written = 0;
  bool is_inverse = false;
  bool makes_half = false;

  // A length of -1 is that of the axis.
  Status resolve(Context& c) {
    const auto params = c.params<PlanarFftParams>();
    const Shape& shape = c.input(0).shape;
    FORGE_TRY(require_shape(c, c.input(1), shape, "the imaginary parts"));
    FORGE_TRY(c.resolve_axis(params.axis, shape.rank, axis));
    FORGE_TRY(require_single(c, c.input(2), "fft_length"));
    length = shape[axis];
    if (c.input(2).index(0) != -1) FORGE_TRY(read_size(c, c.input(2), "fft_length", length));
    const Dim half = !is_known(length) ? kFreeDim : length == 0 ? 0 : length / 2 + 1;
    is_inverse = params.kind == Kind::inverse || params.kind == Kind::from_half_spectrum;
    makes_half = params.kind == Kind::to_half_spectrum;
    read = params.kind == Kind::from_half_spectrum ? half : length;
    written = makes_half ? half : length;
    if (!is_known(shape[axis]) || shape[axis] == 0 || shape[axis] >= read) return Status::ok;
    return c.fail("the input has shape {}, but fft_length needs a size of {}", {shape, read});
  }
};

Status planar_fft(Context& c) {
  PlanarTransform fft;
  FORGE_TRY(fft.resolve(c));
  const Shape& shape = c.input(0).shape;
  if (shape.count() == 0) {
    for (int part = 0; part < 2; ++part) fill_zeros(c.output(part));
    return Status::ok;
  }
  const Dim inner = shape.count(fft.axis + 1, shape.rank);
  const auto read = [=, re = c.input(0).as<f64>(), im = c.input(1).as<f64>()](Dim start, Dim i) {
    const Dim at = start + (i < fft.read ? i : fft.length - i) * inner;
    return FftNumber{re[at], i < fft.read ? im[at] : -im[at]};
  };
  const auto write = [=, re = c.output(0).as<f64>(), im = c.output(1).as<f64>()](Dim start, Dim i,
                                                                                 FftNumber z) {
    if (i >= fft.written) return;
    // The sign of a rounding error would turn the angle of a bin that is exactly real.
    const bool is_real = fft.makes_half && (i == 0 || 2 * i == fft.length);
    re[start + i * inner] = z.re;
    im[start + i * inner] = is_real ? 0 : z.im;
  };
  FftPlan plan(c, fft.is_inverse ? FftPlan::Kind::inverse : FftPlan::Kind::forward, fft.length,
               shape.count() / shape[fft.axis]);
  return plan.run(
      [&](const FftGroup& group) { read_each(group, starts_in({shape[fft.axis], inner}), read); },
      [&](const FftGroup& group) { write_each(group, starts_in({fft.written, inner}), write); });
}

}  // namespace

Status planar_fft_shape(Context& c) {
  PlanarTransform fft;
  FORGE_TRY(fft.resolve(c));
  Shape shape = c.input(0).shape;
  shape[fft.axis] = fft.written;
  c.output(0).shape = c.output(1).shape = shape;
  return Status::ok;
}

FORGE_KERNEL(PlanarFFT, (f64), planar_fft, kUsesLibm)

}  // namespace forge::rt
