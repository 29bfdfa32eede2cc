// Kernels on the colours of images, whose last axis is the channel. A hue counts turns, from red.
#include <algorithm>
#include <cmath>

#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

// A colour as its hue, its largest channel, and how far its smallest lies below that.
template <typename T>
struct Colour {
  T hue;
  T value;
  T chroma;

  static Colour of_rgb(const T* rgb) {
    const T value = std::max(std::max(rgb[0], rgb[1]), rgb[2]);
    const T chroma = value - std::min(std::min(rgb[0], rgb[1]), rgb[2]);
    if (!(chroma > 0)) return {0, value, chroma};
    const int top = rgb[0] == value ? 0 : rgb[1] == value ? 1 : 2;
    const T lean = (rgb[(top + 1) % 3] - rgb[(top + 2) % 3]) / chroma;
    const T hue = (static_cast<T>(2 * top) + lean) / 6;
    return {hue < 0 ? hue + 1 : hue, value, chroma};
  }

  T saturation() const { return value > 0 ? chroma / value : 0; }

  void to_rgb(T* rgb) const {
    const T sixths = hue * 6;
    const T shares[3] = {std::fabs(sixths - 3) - 1, 2 - std::fabs(sixths - 2),
                         2 - std::fabs(sixths - 4)};
    for (int i = 0; i < 3; ++i) rgb[i] = value - chroma * (1 - std::clamp<T>(shares[i], 0, 1));
  }
};

template <typename T, typename Convert>
Status for_each_pixel(Context& c, const Convert& convert) {
  const T* in = c.input(0).as<T>();
  T* out = c.output(0).as<T>();
  c.parallel_for(c.input(0).count() / 3, 40, [&](Dim begin, Dim end, int) {
    for (Dim i = begin; i < end; ++i) convert(in + 3 * i, out + 3 * i);
  });
  return Status::ok;
}

template <typename T>
Status rgb_to_hsv(Context& c) {
  return for_each_pixel<T>(c, [](const T* rgb, T* hsv) {
    const auto colour = Colour<T>::of_rgb(rgb);
    hsv[0] = colour.hue;
    hsv[1] = colour.saturation();
    hsv[2] = colour.value;
  });
}

template <typename T>
Status hsv_to_rgb(Context& c) {
  return for_each_pixel<T>(
      c, [](const T* hsv, T* rgb) { Colour<T>{hsv[0], hsv[2], hsv[1] * hsv[2]}.to_rgb(rgb); });
}

Status adjust_hue(Context& c) {
  const float turns = *c.input(1).as<float>();
  return for_each_pixel<float>(c, [turns](const float* in, float* out) {
    auto colour = Colour<float>::of_rgb(in);
    colour.hue += turns;
    colour.hue -= std::floor(colour.hue);
    colour.to_rgb(out);
  });
}

Status adjust_saturation(Context& c) {
  const float factor = *c.input(1).as<float>();
  return for_each_pixel<float>(c, [factor](const float* in, float* out) {
    auto colour = Colour<float>::of_rgb(in);
    colour.chroma = std::clamp(colour.saturation() * factor, 0.0F, 1.0F) * colour.value;
    colour.to_rgb(out);
  });
}

void scale_about(const float* in, const float* means, float factor, Dim count, float* out) {
  for (Dim i = 0; i < count; ++i) out[i] = (in[i] - means[i]) * factor + means[i];
}

// Scales each channel of each image about its mean. Several pixels make one run, which fills
// vectors however few the channels are.
Status adjust_contrast(Context& c) {
  constexpr Dim kMinRun = 96;
  const Shape& shape = c.input(0).shape;
  const float factor = *c.input(1).as<float>();
  const Dim channels = shape.back();
  const Dim pixels = shape.count(shape.rank - 3, shape.rank - 1);
  const Dim size = pixels * channels;
  const Dim run = round_up(kMinRun, channels);
  double* all_sums = nullptr;
  float* all_means = nullptr;
  FORGE_TRY(c.temporary(dim_product(run, c.threads()), all_sums));
  FORGE_TRY(c.temporary(dim_product(run, c.threads()), all_means));
  c.parallel_for(shape.count() / size, 4 * size, [&](Dim begin, Dim end, int worker) {
    double* sums = all_sums + worker * run;
    float* means = all_means + worker * run;
    for (Dim image = begin; image < end; ++image) {
      const float* in = c.input(0).as<float>() + image * size;
      float* out = c.output(0).as<float>() + image * size;
      std::fill_n(sums, run, 0.0);
      for (Dim at = 0; at < size; at += run) {
        for (Dim i = 0, count = std::min(run, size - at); i < count; ++i) sums[i] += in[at + i];
      }
      for (Dim i = run - 1; i >= channels; --i) sums[i - channels] += sums[i];
      for (Dim i = 0; i < run; ++i)
        means[i] = static_cast<float>(sums[i % channels] / static_cast<double>(pixels));
      for (Dim at = 0; at < size; at += run) {
        scale_about(in + at, means, factor, std::min(run, size - at), out + at);
      }
    }
  });
  return Status::ok;
}

}  // namespace

// The adjustments take their amount as input 1.
Status pixels_shape(Context& c) {
  const Shape& shape = c.input(0).shape;
  if (shape.rank == 0 || !may_equal(shape.back(), 3)) {
    return c.fail("the images must have 3 channels, but have shape {}", {shape});
  }
  if (c.input_count() > 1) FORGE_TRY(require_single(c, c.input(1), "the amount"));
  return same_shape(c);
}

Status contrast_shape(Context& c) {
  FORGE_TRY(require_min_rank(c, c.input(0), 3, "the images"));
  FORGE_TRY(require_single(c, c.input(1), "contrast_factor"));
  return same_shape(c);
}

FORGE_KERNEL(RGBToHSV, (f32, f64), rgb_to_hsv<T>)
FORGE_KERNEL(HSVToRGB, (f32, f64), hsv_to_rgb<T>)
FORGE_KERNEL(AdjustHue, (f32), adjust_hue)
FORGE_KERNEL(AdjustSaturation, (f32), adjust_saturation)
FORGE_KERNEL(AdjustContrast, (f32), adjust_contrast)

}  // namespace forge::rt
