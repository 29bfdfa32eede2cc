// Resizes in which an output pixel is a weighted sum of a span of input pixels along each axis.
// They differ only in their weights.
#include <algorithm>
#include <cmath>

#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/image/spans.h"
#include "runtime/microkernels/numeric/blending.h"

namespace forge::rt {
namespace {

// One thread's part in a resize. The pass across a row is the slower one, so it runs on whichever
// side has the fewer rows.
template <typename T>
class RowResampler {
 public:
  static Dim floats_needed(Context& c, const Spans& down) {
    const Dim input_row = c.input(0).shape.count(2, 4) + kRowSlack;
    return dim_sum(input_row,
                   enlarges(c) ? dim_product(slots(down), c.output(0).shape.count(2, 4)) : 0);
  }

  RowResampler(Context& c, const Spans& down, const Spans& across, float* memory)
      : c_(c),
        down_(down),
        across_(across),
        in_row_(c.input(0).shape.count(2, 4)),
        out_row_(c.output(0).shape.count(2, 4)),
        line_(memory),
        kept_(memory + in_row_ + kRowSlack) {
    std::fill_n(line_ + in_row_, kRowSlack, 0.0F);
    std::fill_n(kept_rows_, kMaxSlots, Dim{-1});
  }

  // Rows are counted over the whole batch.
  void make_row(Dim row) {
    const Dim height = c_.output(0).shape[1];
    const Dim top = row / height * c_.input(0).shape[1];
    const Spans::Tap* first = down_.begin(row % height);
    const Spans::Tap* last = down_.end(row % height);
    float* out = c_.output(0).template as<float>() + row * out_row_;
    if (first == last) {
      std::fill_n(out, out_row_, 0.0F);
    } else if (enlarges(c_)) {
      for (const auto* tap = first; tap != last; ++tap) {
        blend(stretched(top + tap->pixel), tap->weight, tap != first, out, out_row_);
      }
    } else {
      for (const auto* tap = first; tap != last; ++tap) {
        blend(input_row(top + tap->pixel), tap->weight, tap != first, line_, in_row_);
      }
      stretch_line(out);
    }
  }

 private:
  static constexpr Dim kMaxSlots = 16;

  static bool enlarges(Context& c) { return c.output(0).shape[1] > c.input(0).shape[1]; }
  static Dim slots(const Spans& down) { return std::min(down.table().max_taps, kMaxSlots); }

  const T* input_row(Dim row) const { return c_.input(0).template as<T>() + row * in_row_; }

  void blend(const float* row, float weight, bool adds, float* out, Dim count) const {
    microkernel::blend_float_row(c_.cpu())(row, weight, adds, out, count);
  }
  void blend(const u8* row, float weight, bool adds, float* out, Dim count) const {
    microkernel::blend_byte_row(c_.cpu())(row, weight, adds, out, count);
  }
  void stretch_line(float* out) const {
    microkernel::blend_columns(c_.cpu())(across_.table(), c_.input(0).shape[3], line_, out);
  }

  // An input row at the output's width. The last few are kept.
  const float* stretched(Dim row) {
    const Dim slot = row % slots(down_);
    if (kept_rows_[slot] != row) {
      blend(input_row(row), 1, false, line_, in_row_);
      stretch_line(kept_ + slot * out_row_);
      kept_rows_[slot] = row;
    }
    return kept_ + slot * out_row_;
  }

