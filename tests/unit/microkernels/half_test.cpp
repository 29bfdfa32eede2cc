// The float16 kernels, emulated and on a processor that has the arithmetic. Small whole numbers are
// exact in float16, so there they must equal the float32 reference. On other numbers the processor
// must equal the emulation.
#include "runtime/half.h"

#include <cmath>
#include <functional>
#include <span>

#include "cases.h"
#include "runtime/params/half_params.h"
#include "runtime/params/reduction_params.h"

extern "C" const forge_kernel forge_kernel_Conv_f32, forge_kernel_MatMul_f32,
    forge_kernel_MaxPool_f32, forge_kernel_AvgPool_f32, forge_kernel_ToHalf_f32,
    forge_kernel_FromHalf_f16, forge_kernel_HalfMatMul_f16, forge_kernel_HalfConv_f16,
    forge_kernel_HalfWinogradConv_f16, forge_kernel_HalfDepthwiseConv_f16,
    forge_kernel_HalfConvChain_f16, forge_kernel_HalfAffine_f16, forge_kernel_HalfMaxPool_f16,
    forge_kernel_HalfAvgPool_f16, forge_kernel_HalfMean_f16;

namespace forge::rt {
namespace {

std::vector<CpuFeatures> half_cpus() {
  if (!has_all(detect_cpu_features(), CpuFeatures::fp16)) return {CpuFeatures::emulated_fp16};
  return {CpuFeatures::emulated_fp16, CpuFeatures::fp16};
}

Values as_halves(const Values& floats) {
  std::vector<f16> halves(floats.elements.size());
  std::ranges::transform(floats.elements, halves.begin(), to_f16);
  return Values::of(DType::f16, floats.shape, halves);
}

Values as_floats(const Values& halves) {
  Values floats{halves.shape, std::vector<float>(halves.shape.count())};
  std::transform(halves.as<f16>(), halves.as<f16>() + floats.elements.size(),
                 floats.elements.begin(), [](f16 half) { return to_float(half); });
  return floats;
}

Values filled_with(const Shape& shape, float number) {
  return {shape, std::vector<float>(shape.count(), number)};
}

template <typename Params>
Call half_call(const Kernel& kernel, const Params& params, std::vector<Values> operands) {
  for (Values& operand : operands) operand = as_halves(operand);
  return {kernel, params, std::move(operands), DType::f16};
}

// The result, which is the same on each processor, and with one thread or more.
Values agreed_result(const Call& call) {
  const Values first = as_floats(call.run(CpuFeatures::emulated_fp16));
  for (const CpuFeatures cpu : half_cpus()) {
    CAPTURE(cpu);
    REQUIRE((as_floats(call.run(cpu, 3, false)).elements == first.elements));
    if (cpu == CpuFeatures::fp16) REQUIRE((as_floats(call.run(cpu)).elements == first.elements));
  }
  return first;
}

// The tolerance is a share of the largest expected value.
void require_close(const Values& actual, const Values& expected, float tolerance) {
  REQUIRE(actual.shape == expected.shape);
  float largest = 0;
  float worst = 0;
  for (size_t i = 0; i < expected.elements.size(); ++i) {
    const float error = std::abs(actual.elements[i] - expected.elements[i]);
    largest = std::max(largest, std::abs(expected.elements[i]));
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  REQUIRE(worst <= tolerance * largest);
}

void require_failure(const Call& call, const std::string& message) {
  for (const CpuFeatures cpu : half_cpus()) {
    for (const int threads : {1, 3}) {
      REQUIRE_THROWS_WITH(call.run(cpu, threads), Catch::Contains(message));
    }
  }
}

// Draws -1, 0 and 1, or else fractions.
class Numbers {
 public:
  explicit Numbers(Draw& draw) : draw_(draw), are_whole_(!draw.one_in(3)) {}

  Values operator()(const Shape& shape) const {
    Values values = filled_with(shape, 0);
    const int32_t steps = are_whole_ ? 1 : 1000;
    for (float& number : values.elements) {
      number = to_float(to_f16(static_cast<float>(draw_.integer(-steps, steps)) / steps));
    }
    return values;
  }
  float tolerance() const { return are_whole_ ? 0 : 0.01F; }

 private:
  Draw& draw_;
  bool are_whole_;
};

struct Layer {
  ConvParams params;
  Values filter;
  Values bias;

  Layer(Draw& draw, const Numbers& numbers, const Geometry& g, int32_t k, int32_t n)
      : params{g.window, draw_clamp(draw), 0, 0, {k, n, 0}},
        filter(numbers(with(g.filter, {k, n}))),
        bias(numbers({n})) {}

  Values reference(const Values& x, const std::vector<Values>& residual = {}) const {
    Call call(forge_kernel_Conv_f32, params, {x, filter, bias});
    call.inputs.insert(call.inputs.end(), residual.begin(), residual.end());
    return call.run();
  }
};

void check_conv(Draw& draw, const Kernel& kernel, const Geometry& g, int32_t groups, int32_t k,
                int32_t n, bool takes_residual = true) {
  const Numbers numbers(draw);
  const Layer layer(draw, numbers, g, k, n);
  const Values x = numbers(with(g.input, {Dim{groups} * k}));
  std::vector<Values> operands = {x, packed(layer.filter), packed(layer.bias)};
  Values expected = layer.reference(x);
  if (takes_residual && draw.one_in(2)) {
    operands.push_back(numbers(expected.shape));
    expected = layer.reference(x, {operands.back()});
  }
  require_close(agreed_result(half_call(kernel, layer.params, operands)), expected,
                numbers.tolerance());
}

Geometry square_window(Draw& draw, int32_t size, int32_t stride, int32_t max_side) {
  const WindowParams::Axis axis{size, stride, 1, 0, 0};
  const int32_t same = draw.one_in(4) ? 0 : 1;
  const int32_t min_side = same != 0 ? 1 : size;
  return {{2, same, {axis, axis}},
          {draw.integer(1, 2), draw.integer(min_side, 12), draw.integer(min_side, max_side)},
          {size, size}};
}

Call dense(const Values& x, const Values& weights, const Clamp& clamp = {}) {
  const auto k = static_cast<int32_t>(weights.shape[0]);
  const auto n = static_cast<int32_t>(weights.shape[1]);
  return half_call(forge_kernel_HalfMatMul_f16, MatMulParams{0, 0, 1, clamp, {k, n, 0}},
                   {x, packed(weights), packed(filled_with({n}, 0))});
}

}  // namespace

TEST_CASE("a float16 matrix multiplication equals the reference") {
  for_seeds(100, [](Draw& draw) {
    const Numbers numbers(draw);
    const int32_t k = draw.one_in(3) ? draw.integer(120, 300) : draw.integer(1, 40);
    const int32_t n = draw.one_in(4) ? draw.integer(60, 150) : draw_channels(draw);
    const Values x = numbers({draw.integer(1, 2), draw.integer(1, 23), k});
    const Values weights = numbers({k, n});
    const Values bias = numbers({n});
    const Values residual = numbers({x.shape[0], x.shape[1], n});
    const MatMulParams params{0, 0, 1, draw_clamp(draw), {k, n, 0}};
    const Call call = half_call(forge_kernel_HalfMatMul_f16, params,
                                {x, packed(weights), packed(bias), residual});
    require_close(agreed_result(call),
                  Call(forge_kernel_MatMul_f32, params, {x, weights, bias, residual}).run(),
                  numbers.tolerance());
  });
}

TEST_CASE("a float16 convolution equals the reference") {
  for_seeds(100, [](Draw& draw) {
    const Geometry g = draw_geometry(draw, true);
    const int32_t groups = draw.one_in(3) ? draw.integer(2, 4) : 1;
    const int32_t k = draw.integer(1, 20);
    const int32_t n = groups > 1 ? 8 * draw.integer(1, 3) * groups : draw.integer(1, 40);
    check_conv(draw, forge_kernel_HalfConv_f16, g, groups, k, n);
  });
}

TEST_CASE("a float16 Winograd convolution equals the reference") {
  for_seeds(40, [](Draw& draw) {
    const Geometry g = square_window(draw, 3, 1, 30);
    const int32_t k = 8 * draw.integer(1, 2);
    check_conv(draw, forge_kernel_HalfWinogradConv_f16, g, 1, k, 8 * draw.integer(1, 7));
  });
}

TEST_CASE("float16 Winograd leaves exact zeros beside a large pixel") {
  Draw draw(0);
  const WindowParams::Axis axis{3, 1, 1, 0, 0};
  const ConvParams params{{2, 1, {axis, axis}}, {}, 0, 0, {8, 8, 0}};
  Values x = filled_with({1, 12, 12, 8}, 0);
  x.elements[(5 * 12 + 5) * 8] = 1234;
  Values filter = draw.values({3, 3, 8, 8});
  for (float& weight : filter.elements) weight = weight * 0.37F + 0.01F;
  const Values y = agreed_result(half_call(forge_kernel_HalfWinogradConv_f16, params,
                                           {x, packed(filter), packed(filled_with({8}, 0))}));
  for (int i = 0; i < 12 * 12 * 8; ++i) {
    const bool sees_it = std::abs(i / 8 / 12 - 5) <= 1 && std::abs(i / 8 % 12 - 5) <= 1;
    if (!sees_it && y.elements[i] != 0) FAIL("element " << i << " is " << y.elements[i]);
  }
}

TEST_CASE("a float16 depthwise convolution equals the reference") {
  for_seeds(150, [](Draw& draw) {
    const int32_t size = 1 + 2 * draw.integer(1, 3);
    const int32_t stride = draw.integer(1, 2);
    const Geometry g =
        draw.one_in(2) ? draw_geometry(draw, true) : square_window(draw, size, stride, 50);
    if (g.window.rank > 2) return;
    const int32_t channels = draw.integer(8, 50);
    check_conv(draw, forge_kernel_HalfDepthwiseConv_f16, g, channels, 1, channels, false);
  });
}

TEST_CASE("a float16 chain equals its convolutions one by one") {
  for_seeds(20, [](Draw& draw) {
    const Numbers numbers(draw);
    // A wide image takes several bands.
    const bool is_wide = draw.one_in(5);
    Geometry first = square_window(draw, draw.one_in(2) ? 3 : 1, 1, 20);
    if (is_wide) first.input = {1, 24, 200};
    const int32_t wide = draw.integer(is_wide ? 32 : 8, 40);
    Geometry second = square_window(draw, draw.one_in(2) ? 3 : 5, draw.integer(1, 2), 20);
    second.window.same = 1;
    std::vector<Layer> layers;
    layers.emplace_back(draw, numbers, first, 3, wide);
    layers.emplace_back(draw, numbers, second, 1, wide).params.depthwise = 1;
    layers.emplace_back(draw, numbers, square_window(draw, 1, 1, 1), wide, 10);

    ChainParams params{};
    Values x = numbers(with(first.input, {3}));
    std::vector<Values> operands = {x};
    for (const Layer& layer : layers) {
      params.links[params.length++] = layer.params;
      operands.insert(operands.end(), {packed(layer.filter), packed(layer.bias)});
      const Kernel& kernel = layer.params.depthwise != 0 ? forge_kernel_HalfDepthwiseConv_f16
                                                         : forge_kernel_HalfConv_f16;
      x = as_floats(half_call(kernel, layer.params, {x, *(operands.end() - 2), operands.back()})
                        .run(CpuFeatures::emulated_fp16));
    }
    require_close(agreed_result(half_call(forge_kernel_HalfConvChain_f16, params, operands)), x, 0);
  });
}

TEST_CASE("float16 pools equal the reference") {
  for_seeds(80, [](Draw& draw) {
    Geometry g = draw_geometry(draw, false);
    if (g.window.rank > 2) return;
    for (const WindowParams::Axis& axis : std::span(g.window.axes, g.window.rank)) {
      if (axis.before >= axis.size || axis.after >= axis.size) g.window.same = 1;
    }
    const PoolParams params{g.window, draw.integer(0, 1), 0};
    const Values x = Numbers(draw)(with(g.input, {draw.integer(8, 75)}));
    require_close(agreed_result(half_call(forge_kernel_HalfMaxPool_f16, params, {x})),
                  Call(forge_kernel_MaxPool_f32, params, {x}).run(), 0);
    require_close(agreed_result(half_call(forge_kernel_HalfAvgPool_f16, params, {x})),
                  Call(forge_kernel_AvgPool_f32, params, {x}).run(), 2e-3F);
  });
}

TEST_CASE("a float16 mean of many large pixels neither overflows nor stalls") {
  for (const float pixel : {0.1F, 255.F, 60000.F}) {
    const Values x = filled_with({2, 100, 50, 9}, pixel);
    require_close(agreed_result(half_call(forge_kernel_HalfMean_f16, ReduceParams{0}, {x})),
                  filled_with({2, 9}, pixel), 2e-3F);
  }
}

TEST_CASE("a long float16 sum of equal terms does not stall") {
  constexpr Dim kTerms = 16000;
  const Call call = dense(filled_with({1, kTerms}, 1), filled_with({kTerms, 8}, 0.3F));
  require_close(agreed_result(call), filled_with({1, 8}, 0.3F * kTerms), 0.02F);
}

TEST_CASE("HalfAffine spreads its scale and its offset") {
  for_seeds(40, [](Draw& draw) {
    const Numbers numbers(draw);
    const Shape shape{draw.integer(1, 3), draw.integer(1, 70), draw.integer(8, 50)};
    const std::vector<Shape> shapes = {shape, {shape[2]}, {shape[0], 1, shape[2]}};
    const Values x = numbers(shape);
    const Values scale = numbers(shapes[draw.integer(0, 2)]);
    const Values offset = numbers(shapes[draw.integer(0, 2)]);
    const auto element = [&](const Values& operand, Dim i) {
      if (operand.shape == shape) return operand.elements[i];
      const Dim image = operand.shape.rank == 1 ? 0 : i / shape.count(1, 3);
      return operand.elements[image * shape[2] + i % shape[2]];
    };
    Values expected = x;
    for (Dim i = 0; i < shape.count(); ++i) {
      expected.elements[i] =
          std::clamp(x.elements[i] * element(scale, i) + element(offset, i), -1.F, 1.5F);
    }
    const HalfAffineParams params{{1, -1, 1.5F}, {}};
    require_close(agreed_result(half_call(forge_kernel_HalfAffine_f16, params, {x, scale, offset})),
                  expected, numbers.tolerance() / 10);
  });
}

TEST_CASE("float16 activations are accurate for every finite number") {
  using enum ActivationFunction;
  const auto logistic = [](double x) { return 1 / (1 + std::exp(-x)); };
  const std::vector<std::pair<ActivationFunction, std::function<double(double)>>> functions = {
      {leaky_relu, [](double x) { return x < 0 ? 0.2 * x : x; }},
      {sigmoid, logistic},
      {swish, [&](double x) { return x * logistic(x); }},
      {hard_swish, [](double x) { return x * std::clamp(x + 3, 0., 6.) / 6; }},
      {tanh, [](double x) { return std::tanh(x); }},
      {gelu, [](double x) { return x * std::erfc(-x / std::sqrt(2.)) / 2; }}};
  Values x{{}, {}};
  for (int bits = 0; bits < 0x10000; ++bits) {
    const float number = to_float(f16{static_cast<uint16_t>(bits)});
    if (std::isfinite(number)) x.elements.push_back(number);
  }
  x.elements.pop_back();  // so that a part of a vector is left
  x.shape = {std::ssize(x.elements)};
  for (const auto& [function, exact] : functions) {
    CAPTURE(function);
    const Values y =
        agreed_result(half_call(forge_kernel_HalfAffine_f16, HalfAffineParams{{}, {function, 0.2F}},
                                {x, filled_with(x.shape, 1), filled_with(x.shape, 0)}));
    for (size_t i = 0; i < x.elements.size(); ++i) {
      const double wanted = exact(x.elements[i]);
      // The logistic function is 0 where it would be below float16's normal numbers.
      const double floor = x.elements[i] < -9 ? 5e-4 : 1e-6;
      if (!(std::abs(y.elements[i] - wanted) <= 6e-3 * std::abs(wanted) + floor)) {
        FAIL(x.elements[i] << " gives " << y.elements[i] << ", not " << wanted);
      }
    }
  }
}

TEST_CASE("a float16 step fails on an overflow, even behind a clamp") {
  const Clamp relu6{1, 0, 6};
  const Values ones = filled_with({64, 16}, 1);
  Values x = filled_with({400, 64}, 1);
  require_close(agreed_result(dense(x, ones, relu6)), filled_with({400, 16}, 6), 0);
  // The sum is small again by its end, and only the last thread meets it.
  std::ranges::copy(std::vector{40000.F, 40000.F, -40000.F, -40000.F}, x.elements.end() - 64);
  require_failure(dense(x, ones, relu6), "overflows");

  const Values large = filled_with({1, 12, 12, 8}, 30000);
  const WindowParams::Axis axis{3, 1, 1, 0, 0};
  const Values bias = packed(filled_with({8}, 0));
  for (const Kernel* kernel : {&forge_kernel_HalfConv_f16, &forge_kernel_HalfWinogradConv_f16,
                               &forge_kernel_HalfDepthwiseConv_f16}) {
    const int32_t k = kernel == &forge_kernel_HalfDepthwiseConv_f16 ? 1 : 8;
    const ConvParams params{{2, 1, {axis, axis}}, relu6, k == 1 ? 1 : 0, 0, {k, 8, 0}};
    const std::vector<Values> operands = {large, packed(filled_with({9, k, 8}, 1)), bias};
    require_failure(half_call(*kernel, params, operands), "overflows");
    require_failure(half_call(forge_kernel_HalfConvChain_f16, ChainParams{1, {params}}, operands),
                    "overflows");
  }
  require_failure(
      half_call(forge_kernel_HalfAffine_f16, HalfAffineParams{relu6, {}}, {large, large, large}),
      "overflows");
}

TEST_CASE("conversions round to nearest, and refuse what float16 cannot hold") {
  const auto to_half = [](const Values& x) {
    return Call(forge_kernel_ToHalf_f32, ReduceParams{}, {x}, DType::f16);
  };
  Values x = filled_with({9003}, 0);
  require_close(agreed_result(to_half(x)), x, 0);
  for (size_t i = 0; i < x.elements.size(); ++i) {
    x.elements[i] = std::ldexp(static_cast<float>(i) - 4500, static_cast<int>(i % 30) - 27);
  }
  const Values rounded = as_floats(as_halves(x));
  require_close(agreed_result(to_half(x)), rounded, 0);
  for (const CpuFeatures cpu : half_cpus()) {
    require_close(Call(forge_kernel_FromHalf_f16, ReduceParams{}, {as_halves(x)}).run(cpu), rounded,
                  0);
  }

  for (const float number : {65520.F, -1e9F, INFINITY, NAN}) {
    for (const size_t at : {size_t{5}, x.elements.size() - 1}) {
      Values spoilt = x;
      spoilt.elements[at] = number;
      require_failure(to_half(spoilt), "beyond float16's range");
    }
  }
  require_failure(to_half(filled_with({20}, 1e-9F)), "too small");
  require_failure(
      Call(forge_kernel_FromHalf_f16, ReduceParams{}, {as_halves(filled_with({20}, 1e-6F))}),
      "too small");
}

}  // namespace forge::rt
