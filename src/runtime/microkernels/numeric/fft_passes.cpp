#include "runtime/microkernels/numeric/fft_passes.h"

#include "runtime/microkernels/numeric/pairs.h"

namespace forge::rt::FORGE_ISA {
namespace {

FORGE_INLINE Complexes load_numbers(FftPlanes planes, Dim at, Dim count) {
  return {Complexes::Part::load(planes.re + at, count),
          Complexes::Part::load(planes.im + at, count)};
}

FORGE_INLINE void store_numbers(Complexes z, FftPlanes planes, Dim at, Dim count) {
  z.re.store(planes.re + at, count);
  z.im.store(planes.im + at, count);
}

FORGE_INLINE Complexes times(Complexes z, FftNumber factor) {
  return {madd(z.re, factor.re, z.im * -factor.im), madd(z.re, factor.im, z.im * factor.re)};
}

FORGE_INLINE void butterfly_of_four(Complexes& a, Complexes& b, Complexes& c, Complexes& d) {
  const Complexes even_sum = a + c;
  const Complexes even_gap = a - c;
  const Complexes odd_sum = b + d;
  const Complexes odd_gap = b - d;
  a = even_sum + odd_sum;
  b = even_gap.minus_i_times(odd_gap);
  c = even_sum - odd_sum;
  d = even_gap.plus_i_times(odd_gap);
}

// From those of the even and of the odd elements.
FORGE_INLINE void butterfly_of_eight(Complexes (&z)[8]) {
  constexpr double kHalfRoot = 0.70710678118654752440;
  Complexes even[] = {z[0], z[2], z[4], z[6]};
  Complexes odd[] = {z[1], z[3], z[5], z[7]};
  butterfly_of_four(even[0], even[1], even[2], even[3]);
  butterfly_of_four(odd[0], odd[1], odd[2], odd[3]);
  const Complexes first = odd[1].minus_i_times(odd[1]);
  const Complexes third = odd[3].plus_i_times(odd[3]);
  z[0] = even[0] + odd[0];
  z[4] = even[0] - odd[0];
  z[1] = even[1].plus_times(first, kHalfRoot);
  z[5] = even[1].plus_times(first, -kHalfRoot);
  z[2] = even[2].minus_i_times(odd[2]);
  z[6] = even[2].plus_i_times(odd[2]);
  z[3] = even[3].plus_times(third, -kHalfRoot);
  z[7] = even[3].plus_times(third, kHalfRoot);
}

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
    butterfly_of_four(z[0], z[1], z[2], z[3]);
  } else if constexpr (Capacity == 8) {
    butterfly_of_eight(z);
  } else {
    odd_butterfly(z, radix, roots);
  }
}

// A capacity of kMaxFftRadix serves every odd radix that has no loop of its own. Unless the pass
// is ragged, its runs are whole vectors.
template <int Capacity, bool Ragged>
FORGE_NO_INLINE void run_butterflies(const FftPass pass, const FftPlanes from, const FftPlanes to) {
  const int radix = Capacity == kMaxFftRadix ? static_cast<int>(pass.radix) : Capacity;
  const Dim run = pass.count * pass.lines;
  const Dim apart = run * pass.rest;
  FftNumber own_roots[Capacity];
  for (int k = 0; k < radix; ++k) own_roots[k] = pass.roots[k * pass.count * pass.rest];
  for (Dim step = 0; step < pass.rest; ++step) {
    for (Dim i = 0; i < run; i += Complexes::kLanes) {
      const Dim count = Ragged ? run - i : Complexes::kLanes;
      Complexes z[Capacity];
      FORGE_UNROLL
      for (int k = 0; k < Capacity; ++k) {
        if (k < radix) z[k] = load_numbers(from, step * run + k * apart + i, count);
      }
      butterfly(z, radix, own_roots);
      FORGE_UNROLL
      for (int k = 0; k < Capacity; ++k) {
        if (k >= radix) break;
        if (k > 0 && step > 0) z[k] = times(z[k], pass.roots[k * step * pass.count]);
        store_numbers(z[k], to, (step * radix + k) * run + i, count);
      }
    }
  }
}

template <int Radix>
FORGE_INLINE void run_pass(const FftPass& pass, FftPlanes from, FftPlanes to) {
  if (pass.count * pass.lines % Complexes::kLanes != 0)
    return run_butterflies<Radix, true>(pass, from, to);
  run_butterflies<Radix, false>(pass, from, to);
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
    case 8:
      return run_pass<8>(pass, from, to);
    default:
      return run_butterflies<kMaxFftRadix, true>(pass, from, to);
  }
}

void fft_untangle(const FftNumber* roots, Dim half, Dim lines, FftPlanes planes) {
  for (Dim k = 0; 2 * k <= half; ++k) {
    for (Dim i = 0; i < lines; i += Complexes::kLanes) {
      const Complexes a = load_numbers(planes, k * lines + i, lines - i);
      const Complexes b = load_numbers(planes, (half - k) * lines + i, lines - i);
      const Complexes even = {(a.re + b.re) * 0.5, (a.im - b.im) * 0.5};
      const Complexes odd = times({(a.re - b.re) * 0.5, (a.im + b.im) * 0.5}, roots[k]);
      store_numbers({even.re - odd.im, (0 - even.im) - odd.re}, planes, (half - k) * lines + i,
                    lines - i);
      store_numbers(even.minus_i_times(odd), planes, k * lines + i, lines - i);
    }
  }
}

void fft_multiply(const FftNumber* factors, Dim count, Dim lines, FftPlanes planes) {
  for (Dim k = 0; k < count; ++k) {
    for (Dim i = 0; i < lines; i += Complexes::kLanes) {
      const Dim at = k * lines + i;
      store_numbers(times(load_numbers(planes, at, lines - i), factors[k]), planes, at, lines - i);
    }
  }
}

}  // namespace forge::rt::FORGE_ISA
