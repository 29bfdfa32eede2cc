#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/elementwise/reference_activations.h"
#include "runtime/microkernels/vector_math.h"
#include "runtime/params/elementwise_params.h"

namespace forge::rt {
namespace {

template <typename T>
bool uses_microkernel(const Context& c) {
  return std::is_same_v<T, f32> && !c.uses_reference();
}

// As in TensorFlow, `low` wins where the bounds cross.
template <typename T>
T clip(T x, T low, T high) {
  if constexpr (kIsComplex<T>) {
    return {clip(x.re, low.re, high.re), clip(x.im, low.im, high.im)};
  } else {
    const T capped = high < x ? high : x;
    return capped < low ? low : capped;
  }
}

template <typename T>
Status clip_all(Context& c, T low, T high) {
  if constexpr (std::is_same_v<T, f32>) {
    if (uses_microkernel<T>(c))
      return map_floats(c, kSimpleCost, microkernel::clamp_floats(c.cpu()), low, high);
  }
  return map_elements<T>(c, kSimpleCost, [=](T x) { return clip(x, low, high); });
}

template <typename T>
Status relu(Context& c) {
  return clip_all<T>(c, 0, max_value<T>());
}

template <typename T>
Status relu6(Context& c) {
  return clip_all<T>(c, 0, 6);
}

template <typename T>
Status clip_by_value(Context& c) {
  if constexpr (std::is_same_v<T, f32>) {
    const T low = *c.input(1).as<T>();
    const T high = *c.input(2).as<T>();
    const bool scalars = c.input(1).rank() == 0 && c.input(2).rank() == 0;
    if (scalars && low <= high) return clip_all(c, low, high);
  }
  return broadcast<clip<T>>(c);
}

template <typename T>
Status leaky_relu(Context& c) {
  const float alpha = c.params<LeakyReluParams>().alpha;
  if (uses_microkernel<T>(c))
    return map_floats(c, kSimpleCost, microkernel::leaky_relu_floats(c.cpu()), alpha);
  return map_elements<T>(c, kSimpleCost, [=](T x) { return x > 0 ? x : x * alpha; });
}

template <typename T>
Status scaled_elu(Context& c, T below, T above) {
  if (uses_microkernel<T>(c)) {
    return map_floats(c, 4 * kSimpleCost, microkernel::elu_floats(c.cpu()),
                      static_cast<float>(below), static_cast<float>(above));
  }
  return map_elements<T>(c, kLibmCost,
                         [=](T x) { return x < 0 ? below * std::expm1(x) : above * x; });
}

template <typename T>
Status elu(Context& c) {
  return scaled_elu<T>(c, 1, 1);
}

template <typename T>
Status selu(Context& c) {
  return scaled_elu(c, static_cast<T>(1.7580993408473768), static_cast<T>(1.0507009873554805));
}

template <typename T>
T softplus(T x) {
  return maximum<T>(x, 0) + std::log1p(std::exp(-std::fabs(x)));
}

template <typename T>
T softsign(T x) {
  return x / (std::fabs(x) + 1);
}

template <typename T>
T tanh_of(T x) {
  return std::tanh(x);
}

template <typename T>
T exp_of(T x) {
  return std::exp(x);
}

template <typename T>
T erf_of(T x) {
  return std::erf(x);
}

float mish(float x) {
  return x * std::tanh(softplus(x));
}

}  // namespace

Status clip_shape(Context& c) {
  const Shape& shape = c.input(0).shape;
  for (int i = 1; i <= 2; ++i) {
    const Shape& bound = c.input(i).shape;
    if (bound.rank != 0 && !may_equal(bound, shape)) {
      return c.fail("a bound must be a scalar or have the shape {}, not {}", {shape, bound});
    }
  }
  return same_shape(c);
}

FORGE_KERNEL(Relu, (f32, f64, i32, i64, u64), relu<T>, kInPlace)
FORGE_KERNEL(Relu6, (f32, f64, i32, i64, u64), relu6<T>, kInPlace)
FORGE_KERNEL(ClipByValue, (f32, f64, i32, i64, c64), clip_by_value<T>)
FORGE_KERNEL(LeakyRelu, (f32), leaky_relu<T>, kInPlace)
FORGE_KERNEL(Softsign, (f32, f64), unary<softsign<T>>)
FORGE_KERNEL(Elu, (f32), elu<T>, kUsesLibm | kInPlace)
FORGE_KERNEL(Selu, (f32), selu<T>, kUsesLibm | kInPlace)

FORGE_KERNEL(Sigmoid, (f32), unary_microkernel<logistic<T>, microkernel::compact_sigmoid_floats>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Tanh, (f32), unary_microkernel<tanh_of<T>, microkernel::tanh_floats>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Softplus, (f32), unary_microkernel<softplus<T>, microkernel::softplus_floats>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Exp, (f32), unary_microkernel<exp_of<T>, microkernel::exp_floats>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Erf, (f32), unary_microkernel<erf_of<T>, microkernel::erf_floats>,
             kUsesLibm | kInPlace)

// The compiler makes these from the arithmetic that spells them out.
FORGE_KERNEL(Swish, (f32), unary_microkernel<reference_swish, microkernel::swish_floats>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(HardSwish, (f32),
             unary_microkernel<reference_hard_swish, microkernel::hard_swish_floats>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Gelu, (f32), unary_microkernel<reference_gelu, microkernel::gelu_floats>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(GeluTanh, (f32), unary_microkernel<reference_gelu_tanh, microkernel::gelu_tanh_floats>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Mish, (f32), unary_microkernel<mish, microkernel::mish_floats>, kUsesLibm | kInPlace)

}  // namespace forge::rt
