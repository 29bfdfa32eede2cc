// The front end of TensorFlow's speech models: spectrograms, and their mel-frequency cepstra.
#include <cmath>

#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/signal/fft_plan.h"
#include "runtime/params/signal_params.h"

namespace forge::rt {
namespace {

// Each frame gets a periodic Hann window, and zeros up to a power of two.
Status spectrogram(Context& c) {
  const auto params = c.params<SpectrogramParams>();
  const Shape& shape = c.output(0).shape;
  const Dim length = power_of_two_from(params.window);
  double* window = nullptr;
  FORGE_TRY(c.temporary(params.window, window));
  for (int32_t i = 0; i < params.window; ++i) {
    window[i] = 0.5 - 0.5 * std::cos(2 * kPi * i / params.window);
  }
  const Dim channels = shape[0];
  const Dim frames = shape[1];
  const auto start_of = [=](Dim row) {
    return row % frames * params.stride * channels + row / frames;
  };
  const auto sample = [=, audio = c.input(0).as<float>()](Dim start, Dim i) {
    return i < params.window ? audio[start + i * channels] * window[i] : 0;
  };
  const auto pair = [=](Dim start, Dim i) {
    return FftNumber{sample(start, 2 * i), sample(start, 2 * i + 1)};
  };
  auto* out = c.output(0).as<float>();
  const auto set_power = [=](Dim start, Dim i, FftNumber z) {
    out[start + i] = static_cast<float>(z.re * z.re + z.im * z.im);
  };
  FftPlan plan(c, FftPlan::Kind::from_reals, length, channels * frames);
  FORGE_TRY(plan.run(
      [&](const FftGroup& group) { read_each(group, start_of, pair); },
      [&](const FftGroup& group) { write_each(group, starts_in({shape[2], 1}), set_power); }));
  if (params.squared != 0) return Status::ok;
  for (Dim i = 0, count = shape.count(); i < count; ++i) out[i] = std::sqrt(out[i]);
  return Status::ok;
}

double to_mel(double hertz) {
  return 1127 * std::log1p(hertz / 700);
}

// The bands are triangles whose peaks lie evenly on the mel scale, with one more peak at each
// limit. So a bin lies between two peaks, and shares its magnitude between them.
struct BinShare {
  Dim lower_peak;
  double to_upper;
};

BinShare share_of(const MfccParams& params, double hertz) {
  const double lowest = to_mel(params.lowest_hertz);
  const double spacing = (to_mel(params.highest_hertz) - lowest) / (params.bands + 1.0);
  const double place = (to_mel(hertz) - lowest) / spacing;
  const Dim peak = place < params.bands ? static_cast<Dim>(place > 0 ? place : 0) : params.bands;
  return {peak, place - static_cast<double>(peak)};
}

// The rows of a type-II discrete cosine transform.
Status make_cosines(Context& c, const MfccParams& params, double*& cosines) {
  FORGE_TRY(c.temporary(dim_product(params.coefficients, params.bands), cosines));
  const double scale = std::sqrt(2.0 / params.bands);
  double* next = cosines;
  for (int32_t k = 0; k < params.coefficients; ++k) {
    for (int32_t band = 0; band < params.bands; ++band) {
      *next++ = scale * std::cos(kPi / params.bands * k * (band + 0.5));
    }
  }
  return Status::ok;
}

Status mfcc(Context& c) {
  const auto params = c.params<MfccParams>();
  const Dim bins = c.input(0).shape[2];
  const Dim rate = c.input(1).index(0);
  if (rate <= 0) return c.fail("the sample rate is {}, but must be positive", {rate});
  const double bin_hertz = 0.5 * static_cast<double>(rate) / static_cast<double>(bins - 1);
  if (params.highest_hertz / bin_hertz >= static_cast<double>(bins)) {
    fill_zeros(c.output(0));  // what TensorFlow gives for a limit above the spectrum
    return Status::ok;
  }
  const auto first_bin = static_cast<Dim>(1.5 + params.lowest_hertz / bin_hertz);
  const auto last_bin = static_cast<Dim>(params.highest_hertz / bin_hertz);
  BinShare* shares = nullptr;
  double* cosines = nullptr;
  double* peaks = nullptr;
  const Dim peak_count = dim_sum(params.bands, 2);
  FORGE_TRY(c.temporary(bins, shares));
  FORGE_TRY(c.temporary(peak_count, peaks));
  FORGE_TRY(make_cosines(c, params, cosines));
  for (Dim bin = first_bin; bin <= last_bin; ++bin) {
    shares[bin] = share_of(params, static_cast<double>(bin) * bin_hertz);
  }

  auto* out = c.output(0).as<float>();
  for (Dim frame = 0, frames = c.input(0).shape.count(0, 2); frame < frames; ++frame) {
    std::memset(peaks, 0, peak_count * sizeof(double));
    for (Dim bin = first_bin; bin <= last_bin; ++bin) {
      const double magnitude = std::sqrt(double{c.input(0).as<float>()[frame * bins + bin]});
      peaks[shares[bin].lower_peak] += magnitude * (1 - shares[bin].to_upper);
      peaks[shares[bin].lower_peak + 1] += magnitude * shares[bin].to_upper;
    }
    double* bands = peaks + 1;
    constexpr double kSilence = 1e-12;
    for (Dim i = 0; i < params.bands; ++i) {
      bands[i] = std::log(bands[i] < kSilence ? kSilence : bands[i]);
    }
    for (Dim k = 0; k < params.coefficients; ++k) {
      double sum = 0;
      for (Dim i = 0; i < params.bands; ++i) sum += cosines[k * params.bands + i] * bands[i];
      *out++ = static_cast<float>(sum);
    }
  }
  return Status::ok;
}

}  // namespace

// From [samples, channels] to [channels, frames, bins].
Status spectrogram_shape(Context& c) {
  const auto params = c.params<SpectrogramParams>();
  FORGE_TRY(c.require_rank(c.input(0), 2, "the audio"));
  if (params.window < 2 || params.stride < 1) {
    return c.fail("window_size is {} and stride {}, but they must be at least 2 and 1",
                  {params.window, params.stride});
  }
  const Dim samples = c.input(0).shape[0];
  Dim frames = is_known(samples) ? 0 : kFreeDim;
  if (samples >= params.window) frames = (samples - params.window) / params.stride + 1;
  c.output(0).shape = {c.input(0).shape[1], frames, power_of_two_from(params.window) / 2 + 1};
  return Status::ok;
}

// Mfcc(squared spectrogram, sample rate)
Status mfcc_shape(Context& c) {
  const auto params = c.params<MfccParams>();
  const Shape& input = c.input(0).shape;
  FORGE_TRY(c.require_rank(c.input(0), 3, "the spectrogram"));
  FORGE_TRY(require_single(c, c.input(1), "sample_rate"));
  if (is_known(input[2]) && input[2] < 2) return c.fail("the spectrogram needs at least 2 bins");
  if (params.coefficients < 1 || params.coefficients > params.bands) {
    return c.fail("cannot take {} coefficients of {} bands", {params.coefficients, params.bands});
  }
  if (!(params.lowest_hertz >= 0 && params.lowest_hertz < params.highest_hertz)) {
    return c.fail("the lower frequency limit must lie from zero to below the upper");
  }
  c.output(0).shape = {input[0], input[1], params.coefficients};
  return Status::ok;
}

FORGE_KERNEL(AudioSpectrogram, (f32), spectrogram, kUsesLibm)
FORGE_KERNEL(Mfcc, (f32), mfcc, kUsesLibm)

}  // namespace forge::rt
