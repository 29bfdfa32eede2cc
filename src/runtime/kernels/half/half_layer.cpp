// Convolution as a GEMM in float16. Unless it is pointwise, each block of pixels first has its
// patches copied into a matrix (im2col).
#include "runtime/kernels/half/half_layer.h"

#include "runtime/kernels/conv/packed_conv.h"
#include "runtime/kernels/half/half_activation.h"
#include "runtime/kernels/matmul/sharing.h"
#include "runtime/microkernels/half/half_gemm.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

// Each panel goes down a block of rows. Those and their outputs stay in the cache meanwhile.
Dim half_block_rows(Dim k, Dim columns) {
  constexpr Dim kCachedElements = 48 * 1024;
  constexpr Dim kMinRows = 64;
  constexpr Dim kMaxRows = 512;
  const Dim rows = kCachedElements / maximum<Dim>(dim_sum(k, columns), 1) / kHalfLanes * kHalfLanes;
  return minimum(maximum(rows, kMinRows), kMaxRows);
}

Dim patch_length(const ConvSize& size) {
  return dim_product(size.window.kernel_size(), size.group_channels);
}

// A run's last vector overlaps the one before.
void copy_half_runs(const f16* from, Dim from_step, f16* to, Dim to_step, Dim count, Dim length) {
  constexpr size_t kVectorBytes = kHalfLanes * sizeof(f16);
  const Dim last = length - kHalfLanes;
  if (last < 0) {
    for (Dim i = 0; i < length; ++i) {
      for (Dim run = 0; run < count; ++run) to[run * to_step + i] = from[run * from_step + i];
    }
  } else if (last <= kHalfLanes) {
    for (; count > 0; --count, from += from_step, to += to_step) {
      std::memcpy(to, from, kVectorBytes);
      std::memcpy(to + last, from + last, kVectorBytes);
    }
  } else {
    for (; count > 0; --count, from += from_step, to += to_step) {
      std::memcpy(to, from, length * sizeof(f16));
    }
  }
}

// Fills the part of some patches that one row of the window covers.
class PatchRow {
 public:
  PatchRow(const ConvSize& size, Range pixels)
      : across_(size.window.axes[2]),
        channels_(size.window.channels),
        taken_(size.group_channels),
        patch_(patch_length(size)),
        pixels_(pixels) {
    // Between these, no patch meets padding.
    const Dim room = across_.input + across_.before - (across_.size - 1) * across_.dilation;
    inner_.begin = clipped(divide_up(across_.before, across_.stride), pixels.begin);
    inner_.end = clipped(divide_up(maximum<Dim>(room, 0), across_.stride), inner_.begin);
  }

  Dim length() const { return across_.size * taken_; }

  // `row` is null for padding.
  void fill(const f16* row, f16* to) const {
    if (row == nullptr) {
      for (Dim x = pixels_.begin; x < pixels_.end; ++x, to += patch_) {
        std::memset(to, 0, length() * sizeof(f16));
      }
      return;
    }
    for (Dim x = pixels_.begin; x < inner_.begin; ++x, to += patch_) fill_edge(row, x, to);
    const Dim count = inner_.end - inner_.begin;
    const bool is_contiguous = taken_ == channels_ && across_.dilation == 1;
    for (Dim kx = 0; count > 0 && kx < (is_contiguous ? 1 : across_.size); ++kx) {
      copy_half_runs(row + source(inner_.begin, kx) * channels_, across_.stride * channels_,
                     to + kx * taken_, patch_, count, is_contiguous ? length() : taken_);
    }
    to += count * patch_;
    for (Dim x = inner_.end; x < pixels_.end; ++x, to += patch_) fill_edge(row, x, to);
  }

 private:
  Dim clipped(Dim x, Dim first) const { return minimum(maximum(x, first), pixels_.end); }
  Dim source(Dim x, Dim kx) const {
    return x * across_.stride - across_.before + kx * across_.dilation;
  }

  void fill_edge(const f16* row, Dim x, f16* to) const {
    for (Dim kx = 0; kx < across_.size; ++kx, to += taken_) {
      const Dim at = source(x, kx);
      if (at >= 0 && at < across_.input) {
        std::memcpy(to, row + at * channels_, taken_ * sizeof(f16));
      } else {
        std::memset(to, 0, taken_ * sizeof(f16));
      }
    }
  }

  Window::Axis across_;
  Dim channels_;
  Dim taken_;  // of each pixel's channels
  Dim patch_;
  Range pixels_;  // along a row of the output
  Range inner_{};
};

