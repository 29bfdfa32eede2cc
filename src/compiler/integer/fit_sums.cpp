// QAdd rounds five times, and QLinearAdd divides floats. Either takes vectors twice as long as one
// rounding of integers. But int8 has only 65,536 pairs of operands, and few of their sums lie close
// to a tie. So some factors close to the real ones mostly give the same results with one rounding.
#include <algorithm>
#include <cmath>

#include "compiler/integer/integer_rules.h"
#include "compiler/integer/tabulate.h"
#include "runtime/kernels/integer/int8_ranges.h"
#include "runtime/kernels/integer/scaled_sum.h"
#include "runtime/params/affine_params.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::compiler {
namespace {

// How far each factor is moved at most, in units of its last place.
constexpr int32_t kMaxNudge = 256;

double real_value(const rt::Multiplier& multiplier) {
  return std::ldexp(multiplier.significand, std::clamp(multiplier.exponent, -64, 64) - 31);
}

// `sum` has all but the factors and the shift.
std::optional<rt::ScaledSumParams> with_factors(rt::ScaledSumParams sum, double a, double b) {
  for (int32_t shift = rt::ScaledSumParams::kMaxShift; shift >= rt::ScaledSumParams::kMinShift;
       --shift) {
    const auto fits = [&](double real) {
      return std::ldexp(std::abs(real), shift) < rt::ScaledSumParams::kFactorLimit - 2 * kMaxNudge;
    };
    if (!fits(a) || !fits(b)) continue;
    sum.a_factor = static_cast<int32_t>(std::round(std::ldexp(a, shift)));
    sum.b_factor = static_cast<int32_t>(std::round(std::ldexp(b, shift)));
    sum.shift = shift;
    return rt::is_valid(sum) ? std::optional(sum) : std::nullopt;
  }
  return std::nullopt;
}

template <typename AddParams>
rt::ScaledSumParams without_factors(const AddParams& add) {
  return {add.a.zero_point, add.b.zero_point, 0, 0, 0, add.output.zero_point,
          add.output.low,   add.output.high};
}

std::optional<rt::ScaledSumParams> with_real_factors(const Node& node) {
  if (node.op == Op::QLinearAdd) return nearest_scaled_sum(node.params.as<rt::QLinearPairParams>());
  const auto add = node.params.as<rt::QAddParams>();
  const double common = std::ldexp(real_value(add.multiplier), add.left_shift & 31);
  return with_factors(without_factors(add), real_value(add.a.multiplier) * common,
                      real_value(add.b.multiplier) * (add.subtracts != 0 ? -common : common));
}

struct Sample {
  int8_t a;
  int8_t b;
  int8_t result;
};

// The pairs whose results some nudge of the factors might get wrong.
std::vector<Sample> samples_near_ties(const rt::ScaledSumParams& real, const Array& results) {
  const int64_t unit = int64_t{1} << real.shift;
  constexpr int64_t kReach = int64_t{2} * kByteValues * kMaxNudge;
  std::vector<Sample> samples;
  for (Dim i = 0; i < kByteValues * kByteValues; ++i) {
    const Sample sample = {static_cast<int8_t>(i / kByteValues), static_cast<int8_t>(i),
                           results.elements<int8_t>()[i]};
    const int64_t sum = int64_t{sample.a - real.a_zero_point} * real.a_factor +
                        int64_t{sample.b - real.b_zero_point} * real.b_factor;
    const bool is_near = std::abs((sum & (unit - 1)) - unit / 2) <= kReach;
    if (is_near || rt::scaled_sum(sample.a, sample.b, real) != sample.result) {
      samples.push_back(sample);
    }
  }
  return samples;
}

// Tries the nudges in rings around the real factors.
std::optional<rt::ScaledSumParams> fit(const rt::ScaledSumParams& real,
                                       std::vector<Sample> samples) {
  rt::ScaledSumParams tried = real;
  const auto fits = [&](int32_t a_nudge, int32_t b_nudge) {
    tried.a_factor = real.a_factor + a_nudge;
    tried.b_factor = real.b_factor + b_nudge;
    const auto wrong = std::ranges::find_if(samples, [&](const Sample& sample) {
      return rt::scaled_sum(sample.a, sample.b, tried) != sample.result;
    });
    if (wrong == samples.end()) return true;
    // It will most likely refute the next try too.
    std::rotate(samples.begin(), wrong, wrong + 1);
    return false;
  };
  for (int32_t ring = 0; ring <= kMaxNudge; ++ring) {
    for (int32_t i = -ring; i <= ring; ++i) {
      if (fits(i, ring) || fits(i, -ring) || fits(ring, i) || fits(-ring, i)) return tried;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<rt::ScaledSumParams> nearest_scaled_sum(const rt::QLinearPairParams& add) {
  const double scale = add.output.scale;
  return with_factors(without_factors(add), add.a.scale / scale, add.b.scale / scale);
}

void fit_scaled_sum(Rewriter& graph, const Node& node) {
  if (!is_one_of(node.op, {Op::QAdd, Op::QLinearAdd}) || node.type != DType::i8) return;
  const auto real = with_real_factors(node);
  if (!real) return;
  const Array bytes = every_byte(DType::i8);
  const std::optional<Array> results =
      evaluate_on(graph.graph(), node, {bytes.reshaped({kByteValues, 1}), bytes});
  if (!results) return;
  const auto exact = fit(*real, samples_near_ties(*real, *results));
  if (!exact) return;
  graph.replace(node, {graph.builder_at(node, node).emit(Op::ScaledSum, node.inputs, *exact)});
}

}  // namespace forge::compiler
