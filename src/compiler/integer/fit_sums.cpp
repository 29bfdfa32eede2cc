// LiteRT's quantized addition rounds five times, which takes vectors twice as long as rounding
// once. But int8 has only 65,536 pairs of operands, and few of their sums lie close to a tie. So
// some factors close to the real ones nearly always give the same results with one rounding.
#include <algorithm>
#include <cmath>

#include "compiler/integer/integer_rules.h"
#include "compiler/integer/tabulate.h"
#include "runtime/kernels/integer/int8_ranges.h"
#include "runtime/kernels/integer/scaled_sum.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::compiler {
namespace {

// How far each factor is moved at most, in units of its last place.
constexpr int32_t kMaxNudge = 256;

double real_value(const rt::Multiplier& multiplier) {
  return std::ldexp(multiplier.significand, std::clamp(multiplier.exponent, -64, 64) - 31);
}

std::optional<rt::ScaledSumParams> with_real_factors(const rt::QAddParams& add) {
  const double common = std::ldexp(real_value(add.multiplier), add.left_shift & 31);
  const double a = real_value(add.a.multiplier) * common;
  const double b = real_value(add.b.multiplier) * (add.subtracts != 0 ? -common : common);
  for (int32_t shift = rt::ScaledSumParams::kMaxShift; shift >= rt::ScaledSumParams::kMinShift;
       --shift) {
    const double largest = std::ldexp(std::max(std::abs(a), std::abs(b)), shift);
    if (largest >= rt::ScaledSumParams::kFactorLimit - 2 * kMaxNudge) continue;
    const auto factor = [&](double real) {
      return static_cast<int32_t>(std::round(std::ldexp(real, shift)));
    };
    const rt::ScaledSumParams sum = {
        add.a.zero_point,      add.b.zero_point, factor(a),      factor(b), shift,
        add.output.zero_point, add.output.low,   add.output.high};
    return rt::is_valid(sum) ? std::optional(sum) : std::nullopt;
  }
  return std::nullopt;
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

void fit_scaled_sum(Rewriter& graph, const Node& node) {
  if (node.op != Op::QAdd || node.type != DType::i8) return;
  const auto real = with_real_factors(node.params.as<rt::QAddParams>());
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
