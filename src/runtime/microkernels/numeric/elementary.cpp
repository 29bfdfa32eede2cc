#include "runtime/microkernels/numeric/elementary.h"

#include "runtime/microkernels/numeric/angles.h"

namespace forge::rt::FORGE_ISA {
namespace {

template <typename T>
FORGE_INLINE Vector<T> vector_asin(Vector<T> x) {
  const Vector<T> folded = folded_asin(x);
  return where(magnitude(x) > 0.5, madd(folded, -2, kPi / 2), folded) ^ sign_of(x);
}

template <typename T>
FORGE_INLINE Vector<T> vector_acos(Vector<T> x) {
  const Vector<T> folded = folded_asin(x) ^ sign_of(x);
  const Vector<T> near_axis = madd(folded, 2, where(x < 0, Vector<T>(kPi), 0));
  return where(magnitude(x) > 0.5, near_axis, kPi / 2 - folded);
}

template <typename T>
FORGE_INLINE Vector<T> vector_atan(Vector<T> x) {
  return vector_atan2<T>(x, 1);
}

// exp(|x|) / 2, which is finite a little further than exp(|x|) is.
template <typename T>
FORGE_INLINE Vector<T> half_exp(Vector<T> x) {
  const auto parts = ExpParts<T>::of(at_most(magnitude(x), Real<T>::kMaxExponent));
  return parts.scale(madd(parts.rest, 0.5, 0.5));
}

template <typename T>
FORGE_INLINE Vector<T> vector_sinh(Vector<T> x) {
  const Vector<T> size = magnitude(x);
  const Vector<T> half = half_exp(x);
  const Vector<T> series = madd(size * x * x, value_at(x * x, polynomials::kSinh), size);
  return where(size < 1, series, half - 0.25 / half) ^ sign_of(x);
}

template <typename T>
FORGE_INLINE Vector<T> vector_cosh(Vector<T> x) {
  const Vector<T> half = half_exp(x);
  return half + 0.25 / half;
}

template <typename T>
FORGE_INLINE Vector<T> vector_tanh(Vector<T> x) {
  const Vector<T> grown = vector_expm1(at_most(magnitude(x), 20) * 2);
  return (grown / (grown + 2)) ^ sign_of(x);
}

// log1p(excess), or log(2 x) where x is so large that the excess may have overflowed.
template <typename T>
FORGE_INLINE Vector<T> hyperbolic_area(Vector<T> x, Vector<T> excess) {
  const MaskOf<T> is_large = x > 1 / Real<T>::kEpsilon;
  return vector_log1p(where(is_large, x, excess)) + where(is_large, Vector<T>(kLn2), 0);
}

template <typename T>
FORGE_INLINE Vector<T> vector_asinh(Vector<T> x) {
  const Vector<T> size = magnitude(x);
  return hyperbolic_area(size, size + x * x / (square_root(madd(x, x, 1)) + 1)) ^ sign_of(x);
}

template <typename T>
FORGE_INLINE Vector<T> vector_acosh(Vector<T> x) {
  const Vector<T> t = where(x < 1, Vector<T>(Real<T>::kNan), x - 1);
  return hyperbolic_area(x, t + square_root(madd(t, t, t + t)));
}

template <typename T>
FORGE_INLINE Vector<T> vector_atanh(Vector<T> x) {
  const Vector<T> size = magnitude(x);
  return (vector_log1p((size + size) / (1 - size)) * 0.5) ^ sign_of(x);
}

template <typename T>
FORGE_INLINE Vector<T> vector_sigmoid(Vector<T> x) {
  return 1 / (vector_exp(-x) + 1);
}

template <typename T>
FORGE_INLINE Vector<T> vector_softplus(Vector<T> x) {
  return at_least(x, 0) + vector_log1p(vector_exp(-magnitude(x)));
}

// For a magnitude up to 1.
template <typename T>
FORGE_INLINE Vector<T> central_erf(Vector<T> x) {
  return madd(x, value_at(x * x, polynomials::kErf), x);
}

// erfc(|x|), from a half on. Rounding the square would cost as many digits as the square has.
template <typename T>
FORGE_INLINE Vector<T> normal_tail(Vector<T> x) {
  constexpr int kHalfTheBits = Real<T>::kFractionBits / 2 + 1;
  const Vector<T> size = at_most(magnitude(x), by_type<T>(10.1, 27.3));
  const Vector<T> high = shift_bits<kHalfTheBits>(shift_bits<-kHalfTheBits>(size));
  const auto parts = ExpParts<T>::of(-high * high, (high - size) * (high + size));
  const Vector<T> factor = scaled_erfc(size);
  return parts.scale(madd(factor, parts.rest, factor));
}

template <typename T>
FORGE_INLINE Vector<T> vector_erf(Vector<T> x) {
  return where(magnitude(x) < 1, central_erf(x), (1 - normal_tail(x)) ^ sign_of(x));
}

template <typename T>
FORGE_INLINE Vector<T> vector_erfc(Vector<T> x) {
  const Vector<T> tail = normal_tail(x);
  return where(magnitude(x) < 0.5, 1 - central_erf(x), where(x < 0, 2 - tail, tail));
}

// For operands that were floats, whose precision is then left whole by exp(y log(x)).
FORGE_INLINE Vector<double> widened_pow(Vector<double> x, Vector<double> y) {
  using V = Vector<double>;
  using R = Real<double>;
  const V size = vector_exp(y * vector_log(magnitude(x)));
  const V bounded = at_most(magnitude(y), 0x1p30);  // larger floats are all even
  const V shifted = bounded + R::kRounder;
  const V if_whole = where(x == -1, V(1), size) ^ (bit_as_sign<0>(shifted) & x);
  const V if_fraction = where((x < 0) & (x > -R::kInfinity), V(R::kNan), size);
  const V result = where(shifted - R::kRounder == bounded, if_whole, if_fraction);
  return where((y == 0) | (x == 1), V(1), result);
}

template <typename T>
struct OperandRow {
  const T* data;
  Dim step;

