// The exact int32 convolution of two tensors of eight-bit quantized values, each less its zero
// point. The filter is [output channels, window..., channels], and the two ranges follow it.

#include "runtime/kernel.h"
#include "runtime/kernels/common/window.h"
#include "runtime/kernels/quantized/quantization.h"

namespace forge::rt {
namespace {

// A tile of dot products, in a form that compilers turn into 16-bit multiply-adds.
constexpr int kPixels = 4;
constexpr int kFilters = 2;
constexpr Dim kKUnit = 16;

// The filters and each worker's patches are rows of `stride` int16, filled up with zeros.
struct Geometry {
  Window window;
  Dim filters = 0;
  Dim stride = 0;

  Dim filter_rows() const { return filters + kFilters - 1; }
};

Status resolve(Context& c, Geometry& geometry) {
  const Shape& filter = c.input(1).shape;
  const Shape& input = c.input(0).shape;
  if (filter.rank != input.rank || filter.rank < 3 || !may_equal(filter.back(), input.back())) {
    return c.fail("operands of shapes {} and {} are incompatible", {input, filter});
  }
  Shape sizes;
  sizes.append(filter, 1, filter.rank);
  FORGE_TRY(resolve_window(c, c.params<WindowParams>(), input, &sizes, geometry.window));
  geometry.filters = filter[0];
  if (sizes.is_known()) geometry.stride = dim_sum(sizes.count(), kKUnit - 1) & -kKUnit;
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

void subtract_zero_point(const u8* quantized, Dim count, int zero_point, i16* out) {
  for (Dim i = 0; i < count; ++i) out[i] = static_cast<i16>(quantized[i] - zero_point);
}

// The sums are unsigned so that they wrap.
void multiply_tile(const i16* patches, const i16* filters, Dim stride,
                   u32 (&tile)[kFilters][kPixels]) {
  u32 a0 = 0, a1 = 0, a2 = 0, a3 = 0, b0 = 0, b1 = 0, b2 = 0, b3 = 0;
  for (Dim k = 0; k < stride; ++k) {
    const i16 a = filters[k];
    const i16 b = filters[stride + k];
    a0 += a * patches[k];
    b0 += b * patches[k];
    a1 += a * patches[stride + k];
    b1 += b * patches[stride + k];
    a2 += a * patches[2 * stride + k];
    b2 += b * patches[2 * stride + k];
    a3 += a * patches[3 * stride + k];
    b3 += b * patches[3 * stride + k];
  }
  const u32 sums[kFilters][kPixels] = {{a0, a1, a2, a3}, {b0, b1, b2, b3}};
  std::memcpy(tile, sums, sizeof sums);
}

// Computes the output pixels from `first` on, at most kPixels of them.
void convolve_pixels(Context& c, const Geometry& geometry, int zero_point, Dim first, int worker) {
  const Dim stride = geometry.stride;
  const Dim channels = geometry.window.channels;
  const Dim pixels = minimum<Dim>(c.output(0).count() / geometry.filters - first, kPixels);
  const u8* in = c.input(0).as<u8>();
  i16* patches = c.scratch<i16>() + (geometry.filter_rows() + worker * kPixels) * stride;
  std::memset(patches, 0, kPixels * stride * sizeof(i16));
  for (Dim i = 0; i < pixels; ++i) {
    for_each_kernel_position(geometry.window, first + i, [&](Dim position, Dim source) {
      subtract_zero_point(in + source * channels, channels, zero_point,
                          patches + i * stride + position * channels);
    });
  }
  u32* out = c.output(0).as<u32>() + first * geometry.filters;
  for (Dim filter = 0; filter < geometry.filters; filter += kFilters) {
    u32 tile[kFilters][kPixels];
    multiply_tile(patches, c.scratch<i16>() + filter * stride, stride, tile);
    for (Dim j = 0; j < kFilters && filter + j < geometry.filters; ++j) {
      for (Dim i = 0; i < pixels; ++i) out[i * geometry.filters + filter + j] = tile[j][i];
    }
  }
}

Status conv(Context& c) {
  Geometry geometry;
  int input_zero_point = 0;
  int filter_zero_point = 0;
  FORGE_TRY(resolve(c, geometry));
  center_windows(geometry.window, c.params<WindowParams>().same != 0);
  FORGE_TRY(read_zero_point(c, 2, input_zero_point));
  FORGE_TRY(read_zero_point(c, 4, filter_zero_point));
  const Dim k_size = c.input(1).count() / geometry.filters;
  if (k_size == 0) {
    std::memset(c.output(0).data, 0, c.output(0).count() * sizeof(i32));
    return Status::ok;
  }
  std::memset(c.scratch<i16>(), 0, geometry.filter_rows() * geometry.stride * sizeof(i16));
  for (Dim i = 0; i < geometry.filters; ++i) {
    subtract_zero_point(c.input(1).as<u8>() + i * k_size, k_size, filter_zero_point,
                        c.scratch<i16>() + i * geometry.stride);
  }
  const Dim tiles = (geometry.window.output_pixels() + kPixels - 1) / kPixels;
  c.parallel_for(tiles, kPixels * c.input(1).count(), [&](Dim begin, Dim end, int worker) {
    for (Dim i = begin; i < end; ++i)
      convolve_pixels(c, geometry, input_zero_point, i * kPixels, worker);
  });
  return Status::ok;
}

}  // namespace

Status quantized_conv_shape(Context& c) {
  Geometry geometry;
  FORGE_TRY(ranged_shape<2>(c));
  FORGE_TRY(resolve(c, geometry));
  c.output(0).shape = geometry.window.output_shape(geometry.filters);
  if (c.input(1).shape.is_known()) {
    const Dim rows = dim_sum(geometry.filter_rows(), Dim{kPixels} * c.threads());
    c.reserve_scratch(dim_product(dim_product(rows, geometry.stride), sizeof(i16)));
  }
  return Status::ok;
}

FORGE_KERNEL(QuantizedConv, (u8), conv)

}  // namespace forge::rt
