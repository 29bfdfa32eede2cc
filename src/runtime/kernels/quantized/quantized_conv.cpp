// The exact int32 convolution of two tensors of eight-bit quantized values, each less its zero
// point. The filter is [output channels, window..., channels], and the two ranges follow it.

#include "runtime/kernel.h"
#include "runtime/kernels/integer/dense_qgemm.h"
#include "runtime/kernels/integer/qconv_workers.h"
#include "runtime/kernels/quantized/quantization.h"

namespace forge::rt {
namespace {

Status resolve(Context& c, ConvSize& size) {
  const Shape& filter = c.input(1).shape;
  const Shape& input = c.input(0).shape;
  if (filter.rank != input.rank || filter.rank < 3 || !may_equal(filter.back(), input.back())) {
    return c.fail("operands of shapes {} and {} are incompatible", {input, filter});
  }
  Shape sizes;
  sizes.append(filter, 1, filter.rank);
  FORGE_TRY(resolve_window(c, c.params<WindowParams>(), input, &sizes, size.window));
  size.group_channels = input.back();
  size.output_channels = filter[0];
  return Status::ok;
}

// Unlike TensorFlow's float convolution, this one starts inside the input when strides leave some
// of it unread.
void center_windows(Window& window, bool same) {
  for (Window::Axis& axis : window.axes) {
    const Dim reach = (axis.output - 1) * axis.stride + (axis.size - 1) * axis.dilation + 1;
    axis.before = (reach - axis.input + (same ? 0 : 1)) / 2;
  }
}

Status read_zero_point(Context& c, int first, int& zero_point) {
  const double q = Quantized<u8>::quantize(0, input_range(c, first));
  if (!(std::fabs(q) < max_value<i16>() - 255))
    return c.fail("a range's zero point is out of bounds");
  zero_point = static_cast<int>(q);
  return Status::ok;
}

struct ZeroPoints {
  int input = 0;
  int filter = 0;
};

// The reference, which also serves ranges that do not hold zero. The sums are unsigned so that
// they wrap.
void convolve_directly(Context& c, const ConvSize& size, ZeroPoints zero) {
  const Dim channels = size.group_channels;
  const Dim filters = size.output_channels;
  c.parallel_for(size.window.output_pixels(), c.input(1).count(), [&](Dim begin, Dim end, int) {
    for (Dim pixel = begin; pixel < end; ++pixel) {
      u32* sums = c.output(0).as<u32>() + pixel * filters;
      std::memset(sums, 0, filters * sizeof(u32));
      for_each_kernel_position(size.window, pixel, [&](Dim position, Dim source) {
        const u8* x = c.input(0).as<u8>() + source * channels;
        const u8* weights = c.input(1).as<u8>() + position * channels;
        const Dim k_size = gemm_k(size);
        for (Dim n = 0; n < filters; ++n, weights += k_size) {
          u32 sum = 0;
          for (Dim i = 0; i < channels; ++i) {
            sum += static_cast<i16>(x[i] - zero.input) * static_cast<i16>(weights[i] - zero.filter);
          }
          sums[n] += sum;
        }
      });
    }
  });
}

// The int8 GEMM takes each value and each zero point less this.
constexpr int kSignedShift = 128;

void shift_to_signed(const u8* values, Dim count, i8* out) {
  for (Dim i = 0; i < count; ++i) out[i] = static_cast<i8>(values[i] - kSignedShift);
}

// Lays the filters out as int_panels.h says, and sums each, less its zero point.
Status pack_filters(Context& c, const ConvSize& size, int zero_point, i8*& panels, i32*& sums) {
  const Dim k_size = gemm_k(size);
  const Dim quads = whole_quads(k_size) / kQuad;
  const Dim columns = panel_count(size.output_channels) * kPanel;
  i8* row = nullptr;
  FORGE_TRY(c.temporary(quads * kQuad, row));
  FORGE_TRY(c.temporary(dim_product(columns, quads * kQuad), panels));
  FORGE_TRY(c.temporary(columns, sums));
  std::memset(row, 0, quads * kQuad);
  for (Dim n = 0; n < columns; ++n) {
    const u8* filter = c.input(1).as<u8>() + minimum(n, size.output_channels - 1) * k_size;
    shift_to_signed(filter, k_size, row);
    u32 sum = 0;
    for (Dim k = 0; k < k_size; ++k) sum += filter[k];
    sums[n] = wrap_to_int32(int64_t{sum} - int64_t{zero_point} * k_size);
    const i8* from = row;
    i8* to = panels + (n / kPanel * quads * kPanel + n % kPanel) * kQuad;
    for (Dim i = 0; i < quads; ++i) std::memcpy(to + i * kPanel * kQuad, from + i * kQuad, kQuad);
  }
  return Status::ok;
}

Status convolve_as_int8(Context& c, const ConvSize& size, ZeroPoints zero) {
  const Dim pixels = size.window.output_pixels();
  const Dim thread_bytes = worker_bytes<QConvWorker>(size, pixels);
  i8* input = nullptr;
  i8* panels = nullptr;
  i32* filter_sums = nullptr;
  char* scratch = nullptr;
  FORGE_TRY(c.temporary(c.input(0).count(), input));
  FORGE_TRY(c.temporary(dim_product(thread_bytes, c.threads()), scratch));
  FORGE_TRY(pack_filters(c, size, zero.filter, panels, filter_sums));
  shift_to_signed(c.input(0).as<u8>(), c.input(0).count(), input);

  QGemmParams params{};
  params.input_zero_point = zero.input - kSignedShift;
  params.filter_zero_point = zero.filter - kSignedShift;
  PackedLayer layer = layer_of(c, params, panels, size.output_channels);
  layer.output.data = c.output(0).data;
  const RowZeroPoints zero_points = {filter_sums, &params.input_zero_point, 0};
  store_accumulators(zero_points, layer);
  share_qgemm(
      c, pixels, gemm_k(size), size.output_channels, [&](Range rows, Range columns, int thread) {
        ScratchLayout memory(scratch + thread * thread_bytes);
        QConvWorker(size, pixels, memory).run(layer, input, size.window.batch, 0, 0, rows, columns);
      });
  return Status::ok;
}

Status conv(Context& c) {
  ConvSize size;
  ZeroPoints zero;
  FORGE_TRY(resolve(c, size));
  center_windows(size.window, c.params<WindowParams>().same != 0);
  FORGE_TRY(read_zero_point(c, 2, zero.input));
  FORGE_TRY(read_zero_point(c, 4, zero.filter));
  // For fewer pixels, packing the filters would take longer than using them as they lie.
  constexpr Dim kMinPackedPixels = 3;
  if (!c.uses_reference() && fits_int8(zero.input - kSignedShift) &&
      fits_int8(zero.filter - kSignedShift) && c.input(0).count() > 0 &&
      size.window.output_pixels() >= kMinPackedPixels) {
    return convolve_as_int8(c, size, zero);
  }
  convolve_directly(c, size, zero);
  return Status::ok;
}

}  // namespace

Status quantized_conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(ranged_shape<2>(c));
  FORGE_TRY(resolve(c, size));
  c.output(0).shape = size.window.output_shape(size.output_channels);
  return Status::ok;
}

FORGE_KERNEL(QuantizedConv, (u8), conv)

}  // namespace forge::rt
