#include "runtime/microkernels/numeric/special.h"
#include "runtime/kernels/elementwise/special_functions.h"
#include "runtime/kernels/elementwise/vectorised.h"

namespace forge::rt {
namespace {

template <auto Function, typename T>
T in_double(T x) {
  return Function(x);
}

template <auto Function, typename... Types>
struct Series {
  using Result = std::common_type_t<Types...>;

  static Result sum(Types... operands) {
    return Function(operands..., std::is_same_v<Result, f32> ? 1e-9 : 1e-16);
  }
};

// The kernel of a function of several doubles, for operands of the given types.
template <auto Function, typename... Types>
Status evaluate(Context& c) {
  return broadcast<Series<Function, Types...>::sum, 4 * kLibmCost>(c);
}

// That of a function of one, which has microkernels.
template <typename T, auto Function, auto PickFloats, auto PickDoubles>
Status evaluate_unary(Context& c) {
  return vectorised<T, in_double<Function, T>, PickFloats, PickDoubles>(c);
}

template <int Order>
double bessel_ie(double x) {
  return special::scaled_bessel_i(Order, x);
}

template <int Order>
double bessel_i(double x) {
  const double root = std::exp(std::fabs(x) / 2);  // the whole would overflow before the result
  return special::scaled_bessel_i(Order, x) * root * root;
}

}  // namespace

FORGE_KERNEL(
    Lgamma, (f32, f64),
    evaluate_unary<T, special::log_gamma, microkernel::lgamma_floats, microkernel::lgamma_doubles>,
    kUsesLibm | kInPlace)
FORGE_KERNEL(
    Digamma, (f32, f64),
    evaluate_unary<T, special::digamma, microkernel::digamma_floats, microkernel::digamma_doubles>,
    kUsesLibm | kInPlace)
FORGE_KERNEL(Erfinv, (f32, f64),
             evaluate_unary<T, special::inverse_erf, microkernel::erfinv_floats,
                            microkernel::erfinv_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Ndtri, (f32, f64),
             evaluate_unary<T, special::normal_quantile, microkernel::ndtri_floats,
                            microkernel::ndtri_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(
    BesselI0, (f32, f64),
    evaluate_unary<T, bessel_i<0>, microkernel::bessel_i0_floats, microkernel::bessel_i0_doubles>,
    kUsesLibm | kInPlace)
FORGE_KERNEL(
    BesselI1, (f32, f64),
    evaluate_unary<T, bessel_i<1>, microkernel::bessel_i1_floats, microkernel::bessel_i1_doubles>,
    kUsesLibm | kInPlace)
FORGE_KERNEL(BesselI0e, (f32, f64),
             evaluate_unary<T, bessel_ie<0>, microkernel::bessel_i0e_floats,
                            microkernel::bessel_i0e_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(BesselI1e, (f32, f64),
             evaluate_unary<T, bessel_ie<1>, microkernel::bessel_i1e_floats,
                            microkernel::bessel_i1e_doubles>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(Polygamma, (f32, f64), evaluate<special::polygamma, T, T>, kUsesLibm)
FORGE_KERNEL(Zeta, (f32, f64), evaluate<special::hurwitz_zeta, T, T>, kUsesLibm)
FORGE_KERNEL(Igamma, (f32, f64), evaluate<special::lower_gamma, T, T>, kUsesLibm)
FORGE_KERNEL(Igammac, (f32, f64), evaluate<special::upper_gamma, T, T>, kUsesLibm)
FORGE_KERNEL(Betainc, (f32, f64), evaluate<special::incomplete_beta, T, T, T>, kUsesLibm)

}  // namespace forge::rt
