// Transposed convolution with a filter in TensorFlow's layout: the reference, and all that has no
// packed form. Windows overlap in the output, so threads share out its images and channels.
#include "runtime/kernel.h"
#include "runtime/kernels/conv/conv_transpose.h"
#include "runtime/kernels/conv/unpacked.h"
#include "runtime/kernels/matmul/activator.h"

namespace forge::rt {
namespace {

// Each of these three adds to output 0.

template <typename T>
void reference_transpose(Context& c, const ConvSize& size) {
  const Window& window = size.window;
  const Dim width = size.output_channels / size.groups();
  T* y = c.output(0).as<T>();
  const Dim pixels = window.output_pixels();
  for (Dim pixel = 0; pixel < pixels; ++pixel) {
    const T* x = c.input(0).as<T>() + pixel * size.output_channels;
    for_each_kernel_position(window, pixel, [&](Dim position, Dim target) {
      for (Dim channel = 0; channel < window.channels; ++channel) {
        const Dim row = position * size.group_channels + channel % size.group_channels;
        const T* weights = c.input(1).as<T>() + row * size.output_channels;
        const Dim first = channel / size.group_channels * width;
        T& sum = y[target * window.channels + channel];
        for (Dim n = first; n < first + width; ++n) sum += x[n] * weights[n];
      }
    });
  }
}

// With several inputs for each channel, it first keeps their sums apart.
template <typename T>
Status spread_channels(Context& c, const ConvSize& size) {
  const Window& window = size.window;
  const Dim channels = size.output_channels;
  const Dim each = channels / size.groups();
  const Dim count = c.output(0).count();
  T* y = c.output(0).as<T>();
  T* sums = y;
  if (each > 1) {
    FORGE_TRY(c.temporary(dim_product(count, each), sums));
    std::fill_n(sums, count * each, T{0});
  }
  const Dim rows = output_rows(window) / window.batch;
  const Dim cost = dim_product(rows * window.axes[2].output * kChannelUnit, window.kernel_size());
  share_nested(c, window.batch, divide_up(channels, kChannelUnit), cost,
               [&](Dim image, Range units, int) {
                 const auto [first, last] = channels_of(units, channels);
                 const T* x = c.input(0).as<T>() + first;
                 const T* filter = c.input(1).as<T>() + first;
                 ChannelProducts<T> products{0,
                                             last - first,
                                             x,
                                             channels,
                                             filter,
                                             0,
                                             sums + first,
                                             window.axes[2].stride * channels};
                 for (Dim row = image * rows; row < (image + 1) * rows; ++row) {
                   for_each_run(window, row, [&](const PixelRun& run) {
                     ChannelProducts<T> part = products;
                     part.count = run.count;
                     part.a += run.output * channels;
                     part.b += run.position * channels;
                     part.out += run.input * channels;
                     add_channel_products(c.cpu(), part);
                   });
                 }
               });
  for (Dim k = 0; each > 1 && k < each; ++k) {
    for (Dim i = 0; i < count; ++i) y[i] += sums[i * each + k];
  }
  return Status::ok;
}

template <typename T>
Status spread_patches(Context& c, const ConvSize& size) {
  const Dim columns = size.output_channels;
  const Dim width = columns / size.groups();
  const Dim image_pixels = size.window.output_pixels() / size.window.batch;
  PatchRows<T> patches(size);
  FORGE_TRY(patches.allocate(c));
  const auto spread = [&](Range pixels, Dim group, int worker) {
    const Strided<T> x{c.input(0).as<T>() + pixels.begin * columns + group * width, columns, 1};
    const Strided<T> filter{c.input(1).as<T>() + group * width, 1, columns};
    compute_product<T>(c.cpu(), {pixels.end - pixels.begin, width, patches.length(), x, filter,
                                 patches.of(worker), patches.length(), Into::replace});
    patches.scatter(c.output(0).as<T>(), group, pixels, worker);
  };
  const Dim cost = dim_product(image_pixels * width, patches.length());
  share_nested(c, size.window.batch, size.groups(), cost, [&](Dim image, Range groups, int worker) {
    patches.for_each_block({image * image_pixels, (image + 1) * image_pixels}, [&](Range pixels) {
      for (Dim group = groups.begin; group < groups.end; ++group) spread(pixels, group, worker);
    });
  });
  return Status::ok;
}

template <typename T>
Status unpacked_transpose(Context& c) {
  using Number = wrapping_t<T>;
  Shape shape;
  ConvSize size;
  FORGE_TRY(resolve_transpose(c, shape, size));
  std::fill_n(c.output(0).as<T>(), shape.count(), T{0});
  if (c.uses_reference()) {
    reference_transpose<Number>(c, size);
  } else if (c.input(0).count() > 0) {
    FORGE_TRY(goes_by_channel(size) ? spread_channels<Number>(c, size)
                                    : spread_patches<Number>(c, size));
  }
  apply_epilogue<T>(c, 3, c.params<ConvParams>());
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(ConvTranspose, (f32, f64, i32), unpacked_transpose<T>)

}  // namespace forge::rt
