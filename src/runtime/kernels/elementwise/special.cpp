#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/elementwise/special_functions.h"

namespace forge::rt {
namespace {

template <auto Function, typename... Types>
struct InDouble {
  static std::common_type_t<Types...> call(Types... operands) { return Function(operands...); }
};

// The kernel of a function of one double, or of several, for operands of the given types.
template <auto Function, typename... Types>
Status evaluate(Context& c) {
  constexpr Dim kCost = 4 * kLibmCost;
  if constexpr (sizeof...(Types) == 1) {
    return unary<InDouble<Function, Types...>::call, kCost>(c);
  } else {
    return broadcast<InDouble<Function, Types...>::call, kCost>(c);
  }
}

template <int Order>
double bessel_ie(double x) {
  return special::scaled_bessel_i(Order, x);
}

template <int Order>
double bessel_i(double x) {
  return std::exp(std::fabs(x)) * special::scaled_bessel_i(Order, x);
}

}  // namespace

FORGE_KERNEL(Lgamma, (f32, f64), evaluate<special::log_gamma, T>, kUsesLibm)
FORGE_KERNEL(Digamma, (f32, f64), evaluate<special::digamma, T>, kUsesLibm)
FORGE_KERNEL(Erfinv, (f32, f64), evaluate<special::inverse_erf, T>, kUsesLibm)
FORGE_KERNEL(Ndtri, (f32, f64), evaluate<special::normal_quantile, T>, kUsesLibm)
FORGE_KERNEL(BesselI0, (f32, f64), evaluate<bessel_i<0>, T>, kUsesLibm)
FORGE_KERNEL(BesselI1, (f32, f64), evaluate<bessel_i<1>, T>, kUsesLibm)
FORGE_KERNEL(BesselI0e, (f32, f64), evaluate<bessel_ie<0>, T>, kUsesLibm)
FORGE_KERNEL(BesselI1e, (f32, f64), evaluate<bessel_ie<1>, T>, kUsesLibm)
FORGE_KERNEL(Polygamma, (f32, f64), evaluate<special::polygamma, T, T>, kUsesLibm)
FORGE_KERNEL(Zeta, (f32, f64), evaluate<special::hurwitz_zeta, T, T>, kUsesLibm)
FORGE_KERNEL(Igamma, (f32, f64), evaluate<special::lower_gamma, T, T>, kUsesLibm)
FORGE_KERNEL(Igammac, (f32, f64), evaluate<special::upper_gamma, T, T>, kUsesLibm)
FORGE_KERNEL(Betainc, (f32, f64), evaluate<special::incomplete_beta, T, T, T>, kUsesLibm)

}  // namespace forge::rt
