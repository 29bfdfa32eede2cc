// The relatives of MaxPool that have no microkernel.
#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/window.h"

namespace forge::rt {
namespace {

Status resolve_argmax(Context& c, Window& window) {
  return resolve_window(c, c.params<ArgmaxPoolParams>().window, c.input(0).shape, nullptr, window);
}

// The first of equal values wins, and so does a NaN that comes first.
template <typename T>
Status max_pool_with_argmax(Context& c) {
  Window window;
  FORGE_TRY(resolve_argmax(c, window));
  const Tensor& input = c.input(0);
  const bool with_batch = c.params<ArgmaxPoolParams>().index_includes_batch != 0;
  const Dim period = input.shape.count(with_batch ? 0 : 1, input.rank());
  const T* x = input.as<T>();
  const Dim channels = window.channels;
  const Dim cost = dim_product(window.kernel_size(), channels);
  c.parallel_for(window.output_pixels(), cost, [&](Dim begin, Dim end, int) {
    for (Dim at = begin * channels; at < end * channels; ++at) {
      Dim best = -1;
      for_each_kernel_position(window, at / channels, [&](Dim, Dim source) {
        const Dim next = source * channels + at % channels;
        if (best < 0 || x[next] > x[best]) best = next;
      });
      c.output(0).as<T>()[at] = best < 0 ? std::numeric_limits<T>::lowest() : x[best];
      c.output(1).set_index(at, best < 0 ? best : best % period);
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
          if (sum > best[i]) best[i] = sum;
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
