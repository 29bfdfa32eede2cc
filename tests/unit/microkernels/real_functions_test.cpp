// The vectorised functions against the reference, which is the maths library, element by
// element.
#include <cmath>
#include <numbers>

#include "cases.h"
#include "runtime/platform/float_mode.h"

extern "C" const forge_kernel forge_kernel_Elu_f64, forge_kernel_Erf_f64, forge_kernel_Exp_f64,
    forge_kernel_Selu_f64, forge_kernel_Sigmoid_f64, forge_kernel_Softplus_f64,
    forge_kernel_Tanh_f64, forge_kernel_Pow_f32, forge_kernel_Exp_c64, forge_kernel_Log_c64,
    forge_kernel_Sqrt_c64, forge_kernel_Expm1_f32, forge_kernel_Expm1_f64, forge_kernel_Log_f32,
    forge_kernel_Log_f64, forge_kernel_Log1p_f32, forge_kernel_Log1p_f64, forge_kernel_Sin_f32,
    forge_kernel_Sin_f64, forge_kernel_Cos_f32, forge_kernel_Cos_f64, forge_kernel_Tan_f32,
    forge_kernel_Tan_f64, forge_kernel_Asin_f32, forge_kernel_Asin_f64, forge_kernel_Acos_f32,
    forge_kernel_Acos_f64, forge_kernel_Atan_f32, forge_kernel_Atan_f64, forge_kernel_Sinh_f32,
    forge_kernel_Sinh_f64, forge_kernel_Cosh_f32, forge_kernel_Cosh_f64, forge_kernel_Asinh_f32,
    forge_kernel_Asinh_f64, forge_kernel_Acosh_f32, forge_kernel_Acosh_f64, forge_kernel_Atanh_f32,
    forge_kernel_Atanh_f64, forge_kernel_Erfc_f32, forge_kernel_Erfc_f64, forge_kernel_Atan2_f32,
    forge_kernel_Atan2_f64, forge_kernel_Lgamma_f32, forge_kernel_Lgamma_f64,
    forge_kernel_Digamma_f32, forge_kernel_Digamma_f64, forge_kernel_Erfinv_f32,
    forge_kernel_Erfinv_f64, forge_kernel_Ndtri_f32, forge_kernel_Ndtri_f64,
    forge_kernel_BesselI0_f32, forge_kernel_BesselI0_f64, forge_kernel_BesselI1_f32,
    forge_kernel_BesselI1_f64, forge_kernel_BesselI0e_f32, forge_kernel_BesselI0e_f64,
    forge_kernel_BesselI1e_f32, forge_kernel_BesselI1e_f64;

namespace forge::rt {
namespace {

// An error may be so many epsilons of the result, or of `floor` if that is larger.
struct Bound {
  double epsilons;
  double floor = 0;
};

struct Function {
  const char* name;
  const Kernel* of_floats;
  const Kernel* of_doubles;
  Bound bound = {4};
};

template <typename T>
std::vector<T> results_of(const Kernel& kernel, const std::vector<std::vector<T>>& operands,
                          CpuFeatures cpu) {
  const DType dtype = sizeof(T) == 4 ? DType::f32 : DType::f64;
  const auto count = static_cast<Dim>(operands[0].size());
  std::vector<Values> inputs;
  inputs.reserve(operands.size());
  for (const auto& operand : operands) inputs.push_back(Values::of(dtype, {count}, operand));
  const bool in_place = !is_reference(cpu) && count % 2 == 0;
  const Values result = Call(kernel, 0, inputs, dtype).run(cpu, 1, true, in_place);
  if constexpr (sizeof(T) == 4) return result.elements;
  return {result.as<T>(), result.as<T>() + count};
}

template <typename T>
bool is_within(T actual, T expected, Bound bound) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(expected) || std::isnan(actual)) return std::isnan(expected) == std::isnan(actual);
  if (actual == expected) return std::signbit(actual) == std::signbit(expected);
  const double scale = std::max<double>(std::abs(expected), bound.floor);
  // Some processors flush the smallest results.
  return std::isfinite(expected) &&
         std::abs(double{actual} - expected) <=
             bound.epsilons * Limits::epsilon() * scale + 2 * Limits::min();
}

template <typename T>
void require_close(const Kernel& kernel, const std::vector<std::vector<T>>& operands, Bound bound) {
  const std::vector<T> expected = results_of(kernel, operands, CpuFeatures::reference);
  for (const CpuFeatures cpu : cpus_to_test()) {
    if (is_reference(cpu)) continue;
    const std::vector<T> actual = results_of(kernel, operands, cpu);
    const auto wrong =
        std::ranges::mismatch(actual, expected, [&](T a, T b) { return is_within(a, b, bound); });
    const size_t at = wrong.in1 - actual.begin();
    if (at < actual.size()) {
      FAIL_CHECK(std::hexfloat << "CPU features " << static_cast<uint32_t>(cpu) << ", "
                               << 8 * sizeof(T) << " bits: " << operands[0][at] << ", "
                               << operands.back()[at] << " gives " << actual[at] << ", not "
                               << expected[at]);
    }
  }
  SUCCEED();
}

