// MaxPool and AvgPool, over one to three axes.
#include "runtime/microkernels/pool.h"

#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/window.h"

namespace forge::rt {
namespace {

enum class Fold { max, mean };

struct Pool {
  Window window;
  Shape output;
  bool pads_with_zeros = false;
};

// Pooling over channels is pooling along rows of pixels that have one channel.
Status resolve_over_channels(Context& c, int32_t size, Pool& pool) {
  pool.output = c.input(0).shape;
  FORGE_TRY(c.require_rank(c.input(0), 4, "the input"));
  FORGE_TRY(divide_dim(c, pool.output[3], size, pool.output[3]));
  const WindowParams along_channels{1, 0, {{size, size, 1, 0, 0}}};
  const Shape rows{pool.output.count(0, 3), c.input(0).shape[3], 1};
  return resolve_window(c, along_channels, rows, nullptr, pool.window);
}

Status resolve_with(Context& c, const PoolParams& params, Pool& pool) {
  if (params.channel_window > 1) return resolve_over_channels(c, params.channel_window, pool);
  FORGE_TRY(resolve_window(c, params.window, c.input(0).shape, nullptr, pool.window));
  pool.output = pool.window.output_shape(pool.window.channels);
  pool.pads_with_zeros = params.pads_with_zeros != 0;
  return Status::ok;
}

Status from_params(Context& c, Pool& pool) {
  return resolve_with(c, c.params<PoolParams>(), pool);
}

Status from_inputs(Context& c, Pool& pool) {
  const auto fed = c.params<FedPoolParams>();
  FORGE_TRY(require_shape(c, c.input(1), {4}, "ksize"));
  FORGE_TRY(require_shape(c, c.input(2), {4}, "strides"));
  const auto axis = [&](int i) {
    return WindowParams::Axis{static_cast<int32_t>(c.input(1).index(i)),
                              static_cast<int32_t>(c.input(2).index(i)), 1, 0, 0};
  };
  const int first = fed.channels_first != 0 ? 2 : 1;
  const WindowParams::Axis channels = axis(fed.channels_first != 0 ? 1 : 3);
  const PoolParams params{{2, fed.same, {axis(first), axis(first + 1)}}, 0, channels.size};
  const auto is_trivial = [](WindowParams::Axis a) { return a.size == 1 && a.stride == 1; };
  const bool over_channels_alone = channels.size > 1 && channels.size == channels.stride &&
                                   is_trivial(axis(first)) && is_trivial(axis(first + 1));
  if (!is_trivial(axis(0)) || !(is_trivial(channels) || over_channels_alone)) {
    return c.fail("a pool works over height and width, or over whole groups of channels");
  }
  return resolve_with(c, params, pool);
}

template <auto Resolve>
Status set_pool_shape(Context& c) {
  Pool pool;
  FORGE_TRY(Resolve(c, pool));
  c.output(0).shape = pool.output;
  return Status::ok;
}

// As in TensorFlow, a NaN is passed over, and no result is below the lowest finite value.
template <typename T>
T initial_max(const Pool& pool, Dim inside) {
  return pool.pads_with_zeros && inside < pool.window.kernel_size()
             ? 0
             : std::numeric_limits<T>::lowest();
}

Dim count_of(const Pool& pool, Dim inside) {
  return pool.pads_with_zeros ? pool.window.kernel_size() : inside;
}

template <typename T, Fold How>
void reference_pool(const Pool& pool, const T* x, T* y, Dim pixel) {
  const Dim channels = pool.window.channels;
  Dim inside = 0;
  for_each_kernel_position(pool.window, pixel, [&](Dim, Dim) { ++inside; });
  T* to = y + pixel * channels;
  for (Dim i = 0; i < channels; ++i) to[i] = How == Fold::mean ? 0 : initial_max<T>(pool, inside);
  for_each_kernel_position(pool.window, pixel, [&](Dim, Dim source) {
    const T* from = x + source * channels;
    for (Dim i = 0; i < channels; ++i) {
      if (How == Fold::mean) to[i] += from[i];
      if (How == Fold::max) to[i] = from[i] > to[i] ? from[i] : to[i];
    }
  });
  if (How != Fold::mean) return;
  for (Dim i = 0; i < channels; ++i) to[i] /= static_cast<T>(count_of(pool, inside));
}

// The longest run of at most `limit` pixels that starts at `pixel`.
PoolRun run_at(const Window& window, const float* x, float* y, Dim pixel, Dim limit) {
  const Window::Place place = window.place_of(pixel);
  const Window::Axis& columns = window.axes[2];
  PoolRun run{};
  Dim corner = place.image;
  for (int i = 0; i < kMaxWindowRank; ++i) {
    const Window::Axis& axis = window.axes[i];
    const Dim start = place.at[i] * axis.stride - axis.before;
    const Dim begin = maximum<Dim>(start, 0);
    run.box[i] = maximum<Dim>(minimum(start + axis.size, axis.input) - begin, 0);
    corner = corner * axis.input + (run.box[i] > 0 ? begin : 0);
  }
  run.input = x + corner * window.channels;
  run.output = y + pixel * window.channels;
  run.channels = window.channels;
  run.row_step = columns.input * window.channels;
  run.plane_step = window.axes[1].input * run.row_step;
  run.box_step = columns.stride * window.channels;
  run.pixels = 1;
  if (run.box[2] == columns.size) {
    const Dim last_whole = (columns.input + columns.before - columns.size) / columns.stride;
    run.pixels = minimum(minimum(last_whole + 1, columns.output) - place.at[2], limit);
  }
  return run;
}

template <Fold How>
void pool_with_microkernel(CpuFeatures cpu, const Pool& pool, const float* x, float* y, Dim begin,
                           Dim end) {
  while (begin < end) {
    const PoolRun run = run_at(pool.window, x, y, begin, end - begin);
    const Dim inside = run.box[0] * run.box[1] * run.box[2];
    if constexpr (How == Fold::mean) {
      microkernel::average_pool(cpu)(run, static_cast<float>(count_of(pool, inside)));
    } else {
      microkernel::max_pool(cpu)(run, initial_max<f32>(pool, inside));
    }
    begin += run.pixels;
  }
}

template <typename T, Fold How, auto Resolve>
Status run_pool(Context& c) {
  Pool pool;
  FORGE_TRY(Resolve(c, pool));
  const T* x = c.input(0).as<T>();
  T* y = c.output(0).as<T>();
  const CpuFeatures cpu = c.cpu();
  const Dim cost = dim_product(pool.window.kernel_size(), pool.window.channels);
  bool is_dense = true;
  for (const Window::Axis& axis : pool.window.axes) is_dense = is_dense && axis.dilation == 1;
  c.parallel_for(pool.window.output_pixels(), cost, [&](Dim begin, Dim end, int) {
    if constexpr (std::is_same_v<T, f32>) {
      if (is_dense && !is_reference(cpu))
        return pool_with_microkernel<How>(cpu, pool, x, y, begin, end);
    }
    for (Dim pixel = begin; pixel < end; ++pixel) reference_pool<T, How>(pool, x, y, pixel);
  });
  return Status::ok;
}

}  // namespace

Status fed_pool_shape(Context& c) {
  return set_pool_shape<from_inputs>(c);
}

Status pool_shape(Context& c) {
  return set_pool_shape<from_params>(c);
}

FORGE_KERNEL(MaxPool, (f32, f64, i32, i64, u64), run_pool<T, Fold::max, from_params>)
FORGE_KERNEL(MaxPoolV2, (f32, f64, i32, i64, u64), run_pool<T, Fold::max, from_inputs>)
FORGE_KERNEL(AvgPool, (f32, f64), run_pool<T, Fold::mean, from_params>)

}  // namespace forge::rt
