// FFTs over the last axes, one axis after the other. The inverse is the forward
// transform between two conjugations, divided by the length.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/signal/fft_plan.h"
#include "runtime/params/signal_params.h"

namespace forge::rt {
namespace {

using Number = FftPlan::Number;

Status first_axis(Context& c, int& axis) {
  const int axes = c.params<FftParams>().axes;
  if (axes < 1) return c.fail("a transform needs an axis");
  axis = c.input(0).rank() - axes;
  return require_min_rank(c, c.input(0), axes, "the input");
}

// Transforms the axes [first, last) in place.
Status transform_axes(Context& c, Tensor& tensor, int first, int last, bool inverse) {
  for (int axis = first; axis < last; ++axis) {
    const Dim length = tensor.shape[axis];
    const Dim inner = tensor.shape.count(axis + 1, tensor.rank());
    const double sign = inverse ? -1 : 1;
    const double scale = inverse ? 1 / static_cast<double>(length) : 1;
    FftPlan plan;
    FORGE_TRY(plan.prepare(c, length));
    c.parallel_for(tensor.count() / length, plan.cost(), [&](Dim begin, Dim end, int worker) {
      for (Dim line = begin; line < end; ++line) {
        c64* data = tensor.as<c64>() + line / inner * length * inner + line % inner;
        Number* in = plan.line(worker);
        for (Dim i = 0; i < length; ++i) in[i] = {data[i * inner].re, sign * data[i * inner].im};
        const Number* out = plan.transform(worker);
        for (Dim i = 0; i < length; ++i) {
          data[i * inner] = {static_cast<float>(scale * out[i].re),
                             static_cast<float>(scale * sign * out[i].im)};
        }
      }
    });
  }
  return Status::ok;
}

template <bool kInverse>
Status complex_transform(Context& c) {
  int first = 0;
  FORGE_TRY(first_axis(c, first));
  copy_all(c.input(0), c.output(0));
  return transform_axes(c, c.output(0), first, c.output(0).rank(), kInverse);
}

// RFFT and IRFFT(x, lengths). They crop x to the lengths, and never pad it. A real signal's
// spectrum holds only the first half of its last axis, since the rest mirrors that.
Status real_shapes(Context& c, int& first, Shape& signal, Shape& spectrum) {
  FORGE_TRY(first_axis(c, first));
  FORGE_TRY(require_shape(c, c.input(1), {c.input(0).rank() - first}, "fft_length"));
  Shape lengths;
  FORGE_TRY(c.read_shape(c.input(1), lengths));
  signal.append(c.input(0).shape, 0, first);
  signal.append(lengths, 0, lengths.rank);
  spectrum = signal;
  if (signal.back() != 0) spectrum[signal.rank - 1] = signal.back() / 2 + 1;
  return Status::ok;
}

template <bool kInverse>
Status real_transform_shape(Context& c) {
  int first = 0;
  Shape signal;
  Shape spectrum;
  FORGE_TRY(real_shapes(c, first, signal, spectrum));
  const Shape& input = c.input(0).shape;
  const Shape& needed = kInverse ? spectrum : signal;
  for (int axis = first; axis < input.rank; ++axis) {
    if (is_known(input[axis]) && input[axis] != 0 && input[axis] < needed[axis]) {
      return c.fail("the input has shape {}, but fft_length needs {}", {input, needed});
    }
  }
  c.output(0).shape = kInverse ? signal : spectrum;
  return Status::ok;
}

// A copy of the corner of input 0 that has this shape.
Status crop(Context& c, const Shape& shape, Tensor& corner) {
  corner.dtype = c.input(0).dtype;
  corner.shape = shape;
  corner.bytes = shape.count() * element_size(corner.dtype);
  char* memory = nullptr;
  FORGE_TRY(c.temporary(static_cast<Dim>(corner.bytes), memory));
  corner.data = memory;
  const Shape strides = strides_of(c.input(0).shape);
  StridedCopy copy(c.input(0), corner);
  for (int axis = 0; axis < shape.rank; ++axis) copy.add_axis(shape[axis], strides[axis]);
  copy.run(c);
  return Status::ok;
}

Status rows_to_spectra(Context& c, const Tensor& signal, Tensor& spectrum) {
  const Dim length = signal.shape.back();
  const Dim bins = spectrum.shape.back();
  FftPlan plan;
  FORGE_TRY(plan.prepare(c, length));
  c.parallel_for(signal.count() / length, plan.cost(), [&](Dim begin, Dim end, int worker) {
    for (Dim row = begin; row < end; ++row) {
      Number* in = plan.line(worker);
      for (Dim i = 0; i < length; ++i) in[i] = {signal.as<float>()[row * length + i], 0};
      const Number* out = plan.transform(worker);
      c64* target = spectrum.as<c64>() + row * bins;
      for (Dim i = 0; i < bins; ++i) {
        target[i] = {static_cast<float>(out[i].re), static_cast<float>(out[i].im)};
      }
      // These bins are exactly real, and the sign of a rounding error would turn their angle.
      target[0].im = 0;
      if (length % 2 == 0) target[bins - 1].im = 0;
    }
  });
  return Status::ok;
}

Status spectra_to_rows(Context& c, const Tensor& spectrum, Tensor& signal) {
  const Dim length = signal.shape.back();
  const Dim bins = spectrum.shape.back();
  const double scale = 1 / static_cast<double>(length);
  FftPlan plan;
  FORGE_TRY(plan.prepare(c, length));
  c.parallel_for(signal.count() / length, plan.cost(), [&](Dim begin, Dim end, int worker) {
    for (Dim row = begin; row < end; ++row) {
      const c64* source = spectrum.as<c64>() + row * bins;
      Number* in = plan.line(worker);
      for (Dim i = 0; i < bins; ++i) in[i] = {source[i].re, -source[i].im};
      for (Dim i = bins; i < length; ++i) in[i] = {source[length - i].re, source[length - i].im};
      const Number* out = plan.transform(worker);
      float* target = signal.as<float>() + row * length;
      for (Dim i = 0; i < length; ++i) target[i] = static_cast<float>(scale * out[i].re);
    }
  });
  return Status::ok;
}

template <bool kInverse>
Status real_transform(Context& c) {
  Tensor& out = c.output(0);
  if (c.input(0).count() == 0) {
    fill_zeros(out);
    return Status::ok;
  }
  int first = 0;
  Shape signal;
  Shape spectrum;
  FORGE_TRY(real_shapes(c, first, signal, spectrum));
  Tensor in;
  FORGE_TRY(crop(c, kInverse ? spectrum : signal, in));
  if (kInverse) {
    FORGE_TRY(transform_axes(c, in, first, in.rank() - 1, true));
    return spectra_to_rows(c, in, out);
  }
  FORGE_TRY(rows_to_spectra(c, in, out));
  return transform_axes(c, out, first, out.rank() - 1, false);
}

}  // namespace

Status rfft_shape(Context& c) {
  return real_transform_shape<false>(c);
}

Status irfft_shape(Context& c) {
  return real_transform_shape<true>(c);
}

FORGE_KERNEL(FFT, (c64), complex_transform<false>, kUsesLibm)
FORGE_KERNEL(IFFT, (c64), complex_transform<true>, kUsesLibm)
FORGE_KERNEL(RFFT, (f32), real_transform<false>, kUsesLibm)
FORGE_KERNEL(IRFFT, (c64), real_transform<true>, kUsesLibm)

}  // namespace forge::rt
