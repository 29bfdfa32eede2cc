#pragma once

#include "runtime/context.h"

namespace forge::rt {

constexpr double kPi = 3.14159265358979323846;

// The forward FFT of one length, in O(n log n) for every length. It works
// in float64, because audio models take the logarithm of bins far weaker than their neighbours.
// Its tables and lines are temporaries of the step.
class FftPlan {
 public:
  struct Number {
    double re;
    double im;
  };

  // The length must be positive.
  Status prepare(Context& c, Dim length);

  // Where a worker puts the numbers to transform.
  Number* line(int worker) const { return lines_ + 2 * worker * size_; }
  // Uses up the worker's line, and gives the transform, which lasts until the line is written.
  const Number* transform(int worker) const;
  // Of one transform, for Context::parallel_for.
  Dim cost() const { return dim_product(size_, 40); }

 private:
  Status prepare_chirp(Context& c);
  Number* run_passes(Number* from, Number* spare) const;

  Dim length_ = 0;
  // What the passes transform. A length with a large prime factor becomes a convolution with a
  // chirp (Bluestein's algorithm), over a power of two.
  Dim size_ = 0;
  Number* roots_ = nullptr;
  Number* chirp_ = nullptr;
  Number* chirp_spectrum_ = nullptr;
  Number* lines_ = nullptr;
};

// kMaxDim when there is none.
Dim power_of_two_from(Dim min_size);

}  // namespace forge::rt