template <typename T>
std::vector<T> special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values = {0,
                           0.5,
                           1,
                           2,
                           3,
                           10,
                           Limits::epsilon(),
                           Limits::min(),
                           Limits::max(),
                           Limits::infinity(),
                           Limits::quiet_NaN()};
#ifndef __arm__  // whose NEON unit always flushes
  values.insert(values.end(), {Limits::denorm_min(), Limits::min() / 3});
#endif
  for (size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
  return values;
}

// Of every magnitude, and near where functions have poles, zeros, seams and overflows.
template <typename T>
std::vector<T> draw_arguments(Draw& draw) {
  using Limits = std::numeric_limits<T>;
  const auto fraction = [&] {
    return (draw.integer(0, 1 << 30) + draw.integer(0, 1 << 30) * 0x1p-30) * 0x1p-30;
  };
  const auto near = [&](double x) {
    return x * (1 + std::ldexp(fraction() - 0.5, -draw.integer(1, Limits::digits)));
  };
  std::vector<T> values = special_values<T>();
  for (int i = draw.integer(0, 16); i < 300; ++i) {
    const double overflow = std::log(Limits::max());
    for (const double size :
         {std::ldexp(1 + fraction(),
                     draw.integer(Limits::min_exponent + 4, Limits::max_exponent - 2)),
          std::ldexp(fraction(), draw.integer(-4, 22)), fraction(), 30 * fraction(), near(1),
          near(draw.integer(1, 18) / 2.0), near(draw.integer(1, 5000) * std::numbers::pi / 2),
          overflow + 2 * fraction() - 1}) {
      values.push_back(static_cast<T>(draw.one_in(2) ? size : -size));
    }
  }
  return values;
}

void check_functions(std::initializer_list<Function> functions, bool with_subnormal_doubles) {
  for_seeds(5, [&](Draw& draw) {
    const std::vector<float> floats = draw_arguments<float>(draw);
    std::vector<double> doubles = draw_arguments<double>(draw);
    std::erase_if(doubles, [=](double x) {
      return !with_subnormal_doubles && std::fpclassify(x) == FP_SUBNORMAL;
    });
    for (const Function& function : functions) {
      INFO(function.name);
      if (function.of_floats != nullptr)
        require_close<float>(*function.of_floats, {floats}, function.bound);
      if (function.of_doubles != nullptr)
        require_close<double>(*function.of_doubles, {doubles}, function.bound);
    }
  });
}

TEST_CASE("an elementary function is within a few units in the last place for every argument") {
  check_functions({{"Expm1", &forge_kernel_Expm1_f32, &forge_kernel_Expm1_f64},
                   {"Log", &forge_kernel_Log_f32, &forge_kernel_Log_f64},
                   {"Log1p", &forge_kernel_Log1p_f32, &forge_kernel_Log1p_f64},
                   {"Sin", &forge_kernel_Sin_f32, &forge_kernel_Sin_f64},
                   {"Cos", &forge_kernel_Cos_f32, &forge_kernel_Cos_f64},
                   {"Tan", &forge_kernel_Tan_f32, &forge_kernel_Tan_f64},
                   {"Asin", &forge_kernel_Asin_f32, &forge_kernel_Asin_f64},
                   {"Acos", &forge_kernel_Acos_f32, &forge_kernel_Acos_f64},
                   {"Atan", &forge_kernel_Atan_f32, &forge_kernel_Atan_f64},
                   {"Sinh", &forge_kernel_Sinh_f32, &forge_kernel_Sinh_f64},
                   {"Cosh", &forge_kernel_Cosh_f32, &forge_kernel_Cosh_f64},
                   {"Asinh", &forge_kernel_Asinh_f32, &forge_kernel_Asinh_f64},
                   {"Acosh", &forge_kernel_Acosh_f32, &forge_kernel_Acosh_f64},
                   {"Atanh", &forge_kernel_Atanh_f32, &forge_kernel_Atanh_f64},
                   {"Erfc", &forge_kernel_Erfc_f32, &forge_kernel_Erfc_f64},
                   {"Exp", nullptr, &forge_kernel_Exp_f64},
                   {"Erf", nullptr, &forge_kernel_Erf_f64},
                   {"Elu", nullptr, &forge_kernel_Elu_f64},
                   {"Selu", nullptr, &forge_kernel_Selu_f64},
                   {"Sigmoid", nullptr, &forge_kernel_Sigmoid_f64},
                   {"Softplus", nullptr, &forge_kernel_Softplus_f64},
                   {"Tanh", nullptr, &forge_kernel_Tanh_f64}},
                  /*with_subnormal_doubles=*/true);
}

