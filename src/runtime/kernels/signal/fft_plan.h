#pragma once

#include "runtime/context.h"
#include "runtime/microkernels/numeric/fft_passes.h"

namespace forge::rt {

constexpr double kPi = 3.14159265358979323846;

// FFTs of many lines of one length, in O(n log n) for every length. They work in float64, because
// audio models take the logarithm of bins far weaker than their neighbours. No line's size affects
// another's error. The tables and the working memory are temporaries of the step.
class FftPlan {
 public:
  // Where a tensor's lines lie: start(line) gives an offset, and element(offset, i, ...) reads or
  // writes the line's element i.
  template <typename Start, typename Element>
  struct Lines {
    Start start;
    Element element;
  };
  template <typename Start, typename Element>
  static Lines<Start, Element> lines(Start start, Element element) {
    return {start, element};
  }
  // The start() of lines along the middle axis of [outer, size, inner].
  static auto along(Dim size, Dim inner) {
    return [=](Dim line) { return line / inner * size * inner + line % inner; };
  }

  // The length and the count of lines must be positive.
  FftPlan(Context& c, Dim length, Dim count) : c_(c), length_(length), count_(count) {}

  // Between FftNumbers. The inverse is the forward transform between two conjugations, divided by
  // the length.
  template <typename In, typename Out>
  Status transform(bool inverse, In in, Out out) {
    const double sign = inverse ? -1 : 1;
    const double scale = inverse ? 1 / static_cast<double>(length_) : 1;
    return run(
        Kind::complex, length_, length_, in.start, out.start,
        [=](Dim start, Dim i) {
          const FftNumber z = in.element(start, i);
          return FftNumber{z.re, sign * z.im};
        },
        [=](Dim start, Dim i, FftNumber z) {
          out.element(start, i, FftNumber{scale * z.re, scale * sign * z.im});
        });
  }

  // From reals to the first length / 2 + 1 bins, which the rest mirror.
  template <typename In, typename Out>
  Status transform_reals(In in, Out out) {
    const Dim length = length_;
    const bool pairs = length % 2 == 0;
    return run(
        pairs ? Kind::from_pairs : Kind::complex, pairs ? length / 2 : length, length / 2 + 1,
        in.start, out.start,
        [=](Dim start, Dim i) {
          if (!pairs) return FftNumber{in.element(start, i), 0};
          return FftNumber{in.element(start, 2 * i), in.element(start, 2 * i + 1)};
        },
        [=](Dim start, Dim i, FftNumber z) {
          // These bins are exactly real, and the sign of a rounding error would turn their angle.
          out.element(start, i, FftNumber{z.re, i == 0 || 2 * i == length ? 0 : z.im});
        });
  }

  // The inverse of that.
  template <typename In, typename Out>
  Status restore_reals(In in, Out out) {
    const Dim length = length_;
    const bool pairs = length % 2 == 0;
    const Dim written = pairs ? length / 2 : length;
    const double scale = 1 / static_cast<double>(written);
    return run(
        pairs ? Kind::to_pairs : Kind::complex, pairs ? written + 1 : length, written, in.start,
        out.start,
        [=](Dim start, Dim i) {
          if (2 * i > length) return FftNumber{in.element(start, length - i)};
          const FftNumber z = in.element(start, i);
          return FftNumber{z.re, i == 0 || 2 * i == length ? 0 : -z.im};
        },
        [=](Dim start, Dim i, FftNumber z) {
          out.element(start, pairs ? 2 * i : i, scale * z.re);
          if (pairs) out.element(start, 2 * i + 1, 0 - scale * z.im);
        });
  }

 private:
  // With pairs, two neighbouring reals are the parts of one number, which halves the work.
  enum class Kind { complex, from_pairs, to_pairs };

  // The lines that are transformed together, at most.
  static constexpr Dim kMaxGroup = 8;

  template <typename InStart, typename OutStart, typename Read, typename Write>
  Status run(Kind kind, Dim reads, Dim writes, InStart in_start, OutStart out_start, Read read,
             Write write) {
    FORGE_TRY(prepare(kind));
    const Dim cost = dim_product(size_, 16 * group_);
    c_.parallel_for((count_ + group_ - 1) / group_, cost, [&](Dim begin, Dim end, int worker) {
      for (Dim first = begin * group_; first < end * group_; first += group_) {
        const Dim count = count_ - first < group_ ? count_ - first : group_;
        Dim starts[kMaxGroup];
        for (Dim line = 0; line < count; ++line) starts[line] = in_start(first + line);
        fill(planes(worker, 0), reads, starts, count, read);
        for (Dim line = 0; line < count; ++line) starts[line] = out_start(first + line);
        drain(transform_group(worker, count), writes, starts, count, write);
      }
    });
    return Status::ok;
  }

  template <typename Read>
  static void fill(FftPlanes planes, Dim length, const Dim* starts, Dim lines, Read read) {
    for (Dim i = 0; i < length; ++i) {
      for (Dim line = 0; line < lines; ++line) {
        const FftNumber z = read(starts[line], i);
        *planes.re++ = z.re;
        *planes.im++ = z.im;
      }
    }
  }
  template <typename Write>
  static void drain(FftPlanes planes, Dim length, const Dim* starts, Dim lines, Write write) {
    for (Dim i = 0; i < length; ++i) {
      for (Dim line = 0; line < lines; ++line) write(starts[line], i, {*planes.re++, *planes.im++});
    }
  }

  Status prepare(Kind kind);
  Status prepare_chirp();
  // Each worker has two pairs.
  FftPlanes planes(int worker, int pair) const;
  // From the worker's first planes to whichever it gives.
  FftPlanes transform_group(int worker, Dim lines) const;
  // Each of these leaves its result in `data`, for which it may swap the two.
  void run_passes(Dim lines, FftPlanes& data, FftPlanes& spare) const;
  void convolve_with_chirp(Dim lines, FftPlanes& data, FftPlanes& spare) const;

  Context& c_;
  Dim length_;
  Dim count_;
  Kind kind_ = Kind::complex;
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

// kMaxDim when there is none.
Dim power_of_two_from(Dim min_size);

}  // namespace forge::rt
