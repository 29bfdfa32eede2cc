#include "runtime/microkernels/numeric/fft_passes.h"

#include "runtime/microkernels/numeric/vector.h"

namespace forge::rt::FORGE_ISA {
namespace {

struct Complexes {
  using Part = Vector<double>;
  static constexpr int kLanes = Part::kLanes;

  Part re;
  Part im;

  static FORGE_INLINE Complexes load(FftPlanes planes, Dim at, Dim count) {
    return {Part::load(planes.re + at, count), Part::load(planes.im + at, count)};
  }
  FORGE_INLINE void store(FftPlanes planes, Dim at, Dim count) const {
    re.store(planes.re + at, count);
    im.store(planes.im + at, count);
  }

  FORGE_INLINE Complexes operator+(const Complexes& z) const { return {re + z.re, im + z.im}; }
  FORGE_INLINE Complexes operator-(const Complexes& z) const { return {re - z.re, im - z.im}; }
  FORGE_INLINE Complexes operator*(FftNumber z) const {
    return {madd(re, z.re, im * -z.im), madd(re, z.im, im * z.re)};
  }
  FORGE_INLINE Complexes plus_times(const Complexes& z, double factor) const {
    return {madd(z.re, factor, re), madd(z.im, factor, im)};
  }
  FORGE_INLINE Complexes plus_i_times(const Complexes& z) const { return {re - z.im, im + z.re}; }
  FORGE_INLINE Complexes minus_i_times(const Complexes& z) const { return {re + z.im, im - z.re}; }
};

// The DFT of an odd length, in place. Inputs that mirror each other share their products.
template <int Capacity>
FORGE_INLINE void odd_butterfly(Complexes (&z)[Capacity], int radix, const FftNumber* roots) {
  Complexes sums[Capacity / 2];
  Complexes gaps[Capacity / 2];
  const Complexes first = z[0];
  for (int j = 1; 2 * j < radix; ++j) {
    sums[j - 1] = z[j] + z[radix - j];
    gaps[j - 1] = z[j] - z[radix - j];
    z[0] = z[0] + sums[j - 1];
  }
  FORGE_UNROLL
  for (int k = 1; k <= Capacity / 2; ++k) {
    if (2 * k > radix) break;
    Complexes even = first.plus_times(sums[0], roots[k].re);
    Complexes odd = {gaps[0].re * roots[k].im, gaps[0].im * roots[k].im};
    for (int j = 2, root = k; 2 * j < radix; ++j) {
      root = root + k < radix ? root + k : root + k - radix;
      even = even.plus_times(sums[j - 1], roots[root].re);
      odd = odd.plus_times(gaps[j - 1], roots[root].im);
    }
    z[k] = even.plus_i_times(odd);
    z[radix - k] = even.minus_i_times(odd);
  }
}

template <int Capacity>
FORGE_INLINE void butterfly(Complexes (&z)[Capacity], int radix, const FftNumber* roots) {
  if constexpr (Capacity == 2) {
    const Complexes gap = z[0] - z[1];
    z[0] = z[0] + z[1];
    z[1] = gap;
  } else if constexpr (Capacity == 4) {
    const Complexes even_sum = z[0] + z[2];
    const Complexes even_gap = z[0] - z[2];
    const Complexes odd_sum = z[1] + z[3];
    const Complexes odd_gap = z[1] - z[3];
    z[0] = even_sum + odd_sum;
    z[1] = even_gap.minus_i_times(odd_gap);
    z[2] = even_sum - odd_sum;
    z[3] = even_gap.plus_i_times(odd_gap);
  } else {
    odd_butterfly(z, radix, roots);
  }
}

// A capacity of kMaxFftRadix serves every odd radix that has no loop of its own.
template <int Capacity>
FORGE_NO_INLINE void run_pass(const FftPass pass, const FftPlanes from, const FftPlanes to) {
  const int radix = Capacity == kMaxFftRadix ? static_cast<int>(pass.radix) : Capacity;
  const Dim run = pass.count * pass.lines;
  const Dim apart = run * pass.rest;
  FftNumber own_roots[Capacity];
  for (int k = 0; k < radix; ++k) own_roots[k] = pass.roots[k * pass.count * pass.rest];
  for (Dim step = 0; step < pass.rest; ++step) {
    for (Dim i = 0; i < run; i += Complexes::kLanes) {
      Complexes z[Capacity];
      FORGE_UNROLL
      for (int k = 0; k < Capacity; ++k) {
        if (k < radix) z[k] = Complexes::load(from, step * run + k * apart + i, run - i);
      }
      butterfly(z, radix, own_roots);
      FORGE_UNROLL
      for (int k = 0; k < Capacity; ++k) {
        if (k >= radix) break;
        if (k > 0 && step > 0) z[k] = z[k] * pass.roots[k * step * pass.count];
        z[k].store(to, (step * radix + k) * run + i, run - i);
      }
    }
  }
}

}  // namespace

void fft_pass(const FftPass& pass, FftPlanes from, FftPlanes to) {
  switch (pass.radix) {
    case 2:
      return run_pass<2>(pass, from, to);
    case 3:
      return run_pass<3>(pass, from, to);
    case 4:
      return run_pass<4>(pass, from, to);
    case 5:
      return run_pass<5>(pass, from, to);
    default:
      return run_pass<kMaxFftRadix>(pass, from, to);
  }
}

void fft_untangle(const FftNumber* roots, Dim half, Dim lines, FftPlanes planes) {
  for (Dim k = 0; 2 * k <= half; ++k) {
    for (Dim i = 0; i < lines; i += Complexes::kLanes) {
      const Complexes a = Complexes::load(planes, k * lines + i, lines - i);
      const Complexes b = Complexes::load(planes, (half - k) * lines + i, lines - i);
      const Complexes even = {(a.re + b.re) * 0.5, (a.im - b.im) * 0.5};
      const Complexes odd = Complexes{(a.re - b.re) * 0.5, (a.im + b.im) * 0.5} * roots[k];
      Complexes{even.re - odd.im, (0 - even.im) - odd.re}.store(planes, (half - k) * lines + i,
                                                                lines - i);
      even.minus_i_times(odd).store(planes, k * lines + i, lines - i);
    }
  }
}

void fft_multiply(const FftNumber* factors, Dim count, Dim lines, FftPlanes planes) {
  for (Dim k = 0; k < count; ++k) {
    for (Dim i = 0; i < lines; i += Complexes::kLanes) {
      const Dim at = k * lines + i;
      (Complexes::load(planes, at, lines - i) * factors[k]).store(planes, at, lines - i);
    }
  }
}

}  // namespace forge::rt::FORGE_ISA
