#include "runtime/microkernels/numeric/softmaxes.h"

#include "runtime/microkernels/numeric/exponentials.h"

// A NaN may be passed over in the search for a row's largest element, as it then spoils the sum.
namespace forge::rt::FORGE_ISA {
namespace {

// Shorter rows would leave vectors mostly empty, or wait for each other's sums.
template <typename T>
constexpr Dim kMinLongRow = 2 * Vector<T>::kLanes + 4;

// Each lane has a row of its own.
template <bool Logarithm, typename T>
void softmax_across_rows(const T* in, T* out, Dim rows, Dim length) {
  using V = Vector<T>;
  T columns[kMinLongRow<T>][V::kLanes] = {};
  for (; rows > 0; rows -= V::kLanes, in += V::kLanes * length, out += V::kLanes * length) {
    const Dim some = smaller(rows, V::kLanes);
    for (Dim row = 0; row < some; ++row) {
      for (Dim i = 0; i < length; ++i) columns[i][row] = in[row * length + i];
    }
    V largest = V::load(columns[0]);
    for (Dim i = 1; i < length; ++i) largest = at_least(largest, V::load(columns[i]));
    V sum = 0;
    for (Dim i = 0; i < length; ++i) {
      const V shifted = V::load(columns[i]) - largest;
      const V power = vector_exp(shifted);
      sum = sum + power;
      (Logarithm ? shifted : power).store(columns[i]);
    }
    const V norm = Logarithm ? vector_log(sum) : 1 / sum;
    for (Dim i = 0; i < length; ++i) {
      (Logarithm ? V::load(columns[i]) - norm : V::load(columns[i]) * norm).store(columns[i]);
    }
    for (Dim row = 0; row < some; ++row) {
      for (Dim i = 0; i < length; ++i) out[row * length + i] = columns[i][row];
    }
  }
}

// Of at least a vector's worth.
template <typename T>
FORGE_INLINE T largest_in(const T* row, Dim length) {
  using V = Vector<T>;
  V even = V::load(row + length - V::kLanes);
  V odd = V::load(row + length / V::kLanes * V::kLanes - V::kLanes);
  for (Dim i = 0; i + 2 * V::kLanes <= length; i += 2 * V::kLanes) {
    even = at_least(even, V::load(row + i));
    odd = at_least(odd, V::load(row + i + V::kLanes));
  }
  return Eigen::internal::predux_max(at_least(even, odd).raw);
}

template <bool Logarithm, typename T>
void softmax_along_row(const T* in, T* out, Dim length) {
  using V = Vector<T>;
  constexpr Dim kSummedAtOnce = 64 * V::kLanes;
  const V largest = largest_in(in, length);
  const V lane_numbers = V::of(Eigen::internal::plset<typename V::Raw>(0));
  double total = 0;
  for (Dim first = 0; first < length; first += kSummedAtOnce) {
    V sum = 0;
    for (Dim i = first; i < smaller(first + kSummedAtOnce, length); i += V::kLanes) {
      V power = vector_exp(V::load(in + i, length - i) - largest);
      if (length - i < V::kLanes) power = where(lane_numbers < length - i, power, 0);
      sum = sum + power;
      if (!Logarithm) power.store(out + i, length - i);
    }
    total += total_of(sum);
  }
  if constexpr (Logarithm) {
    map_vectors(in, out, length,
                [=, norm = vector_log(V(total))](V x) { return x - largest - norm; });
  } else {
    map_vectors(out, out, length, [norm = V(1 / total)](V power) { return power * norm; });
  }
}

template <bool Logarithm, typename T>
FORGE_INLINE void softmax_of_rows(const T* in, T* out, Dim rows, Dim length) {
  if (length < kMinLongRow<T>) return softmax_across_rows<Logarithm>(in, out, rows, length);
  for (Dim row = 0; row < rows; ++row) {
    softmax_along_row<Logarithm>(in + row * length, out + row * length, length);
  }
}

}  // namespace

void softmax_double_rows(const double* in, double* out, Dim rows, Dim length) {
  softmax_of_rows<false>(in, out, rows, length);
}

void log_softmax_float_rows(const float* in, float* out, Dim rows, Dim length) {
  softmax_of_rows<true>(in, out, rows, length);
}

void log_softmax_double_rows(const double* in, double* out, Dim rows, Dim length) {
  softmax_of_rows<true>(in, out, rows, length);
}

}  // namespace forge::rt::FORGE_ISA
