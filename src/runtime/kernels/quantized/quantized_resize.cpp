// Bilinear resizing of quantized values, in the fixed-point steps that TensorFlow takes.

#include "runtime/kernels/common/number.h"
#include "runtime/kernels/image/resize.h"

namespace forge::rt {
namespace {

template <typename T>
struct Between {
  using Sum = std::conditional_t<sizeof(T) == 1, i32, i64>;
  static constexpr Sum kOne = Sum{1} << (sizeof(T) == 1 ? 7 : 30);

  Between(const ResizeAxis& axis, Dim pixel) {
    const float source = axis.source(pixel);
    before = axis.clamp(static_cast<Dim>(std::floor(source)));
    after = axis.clamp(static_cast<Dim>(std::ceil(source)));
    weight = static_cast<Sum>((source - std::floor(source)) * kOne);
  }

  // TensorFlow reads a quantized value by way of float32, which changes no byte.
  static Sum read(T level) {
    return sizeof(T) == 1 ? level : static_cast<Sum>(static_cast<float>(level));
  }

  // Scaled by kOne.
  Sum mix(const T* row, Dim channels) const {
    const Sum first = read(row[before * channels]);
    return first * kOne + (read(row[after * channels]) - first) * weight;
  }

  Dim before;
  Dim after;
  Sum weight;
};

template <typename T>
Status quantized_resize(Context& c) {
  constexpr auto kOne = Between<T>::kOne;
  const ResizeAxis rows(c, 1);
  const ResizeAxis columns(c, 2);
  const Dim channels = c.input(0).shape[3];
  const Dim row_size = columns.input_size() * channels;
  T* out = c.output(0).as<T>();
  if (c.input(0).shape == c.output(0).shape) {
    std::memmove(out, c.input(0).data, c.input(0).count() * sizeof(T));
    return Status::ok;
  }
  for (Dim row = 0; row < c.output(0).shape.count(0, 2); ++row) {
    const T* image = c.input(0).as<T>() + row / rows.output_size() * rows.input_size() * row_size;
    const Between<T> y(rows, row % rows.output_size());
    for (Dim column = 0; column < columns.output_size(); ++column) {
      const Between<T> x(columns, column);
      for (Dim i = 0; i < channels; ++i) {
        const auto upper = x.mix(image + y.before * row_size + i, channels);
        const auto lower = x.mix(image + y.after * row_size + i, channels);
        *out++ = static_cast<T>((upper + (lower - upper) / kOne * y.weight + kOne / 2) / kOne);
      }
    }
  }
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(ResizeLevels, (u8, i32), quantized_resize<T>)

}  // namespace forge::rt
