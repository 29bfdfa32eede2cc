#include "runtime/kernels/elementwise/special_functions.h"

#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

namespace forge::rt::special {
namespace {

constexpr double kPi = 3.14159265358979323846;
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kEpsilon = 1e-16;
constexpr int kMaxTerms = 20000;

// The asymptotic series below are exact to double precision from here on.
constexpr double kLarge = 12;
// B2, B4 and so on.
constexpr double kBernoulli[] = {1. / 6,  -1. / 30,     1. / 42, -1. / 30,
                                 5. / 66, -691. / 2730, 7. / 6,  -3617. / 510};

bool is_pole(double x) {
  return x <= 0 && x == std::floor(x);
}

// Pi times x, less a multiple of pi, with no loss for a large x.
double reduced_angle(double x) {
  return kPi * (x - std::rint(x));
}

// 1 / (b0 + a1 / (b1 + a2 / ...)), by the recurrence of its numerators and denominators, in which
// no step waits for a division. next(n, a, b) gives a term.
template <typename Next>
double continued_fraction(double b0, double epsilon, Next next) {
  double tops[2] = {0, 1};
  double bottoms[2] = {1, b0};
  for (int n = 1; n < kMaxTerms; ++n) {
    double a = 0;
    double b = 0;
    next(n, a, b);
    tops[0] = std::exchange(tops[1], b * tops[1] + a * tops[0]);
    bottoms[0] = std::exchange(bottoms[1], b * bottoms[1] + a * bottoms[0]);
    const double crossed = tops[1] * bottoms[0];
    if (!(std::fabs(crossed - tops[0] * bottoms[1]) > 4 * epsilon * std::fabs(crossed))) break;
    const double size = std::fabs(bottoms[0]) + std::fabs(bottoms[1]);
    if (size > 1e-30 && size < 1e30) continue;
    for (int i = 0; i < 2; ++i) {
      tops[i] /= size;
      bottoms[i] /= size;
    }
  }
  return tops[1] / bottoms[1];
}

// Whichever of the two tails is the smaller is summed, and the other is what remains.
double gamma_tail(double a, double x, bool upper, double epsilon) {
  if (!(a > 0 && x >= 0)) return kNan;
  if (x == 0 || std::isinf(x)) return (x == 0) == upper ? 1 : 0;
  const double scale = std::exp(a * std::log(x) - x - log_gamma(a));
  if (x > a + 1) {
    if (scale == 0) return upper ? 0 : 1;
    const double tail =
        scale * continued_fraction(x + 1 - a, epsilon, [=](int n, double& top, double& b) {
          top = n * (a - n);
          b = x + 2 * n + 1 - a;
        });
    return upper ? tail : 1 - tail;
  }
  double term = 1 / a;
  double sum = term;
  for (int n = 1; n < kMaxTerms && term > sum * epsilon; ++n) {
    term *= x / (a + n);
    sum += term;
  }
  return upper ? 1 - scale * sum : scale * sum;
}

// The x >= 0 at which erf(x) is `body` and erfc(x) is `tail`: the smaller is the more exact.
double solve_erf(double body, double tail) {
  if (!(tail > 0)) return tail == 0 ? kInfinity : kNan;
  // Winitzki's approximation, then Halley's method.
  constexpr double kShape = 0.147;
  const double logarithm = std::log(tail * (2 - tail));
  const double middle = 2 / (kPi * kShape) + logarithm / 2;
  double x =
      body < 0.1 ? body : std::sqrt(std::sqrt(middle * middle - logarithm / kShape) - middle);
  for (int iteration = 0; iteration < 4; ++iteration) {
    const double error = body < tail ? std::erf(x) - body : tail - std::erfc(x);
    const double step = error / (2 / std::sqrt(kPi) * std::exp(-x * x));
    x -= step / (1 + x * step);
  }
  return x;
}

}  // namespace

double log_gamma(double x) {
  if (std::isinf(x) || is_pole(x)) return kInfinity;
  if (x == 1 || x == 2) return 0;
  if (x < 0) {
    return std::log(kPi) - std::log(std::fabs(std::sin(reduced_angle(x)))) - log_gamma(1 - x);
  }
  double product = 1;
  while (x < kLarge) product *= x++;
  const double inverse = 1 / x;
  double series = 0;
  for (int order = 2 * std::size(kBernoulli); order > 0; order -= 2) {
    series = series * (inverse * inverse) + kBernoulli[order / 2 - 1] / (order * (order - 1));
  }
  constexpr double kLogOfRootTwoPi = 0.918938533204672741780;
  return (x - 0.5) * std::log(x) - x + kLogOfRootTwoPi - std::log(product) + series * inverse;
}

double digamma(double x) {
  if (is_pole(x)) return kNan;
  if (x < 0) return digamma(1 - x) - kPi / std::tan(reduced_angle(x));
  double sum = 0;
  while (x < kLarge) sum -= 1 / x++;
  sum += std::log(x) - 0.5 / x;
  double power = 1;
  int order = 0;
  for (const double bernoulli : kBernoulli) {
    order += 2;
    power /= x * x;
    sum -= bernoulli / order * power;
  }
  return sum;
}

double polygamma(double n, double x, double epsilon) {
  if (!is_pole(-n)) return kNan;
  if (n == 0) return digamma(x);
  const double sign = std::fmod(n, 2) == 0 ? -1 : 1;
  return sign * std::exp(log_gamma(n + 1)) * hurwitz_zeta(n + 1, x, epsilon);
}

// By the Euler-Maclaurin formula.
double hurwitz_zeta(double s, double q, double epsilon) {
  if (!(s > 1)) return s == 1 ? kInfinity : kNan;
  if (is_pole(q)) return std::fmod(s, 2) == 0 ? kInfinity : kNan;
  if ((q < 0 && s != std::floor(s)) || q < -kMaxTerms) return kNan;
  double sum = 0;
  const double large = epsilon > kEpsilon ? kLarge / 3 : kLarge;
  for (int n = 0; n < large || q < large; ++n) sum += std::pow(q++, -s);
  const double first = std::pow(q, -s);
  if (first == 0) return sum;
  sum += first * (q / (s - 1) + 0.5);
  double factor = first * s / (2 * q);
  int order = 0;
  for (const double bernoulli : kBernoulli) {
    order += 2;
    sum += bernoulli * factor;
    factor *= (s + order - 1) * (s + order) / ((order + 1) * (order + 2) * q * q);
  }
  return sum;
}

double lower_gamma(double a, double x, double epsilon) {
  return x == 0 ? 0 : gamma_tail(a, x, false, epsilon);
}

double upper_gamma(double a, double x, double epsilon) {
  return gamma_tail(a, x, true, epsilon);
}

double incomplete_beta(double a, double b, double x, double epsilon) {
  if (!(a > 0 && b > 0 && x >= 0 && x <= 1)) return kNan;
  if (x == 0 || x == 1) return x;
  const double scale = std::exp(a * std::log(x) + b * std::log1p(-x) + log_gamma(a + b) -
                                log_gamma(a) - log_gamma(b));
  const bool mirrored = x > (a + 1) / (a + b + 2);  // the fraction converges fast below this
  const double p = mirrored ? b : a;
  const double q = mirrored ? a : b;
  const double y = mirrored ? 1 - x : x;
  const double fraction = continued_fraction(1, epsilon, [=](int n, double& top, double& bottom) {
    const int m = n / 2;
    top = (n % 2 == 0 ? m * (q - m) : -(p + m) * (p + q + m)) * y / ((p + n - 1) * (p + n));
    bottom = 1;
  });
  return mirrored ? 1 - scale * fraction / p : scale * fraction / p;
}

double inverse_erf(double y) {
  return std::copysign(solve_erf(std::fabs(y), 1 - std::fabs(y)), y);
}

double normal_quantile(double p) {
  const double tail = 2 * (p < 0.5 ? p : 1 - p);
  return std::copysign(std::sqrt(2.0) * solve_erf(1 - tail, tail), p - 0.5);
}

// By the power series, or for a large argument by the asymptotic one.
double scaled_bessel_i(int order, double x) {
  const double size = std::fabs(x);
  const bool is_small = size < 25;
  double term = is_small ? std::exp(-size) * (order == 1 ? size / 2 : 1)
                         : 1 / std::sqrt(2 * kPi) / std::sqrt(size);
  double sum = term;
  for (int k = 1; std::fabs(term) > sum * kEpsilon; ++k) {
    term *= is_small ? size * size / (4 * k * (k + order))
                     : ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size);
    sum += term;
  }
  return order == 1 ? std::copysign(sum, x) : sum;
}

}  // namespace forge::rt::special
