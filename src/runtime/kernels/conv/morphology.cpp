// The relatives of MaxPool that have no microkernel.
#include "runtime/kernel.h"
#include "runtime/kernels/common/window_maxima.h"

namespace forge::rt {
namespace {

Status resolve_argmax(Context& c, Window& window) {
  return resolve_window(c, c.params<ArgmaxPoolParams>().window, c.input(0).shape, nullptr, window);
}

template <typename T>
Status max_pool_with_argmax(Context& c) {
  Window window;
  FORGE_TRY(resolve_argmax(c, window));
  const bool with_batch = c.params<ArgmaxPoolParams>().index_includes_batch != 0;
  const Dim image_size = c.input(0).shape.count(1, c.input(0).rank());
  const Dim image_pixels = window.output_pixels() / window.batch;
  const Dim channels = window.channels;
  const Dim cost = dim_product(window.kernel_size(), channels);
  Tensor& indices = c.output(1);
  c.parallel_for(window.output_pixels(), cost, [&](Dim begin, Dim end, int) {
    for (Dim pixel = begin; pixel < end; ++pixel) {
      const Dim origin = with_batch ? 0 : pixel / image_pixels * image_size;
      for_each_pooled(window, c.input(0).as<T>(), pixel, [&](const WindowMaxima<T>& best) {
        const Dim first = pixel * channels + best.first;
        T* out = c.output(0).as<T>() + first;
        for (Dim i = 0; i < best.count; ++i) {
          out[i] = best.is_empty ? std::numeric_limits<T>::lowest() : best.values[i];
          indices.set_index(
              first + i, best.is_empty ? -1 : best.places[i] * channels + best.first + i - origin);
        }
      });
    }
  });
  return Status::ok;
}

Status resolve_dilation(Context& c, Window& window) {
  const Shape& filter = c.input(1).shape;
  FORGE_TRY(c.require_rank(c.input(1), c.input(0).rank() - 1, "the filter"));
  FORGE_TRY(resolve_window(c, c.params<WindowParams>(), c.input(0).shape, &filter, window));
  if (may_equal(filter.back(), window.channels)) return Status::ok;
  return c.fail("the input has {} channels, but the filter has {}",
                {window.channels, filter.back()});
}

template <typename T>
Status dilation(Context& c) {
  Window window;
  FORGE_TRY(resolve_dilation(c, window));
  const Dim channels = window.channels;
  const Dim cost = dim_product(window.kernel_size(), channels);
  c.parallel_for(window.output_pixels(), cost, [&](Dim begin, Dim end, int) {
    for (Dim pixel = begin; pixel < end; ++pixel) {
      T* best = c.output(0).as<T>() + pixel * channels;
      for (Dim i = 0; i < channels; ++i) best[i] = std::numeric_limits<T>::lowest();
      for_each_kernel_position(window, pixel, [&](Dim position, Dim source) {
        const T* x = c.input(0).as<T>() + source * channels;
        const T* filter = c.input(1).as<T>() + position * channels;
        for (Dim i = 0; i < channels; ++i) {
          const T sum = add(x[i], filter[i]);
          best[i] = sum > best[i] ? sum : best[i];
        }
      });
    }
  });
  return Status::ok;
}

}  // namespace

Status argmax_pool_shape(Context& c) {
  Window window;
  FORGE_TRY(resolve_argmax(c, window));
  c.output(0).shape = c.output(1).shape = window.output_shape(window.channels);
  return Status::ok;
}

Status dilation_shape(Context& c) {
  Window window;
  FORGE_TRY(resolve_dilation(c, window));
  c.output(0).shape = window.output_shape(window.channels);
  return Status::ok;
}

FORGE_KERNEL(MaxPoolWithArgmax, (f32, f64, i32, i64, u64), max_pool_with_argmax<T>)
// Narrow integers wrap before they are compared, so they cannot borrow a wider kernel.
FORGE_KERNEL(Dilation, (f32, f64, i8, i16, i32, i64, u8, u16, u32, u64), dilation<T>)

}  // namespace forge::rt
