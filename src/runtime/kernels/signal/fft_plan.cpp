#include "runtime/kernels/signal/fft_plan.h"

#include <utility>

#include "runtime/kernels/common/number.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

// The first `count` powers of exp(-2 pi i / whole). Each is the product of one of the first few
// and one of a few far apart, so that only those call the maths library.
Status make_roots(Context& c, Dim whole, Dim count, FftNumber*& roots) {
  FORGE_TRY(c.temporary(count, roots));
  const auto root = [=](Dim part) {
    const double angle = -2 * kPi * static_cast<double>(part) / static_cast<double>(whole);
    return FftNumber{cosine(angle), std::sin(angle)};
  };
  Dim few = 1;
  while (few < count / few) few *= 2;
  for (Dim i = 0; i < few; ++i) roots[i] = root(i);
  for (Dim first = few; first < count; first += few) {
    const FftNumber far = root(first);
    for (Dim i = 0, some = minimum(few, count - first); i < some; ++i) {
      roots[first + i] = {far.re * roots[i].re - far.im * roots[i].im,
                          far.re * roots[i].im + far.im * roots[i].re};
    }
  }
  return Status::ok;
}

// 0 when the length has no small factor.
Dim next_radix(Dim length) {
  if (length % 8 == 0 && length % 32 != 16) return 8;  // two fours beat an eight and a two
  if (length % 4 == 0) return 4;
  for (Dim radix = 2; radix <= kMaxFftRadix; ++radix) {
    if (length % radix == 0) return radix;
  }
  return 0;
}

bool has_small_factors(Dim length) {
  while (next_radix(length) != 0) length /= next_radix(length);
  return length == 1;
}

// A power of two, times 1, 3 or 5.
Dim convolution_size(Dim length) {
  const Dim power = power_of_two_from(dim_product(length, 2));
  if (power == kMaxDim) return power;
  Dim eighths = 5;
  while (eighths == 7 || power / 8 * eighths < 2 * length) ++eighths;
  return power / 8 * eighths;
}

}  // namespace

Dim power_of_two_from(Dim min_size) {
  Dim power = 1;
  while (power < min_size) power = dim_product(power, 2);
  return power;
}

Status FftPlan::prepare() {
  // A group's planes should stay in the second-level cache.
  constexpr Dim kMaxGroupNumbers = 16 * 1024;
  // A spare cache line keeps planes whose size is a power of two out of each other's sets.
  constexpr Dim kLine = 8;
  numbers_ = pairs_reals() ? length_ / 2 : length_;
  size_ = has_small_factors(numbers_) ? numbers_ : convolution_size(numbers_);
  group_ = kMaxGroup;
  while (group_ > 1 && (group_ / 2 >= count_ || size_ > kMaxGroupNumbers / group_)) group_ /= 2;
  FORGE_TRY(make_roots(c_, size_, size_, roots_));
  plane_size_ = round_up((size_ + 1) * group_, kLine) + kLine;
  FORGE_TRY(c_.temporary(dim_product(plane_size_, 4 * c_.threads()), memory_));
  if (pairs_reals()) FORGE_TRY(make_roots(c_, length_, numbers_ / 2 + 1, pair_roots_));
  return size_ == numbers_ ? Status::ok : prepare_chirp();
}

Status FftPlan::prepare_chirp() {
  FftNumber* half_steps = nullptr;
  FORGE_TRY(make_roots(c_, 2 * numbers_, 2 * numbers_, half_steps));
  FORGE_TRY(c_.temporary(numbers_, chirp_));
  FORGE_TRY(c_.temporary(size_, chirp_spectrum_));
  FftPlanes filter = planes(0, 0);
  FftPlanes spare = planes(0, 1);
  std::memset(filter.re, 0, size_ * sizeof(double));
  std::memset(filter.im, 0, size_ * sizeof(double));
  Dim square = 0;  // i * i, modulo twice the length
  for (Dim i = 0; i < numbers_; ++i) {
    chirp_[i] = half_steps[square];
    const Dim mirrored = i == 0 ? 0 : size_ - i;
    filter.re[i] = filter.re[mirrored] = chirp_[i].re;
    filter.im[i] = filter.im[mirrored] = -chirp_[i].im;
    square += 2 * i + 1;
    if (square >= 2 * numbers_) square -= 2 * numbers_;
  }
  run_passes(1, filter, spare);
  const double scale = 1 / static_cast<double>(size_);
  for (Dim i = 0; i < size_; ++i) chirp_spectrum_[i] = {filter.re[i] * scale, filter.im[i] * scale};
  return Status::ok;
}

