#include "runtime/kernels/signal/fft_plan.h"

#include "runtime/kernels/common/number.h"

namespace forge::rt {
namespace {

using Number = FftPlan::Number;

constexpr Dim kMaxRadix = 13;

Number operator+(Number a, Number b) {
  return {a.re + b.re, a.im + b.im};
}
Number operator-(Number a, Number b) {
  return {a.re - b.re, a.im - b.im};
}
Number operator*(Number a, Number b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
Number conjugate(Number a) {
  return {a.re, -a.im};
}

// exp(-2 pi i part / whole)
Number twiddle(Dim part, Dim whole) {
  const double angle = -2 * kPi * static_cast<double>(part) / static_cast<double>(whole);
  return {cosine(angle), std::sin(angle)};
}

// 0 when the length has no small factor.
Dim next_radix(Dim length) {
  if (length % 4 == 0) return 4;
  for (Dim radix = 2; radix <= kMaxRadix; ++radix) {
    if (length % radix == 0) return radix;
  }
  return 0;
}

bool has_small_factors(Dim length) {
  while (next_radix(length) != 0) length /= next_radix(length);
  return length == 1;
}

// A pass of Stockham's algorithm, which needs no reordering at the end. It splits each of `count`
// interleaved transforms into `radix` transforms of length `rest`.
struct Pass {
  Dim count;
  Dim rest;
  const Number* roots;  // of unity, for the whole size
};

void radix2_pass(const Pass& pass, const Number* from, Number* to) {
  const Dim apart = pass.count * pass.rest;
  for (Dim step = 0; step < apart; step += pass.count) {
    const Number root = pass.roots[step];
    for (Dim i = 0; i < pass.count; ++i) {
      const Number a = from[step + i];
      const Number b = from[step + i + apart];
      to[2 * step + i] = a + b;
      to[2 * step + i + pass.count] = (a - b) * root;
    }
  }
}

void radix4_pass(const Pass& pass, const Number* from, Number* to) {
  const Dim apart = pass.count * pass.rest;
  for (Dim step = 0; step < apart; step += pass.count) {
    const Number roots[3] = {pass.roots[step], pass.roots[2 * step], pass.roots[3 * step]};
    for (Dim i = 0; i < pass.count; ++i) {
      const Number* in = from + step + i;
      Number* out = to + 4 * step + i;
      const Number even_sum = in[0] + in[2 * apart];
      const Number even_gap = in[0] - in[2 * apart];
      const Number odd_sum = in[apart] + in[3 * apart];
      const Number odd_gap = in[apart] - in[3 * apart];
      const Number rotated{odd_gap.im, -odd_gap.re};
      out[0] = even_sum + odd_sum;
      out[pass.count] = (even_gap + rotated) * roots[0];
      out[2 * pass.count] = (even_sum - odd_sum) * roots[1];
      out[3 * pass.count] = (even_gap - rotated) * roots[2];
    }
  }
}

void generic_radix_pass(const Pass& pass, Dim radix, const Number* from, Number* to) {
  const Dim apart = pass.count * pass.rest;
  for (Dim k = 0; k < radix; ++k) {
    Number weights[kMaxRadix];
    for (Dim j = 1; j < radix; ++j) weights[j] = pass.roots[j * k % radix * apart];
    for (Dim step = 0; step < apart; step += pass.count) {
      for (Dim i = 0; i < pass.count; ++i) {
        Number sum = from[step + i];
        for (Dim j = 1; j < radix; ++j) sum = sum + from[step + i + j * apart] * weights[j];
        to[radix * step + i + k * pass.count] = sum * pass.roots[k * step];
      }
    }
  }
}

}  // namespace

Dim power_of_two_from(Dim min_size) {
  Dim power = 1;
  while (power < min_size) power = dim_product(power, 2);
  return power;
}

Status FftPlan::prepare(Context& c, Dim length) {
  length_ = length;
  size_ = has_small_factors(length) ? length : power_of_two_from(dim_product(length, 2));
  FORGE_TRY(c.temporary(size_, roots_));
  FORGE_TRY(c.temporary(dim_product(size_, 2 * c.threads()), lines_));
  roots_[0] = {1, 0};
  for (Dim i = 1; 2 * i <= size_; ++i) {
    roots_[i] = twiddle(i, size_);
    roots_[size_ - i] = conjugate(roots_[i]);
  }
  return size_ == length_ ? Status::ok : prepare_chirp(c);
}

Status FftPlan::prepare_chirp(Context& c) {
  FORGE_TRY(c.temporary(length_, chirp_));
  FORGE_TRY(c.temporary(size_, chirp_spectrum_));
  Number* filter = line(0);
  std::memset(filter, 0, size_ * sizeof(Number));
  Dim square = 0;  // i * i, modulo twice the length
  for (Dim i = 0; i < length_; ++i) {
    chirp_[i] = twiddle(square, 2 * length_);
    filter[i] = filter[(size_ - i) % size_] = conjugate(chirp_[i]);
    square = (square + 2 * i + 1) % (2 * length_);
  }
  const Number* spectrum = run_passes(filter, filter + size_);
  const Number scale{1 / static_cast<double>(size_), 0};
  for (Dim i = 0; i < size_; ++i) chirp_spectrum_[i] = spectrum[i] * scale;
  return Status::ok;
}

// Gives whichever of the two lines ends up with the result.
Number* FftPlan::run_passes(Number* from, Number* spare) const {
  for (Pass pass{1, size_, roots_}; pass.rest > 1;) {
    const Dim radix = next_radix(pass.rest);
    pass.rest /= radix;
    if (radix == 4) {
      radix4_pass(pass, from, spare);
    } else if (radix == 2) {
      radix2_pass(pass, from, spare);
    } else {
      generic_radix_pass(pass, radix, from, spare);
    }
    pass.count *= radix;
    Number* const written = spare;
    spare = from;
    from = written;
  }
  return from;
}

const Number* FftPlan::transform(int worker) const {
  Number* const first = line(worker);
  Number* const second = first + size_;
  if (size_ == length_) return run_passes(first, second);

  for (Dim i = 0; i < size_; ++i) first[i] = i < length_ ? first[i] * chirp_[i] : Number{};
  const Number* spectrum = run_passes(first, second);
  // The inverse transform is the forward one between two conjugations.
  for (Dim i = 0; i < size_; ++i) first[i] = conjugate(spectrum[i] * chirp_spectrum_[i]);
  Number* result = run_passes(first, second);
  for (Dim i = 0; i < length_; ++i) result[i] = conjugate(result[i]) * chirp_[i];
  return result;
}

}  // namespace forge::rt
