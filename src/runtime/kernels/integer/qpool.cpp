// Integer pools over height and width.
#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/window.h"
#include "runtime/kernels/integer/fixed_point.h"
#include "runtime/microkernels/integer/byte_pool.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::rt {
namespace {

// So that the sum of a window of bytes fits in 32 bits.
constexpr Dim kMaxQPoolWindow = 1 << 23;

// Every window then holds at least one input pixel.
Status resolve_qpool(Context& c, Window& window) {
  const WindowParams params = c.params<QPoolParams>().window;
  if (!always_meets_input(params)) return c.malformed();
  FORGE_TRY(resolve_window(c, params, c.input(0).shape, nullptr, window));
  for (const Window::Axis& axis : window.axes) {
    if (axis.input == 0 && axis.output != 0) return c.fail("the image is empty");
  }
  return window.kernel_size() > kMaxQPoolWindow ? c.fail("the window is too large") : Status::ok;
}

int64_t rounded_average(int64_t sum, int64_t count, bool ties_upwards) {
  const int64_t origin = ties_upwards ? INT16_MIN : 0;
  const int64_t offset = sum - origin * count;
  return origin + (offset + (offset > 0 ? count : -count) / 2) / count;
}

template <typename T, bool kAverages>
void reference_qpool(Context& c, const Window& window) {
  const auto params = c.params<QPoolParams>();
  const Dim channels = window.channels;
  const Dim cost = dim_product(window.kernel_size(), channels);
  c.parallel_for(window.output_pixels(), cost, [&](Dim begin, Dim end, int) {
    for (Dim at = begin * channels; at < end * channels; ++at) {
      const T* in = c.input(0).as<T>() + at % channels;
      int64_t result = kAverages ? 0 : min_value<T>();
      int64_t count = 0;
      for_each_kernel_position(window, at / channels, [&](Dim, Dim source) {
        const T x = in[source * channels];
        result = kAverages ? result + x : maximum<int64_t>(result, x);
        ++count;
      });
      if (kAverages) result = rounded_average(result, count, params.ties_upwards != 0);
      c.output(0).as<T>()[at] = static_cast<T>(clamp_integer(result, params.low, params.high));
    }
  });
}

void pool_byte_rows(Context& c, const Window& window, void (*pool_row)(const BytePoolRow&)) {
  const auto params = c.params<QPoolParams>();
  const Window::Axis& down = window.axes[1];
  const Window::Axis& across = window.axes[2];
  const Dim row_size = across.output * window.channels;
  const Dim cost = dim_product(window.kernel_size(), row_size) / 4 + 1;
  c.parallel_for(window.batch * down.output, cost, [&](Dim begin, Dim end, int) {
    BytePoolRow row{};
    row.channels = window.channels;
    row.input_width = across.input;
    row.output_width = across.output;
    row.size = across.size;
    row.stride = across.stride;
    row.before = across.before;
    row.low = static_cast<i8>(params.low);
    row.high = static_cast<i8>(params.high);
    row.ties_upwards = params.ties_upwards != 0;
    for (Dim at = begin; at < end; ++at) {
      const Dim top = at % down.output * down.stride - down.before;
      const Dim first = maximum<Dim>(top, 0);
      row.rows = minimum(top + down.size, down.input) - first;
      row.input = c.input(0).as<i8>() +
                  (at / down.output * down.input + first) * across.input * window.channels;
      row.output = c.output(0).as<i8>() + at * row_size;
      pool_row(row);
    }
  });
}

template <typename T, bool kAverages>
Status qpool(Context& c) {
  Window window;
  FORGE_TRY(resolve_qpool(c, window));
  if (!std::is_same_v<T, i8> || c.uses_reference()) {
    reference_qpool<T, kAverages>(c, window);
  } else if (kAverages) {
    pool_byte_rows(c, window, microkernel::average_pool_bytes(c.cpu()));
  } else {
    pool_byte_rows(c, window, microkernel::max_pool_bytes(c.cpu()));
  }
  return Status::ok;
}

}  // namespace

Status qpool_shape(Context& c) {
  Window window;
  FORGE_TRY(resolve_qpool(c, window));
  c.output(0).shape = window.output_shape(window.channels);
  return Status::ok;
}

FORGE_KERNEL(QMaxPool, (i8, i16), qpool<T, false>)
FORGE_KERNEL(QAvgPool, (i8, i16), qpool<T, true>)

}  // namespace forge::rt
