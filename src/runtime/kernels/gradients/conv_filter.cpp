// ConvFilterGrad(gradient, x, the shape of the filter). Every pixel adds to the same sums, so
// threads share out the filter.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/conv/unpacked.h"

namespace forge::rt {
namespace {

// A depthwise filter lies in memory as a grouped one with one input in each group does.
Status resolve_filter_grad(Context& c, const Shape& filter, ConvSize& size) {
  const auto params = c.params<ConvParams>();
  const Shape& input = c.input(1).shape;
  if (filter.rank != input.rank) return c.fail("a filter of {} does not fit {}", {filter, input});
  FORGE_TRY(resolve_window(c, params.window, input, &filter, size.window));
  const Dim inputs = filter[filter.rank - 2];
  const Dim channels = is_known(size.window.channels) ? size.window.channels : inputs;
  const bool is_depthwise = params.depthwise != 0;
  const bool fits = is_depthwise ? channels == inputs
                                 : inputs > 0 && channels > 0 && channels % inputs == 0 &&
                                       filter.back() % (channels / inputs) == 0;
  if (!fits) return c.fail("a filter of {} does not fit {}", {filter, input});
  size.group_channels = is_depthwise ? 1 : inputs;
  size.output_channels = is_depthwise ? dim_product(filter.back(), channels) : filter.back();
  return require_shape(c, c.input(0), size.window.output_shape(size.output_channels),
                       "the gradient");
}

template <typename T>
Status correlate_channels(Context& c, const ConvSize& size) {
  const Window& window = size.window;
  const Dim channels = size.output_channels;
  const T* x = nullptr;
  FORGE_TRY(repeat_channels(c, c.input(1), size, x));
  const Dim cost = dim_product(window.output_pixels(), window.kernel_size() * kChannelUnit);
  c.parallel_for(divide_up(channels, kChannelUnit), cost, [&](Dim begin, Dim end, int) {
    const Range own = channels_of({begin, end}, channels);
    const T* gradient = c.input(0).as<T>() + own.begin;
    T* filter = c.output(0).as<T>() + own.begin;
    for (Dim row = 0; row < output_rows(window); ++row) {
      for_each_run(window, row, [&](const PixelRun& run) {
        add_channel_products<T>(
            c.cpu(), {run.count, own.end - own.begin, x + run.input * channels + own.begin,
                      window.axes[2].stride * channels, gradient + run.output * channels, channels,
                      filter + run.position * channels, 0});
      });
    }
  });
  return Status::ok;
}

template <typename T>
Status correlate_patches(Context& c, const ConvSize& size) {
  const Dim columns = size.output_channels;
  const Dim width = columns / size.groups();
  const Dim all_pixels = size.window.output_pixels();
  PatchRows<T> patches(size);
  FORGE_TRY(patches.allocate(c));
  const Dim cost = dim_product(all_pixels * width, size.group_channels);
  share_nested(c, size.groups(), size.window.kernel_size(), cost,
               [&](Dim group, Range positions, int worker) {
                 T* out = c.output(0).as<T>() + positions.begin * size.group_channels * columns +
                          group * width;
                 const Dim weights = (positions.end - positions.begin) * size.group_channels;
                 patches.for_each_block({0, all_pixels}, [&](Range pixels) {
                   const Strided<T> rows =
                       patches.gather(c.input(1).as<T>(), group, pixels, positions, worker);
                   const T* gradient = c.input(0).as<T>() + pixels.begin * columns + group * width;
                   compute_product<T>(c.cpu(), {weights,
                                                pixels.end - pixels.begin,
                                                width,
                                                {rows.data, 1, rows.row_step},
                                                {gradient, columns, 1},
                                                out,
                                                columns,
                                                Into::add});
                 });
               });
  return Status::ok;
}

template <typename T>
Status conv_filter_grad(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_filter_grad(c, c.output(0).shape, size));
  std::fill_n(c.output(0).as<T>(), c.output(0).count(), T{0});
  if (c.input(0).count() == 0) return Status::ok;
  const bool by_channel = goes_by_channel(size) && !c.uses_reference();
  return by_channel ? correlate_channels<T>(c, size) : correlate_patches<T>(c, size);
}

}  // namespace

Status conv_filter_grad_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(c.read_shape(c.input(2), c.output(0).shape));
  return resolve_filter_grad(c, c.output(0).shape, size);
}

FORGE_KERNEL(ConvFilterGrad, (f32, f64), conv_filter_grad<T>)

}  // namespace forge::rt
