#pragma once

#include "runtime/context.h"
#include "runtime/microkernels/numeric/fft_lines.h"

namespace forge::rt {

constexpr double kPi = 3.14159265358979323846;

// FFTs of many lines of one length, in O(n log n) for every length. They work in float64, because
// audio models take the logarithm of bins far weaker than their neighbours. No line's size affects
// another's error. The tables and the working memory are temporaries of the step.
class FftPlan {
 public:
  // A real signal's spectrum is its first length / 2 + 1 bins, which the rest mirror.
  enum class Kind { forward, inverse, from_reals, to_reals };

  // The lines that are transformed together, at most.
  static constexpr Dim kMaxGroup = 8;

  // The length and the count of lines must be positive.
  FftPlan(Context& c, Kind kind, Dim length, Dim count)
      : c_(c), kind_(kind), length_(length), count_(count) {}

  // Whether each two neighbouring reals are the parts of one number, which halves the work.
  // Otherwise each is a real part, beside a zero.
  bool pairs_reals() const {
    return (kind_ == Kind::from_reals || kind_ == Kind::to_reals) && length_ % 2 == 0;
  }

  // For each group of lines, it calls read(group) to fill the planes, and then write(group).
  template <typename Read, typename Write>
  Status run(const Read& read, const Write& write) {
    FORGE_TRY(prepare());
    const Dim cost = dim_product(size_, 16 * group_);
    c_.parallel_for((count_ + group_ - 1) / group_, cost, [&](Dim begin, Dim end, int worker) {
      for (Dim index = begin; index < end; ++index) {
        const FftGroup inputs = inputs_of(index, worker);
        read(inputs);
        write(transform(inputs, worker));
      }
    });
    return Status::ok;
  }

 private:
  Status prepare();
  Status prepare_chirp();
  // Each worker has two pairs.
  FftPlanes planes(int worker, int pair) const;
  FftGroup inputs_of(Dim index, int worker) const;
  FftGroup transform(FftGroup group, int worker) const;
  void unfold_spectrum(const FftGroup& group) const;
  void fold_spectrum(const FftGroup& group) const;
  void clear_real_bins(const FftGroup& group) const;
  // Each of these leaves its result in `data`, for which it may swap the two.
  void run_passes(Dim lines, FftPlanes& data, FftPlanes& spare) const;
  void convolve_with_chirp(Dim lines, FftPlanes& data, FftPlanes& spare) const;

  Context& c_;
  Kind kind_;
  Dim length_;
  Dim count_;
  Dim numbers_ = 0;  // in a line's complex transform
  // What the passes transform. A length with a large prime factor becomes a convolution with a
  // chirp (Bluestein's algorithm), over a size that has none.
  Dim size_ = 0;
  Dim group_ = 0;
  Dim plane_size_ = 0;
  FftNumber* roots_ = nullptr;
  FftNumber* pair_roots_ = nullptr;
  FftNumber* chirp_ = nullptr;
  FftNumber* chirp_spectrum_ = nullptr;
  double* memory_ = nullptr;
};

// These two move a group's numbers one at a time. start(line) gives a line's offset, and
// read(offset, i) or write(offset, i, number) moves its element i.
template <typename Start, typename Read>
void read_each(FftGroup group, const Start& start, Read read) {
  Dim starts[FftPlan::kMaxGroup];
  for (Dim line = 0; line < group.lines; ++line) starts[line] = start(group.first + line);
  for (Dim i = 0; i < group.length; ++i) {
    for (Dim line = 0; line < group.lines; ++line) {
      const FftNumber z = read(starts[line], i);
      *group.planes.re++ = z.re;
      *group.planes.im++ = z.im * group.scales.im;
    }
  }
}

template <typename Start, typename Write>
void write_each(FftGroup group, const Start& start, Write write) {
  Dim starts[FftPlan::kMaxGroup];
  for (Dim line = 0; line < group.lines; ++line) starts[line] = start(group.first + line);
  for (Dim i = 0; i < group.length; ++i) {
    for (Dim line = 0; line < group.lines; ++line) {
      write(starts[line], i,
            FftNumber{*group.planes.re++ * group.scales.re, *group.planes.im++ * group.scales.im});
    }
  }
}

// The start() of such lines.
inline auto starts_in(LineLayout layout) {
  return [=](Dim line) {
    return line / layout.inner * layout.size * layout.inner + line % layout.inner;
  };
}

// kMaxDim when there is none.
Dim power_of_two_from(Dim min_size);

}  // namespace forge::rt
