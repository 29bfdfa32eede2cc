#include "runtime/kernels/elementwise.h"
#include "runtime/kernels/special_functions.h"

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

FORGE_KERNEL(Lgamma, (f32, f64), "T>T", same_shape, evaluate<special::log_gamma, T>, kInexact)
FORGE_KERNEL(Digamma, (f32, f64), "T>T", same_shape, evaluate<special::digamma, T>, kInexact)
FORGE_KERNEL(Erfinv, (f32, f64), "T>T", same_shape, evaluate<special::inverse_erf, T>, kInexact)
FORGE_KERNEL(Ndtri, (f32, f64), "T>T", same_shape, evaluate<special::normal_quantile, T>, kInexact)
FORGE_KERNEL(BesselI0, (f32, f64), "T>T", same_shape, evaluate<bessel_i<0>, T>, kInexact)
FORGE_KERNEL(BesselI1, (f32, f64), "T>T", same_shape, evaluate<bessel_i<1>, T>, kInexact)
FORGE_KERNEL(BesselI0e, (f32, f64), "T>T", same_shape, evaluate<bessel_ie<0>, T>, kInexact)
FORGE_KERNEL(BesselI1e, (f32, f64), "T>T", same_shape, evaluate<bessel_ie<1>, T>, kInexact)
FORGE_KERNEL(Polygamma, (f32, f64), "TT>T", broadcast_shape, evaluate<special::polygamma, T, T>,
             kInexact)
FORGE_KERNEL(Zeta, (f32, f64), "TT>T", broadcast_shape, evaluate<special::hurwitz_zeta, T, T>,
             kInexact)
FORGE_KERNEL(Igamma, (f32, f64), "TT>T", broadcast_shape, evaluate<special::lower_gamma, T, T>,
             kInexact)
FORGE_KERNEL(Igammac, (f32, f64), "TT>T", broadcast_shape, evaluate<special::upper_gamma, T, T>,
             kInexact)
FORGE_KERNEL(Betainc, (f32, f64), "TTT>T", broadcast_shape,
             evaluate<special::incomplete_beta, T, T, T>, kInexact)

}  // namespace forge::rt