// In float64 the reference's own series lose a digit or two, and more among the subnormals.
TEST_CASE("a special function is close to the reference for every argument") {
  check_functions({{"Lgamma", &forge_kernel_Lgamma_f32, nullptr, {1, 1e-6}},
                   {"Lgamma", nullptr, &forge_kernel_Lgamma_f64, {8, 10}},
                   {"Digamma", &forge_kernel_Digamma_f32, nullptr, {1, 1e-6}},
                   {"Digamma", nullptr, &forge_kernel_Digamma_f64, {8, 10}},
                   {"Erfinv", &forge_kernel_Erfinv_f32, &forge_kernel_Erfinv_f64},
                   {"Ndtri", &forge_kernel_Ndtri_f32, &forge_kernel_Ndtri_f64},
                   {"BesselI0e", &forge_kernel_BesselI0e_f32, &forge_kernel_BesselI0e_f64, {16}},
                   {"BesselI1e", &forge_kernel_BesselI1e_f32, &forge_kernel_BesselI1e_f64, {16}},
                   {"BesselI0", &forge_kernel_BesselI0_f32, &forge_kernel_BesselI0_f64, {16}},
                   {"BesselI1", &forge_kernel_BesselI1_f32, &forge_kernel_BesselI1_f64, {16}}},
                  /*with_subnormal_doubles=*/false);
}

// Every two special values, and then others.
template <typename T>
std::vector<std::vector<T>> draw_pairs(Draw& draw) {
  std::vector<std::vector<T>> pairs = {draw_arguments<T>(draw), {}};
  for (size_t i = 0; i < pairs[0].size(); ++i) {
    const T other = pairs[0][draw.integer(0, static_cast<int>(pairs[0].size()) - 1)];
    pairs[1].push_back(draw.one_in(4) ? std::round(other) : other);
  }
  for (const T first : special_values<T>()) {
    for (const T second : special_values<T>()) {
      pairs[0].push_back(first);
      pairs[1].push_back(second);
    }
  }
  return pairs;
}

TEST_CASE("Atan2 and Pow are within a few units in the last place for every pair") {
  for_seeds(5, [](Draw& draw) {
    require_close(forge_kernel_Atan2_f32, draw_pairs<float>(draw), {4});
    require_close(forge_kernel_Atan2_f64, draw_pairs<double>(draw), {4});
    require_close(forge_kernel_Pow_f32, draw_pairs<float>(draw), {1});
  });
}

TEST_CASE("each part of a complex function is within a unit in the last place") {
  for_seeds(3, [](Draw& draw) {
    const auto parts = draw_pairs<float>(draw);
    std::vector<c64> numbers(parts[0].size());
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = {parts[0][i], parts[1][i]};
    const Values z = Values::of(DType::c64, {static_cast<Dim>(numbers.size())}, numbers);
    for (const Kernel* kernel :
         {&forge_kernel_Exp_c64, &forge_kernel_Log_c64, &forge_kernel_Sqrt_c64}) {
      const Call call(*kernel, 0, {z}, DType::c64);
      const Values expected = call.run();
      for (const CpuFeatures cpu : cpus_to_test()) {
        const Values actual = call.run(cpu);
        const auto is_close = [](float a, float b) { return a == b || is_within(a, b, {1}); };
        REQUIRE(std::equal(actual.as<float>(), actual.as<float>() + 2 * numbers.size(),
                           expected.as<float>(), is_close));
      }
    }
  });
}

TEST_CASE("a power that a float can hold is exact however the operands broadcast") {
  Values bases{{41, 1}, {}};
  Values expected{{41, 6}, {}};
  for (int base = -20; base <= 20; ++base) {
    bases.elements.push_back(static_cast<float>(base));
    for (int n = 0, power = 1; n < 6; ++n, power *= base)
      expected.elements.push_back(static_cast<float>(power));
  }
  require_result({forge_kernel_Pow_f32, 0, {bases, {{6}, {0, 1, 2, 3, 4, 5}}}}, expected);
}

TEST_CASE("a subnormal argument counts as itself or as zero while a run flushes them") {
  const std::vector<float> tiny = {0x1p-130F, -0x1p-130F};
  for (const Kernel* kernel :
       {&forge_kernel_Log_f32, &forge_kernel_Log1p_f32, &forge_kernel_Sin_f32,
        &forge_kernel_Cos_f32, &forge_kernel_Atan_f32, &forge_kernel_Asinh_f32}) {
    const auto of_itself = results_of<float>(*kernel, {tiny}, CpuFeatures::reference);
    const auto of_zero = results_of<float>(*kernel, {{0.F, -0.F}}, CpuFeatures::reference);
    for (const CpuFeatures cpu : cpus_to_test()) {
      if (is_reference(cpu)) continue;
      const FloatMode flushing;
      const auto actual = results_of<float>(*kernel, {tiny}, cpu);
      for (int i = 0; i < 2; ++i) {
        REQUIRE((is_within(actual[i], of_itself[i], {4}) || is_within(actual[i], of_zero[i], {4})));
      }
    }
  }
}

}  // namespace
}  // namespace forge::rt
