#include "verify/compare.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace forge::verify {
namespace {

std::string describe_element(const Array& actual, const Array& expected, Dim at) {
  if (expected.dtype() == DType::string) {
    return fmt::format("element {} is {}, not {}", at, quote_start(actual.string_at(at)),
                       quote_start(expected.string_at(at)));
  }
  return fmt::format("element {} is {:.9g}, not {:.9g}", at, actual.number(at),
                     expected.number(at));
}

Comparison compare_exactly(const Array& actual, const Array& expected) {
  if (actual.bytes() == expected.bytes()) return {true, 0, "exact"};
  const size_t size = rt::element_size(expected.dtype());
  const auto element = [&](const Array& array, Dim at) {
    return size == 0 ? array.string_at(at) : array.bytes().substr(at * size, size);
  };
  Dim first = 0;
  Dim count = 0;
  for (Dim i = expected.count(); i-- > 0;) {
    if (element(actual, i) == element(expected, i)) continue;
    first = i;
    ++count;
  }
  return mismatch(fmt::format("{} of {} elements differ; {}", count, expected.count(),
                              describe_element(actual, expected, first)));
}

Comparison compare_floats(const Array& actual, const Array& expected, const Tolerance& tolerance) {
  double scale = 0;
  double total = 0;
  double largest = 0;
  Dim worst = 0;
  for (Dim i = 0; i < expected.count(); ++i) {
    const double got = actual.number(i);
    const double wanted = expected.number(i);
    if (!std::isfinite(got) || !std::isfinite(wanted)) {
      if (got == wanted || (std::isnan(got) && std::isnan(wanted))) continue;
      return mismatch(describe_element(actual, expected, i));
    }
    const double error = std::abs(got - wanted);
    scale = std::max(scale, std::abs(wanted));
    total += error;
    if (error > largest) worst = i;
    largest = std::max(largest, error);
  }
  if (largest == 0) return {true, 0, "exact", 0, scale};

  const double error =
      (tolerance.of_mean ? total / static_cast<double>(expected.count()) : largest) / scale;
  Comparison result{error <= tolerance.limit, error,
                    fmt::format("{} error {:.2g}, limit {:g}",
                                tolerance.of_mean ? "mean" : "largest", error, tolerance.limit),
                    largest, scale};
  if (!result.passed) result.message += "; " + describe_element(actual, expected, worst);
  return result;
}

Array real_and_imaginary_parts(const Array& array) {
  return {DType::f32, {2 * array.count()}, std::string(array.bytes())};
}

}  // namespace

std::string quote_start(std::string_view text) {
  constexpr size_t kMaxShown = 60;
  return fmt::format("{:?}{}", text.substr(0, kMaxShown), text.size() > kMaxShown ? "..." : "");
}

Comparison mismatch(std::string message) {
  return {false, std::numeric_limits<double>::infinity(), std::move(message)};
}

std::optional<Comparison> compare_layout(const Array& actual, const Array& expected) {
  // NumPy has no bfloat16, so a case holds one as float32.
  const bool is_widened = actual.dtype() == DType::bf16 && expected.dtype() == DType::f32;
  if (actual.dtype() != expected.dtype() && !is_widened) {
    return mismatch(fmt::format("the type is {}, not {}", rt::dtype_name(actual.dtype()),
                                rt::dtype_name(expected.dtype())));
  }
  if (actual.shape() != expected.shape()) {
    return mismatch(fmt::format("the shape is {}, not {}", to_string(actual.shape()),
                                to_string(expected.shape())));
  }
  return std::nullopt;
}

Comparison compare(const Array& actual, const Array& expected, const Tolerance& tolerance) {
  if (const auto differs = compare_layout(actual, expected)) return *differs;
  if (expected.dtype() == DType::c64) {
    return compare_floats(real_and_imaginary_parts(actual), real_and_imaginary_parts(expected),
                          tolerance);
  }
  const bool may_differ = is_float(expected.dtype()) ||
                          (tolerance.covers_integers && expected.dtype() != DType::string);
  return may_differ ? compare_floats(actual, expected, tolerance)
                    : compare_exactly(actual, expected);
}

}  // namespace forge::verify