  Context& c_;
  const Spans& down_;
  const Spans& across_;
  Dim in_row_;
  Dim out_row_;
  float* line_;
  float* kept_;
  Dim kept_rows_[kMaxSlots];
};

template <typename T, Status (*find_spans)(Context&, int, Spans&)>
Status resample(Context& c) {
  Spans down;
  Spans across;
  FORGE_TRY(find_spans(c, 1, down));
  FORGE_TRY(find_spans(c, 2, across));
  const Dim each = RowResampler<T>::floats_needed(c, down);
  float* memory = nullptr;
  FORGE_TRY(c.temporary(dim_product(each, c.threads()), memory));
  const Shape& out = c.output(0).shape;
  const Dim cost = 4 * (c.input(0).shape.count(2, 4) + out.count(2, 4));
  c.parallel_for(out.count(0, 2), cost, [&](Dim begin, Dim end, int worker) {
    RowResampler<T> resampler(c, down, across, memory + worker * each);
    for (Dim row = begin; row < end; ++row) resampler.make_row(row);
  });
  return Status::ok;
}

Status bicubic_spans(Context& c, int image_axis, Spans& spans) {
  return find_bicubic_spans(c, ResizeAxis(c, image_axis), spans);
}

// Each input pixel counts by the share of the output pixel that it covers.
Status area_spans(Context& c, int image_axis, Spans& spans) {
  const ResizeAxis axis(c, image_axis);
  FORGE_TRY(spans.allocate(c, axis.output_size(), static_cast<Dim>(axis.scale()) + 3));
  for (Dim pixel = 0; pixel < axis.output_size(); ++pixel) {
    const float from = axis.source(pixel);
    const float to = axis.source(pixel + 1);
    if (from == to) spans.add(pixel, axis.clamp(static_cast<Dim>(from)), 1);
    for (auto source = static_cast<Dim>(from); from < to && static_cast<float>(source) < to;
         ++source) {
      const auto edge = static_cast<float>(source);
      const bool within_one = edge < from && edge + 1 > to;
      const float covered = std::min(edge + 1, to) - std::max(edge, from);
      spans.add(pixel, axis.clamp(source), within_one ? 1 : covered / axis.scale());
    }
  }
  return Status::ok;
}

float filter_radius(ResampleFilter filter) {
  switch (filter) {
    case ResampleFilter::lanczos3:
      return 3;
    case ResampleFilter::lanczos5:
      return 5;
    case ResampleFilter::gaussian:
      return 1.5F;
    case ResampleFilter::keys_cubic:
    case ResampleFilter::mitchell_cubic:
      return 2;
    default:
      return 1;
  }
}

float filter_weight(ResampleFilter filter, float x) {
  const float radius = filter_radius(filter);
  if (x > radius) return 0;
  switch (filter) {
    case ResampleFilter::gaussian:  // with a deviation of 0.5
      return x < radius ? std::exp(-2 * x * x) : 0;
    case ResampleFilter::box:
      return x < 0.5F ? 1 : x == 0.5F ? 0.5F : 0;
    case ResampleFilter::triangle:
      return 1 - x;
    case ResampleFilter::keys_cubic:
      return keys_cubic(x, -0.5F);
    case ResampleFilter::mitchell_cubic:  // B = C = 1/3
      return (x >= 1 ? ((36 - 7 * x) * x - 60) * x + 32 : (21 * x - 36) * x * x + 16) / 18;
    default: {
      const float angle = 3.14159265F * x;
      return x <= 1e-3F ? 1 : radius * std::sin(angle) * std::sin(angle / radius) / (angle * angle);
    }
  }
}

// ScaleAndTranslate(images, size, scale, translation). A pixel whose centre falls outside is zero.
Status filtered_spans(Context& c, int image_axis, Spans& spans) {
  const auto params = c.params<ScaleAndTranslateParams>();
  FORGE_TRY(require_shape(c, c.input(2), {2}, "the scale"));
  FORGE_TRY(require_shape(c, c.input(3), {2}, "the translation"));
  const float scale = c.input(2).as<float>()[image_axis - 1];
  if (!(scale > 0)) return c.fail("the scale must be positive");
  const float step = 1 / scale;
  const float shift = -step * c.input(3).as<float>()[image_axis - 1];
  const float widening = params.antialias != 0 ? std::max(step, 1.0F) : 1;
  const float reach = filter_radius(params.filter) * widening;

  const Dim input_size = c.input(0).shape[image_axis];
  const Dim output_size = c.output(0).shape[image_axis];
  const auto limit = static_cast<float>(input_size);
  const auto inside = [&](float place) {
    return std::min(static_cast<Dim>(std::min(std::max(place, 0.0F), limit)), input_size - 1);
  };
  FORGE_TRY(spans.allocate(c, output_size, inside(2 * reach + 2) + 1));
  for (Dim pixel = 0; pixel < output_size; ++pixel) {
    const float centre = (static_cast<float>(pixel) + 0.5F) * step + shift;
    if (!(centre >= 0 && centre <= limit)) continue;
    const Dim last = inside(centre + reach - 0.5F);
    for (Dim source = inside(std::ceil(centre - reach - 0.5F)); source <= last; ++source) {
      const float distance = (static_cast<float>(source) + 0.5F - centre) * (1 / widening);
      spans.add(pixel, source, filter_weight(params.filter, std::fabs(distance)));
    }
    spans.normalise(pixel);
  }
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(ResizeBicubic, (f32, u8), resample<T, bicubic_spans>)
FORGE_KERNEL(ResizeArea, (f32, u8), resample<T, area_spans>)
FORGE_KERNEL(ScaleAndTranslate, (f32, u8), resample<T, filtered_spans>, kUsesLibm)

}  // namespace forge::rt
