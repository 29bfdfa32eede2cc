#pragma once

#include "runtime/context.h"
#include "runtime/kernels/common/number.h"
#include "runtime/microkernels/numeric/local_response.h"
#include "runtime/params/norm_params.h"

namespace forge::rt {

// What LRN and its gradient share: sums over windows of channels, for a block of pixels at a time.
// In a block, each pixel's channels are followed by a gap of the radius, so that one loop serves
// all of its windows.
class ChannelWindows {
 public:
  // One worker's memory, for the elements of a tensor from `first` on.
  struct Block {
    Dim first;
    Dim pixels;
    float* terms;  // zero in the gaps
    float* sums[2];
  };

  explicit ChannelWindows(Context& c)
      : c_(c),
        params_(c.params<LocalResponseParams>()),
        channels_(c.input(0).shape.back()),
        radius_(minimum<Dim>(params_.radius, channels_ - 1)) {}

  // Calls work(block) for blocks that cover input 0.
  template <typename Work>
  Status for_each_block(const Work& work) const {
    if (radius_ < 0) return c_.malformed();
    constexpr Dim kBlockFloats = 1024;
    const Dim pixels = maximum<Dim>(kBlockFloats / pitch(), 1);
    const Dim size = dim_sum(dim_product(pixels, pitch()), radius_);
    float* memory = nullptr;
    FORGE_TRY(c_.temporary(dim_product(size, 3 * c_.threads()), memory));
    const Dim cost = dim_product(channels_, 8 + radius_);
    c_.parallel_for(c_.input(0).count() / channels_, cost, [&](Dim begin, Dim end, int worker) {
      float* own = memory + 3 * worker * size;
      std::memset(own, 0, size * sizeof(float));
      for (Dim pixel = begin; pixel < end; pixel += pixels) {
        work(Block{pixel * channels_,
                   minimum(pixels, end - pixel),
                   own + radius_,
                   {own + size, own + 2 * size}});
      }
    });
    return Status::ok;
  }

  // Calls visit(index in the tensor, index in the block) for each element.
  template <typename Visit>
  void for_each_element(const Block& block, Visit visit) const {
    for (Dim pixel = 0; pixel < block.pixels; ++pixel) {
      const Dim in_tensor = block.first + pixel * channels_;
      const Dim in_block = pixel * pitch();
      for (Dim i = 0; i < channels_; ++i) visit(in_tensor + i, in_block + i);
    }
  }

  // Sets `sums` to the offset plus a multiple of each window's terms.
  void sum_terms(const Block& block, float scale, float offset, float* sums) const {
    microkernel::sum_windows(c_.cpu())(block.terms - radius_, sums, length(block), 2 * radius_ + 1,
                                       scale, offset);
  }
  // Sets sums[0] to bias + alpha times each window's squares.
  void find_bases(const Block& block, const float* x) const {
    for_each_element(block, [x, terms = block.terms](Dim i, Dim at) { terms[at] = x[i] * x[i]; });
    sum_terms(block, params_.alpha, params_.bias, block.sums[0]);
  }
  // Raises those to the power of -beta.
  void raise_bases(const Block& block) const {
    microkernel::inverse_powers(c_.cpu())(block.sums[0], block.sums[0], length(block),
                                          params_.beta);
  }

 private:
  Dim pitch() const { return channels_ + radius_; }
  Dim length(const Block& block) const { return block.pixels * pitch() - radius_; }

  Context& c_;
  LocalResponseParams params_;
  Dim channels_;
  Dim radius_;
};

}  // namespace forge::rt
