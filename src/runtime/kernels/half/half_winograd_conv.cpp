// A 3x3 convolution in float16 by Winograd's F(2x2, 3x3), which takes 4 MACs in place of 9. A
// thread transforms a block of tiles once, and then takes it through the filter a few panels at a
// time. The filter is transformed on the fly, so it is stored as for any other convolution.
#include "runtime/kernel.h"
#include "runtime/kernels/conv/packed_conv.h"
#include "runtime/kernels/half/half_activation.h"
#include "runtime/kernels/half/half_layer.h"
#include "runtime/microkernels/half/half_gemm.h"
#include "runtime/microkernels/half/half_winograd.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

constexpr Dim kPoints = kHalfWinogradPoints;
constexpr Dim kBlockColumns = 2 * kPanel;

bool fits_half_winograd(const ConvSize& size) {
  const auto fits = [](const Window::Axis& axis) {
    return axis.size == 3 && axis.stride == 1 && axis.dilation == 1;
  };
  const Window& window = size.window;
  return window.rank == 2 && fits(window.axes[1]) && fits(window.axes[2]) && size.groups() == 1 &&
         size.group_channels % kHalfLanes == 0 && size.output_channels % kHalfLanes == 0;
}

Dim tiles_in_image(const Window& window) {
  return divide_up(window.axes[1].output, 2) * divide_up(window.axes[2].output, 2);
}

// It goes by one image, so that no result depends on the batch.
bool gains_from_half_winograd(const ConvSize& size) {
  // Transforming the filter takes as long as multiplying by it for so many tiles.
  constexpr Dim kFilterCost = 6;
  if (!fits_half_winograd(size) || size.window.output_pixels() == kMaxDim) return false;
  const Dim direct = dim_product(size.window.axes[1].output * size.window.axes[2].output, 9);
  return dim_product(tiles_in_image(size.window) + kFilterCost, kPoints) < direct / 4 * 3;
}

class HalfWinograd {
 public:
  HalfWinograd(const ConvSize& size, int threads)
      : window_(size.window),
        k_(size.group_channels),
        n_(size.output_channels),
        tiles_(dim_product(window_.batch, tiles_in_image(window_))) {
    // More tiles share one transform of the filter, and fewer stay in the cache.
    constexpr Dim kCachedElements = 96 * 1024;
    constexpr Dim kMinBlockTiles = 64;
    const Dim limit =
        maximum(kCachedElements / kPoints / dim_sum(k_, kBlockColumns), kMinBlockTiles);
    Dim blocks = maximum<Dim>(divide_up(tiles_, limit), 1);
    if (blocks >= threads) blocks = round_up(blocks, threads);
    block_tiles_ = maximum(round_up(divide_up(tiles_, blocks), kHalfLanes), kHalfLanes);
    // With too few blocks, the threads share out the columns too.
    parts_ = blocks >= threads ? 1 : minimum<Dim>(threads, divide_up(n_, kBlockColumns));
  }

  Dim worker_bytes() const {
    const Dim at_each_point = dim_sum(dim_sum(input_step(), filter_step()), sums_step());
    const Dim elements = dim_sum(dim_product(at_each_point, kPoints), k_);
    return whole_cache_lines(dim_product(elements, sizeof(f16)));
  }

  Status run(Context& c, const HalfLayer& layer) const {
    const Dim cost = dim_product(block_tiles_ * kPoints, dim_product(k_, n_ / parts_));
    const Dim jobs = divide_up(tiles_, block_tiles_) * parts_;
    const Dim units = divide_up(n_, kBlockColumns);
    return watched_parallel_for(c, jobs, cost, [&](Dim begin, Dim end, int worker) {
      auto* scratch = reinterpret_cast<f16*>(c.scratch<char>() + worker * worker_bytes());
      for (Dim job = begin; job < end; ++job) {
        const Dim first = job / parts_ * block_tiles_;
        const Dim part = job % parts_;
        run_block(layer, c.input(0).as<f16>(), {first, minimum(first + block_tiles_, tiles_)},
                  {piece_start(units, parts_, part) * kBlockColumns,
                   minimum(piece_start(units, parts_, part + 1) * kBlockColumns, n_)},
                  scratch);
      }
    });
  }

 private:
  // A cache line more, or the 16 points would often fall into the same set of the cache.
  static Dim staggered(Dim elements) { return dim_sum(elements, 32); }
  Dim input_step() const { return staggered(dim_product(block_tiles_, k_)); }
  Dim filter_step() const { return staggered(dim_product(k_, kBlockColumns)); }
  Dim sums_step() const { return staggered(dim_product(block_tiles_, kBlockColumns)); }

  // Calls visit(index in the block, image, row, column) with each tile's first output.
  template <typename Visit>
  void for_each_tile(Range tiles, const Visit& visit) const {
    const Dim across = divide_up(window_.axes[2].output, 2);
    const Dim in_image = tiles_in_image(window_);
    Dim image = tiles.begin / in_image;
    Dim y = tiles.begin % in_image / across * 2;
    Dim x = tiles.begin % across * 2;
    for (Dim i = 0; i < tiles.end - tiles.begin; ++i) {
      visit(i, image, y, x);
      x += 2;
      if (x < window_.axes[2].output) continue;
      x = 0;
      y += 2;
      if (y < window_.axes[1].output) continue;
      y = 0;
      ++image;
    }
  }

