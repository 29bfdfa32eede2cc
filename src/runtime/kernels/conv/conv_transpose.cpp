// Transposed convolution. Its sizes are those of the forward convolution, whose input is this
// one's output. With packed weights, a GEMM first gives each pixel's patch, [kernel positions,
// channels], and SumPatches then adds the patches where they overlap.
#include "runtime/kernels/conv/conv_transpose.h"

#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/microkernels/patches.h"

namespace forge::rt {
namespace {

// The sizes may leave out the batch and the channels.
Status read_output_shape(Context& c, const Tensor& sizes, Dim channels, Shape& shape) {
  const Shape& input = c.input(0).shape;
  const auto params = c.params<ConvParams>();
  FORGE_TRY(require_window_rank(c, params.window, input));
  Shape given;
  FORGE_TRY(c.read_shape(sizes, given));
  const bool whole = given.rank == input.rank;
  if (!whole && given.rank != input.rank - 2) {
    return c.fail("the output's sizes {} must be {} numbers", {given, input.rank});
  }
  const bool channels_first = params.sizes_have_channels_first != 0;
  const int first = !whole ? 0 : channels_first ? 2 : 1;
  shape = {whole ? better_known(input[0], given[0]) : input[0]};
  shape.append(given, first, first + input.rank - 2);
  const Dim asked = whole ? given[channels_first ? 1 : given.rank - 1] : channels;
  shape.push(asked);
  if (!whole || may_equal(given[0], input[0])) return Status::ok;
  return c.fail("the output's sizes {} and the input {} differ in their batch", {given, input});
}

Status require_forward_shape(Context& c, const Window& window, Dim channels) {
  return require_shape(c, c.input(0), window.output_shape(channels), "for these sizes, the input");
}

Status resolve_patches(Context& c, Shape& shape, Window& window) {
  const auto params = c.params<ConvParams>();
  const Dim channels = params.packed.k;
  FORGE_TRY(read_output_shape(c, c.input(1), channels, shape));
  if (!may_equal(shape.back(), channels)) {
    return c.fail("the output has {} channels, but the filter gives {}", {shape.back(), channels});
  }
  shape[shape.rank - 1] = channels;
  FORGE_TRY(resolve_window(c, params.window, shape, nullptr, window));
  return require_forward_shape(c, window, dim_product(window.kernel_size(), channels));
}

// The place of the patch whose kernel position `k` lands on `at`, or -1.
Dim patch_for(const Window::Axis& axis, Dim at, Dim k) {
  const Dim offset = at + axis.before - k * axis.dilation;
  const bool lands = offset >= 0 && offset % axis.stride == 0 && offset / axis.stride < axis.output;
  return lands ? offset / axis.stride : -1;
}

// Adds one row of kernel positions, of each patch in a row of them, to a row of the output.
void add_patch_row(CpuFeatures cpu, const Window& window, const float* values, float* row) {
  const Window::Axis& axis = window.axes[2];
  const Dim patch = window.kernel_size() * window.channels;
  for (Dim k = 0; k < axis.size; ++k, values += window.channels) {
    const Dim shift = k * axis.dilation - axis.before;
    const Dim begin = maximum<Dim>(axis.stride - 1 - shift, 0) / axis.stride;
    const Dim end = minimum((axis.input - shift + axis.stride - 1) / axis.stride, axis.output);
    if (begin >= end) continue;
    microkernel::add_runs(cpu)(values + begin * patch, patch,
                               row + (begin * axis.stride + shift) * window.channels,
                               axis.stride * window.channels, end - begin, window.channels);
  }
}

// Each output row gathers what lands on it, so that no two threads write to the same place.
void sum_row(CpuFeatures cpu, const Window& window, const float* patches, const Output& output,
             Dim row) {
  const auto [planes, rows, columns] = window.axes;
  const Dim patch = window.kernel_size() * window.channels;
  const Dim image = row / rows.input / planes.input;
  float* sums = output.data + row * columns.input * window.channels;
  std::memset(sums, 0, columns.input * window.channels * sizeof(float));
  for (Dim kz = 0; kz < planes.size; ++kz) {
    const Dim z = patch_for(planes, row / rows.input % planes.input, kz);
    for (Dim ky = 0; z >= 0 && ky < rows.size; ++ky) {
      const Dim y = patch_for(rows, row % rows.input, ky);
      if (y < 0) continue;
      const Dim first_patch = ((image * planes.output + z) * rows.output + y) * columns.output;
      const Dim first_position = (kz * rows.size + ky) * columns.size;
      add_patch_row(cpu, window, patches + first_patch * patch + first_position * window.channels,
                    sums);
    }
  }
  const Range pixels{row * columns.input, (row + 1) * columns.input};
  microkernel::finish_rows(cpu)(output, pixels.begin, pixels.end);
  activate(output, pixels, {0, window.channels});
}

void reference_sum_patches(const Window& window, const float* patches, Tensor& y) {
  const Dim channels = window.channels;
  std::memset(y.data, 0, y.count() * sizeof(float));
  for (Dim pixel = 0; pixel < window.output_pixels(); ++pixel) {
    for_each_kernel_position(window, pixel, [&](Dim position, Dim target) {
      const float* from = patches + (pixel * window.kernel_size() + position) * channels;
      for (Dim i = 0; i < channels; ++i) y.as<f32>()[target * channels + i] += from[i];
    });
  }
}

Status sum_patches(Context& c) {
  Shape shape;
  Window window;
  FORGE_TRY(resolve_patches(c, shape, window));
  const float* patches = c.input(0).as<f32>();
  const auto params = c.params<ConvParams>();
  if (c.uses_reference()) {
    reference_sum_patches(window, patches, c.output(0));
    apply_epilogue<f32>(c, 2, params);
    return Status::ok;
  }
  const FunctionActivator activator(c.cpu(), params.activation);
  const Output output = output_with_epilogue(c, 2, params.clamp, activator.or_null());
  const Dim rows = shape.count(0, shape.rank - 2);
  c.parallel_for(rows, c.input(0).count() / rows, [&](Dim begin, Dim end, int) {
    for (Dim row = begin; row < end; ++row) sum_row(c.cpu(), window, patches, output, row);
  });
  return Status::ok;
}

}  // namespace

Status resolve_transpose(Context& c, Shape& shape, ConvSize& size) {
  const Tensor& filter = c.input(1);
  FORGE_TRY(require_min_rank(c, filter, 2, "the filter"));
  FORGE_TRY(read_output_shape(c, c.input(2), filter.shape[filter.rank() - 2], shape));
  FORGE_TRY(resolve_conv(c, c.params<ConvParams>(), shape, size));
  return require_forward_shape(c, size.window, size.output_channels);
}

Status conv_transpose_shape(Context& c) {
  Shape shape;
  ConvSize size;
  FORGE_TRY(resolve_transpose(c, shape, size));
  return set_shape_with_epilogue(c, 3, shape);
}

Status sum_patches_shape(Context& c) {
  Shape shape;
  Window window;
  FORGE_TRY(resolve_patches(c, shape, window));
  return set_shape_with_epilogue(c, 2, shape);
}

FORGE_KERNEL(SumPatches, (f32), sum_patches)

}  // namespace forge::rt
