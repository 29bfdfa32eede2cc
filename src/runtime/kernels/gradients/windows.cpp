// The gradients of ops that slide a window over [batch, ..., channels].
#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/common/window_maxima.h"

namespace forge::rt {
namespace {

// Also checks that input 0 has the shape of the forward op's output.
Status resolve_forward(Context& c, const WindowParams& params, const Shape& input,
                       const Shape* filter, Window& window) {
  FORGE_TRY(resolve_window(c, params, input, filter, window));
  return require_shape(c, c.input(0), window.output_shape(window.channels), "the gradient");
}

Status resolve_pool_grad(Context& c, const Shape& input, Window& window) {
  return resolve_forward(c, c.params<PoolGradParams>().window, input, nullptr, window);
}

// Calls visit(output pixel) for each. Windows overlap, so a thread takes whole images.
template <typename Visit>
void for_each_window(Context& c, const Window& window, const Visit& visit) {
  const Dim pixels = window.output_pixels() / window.batch;
  const Dim cost = dim_product(dim_product(pixels, window.kernel_size()), window.channels);
  c.parallel_for(window.batch, cost, [&](Dim begin, Dim end, int) {
    for (Dim pixel = begin * pixels; pixel < end * pixels; ++pixel) visit(pixel);
  });
}

// The first of equal values gets the gradient.
template <typename T>
Status max_pool_grad(Context& c) {
  constexpr auto kTie = static_cast<T>(1e-5);
  Window window;
  FORGE_TRY(resolve_pool_grad(c, c.input(1).shape, window));
  const bool feeds_ties = c.params<PoolGradParams>().feeds_ties != 0;
  const Dim channels = window.channels;
  fill_zeros(c.output(0));
  for_each_window(c, window, [&](Dim pixel) {
    for_each_pooled(window, c.input(1).as<T>(), pixel, [&](const WindowMaxima<T>& best) {
      const T* gradient = c.input(0).as<T>() + pixel * channels + best.first;
      T* out = c.output(0).as<T>() + best.first;
      if (feeds_ties) {
        for_each_kernel_position(window, pixel, [&](Dim, Dim source) {
          const T* x = c.input(1).as<T>() + source * channels + best.first;
          for (Dim i = 0; i < best.count; ++i) {
            const T share = gradient[i];
            out[source * channels + i] += best.values[i] - x[i] < kTie ? share : 0;
          }
        });
      } else if (!best.is_empty) {
        for (Dim i = 0; i < best.count; ++i) out[best.places[i] * channels + i] += gradient[i];
      }
    });
  });
  return Status::ok;
}

template <typename T>
Status avg_pool_grad(Context& c) {
  Window window;
  FORGE_TRY(resolve_pool_grad(c, c.output(0).shape, window));
  const Dim channels = window.channels;
  fill_zeros(c.output(0));
  for_each_window(c, window, [&](Dim pixel) {
    Dim count = 0;
    for_each_kernel_position(window, pixel, [&](Dim, Dim) { ++count; });
    const T* gradient = c.input(0).as<T>() + pixel * channels;
    for_each_kernel_position(window, pixel, [&](Dim, Dim source) {
      const T share = 1 / static_cast<T>(count);
      T* out = c.output(0).as<T>() + source * channels;
      for (Dim i = 0; i < channels; ++i) out[i] += gradient[i] * share;
    });
  });
  return Status::ok;
}

Status resolve_dilation_grad(Context& c, Window& window) {
  const Shape& filter = c.input(2).shape;
  FORGE_TRY(c.require_rank(c.input(2), c.input(1).rank() - 1, "the filter"));
  FORGE_TRY(resolve_forward(c, c.params<WindowParams>(), c.input(1).shape, &filter, window));
  if (may_equal(filter.back(), window.channels)) return Status::ok;
  return c.fail("a filter of {} does not fit {}", {filter, c.input(1).shape});
}

template <typename T>
Status dilation_grad(Context& c) {
  Window window;
  FORGE_TRY(resolve_dilation_grad(c, window));
  fill_zeros(c.output(0));
  fill_zeros(c.output(1));
  const Dim channels = window.channels;
  const T* x = c.input(1).as<T>();
  const T* filter = c.input(2).as<T>();
  const auto sum = [=](Dim position, Dim source, Dim channel) {
    return x[source * channels + channel] + filter[position * channels + channel];
  };
  // The maxima's places are kernel positions, and this gives their input pixels.
  Dim* sources = nullptr;
  FORGE_TRY(c.temporary(window.kernel_size(), sources));
  const auto place = [=](Dim position, Dim source) {
    sources[position] = source;
    return position;
  };
  for (Dim pixel = 0, pixels = window.output_pixels(); pixel < pixels; ++pixel) {
    for_each_maxima<T>(window, pixel, sum, place, [&](const WindowMaxima<T>& best) {
      const T* gradient = c.input(0).as<T>() + pixel * channels + best.first;
      T* of_x = c.output(0).as<T>() + best.first;
      T* of_filter = c.output(1).as<T>() + best.first;
      for (Dim i = 0; !best.is_empty && i < best.count; ++i) {
        of_x[sources[best.places[i]] * channels + i] += gradient[i];
        of_filter[best.places[i] * channels + i] += gradient[i];
      }
    });
  }
  return Status::ok;
}

}  // namespace

// MaxPoolGrad(gradient, x)
Status max_pool_grad_shape(Context& c) {
  Window window;
  c.output(0).shape = c.input(1).shape;
  return resolve_pool_grad(c, c.input(1).shape, window);
}

// AvgPoolGrad(gradient, the shape of x)
Status avg_pool_grad_shape(Context& c) {
  Window window;
  FORGE_TRY(c.read_shape(c.input(1), c.output(0).shape));
  return resolve_pool_grad(c, c.output(0).shape, window);
}

// DilationGrad(gradient, x, filter) gives the gradients of x and of the filter.
Status dilation_grad_shape(Context& c) {
  Window window;
  c.output(0).shape = c.input(1).shape;
  c.output(1).shape = c.input(2).shape;
  return resolve_dilation_grad(c, window);
}

FORGE_KERNEL(MaxPoolGrad, (f32, f64), max_pool_grad<T>)
FORGE_KERNEL(AvgPoolGrad, (f32, f64), avg_pool_grad<T>)
FORGE_KERNEL(DilationGrad, (f32, f64), dilation_grad<T>)

}  // namespace forge::rt
