// ProjectiveTransform(images, size, transforms, fill value). A transform (a, b, c, d, e, f, g, h)
// reads output pixel (x, y) at (ax + by + c, dx + ey + f) / (gx + hy + 1).
#include <cmath>

#include "runtime/kernels/common/convert.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/image/resize.h"

namespace forge::rt {
namespace {

float reflect(float place, float size) {
  const float folded = place - 2 * size * std::trunc(place / (2 * size));
  if (place < 0) return folded < -size ? folded + 2 * size : -folded - 1;
  return folded >= size ? 2 * size - folded - 1 : folded;
}

// TensorFlow counts the turns in steps of size - 1, but takes them off in steps of size.
float wrap(float place, float size) {
  const float turns = std::trunc(place / (size - 1));
  return place - size * (place < 0 ? turns - 1 : turns);
}

// Brings a coordinate into the image, unless the mode fills the outside with a constant.
float map_inside(float place, Dim pixels, FillMode mode) {
  const auto size = static_cast<float>(pixels);
  if (mode == FillMode::constant || (place >= 0 && place <= size - 1)) return place;
  if (pixels == 1) return 0;
  if (mode == FillMode::reflect) place = reflect(place, size);
  if (mode == FillMode::wrap) place = wrap(place, size);
  return place < 0 ? 0 : place > size - 1 ? size - 1 : place;
}

template <typename T>
class Sampler {
 public:
  Sampler(const T* image, const Shape& shape, T fill) : image_(image), shape_(shape), fill_(fill) {}

  void nearest(float y, float x, T* out) const {
    const T* source = pixel(std::round(y), std::round(x));
    for (Dim i = 0; i < shape_[3]; ++i) out[i] = source != nullptr ? source[i] : fill_;
  }

  void bilinear(float y, float x, T* out) const {
    const float top = std::floor(y);
    const float left = std::floor(x);
    const T* corners[4] = {pixel(top, left), pixel(top, left + 1), pixel(top + 1, left),
                           pixel(top + 1, left + 1)};
    for (Dim i = 0; i < shape_[3]; ++i) {
      const auto at = [&](int corner) {
        return static_cast<float>(corners[corner] != nullptr ? corners[corner][i] : fill_);
      };
      const float upper = (left + 1 - x) * at(0) + (x - left) * at(1);
      const float lower = (left + 1 - x) * at(2) + (x - left) * at(3);
      out[i] = convert<T>((top + 1 - y) * upper + (y - top) * lower);
    }
  }

 private:
  // Null outside the image.
  const T* pixel(float y, float x) const {
    const auto within = [](float place, Dim size) {
      return place >= 0 && place < static_cast<float>(size);
    };
    if (!within(y, shape_[1]) || !within(x, shape_[2])) return nullptr;
    return image_ + (static_cast<Dim>(y) * shape_[2] + static_cast<Dim>(x)) * shape_[3];
  }

  const T* image_;
  const Shape& shape_;
  T fill_;
};

template <typename T>
void transform_row(Context& c, Dim row) {
  const auto params = c.params<ProjectiveParams>();
  const Shape& in = c.input(0).shape;
  const Shape& out = c.output(0).shape;
  const Dim image = row / out[1];
  const float* m = c.input(2).as<float>() + (c.input(2).shape[0] == 1 ? 0 : image * 8);
  const T fill = *c.input(3).as<T>();
  const Sampler<T> sampler(c.input(0).as<T>() + image * in.count(1, 4), in, fill);
  const auto y = static_cast<float>(row % out[1]);
  T* target = c.output(0).as<T>() + row * out[2] * out[3];
  for (Dim column = 0; column < out[2]; ++column, target += out[3]) {
    const auto x = static_cast<float>(column);
    const float depth = m[6] * x + m[7] * y + 1;
    if (depth == 0) {
      for (Dim i = 0; i < out[3]; ++i) target[i] = fill;
      continue;
    }
    const float from_x = map_inside((m[0] * x + m[1] * y + m[2]) / depth, in[2], params.fill_mode);
    const float from_y = map_inside((m[3] * x + m[4] * y + m[5]) / depth, in[1], params.fill_mode);
    if (params.nearest != 0) {
      sampler.nearest(from_y, from_x, target);
    } else {
      sampler.bilinear(from_y, from_x, target);
    }
  }
}

template <typename T>
Status transform(Context& c) {
  const Shape& out = c.output(0).shape;
  c.parallel_for(out.count(0, 2), 16 * out.count(2, 4), [&](Dim begin, Dim end, int) {
    for (Dim row = begin; row < end; ++row) transform_row<T>(c, row);
  });
  return Status::ok;
}

}  // namespace

Status projective_shape(Context& c) {
  FORGE_TRY(resize_shape(c));
  FORGE_TRY(require_single(c, c.input(3), "fill_value"));
  if (may_equal(c.input(2).shape, Shape{1, 8})) return Status::ok;
  return require_shape(c, c.input(2), {c.input(0).shape[0], 8}, "the transforms");
}

FORGE_KERNEL(ProjectiveTransform, (f32, f64, i32, i64), transform<T>)

}  // namespace forge::rt
