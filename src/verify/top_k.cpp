#include "verify/top_k.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>

#include "support/error.h"

namespace forge::verify {
namespace {

using Scores = std::vector<double>;

Scores row_of(const Array& array, Dim row, Dim classes) {
  Scores scores(classes);
  for (Dim i = 0; i < classes; ++i) scores[i] = array.number(row * classes + i);
  return scores;
}

// A tie goes to the class that is least expected, so that an output of zeros agrees with nothing.
std::vector<size_t> best_classes(const Scores& scores, const Scores& expected, int k) {
  std::vector<size_t> classes(scores.size());
  std::iota(classes.begin(), classes.end(), 0);
  std::ranges::partial_sort(classes, classes.begin() + k, {},
                            [&](size_t i) { return std::tuple(-scores[i], expected[i], i); });
  classes.resize(k);
  return classes;
}

// Empty if they agree.
std::string disagreement(const Scores& actual, const Scores& expected, int k) {
  const auto is_nan = [](double score) { return std::isnan(score); };
  if (std::ranges::any_of(actual, is_nan)) return "has a NaN";
  if (std::ranges::any_of(expected, is_nan)) return "has a NaN among its expected scores";
  const std::vector<size_t> got = best_classes(actual, expected, k);
  const std::vector<size_t> wanted = best_classes(expected, expected, k);

  Scores earned;
  for (const size_t i : got) earned.push_back(expected[i]);
  std::ranges::sort(earned, std::greater());
  for (int rank = 0; rank < k; ++rank) {
    const double due = expected[wanted[rank]];
    // Measured against this score alone: a masked class may have a huge negative one.
    const double rounding = std::isfinite(due) ? Tolerance().limit * std::abs(due) : 0;
    if (earned[rank] >= due - rounding) continue;
    return fmt::format("has [{}], not [{}]", fmt::join(got, ", "), fmt::join(wanted, ", "));
  }
  return "";
}

}  // namespace

Comparison compare_top_k(const Array& actual, const Array& expected, int k, double min_agreement,
                         const std::string& name) {
  const Shape& shape = expected.shape();
  const bool is_real = expected.dtype() != DType::string && expected.dtype() != DType::c64;
  const Dim classes = shape.rank > 0 && is_real ? shape[shape.rank - 1] : 0;
  if (classes <= k) {
    throw Error(Fault::usage,
                fmt::format("the top {} of output '{}', {} {}, would prove nothing", k, name,
                            rt::dtype_name(expected.dtype()), to_string(shape)),
                "its last axis must hold more scores than that; top_k can name one output alone");
  }
  if (const auto differs = compare_layout(actual, expected)) return *differs;

  const Dim rows = expected.count() / classes;
  Dim agreeing = 0;
  std::string first;
  for (Dim row = 0; row < rows; ++row) {
    const std::string how =
        disagreement(row_of(actual, row, classes), row_of(expected, row, classes), k);
    if (how.empty()) {
      ++agreeing;
    } else if (first.empty()) {
      first = fmt::format("; row {} {}", row, how);
    }
  }
  const double share = rows == 0 ? 1 : static_cast<double>(agreeing) / static_cast<double>(rows);
  const std::string limit = min_agreement < 1 ? fmt::format(", limit {:g}", min_agreement) : "";
  return {share >= min_agreement, 1 - share,
          fmt::format("the top {} agree in {} of {} rows{}{}", k, agreeing, rows, limit, first)};
}

}  // namespace forge::verify