// `input` starts at the group's first channel.
void copy_half_patches(const ConvSize& size, const f16* input, Range pixels, f16* patches) {
  const Window& window = size.window;
  const auto [planes, down, across] = window.axes;
  const Dim patch = patch_length(size);
  for (Dim pixel = pixels.begin; pixel < pixels.end;) {
    const Window::Place place = window.place_of(pixel);
    const Dim count = minimum(across.output - place.at[2], pixels.end - pixel);
    const PatchRow part(size, {place.at[2], place.at[2] + count});
    f16* to = patches + (pixel - pixels.begin) * patch;
    for (Dim kz = 0; kz < planes.size; ++kz) {
      const Dim z = place.at[0] * planes.stride - planes.before + kz * planes.dilation;
      for (Dim ky = 0; ky < down.size; ++ky, to += part.length()) {
        const Dim y = place.at[1] * down.stride - down.before + ky * down.dilation;
        if (z < 0 || z >= planes.input || y < 0 || y >= down.input) {
          part.fill(nullptr, to);
          continue;
        }
        const Dim row = (place.image * planes.input + z) * down.input + y;
        part.fill(input + row * across.input * window.channels, to);
      }
    }
    pixel += count;
  }
}

}  // namespace

HalfLayer half_layer(const Context& c, int weights, Dim channels, const Clamp& clamp,
                     const Activation& activation) {
  HalfLayer layer{c.cpu(), c.input(weights).as<f16>(), clamped_halves(nullptr, channels, clamp),
                  activation};
  layer.output.bias = c.input(weights + 1).as<f16>();
  return layer;
}

HalfLayer half_layer(Context& c, const Clamp& clamp, const Activation& activation) {
  HalfLayer layer = half_layer(c, 1, c.output(0).shape.back(), clamp, activation);
  layer.output.data = c.output(0).as<f16>();
  if (c.input_count() > 3) layer.output.addend = c.input(3).as<f16>();
  return layer;
}

void multiply_halves(const HalfLayer& layer, const f16* matrix, Dim k, Dim rows, Range columns,
                     const HalfOutput& output) {
  const Dim block = half_block_rows(k, columns.end - columns.begin);
  for (Dim first = 0; first < rows;) {
    // A few rows more are better than a block of their own, which reads all the weights again.
    const Dim count = rows - first < block + block / 2 ? rows - first : block;
    const HalfGemm gemm{matrix + first * k, k, layer.panels, halves_from(output, first)};
    microkernel::half_gemm(layer.cpu)(gemm, count, columns);
    activate_halves(layer.cpu, layer.activation, gemm.output, count, columns);
    first += count;
  }
}

Dim half_patch_bytes(const ConvSize& size) {
  const Dim patch = patch_length(size);
  if (is_pointwise(size)) return 0;
  const Dim rows =
      minimum(half_block_rows(patch, size.output_channels), size.window.output_pixels());
  return whole_cache_lines(dim_product(dim_product(rows, patch), sizeof(f16)));
}

void convolve_halves(const HalfLayer& layer, const ConvSize& size, const f16* input, Range pixels,
                     Range columns, const HalfOutput& output, char* scratch) {
  const Dim patch = patch_length(size);
  if (is_pointwise(size)) {
    return multiply_halves(layer, input + pixels.begin * patch, patch, pixels.end - pixels.begin,
                           columns, output);
  }
  auto* patches = reinterpret_cast<f16*>(scratch);
  const Dim block = half_block_rows(patch, size.output_channels);
  const Dim width = size.output_channels / size.groups();
  for (Dim first = pixels.begin; first < pixels.end; first += block) {
    const Range some{first, minimum(first + block, pixels.end)};
    for (Dim group = columns.begin / width; group * width < columns.end; ++group) {
      copy_half_patches(size, input + group * size.group_channels, some, patches);
      multiply_halves(
          layer, patches, patch, some.end - some.begin,
          {maximum(group * width, columns.begin), minimum((group + 1) * width, columns.end)},
          halves_from(output, first - pixels.begin));
    }
  }
}

Status convolve_halves_directly(Context& c, const ConvSize& size) {
  const auto params = c.params<ConvParams>();
  const HalfLayer layer = half_layer(c, params.clamp, params.activation);
  const Dim worker_bytes = half_patch_bytes(size);
  OverflowWatch watch(c.cpu());
  share_gemm(c, size.window.output_pixels(), {0, size.output_channels}, patch_length(size),
             kHalfLanes, [&](Range pixels, Range columns, int worker) {
               watch.run([&] {
                 convolve_halves(layer, size, c.input(0).as<f16>(), pixels, columns,
                                 halves_from(layer.output, pixels.begin),
                                 c.scratch<char>() + worker * worker_bytes);
               });
             });
  return watch.status(c);
}

Status set_half_conv_shape(Context& c, ConvSize& size) {
  FORGE_TRY(set_packed_shape(c, size));
  if (!is_known(size.window.channels) || size.groups() == 1) return Status::ok;
  return size.output_channels / size.groups() % kHalfLanes == 0 ? Status::ok : c.malformed();
}

}  // namespace forge::rt
