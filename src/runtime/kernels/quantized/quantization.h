#pragma once

#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/microkernels/numeric/quantizing.h"

// A quantized tensor holds integers that divide a range of floats evenly. Results must match
// exactly, so each step here rounds where and as TensorFlow's does. TensorFlow has two sets of
// formulas: one in double for lone values, and one in float for whole tensors.
namespace forge::rt {

struct FloatRange {
  float min;
  float max;

  float width() const { return max - min; }
};

// The range that inputs `first` and `first + 1` hold.
inline FloatRange input_range(const Context& c, int first, Dim channel = 0) {
  return {c.input(first).as<float>()[channel], c.input(first + 1).as<float>()[channel]};
}

inline void set_output_range(Context& c, int first, FloatRange range, Dim channel = 0) {
  c.output(first).as<float>()[channel] = range.min;
  c.output(first + 1).as<float>()[channel] = range.max;
}

// The shape rule of a kernel whose first `Tensors` operands pass their shapes to as many results,
// and whose other operands and results are bounds.
template <int Tensors>
Status ranged_shape(Context& c) {
  for (int i = Tensors; i < c.input_count(); ++i) {
    FORGE_TRY(require_single(c, c.input(i), "a bound of a range"));
  }
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i).shape = i < Tensors ? c.input(i).shape : Shape();
  }
  return Status::ok;
}

// As std::round, which on x86 is a call for each element.
inline double round_half_away(double x) {
  const double size = std::fabs(x);
  if (!(size < 0x1p31 - 1)) return std::round(x);
  return std::copysign(static_cast<int32_t>(size + 0x1.fffffffffffffp-2), x);
}

template <typename T>
struct Quantized {
  static constexpr double kMin = min_value<T>();
  static constexpr double kMax = max_value<T>();
  static constexpr double kSteps = kMax - kMin;

  // The range with one more step, so that it can be divided by a power of two.
  static double stretched(FloatRange range) { return range.width() * ((kSteps + 1) / kSteps); }

  static T saturate(double q) { return truncate_to<T>(maximum(minimum(q, kMax), kMin)); }

  // May lie outside T's own range.
  static double quantize(float x, FloatRange range) {
    if (range.min == range.max) return kMin;
    const double scale = (kSteps + 1) / stretched(range);
    return round_half_away(x * scale) - round_half_away(range.min * scale) + kMin;
  }

  static float dequantize(T q, FloatRange range) {
    if (range.min == range.max) return range.min;
    const double step = stretched(range) / (kSteps + 1);
    const auto rough_step = static_cast<float>(step);
    const float first = std::round(range.min / rough_step) * rough_step;
    return static_cast<float>(first + (q - kMin) * step);
  }
};

template <typename T>
class Quantizer {
 public:
  explicit Quantizer(FloatRange range)
      : scale_(range.min == range.max ? 0
                                      : static_cast<float>(Quantized<T>::kSteps / range.width())),
        offset_(std::round(range.min * scale_) - kMin) {}

  T operator()(float x) const {
    return truncate_to<T>(minimum(maximum(std::round(x * scale_) - offset_, kMin), kMax));
  }
  // The same, for a microkernel.
  LevelFormula formula() const {
    return {
        min_value<float>(), max_value<float>(), 0, scale_, 0, LevelRounding::half_away, offset_};
  }

 private:
  static constexpr float kMin = Quantized<T>::kMin;
  // For int32, the largest float that fits.
  static constexpr float kMax = Quantized<T>::kMax - (sizeof(T) == 4 ? 127 : 0);

  float scale_;
  float offset_;
};

// Quantizes all of input 0 to a type of one byte.
template <typename T>
Status quantize_to_bytes(Context& c, const LevelFormula& formula) {
  const auto routine = microkernel::levels_as_bytes(c.cpu());
  c.parallel_for(c.input(0).count(), 8, [&](Dim begin, Dim end, int) {
    routine(c.input(0).as<float>() + begin, c.output(0).as<u8>() + begin, end - begin, formula,
            Quantized<T>::kMin);
  });
  return Status::ok;
}

template <typename T>
class Dequantizer {
 public:
  explicit Dequantizer(FloatRange range)
      : step_(static_cast<float>(range.width() / Quantized<T>::kSteps)),
        offset_((range.min == range.max ? range.min : std::round(range.min / step_) * step_) -
                static_cast<float>(Quantized<T>::kMin) * step_) {}

  float operator()(T q) const { return offset_ + static_cast<float>(q) * step_; }
  float step() const { return step_; }
  float offset() const { return offset_; }

 private:
  float step_;
  float offset_;
};

}  // namespace forge::rt
