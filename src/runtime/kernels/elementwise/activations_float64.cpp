// The float64 forms of the activations that have microkernels. They have a file of their own,
// so that the build of a float32 model does not compile their microkernels.
#include "runtime/kernels/elementwise/vectorised.h"
#include "runtime/microkernels/numeric/elementary.h"
#include "runtime/params/elementwise_params.h"

namespace forge::rt {
namespace {

template <double (*Reference)(double), auto Pick>
Status map_doubles(Context& c) {
  return vectorised<f64, Reference, nullptr, Pick>(c);
}

double exp_of_double(double x) {
  return std::exp(x);
}

double tanh_of_double(double x) {
  return std::tanh(x);
}

double erf_of_double(double x) {
  return std::erf(x);
}

double softplus_of_double(double x) {
  return maximum(x, 0.0) + std::log1p(std::exp(-std::fabs(x)));
}

Status scaled_elu_of_doubles(Context& c, double below, double above) {
  if (c.uses_reference()) {
    return map_elements<f64>(c, kLibmCost,
                             [=](double x) { return x < 0 ? below * std::expm1(x) : above * x; });
  }
  return map_with(c, kVectorisedCost, microkernel::elu_doubles(c.cpu()), below, above);
}

Status elu_of_doubles(Context& c) {
  return scaled_elu_of_doubles(c, 1, 1);
}

Status selu_of_doubles(Context& c) {
  return scaled_elu_of_doubles(c, 1.7580993408473768, 1.0507009873554805);
}

Status leaky_relu_of_doubles(Context& c) {
  const double alpha = c.params<LeakyReluParams>().alpha;
  return map_with(c, kSimpleCost, microkernel::leaky_relu_doubles(c.cpu()), alpha);
}

constexpr uint32_t kActivationTraits = kUsesLibm | kInPlace;

}  // namespace

FORGE_KERNEL(LeakyRelu, (f64), leaky_relu_of_doubles, kInPlace)
FORGE_KERNEL(Elu, (f64), elu_of_doubles, kActivationTraits)
FORGE_KERNEL(Selu, (f64), selu_of_doubles, kActivationTraits)
FORGE_KERNEL(Sigmoid, (f64), map_doubles<logistic<f64>, microkernel::sigmoid_doubles>,
             kActivationTraits)
FORGE_KERNEL(Tanh, (f64), map_doubles<tanh_of_double, microkernel::tanh_doubles>, kActivationTraits)
FORGE_KERNEL(Softplus, (f64), map_doubles<softplus_of_double, microkernel::softplus_doubles>,
             kActivationTraits)
FORGE_KERNEL(Exp, (f64), map_doubles<exp_of_double, microkernel::exp_doubles>, kActivationTraits)
FORGE_KERNEL(Erf, (f64), map_doubles<erf_of_double, microkernel::erf_doubles>, kActivationTraits)

}  // namespace forge::rt