  void transform_inputs(CpuFeatures cpu, const f16* input, const f16* zeros, Range tiles,
                        f16* to) const {
    const Window::Axis down = window_.axes[1];
    const Window::Axis across = window_.axes[2];
    const Dim step = input_step();
    const Dim k = k_;
    for_each_tile(tiles, [&](Dim i, Dim image, Dim row, Dim column) {
      const f16* pixels[kPoints];
      for (Dim dy = 0; dy < 4; ++dy) {
        const Dim y = row + dy - down.before;
        const bool has_row = y >= 0 && y < down.input;
        for (Dim dx = 0; dx < 4; ++dx) {
          const Dim x = column + dx - across.before;
          const bool exists = has_row && x >= 0 && x < across.input;
          pixels[4 * dy + dx] =
              exists ? input + ((image * down.input + y) * across.input + x) * k : zeros;
        }
      }
      microkernel::half_winograd_input(cpu)(pixels, k, to + i * k, step);
    });
  }

  void transform_outputs(const HalfLayer& layer, const f16* sums, Range tiles,
                         Range columns) const {
    const Dim height = window_.axes[1].output;
    const Dim width = window_.axes[2].output;
    HalfOutput output = layer.output;
    output.bias += columns.begin;
    HalfWinogradSums tile{sums, sums_step(), columns.end - columns.begin, {}};
    for_each_tile(tiles, [&](Dim, Dim image, Dim y, Dim x) {
      const Dim first = ((image * height + y) * width + x) * n_ + columns.begin;
      tile.places[0] = first;
      tile.places[1] = x + 1 < width ? first + n_ : -1;
      tile.places[2] = y + 1 < height ? first + width * n_ : -1;
      tile.places[3] = x + 1 < width && y + 1 < height ? first + (width + 1) * n_ : -1;
      microkernel::half_winograd_output(layer.cpu)(tile, output);
      tile.data += kBlockColumns;
    });
  }

  void activate(const HalfLayer& layer, Range tiles, Range columns) const {
    const Dim height = window_.axes[1].output;
    const Dim width = window_.axes[2].output;
    for_each_tile(tiles, [&](Dim, Dim image, Dim y, Dim x) {
      for (Dim row = y; row < minimum(y + 2, height); ++row) {
        activate_halves(layer.cpu, layer.activation,
                        halves_from(layer.output, (image * height + row) * width + x),
                        minimum<Dim>(2, width - x), columns);
      }
    });
  }

  void run_block(const HalfLayer& layer, const f16* input, Range tiles, Range columns,
                 f16* inputs) const {
    f16* filter = inputs + kPoints * input_step();
    f16* sums = filter + kPoints * filter_step();
    f16* zeros = sums + kPoints * sums_step();
    std::memset(zeros, 0, k_ * sizeof(f16));
    transform_inputs(layer.cpu, input, zeros, tiles, inputs);
    for (Dim first = columns.begin; first < columns.end; first += kBlockColumns) {
      const Dim width = minimum(kBlockColumns, columns.end - first);
      for (Dim column = 0; column < width; column += kPanel) {
        microkernel::half_winograd_filter(layer.cpu)(layer.panels + (first + column) * 9 * k_, k_,
                                                     filter + column * k_, filter_step());
      }
      for (Dim point = 0; point < kPoints; ++point) {
        const HalfGemm gemm{inputs + point * input_step(),
                            k_,
                            filter + point * filter_step(),
                            {sums + point * sums_step(), kBlockColumns, nullptr, nullptr}};
        microkernel::half_gemm(layer.cpu)(gemm, tiles.end - tiles.begin, {0, width});
      }
      transform_outputs(layer, sums, tiles, {first, first + width});
    }
    if (layer.activation.function != ActivationFunction::none) activate(layer, tiles, columns);
  }

  const Window& window_;
  Dim k_;
  Dim n_;
  Dim tiles_;
  Dim block_tiles_;
  Dim parts_;  // of the columns
};

Status half_winograd_conv(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  if (!gains_from_half_winograd(size)) return convolve_halves_directly(c, size);
  const auto params = c.params<ConvParams>();
  return HalfWinograd(size, c.threads()).run(c, half_layer(c, params.clamp, params.activation));
}

}  // namespace

Status half_winograd_conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(set_half_conv_shape(c, size));
  if (!c.input(0).shape.is_known() || c.output(0).shape.count() == 0) return Status::ok;
  const Dim bytes = gains_from_half_winograd(size) ? HalfWinograd(size, c.threads()).worker_bytes()
                                                   : half_patch_bytes(size);
  c.reserve_scratch(dim_product(bytes, c.threads()));
  return Status::ok;
}

FORGE_KERNEL(HalfWinogradConv, (f16), half_step<half_winograd_conv>, kUsesLibm)

}  // namespace forge::rt
