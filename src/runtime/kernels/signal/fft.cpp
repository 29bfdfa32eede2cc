// FFTs over the last axes, one axis after the other.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/signal/fft_plan.h"
#include "runtime/params/signal_params.h"

namespace forge::rt {
namespace {

LineLayout layout_along(const Tensor& tensor, int axis) {
  return {tensor.shape[axis], tensor.shape.count(axis + 1, tensor.rank())};
}

// For FftPlan::run(), of a tensor whose elements pair up.
auto pair_reader(Context& c, const Tensor& tensor, LineLayout layout) {
  return [read = microkernel::fft_read_pairs(c.cpu()), data = tensor.as<float>(),
          layout](const FftGroup& group) { read(data, layout, group); };
}

auto pair_writer(Context& c, Tensor& tensor, LineLayout layout) {
  return [write = microkernel::fft_write_pairs(c.cpu()), data = tensor.as<float>(),
          layout](const FftGroup& group) { write(data, layout, group); };
}

Status first_axis(Context& c, int& axis) {
  const int axes = c.params<FftParams>().axes;
  if (axes < 1) return c.fail("a transform needs an axis");
  axis = c.input(0).rank() - axes;
  return require_min_rank(c, c.input(0), axes, "the input");
}

// Transforms the axes [first, last), if there are any. `from` may be `to`.
Status transform_axes(Context& c, const Tensor& from, Tensor& to, int first, int last,
                      bool inverse) {
  for (int axis = first; axis < last; ++axis) {
    const LineLayout layout = layout_along(to, axis);
    FftPlan plan(c, inverse ? FftPlan::Kind::inverse : FftPlan::Kind::forward, layout.size,
                 to.count() / layout.size);
    FORGE_TRY(
        plan.run(pair_reader(c, axis == first ? from : to, layout), pair_writer(c, to, layout)));
  }
  return Status::ok;
}

template <bool kInverse>
Status complex_transform(Context& c) {
  int first = 0;
  FORGE_TRY(first_axis(c, first));
  return transform_axes(c, c.input(0), c.output(0), first, c.output(0).rank(), kInverse);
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
  FftPlan plan(c, FftPlan::Kind::from_reals, length, signal.count() / length);
  const auto write = pair_writer(c, spectrum, {spectrum.shape.back(), 1});
  if (plan.pairs_reals()) return plan.run(pair_reader(c, signal, {length / 2, 1}), write);
  const auto sample = [data = signal.as<float>()](Dim start, Dim i) {
    return FftNumber{data[start + i], 0};
  };
  return plan.run([&](const FftGroup& group) { read_each(group, starts_in({length, 1}), sample); },
                  write);
}

Status spectra_to_rows(Context& c, const Tensor& spectrum, Tensor& signal) {
  const Dim length = signal.shape.back();
  FftPlan plan(c, FftPlan::Kind::to_reals, length, signal.count() / length);
  const auto read = pair_reader(c, spectrum, {spectrum.shape.back(), 1});
  if (plan.pairs_reals()) return plan.run(read, pair_writer(c, signal, {length / 2, 1}));
  const auto set_sample = [data = signal.as<float>()](Dim start, Dim i, FftNumber z) {
    data[start + i] = static_cast<float>(z.re);
  };
  return plan.run(
      read, [&](const FftGroup& group) { write_each(group, starts_in({length, 1}), set_sample); });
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
  const int last = signal.rank - 1;
  const Shape& needed = kInverse ? spectrum : signal;
  Tensor in = c.input(0);
  // The inverse transforms its other axes first, in place.
  if (in.shape != needed || (kInverse && first < last)) FORGE_TRY(crop(c, needed, in));
  if (kInverse) {
    FORGE_TRY(transform_axes(c, in, in, first, last, true));
    return spectra_to_rows(c, in, out);
  }
  FORGE_TRY(rows_to_spectra(c, in, out));
  return transform_axes(c, out, out, first, last, false);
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