  OperandRow(const BroadcastRows::Operand& operand, Dim row)
      : data(static_cast<const T*>(operand.data) + row * operand.row_step), step(operand.step) {}

  FORGE_INLINE Vector<T> load(Dim at, Dim count) const {
    return step == 0 ? Vector<T>(*data) : Vector<T>::load(data + at, count);
  }
  FORGE_INLINE void widen(Dim at, Dim count, double* out) const {
    if (step == 0) {
      for (Dim i = 0; i < count; ++i) out[i] = *data;
    } else {
      for (Dim i = 0; i < count; ++i) out[i] = data[at + i];
    }
  }
};

template <typename T>
FORGE_INLINE void atan2_rows(const BroadcastRows& piece) {
  const Dim length = piece.length;
  for (Dim row = 0; row < piece.rows; ++row) {
    const OperandRow<T> y(piece.in[0], row);
    const OperandRow<T> x(piece.in[1], row);
    T* out = static_cast<T*>(piece.out) + row * length;
    for (Dim i = 0; i < length; i += Vector<T>::kLanes) {
      vector_atan2(y.load(i, length - i), x.load(i, length - i)).store(out + i, length - i);
    }
  }
}

void pow_row(OperandRow<float> x, OperandRow<float> y, float* out, Dim length) {
  using V = Vector<double>;
  if constexpr (V::kLanes < 4) {  // the maths library's tables are then as fast
    for (Dim i = 0; i < length; ++i) out[i] = ::powf(x.data[i * x.step], y.data[i * y.step]);
    return;
  }
  constexpr Dim kBlock = 128;
  double bases[kBlock];
  double exponents[kBlock];
  for (Dim first = 0; first < length; first += kBlock) {
    const Dim count = smaller(kBlock, length - first);
    x.widen(first, count, bases);
    y.widen(first, count, exponents);
    for (Dim i = 0; i < count; i += V::kLanes) {
      widened_pow(V::load(bases + i, count - i), V::load(exponents + i, count - i))
          .store(bases + i);
    }
    for (Dim i = 0; i < count; ++i) out[first + i] = static_cast<float>(bases[i]);
  }
}

}  // namespace

FORGE_DEFINE_REAL_MAPS(expm1, vector_expm1)
FORGE_DEFINE_REAL_MAPS(log, vector_log)
FORGE_DEFINE_REAL_MAPS(log1p, vector_log1p)
FORGE_DEFINE_RARE_MAPS(sin, is_huge_angle, usual_sin, vector_sin)
FORGE_DEFINE_RARE_MAPS(cos, is_huge_angle, usual_cos, vector_cos)
FORGE_DEFINE_RARE_MAPS(tan, is_huge_angle, usual_tan, vector_tan)
FORGE_DEFINE_REAL_MAPS(asin, vector_asin)
FORGE_DEFINE_REAL_MAPS(acos, vector_acos)
FORGE_DEFINE_REAL_MAPS(atan, vector_atan)
FORGE_DEFINE_REAL_MAPS(sinh, vector_sinh)
FORGE_DEFINE_REAL_MAPS(cosh, vector_cosh)
FORGE_DEFINE_REAL_MAPS(asinh, vector_asinh)
FORGE_DEFINE_REAL_MAPS(acosh, vector_acosh)
FORGE_DEFINE_REAL_MAPS(atanh, vector_atanh)
FORGE_DEFINE_REAL_MAPS(erfc, vector_erfc)
FORGE_DEFINE_DOUBLES_MAP(exp, vector_exp)
FORGE_DEFINE_DOUBLES_MAP(sigmoid, vector_sigmoid)
FORGE_DEFINE_DOUBLES_MAP(tanh, vector_tanh)
FORGE_DEFINE_DOUBLES_MAP(softplus, vector_softplus)
FORGE_DEFINE_DOUBLES_MAP(erf, vector_erf)

void elu_doubles(const double* in, double* out, Dim count, double below, double above) {
  map_vectors(in, out, count,
              [=](Vector<double> x) { return where(x < 0, vector_expm1(x) * below, x * above); });
}

void leaky_relu_doubles(const double* in, double* out, Dim count, double alpha) {
  map_vectors(in, out, count, [=](Vector<double> x) { return where(x > 0, x, x * alpha); });
}

void atan2_float_rows(const BroadcastRows& piece) {
  atan2_rows<float>(piece);
}

void atan2_double_rows(const BroadcastRows& piece) {
  atan2_rows<double>(piece);
}

void pow_float_rows(const BroadcastRows& piece) {
  for (Dim row = 0; row < piece.rows; ++row) {
    pow_row({piece.in[0], row}, {piece.in[1], row},
            static_cast<float*>(piece.out) + row * piece.length, piece.length);
  }
}

}  // namespace forge::rt::FORGE_ISA
