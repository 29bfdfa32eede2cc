// Softmax and its logarithm, of int8.
#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/integer/fixed_point_math.h"
#include "runtime/microkernels/integer/byte_softmax.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::rt {
namespace {

// The sum of the powers is in Q12.19.
constexpr int kPowerSumBits = 12;

struct SoftmaxRow {
  i8 largest;
  int32_t sum;
};

// A row of more than 4,095 elements may saturate.
int32_t saturate_power_sum(int64_t sum) {
  return static_cast<int32_t>(clamp_integer(sum, 1 << (31 - kPowerSumBits), INT32_MAX));
}

SoftmaxRow measure_softmax_row(const i8* in, Dim length, const int32_t* powers) {
  i8 largest = INT8_MIN;
  for (Dim i = 0; i < length; ++i) largest = maximum(largest, in[i]);
  int64_t sum = 0;
  for (Dim i = 0; i < length; ++i) {
    sum += rounding_shift_right(powers[largest - in[i]], kPowerSumBits);
  }
  return {largest, saturate_power_sum(sum)};
}

// From a power to the steps above the lowest output.
template <typename T>
Multiplier softmax_multiplier(int32_t sum) {
  Multiplier multiplier = fixed_reciprocal(sum, kPowerSumBits);
  multiplier.exponent += 8 * static_cast<int>(sizeof(T)) - 31;
  return multiplier.exponent < -31 ? Multiplier{0, -31} : multiplier;
}

template <typename T>
void reference_qsoftmax_row(const i8* in, T* out, Dim length, const int32_t* powers) {
  const SoftmaxRow row = measure_softmax_row(in, length, powers);
  const Multiplier multiplier = softmax_multiplier<T>(row.sum);
  const Requantization output{Rounding::twice, min_value<T>(), min_value<T>(), max_value<T>()};
  for (Dim i = 0; i < length; ++i) {
    const int32_t power = powers[row.largest - in[i]];
    out[i] = to_output<T>(multiply_rounding_twice(power, multiplier), output);
  }
}

// Calls work(input row, output row, length, worker).
template <typename T, typename Work>
Status for_each_softmax_row(Context& c, const Work& work) {
  const Dim length = c.input(0).shape.back();
  c.parallel_for(c.input(0).count() / length, dim_product(length + 8, 8),
                 [&](Dim begin, Dim end, int worker) {
                   for (Dim at = begin * length; at < end * length; at += length) {
                     work(c.input(0).as<i8>() + at, c.output(0).as<T>() + at, length, worker);
                   }
                 });
  return Status::ok;
}

template <typename T>
Status qsoftmax(Context& c) {
  const int32_t* table = c.input(1).as<i32>();
  if constexpr (std::is_same_v<T, i8>) {
    if (!c.uses_reference()) {
      const auto look_up = microkernel::look_up_powers(c.cpu());
      const auto scale = microkernel::scale_powers(c.cpu());
      return for_each_softmax_row<T>(c, [&](const i8* in, T* out, Dim length, int worker) {
        int32_t* powers = c.scratch<int32_t>() + worker * length;
        int64_t sum = 0;
        look_up(in, length, table, powers, sum);
        const Multiplier multiplier = softmax_multiplier<T>(saturate_power_sum(sum));
        scale(powers, length, multiplier.significand, -multiplier.exponent, out);
      });
    }
  }
  return for_each_softmax_row<T>(c, [&](const i8* in, T* out, Dim length, int) {
    reference_qsoftmax_row(in, out, length, table);
  });
}

Status qlog_softmax(Context& c) {
  const auto params = c.params<QSoftmaxParams>();
  const Requantization output{Rounding::twice, INT8_MAX, INT8_MIN, INT8_MAX};
  return for_each_softmax_row<i8>(c, [&](const i8* in, i8* out, Dim length, int) {
    const SoftmaxRow row = measure_softmax_row(in, length, c.input(1).as<i32>());
    const int32_t log_of_sum = fixed_log(row.sum);
    // At this difference or below, the result would not fit in Q5.26.
    const int32_t floor = multiply_rounding_twice(add(log_of_sum, INT32_MIN), params.inverse);
    for (Dim i = 0; i < length; ++i) {
      const int32_t difference = in[i] - row.largest;
      const int32_t result =
          subtract(multiply_rounding_twice(difference, params.multiplier), log_of_sum);
      const bool is_negligible = -difference > params.max_distance || difference <= floor;
      out[i] =
          is_negligible ? i8{INT8_MIN} : to_output<i8>(rounding_shift_right(result, 22), output);
    }
  });
}

}  // namespace

Status qsoftmax_shape(Context& c) {
  FORGE_TRY(require_min_rank(c, c.input(0), 1, "the logits"));
  FORGE_TRY(require_shape(c, c.input(1), {256}, "the table"));
  c.reserve_scratch(dim_product(c.input(0).shape.back(), c.threads() * sizeof(int32_t)));
  return same_shape(c);
}

FORGE_KERNEL(QSoftmax, (i8, i16), qsoftmax<T>)
FORGE_KERNEL(QLogSoftmax, (i8), qlog_softmax)

}  // namespace forge::rt
