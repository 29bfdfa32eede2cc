// Convolution with a filter in TensorFlow's layout: the reference, and all that has no packed form.
#include "runtime/kernel.h"
#include "runtime/kernels/conv/unpacked.h"
#include "runtime/kernels/matmul/activator.h"

namespace forge::rt {
namespace {

template <typename T>
Status convolve_channels(Context& c, const ConvSize& size) {
  const Window& window = size.window;
  const Dim channels = size.output_channels;
  const Dim row_size = window.axes[2].output * channels;
  const T* x = nullptr;
  FORGE_TRY(repeat_channels(c, c.input(0), size, x));
  const T* filter = c.input(1).as<T>();
  T* y = c.output(0).as<T>();
  const Dim cost = dim_product(row_size, window.kernel_size());
  c.parallel_for(output_rows(window), cost, [&](Dim begin, Dim end, int) {
    for (Dim row = begin; row < end; ++row) {
      std::fill_n(y + row * row_size, row_size, T{0});
      for_each_run(window, row, [&](const PixelRun& run) {
        add_channel_products<T>(
            c.cpu(),
            {run.count, channels, x + run.input * channels, window.axes[2].stride * channels,
             filter + run.position * channels, 0, y + run.output * channels, channels});
      });
    }
  });
  return Status::ok;
}

template <typename T>
Status convolve_patches(Context& c, const ConvSize& size) {
  const Dim columns = size.output_channels;
  const Dim width = columns / size.groups();
  PatchRows<T> patches(size);
  FORGE_TRY(patches.allocate(c));
  const auto convolve = [&](Range pixels, Dim group, int worker) {
    const Strided<T> rows =
        patches.gather(c.input(0).as<T>(), group, pixels, {0, size.window.kernel_size()}, worker);
    const Strided<T> filter{c.input(1).as<T>() + group * width, columns, 1};
    T* out = c.output(0).as<T>() + pixels.begin * columns + group * width;
    compute_product<T>(c.cpu(), {pixels.end - pixels.begin, patches.length(), width, rows, filter,
                                 out, columns, Into::replace});
  };
  c.parallel_for(size.window.output_pixels(), c.input(1).count(),
                 [&](Dim begin, Dim end, int worker) {
                   patches.for_each_block({begin, end}, [&](Range pixels) {
                     for (Dim group = 0; group < size.groups(); ++group)
                       convolve(pixels, group, worker);
                   });
                 });
  return Status::ok;
}

template <typename T>
Status unpacked_conv(Context& c) {
  using Number = wrapping_t<T>;
  const auto params = c.params<ConvParams>();
  ConvSize size;
  FORGE_TRY(resolve_conv(c, params, c.input(0).shape, size));
  if (c.uses_reference()) {
    const T* filter = c.input(1).as<T>();
    const Dim columns = size.output_channels;
    reference_conv<T>(c, size, [=](Dim k, Dim n) { return filter[k * columns + n]; });
  } else if (goes_by_channel(size)) {
    FORGE_TRY(convolve_channels<Number>(c, size));
  } else {
    FORGE_TRY(convolve_patches<Number>(c, size));
  }
  apply_epilogue<T>(c, 2, params);
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(Conv, (f32, f64, i32), unpacked_conv<T>)

}  // namespace forge::rt