FftPlanes FftPlan::planes(int worker, int pair) const {
  double* re = memory_ + (4 * worker + 2 * pair) * plane_size_;
  return {re, re + plane_size_};
}

void FftPlan::run_passes(Dim lines, FftPlanes& data, FftPlanes& spare) const {
  for (FftPass pass{1, 1, size_, lines, roots_}; pass.rest > 1; pass.count *= pass.radix) {
    pass.radix = next_radix(pass.rest);
    pass.rest /= pass.radix;
    microkernel::fft_pass(c_.cpu())(pass, data, spare);
    std::swap(data, spare);
  }
}

void FftPlan::convolve_with_chirp(Dim lines, FftPlanes& data, FftPlanes& spare) const {
  const auto multiply = microkernel::fft_multiply(c_.cpu());
  multiply(chirp_, numbers_, lines, data);
  for (double* part : {data.re, data.im}) {
    std::memset(part + numbers_ * lines, 0, (size_ - numbers_) * lines * sizeof(double));
  }
  run_passes(lines, data, spare);
  multiply(chirp_spectrum_, size_, lines, data);
  // With the two parts swapped, the forward transform is the inverse one.
  std::swap(data.re, data.im);
  run_passes(lines, data, spare);
  std::swap(data.re, data.im);
  multiply(chirp_, numbers_, lines, data);
}

// An inverse is the forward transform between two conjugations, divided by the length.
FftGroup FftPlan::inputs_of(Dim index, int worker) const {
  const bool is_inverse = kind_ == Kind::inverse || kind_ == Kind::to_reals;
  return {planes(worker, 0),
          index * group_,
          minimum(group_, count_ - index * group_),
          kind_ == Kind::to_reals ? length_ / 2 + 1 : numbers_,
          {1, is_inverse ? -1.0 : 1.0}};
}

// These bins of a real signal are exactly real, and the sign of a rounding error would turn their
// angle.
void FftPlan::clear_real_bins(const FftGroup& group) const {
  const size_t bytes = group.lines * sizeof(double);
  std::memset(group.planes.im, 0, bytes);
  if (pairs_reals()) std::memset(group.planes.im + numbers_ * group.lines, 0, bytes);
}

// From a real signal's bins to what the passes transform.
void FftPlan::unfold_spectrum(const FftGroup& group) const {
  const auto [re, im] = group.planes;
  const Dim lines = group.lines;
  clear_real_bins(group);
  if (pairs_reals())
    return microkernel::fft_untangle(c_.cpu())(pair_roots_, numbers_, lines, group.planes);
  for (Dim i = group.length; i < length_; ++i) {
    for (Dim line = 0; line < lines; ++line) {
      re[i * lines + line] = re[(length_ - i) * lines + line];
      im[i * lines + line] = -im[(length_ - i) * lines + line];
    }
  }
}

// From what the passes give to a real signal's bins.
void FftPlan::fold_spectrum(const FftGroup& group) const {
  if (pairs_reals()) {
    for (double* part : {group.planes.re, group.planes.im}) {
      std::memcpy(part + numbers_ * group.lines, part, group.lines * sizeof(double));
    }
    microkernel::fft_untangle(c_.cpu())(pair_roots_, numbers_, group.lines, group.planes);
  }
  clear_real_bins(group);
}

FftGroup FftPlan::transform(FftGroup group, int worker) const {
  FftPlanes spare = planes(worker, 1);
  if (kind_ == Kind::to_reals) unfold_spectrum(group);
  if (size_ == numbers_) {
    run_passes(group.lines, group.planes, spare);
  } else {
    convolve_with_chirp(group.lines, group.planes, spare);
  }
  if (kind_ == Kind::from_reals) fold_spectrum(group);
  group.length = kind_ == Kind::from_reals ? length_ / 2 + 1 : numbers_;
  const double scale = 1 / static_cast<double>(numbers_);
  if (group.scales.im < 0) group.scales = {scale, -scale};
  return group;
}

}  // namespace forge::rt
