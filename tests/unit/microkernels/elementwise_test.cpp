// The microkernels of elementwise ops and reductions against the reference loops.
#include <algorithm>
#include <cmath>

#include "cases.h"
#include "runtime/params/elementwise_params.h"
#include "runtime/params/quantized_params.h"
#include "runtime/params/reduction_params.h"

extern "C" const forge_kernel forge_kernel_Add_f32, forge_kernel_Elu_f32, forge_kernel_Erf_f32,
    forge_kernel_Exp_f32, forge_kernel_FakeQuant_f32, forge_kernel_Gelu_f32,
    forge_kernel_GeluTanh_f32, forge_kernel_HardSwish_f32, forge_kernel_LeakyRelu_f32,
    forge_kernel_Max_f32, forge_kernel_Maximum_f32, forge_kernel_Mean_f32, forge_kernel_Min_f32,
    forge_kernel_Minimum_f32, forge_kernel_Mish_f32, forge_kernel_Mul_f32, forge_kernel_RealDiv_f32,
    forge_kernel_Relu_f32, forge_kernel_Relu6_f32, forge_kernel_Selu_f32, forge_kernel_Sigmoid_f32,
    forge_kernel_Softplus_f32, forge_kernel_SquaredDifference_f32, forge_kernel_Sub_f32,
    forge_kernel_Sum_f32, forge_kernel_Swish_f32, forge_kernel_Tanh_f32;

namespace forge::rt {
namespace {

// A few units in the last place of the largest value.
constexpr float kRounding = 5e-7F;

void require_reference_result(const Call& call, float tolerance = 0) {
  require_result(call, call.run(), tolerance);
}

// Spreads whole numbers over the gaps between them.
Values with_fractions(Draw& draw, Values values) {
  for (float& element : values.elements) element += static_cast<float>(draw.integer(0, 63)) / 64;
  return values;
}

TEST_CASE("an activation microkernel is close to the reference at every length") {
  for_seeds(50, [](Draw& draw) {
    const Values x = with_fractions(draw, draw.hostile_values({draw_channels(draw)}));
    for (const Kernel* kernel :
         {&forge_kernel_Relu_f32, &forge_kernel_Relu6_f32, &forge_kernel_LeakyRelu_f32}) {
      require_reference_result({*kernel, LeakyReluParams{0.25F}, {x}});
    }
    // One value is large, as the tolerance is a share of the largest.
    Values curved = x;
    curved.elements[0] = 4;
    for (const Kernel* kernel :
         {&forge_kernel_Elu_f32, &forge_kernel_Erf_f32, &forge_kernel_Exp_f32,
          &forge_kernel_Gelu_f32, &forge_kernel_GeluTanh_f32, &forge_kernel_HardSwish_f32,
          &forge_kernel_Mish_f32, &forge_kernel_Selu_f32, &forge_kernel_Sigmoid_f32,
          &forge_kernel_Softplus_f32, &forge_kernel_Swish_f32, &forge_kernel_Tanh_f32}) {
      require_reference_result({*kernel, 0, {curved}}, kRounding);
    }
  });
}

// Evenly spaced, with a zero in the middle.
Values ramp(float limit) {
  constexpr int kSteps = 2000;
  Values x{{2 * kSteps + 1}, {}};
  for (int i = -kSteps; i <= kSteps; ++i)
    x.elements.push_back(limit * static_cast<float>(i) / kSteps);
  return x;
}

void require_relative_error(const Kernel& kernel, double (*exact)(double), float limit,
                            double tolerance) {
  const Values x = ramp(limit);
  for (const CpuFeatures cpu : cpus_to_test()) {
    const Values y = Call(kernel, 0, {x}).run(cpu);
    double worst = 0;
    for (size_t i = 0; i < x.elements.size(); ++i) {
      const double expected = exact(x.elements[i]);
      const double error = std::abs(y.elements[i] - expected);
      if (!(error <= worst * std::abs(expected))) worst = error / std::abs(expected);
    }
    CAPTURE(limit);
    REQUIRE(worst <= tolerance);
  }
}

TEST_CASE("sigmoid, swish and tanh keep their digits near zero and in their tails") {
  const auto sigmoid = [](double x) { return 1 / (1 + std::exp(-x)); };
  const auto swish = [](double x) { return x / (1 + std::exp(-x)); };
  const auto tanh = [](double x) { return std::tanh(x); };
  for (const float limit : {1e-3F, 4.F, 80.F}) {
    const double tolerance = limit > 4 ? 1e-5 : 5e-7;
    require_relative_error(forge_kernel_Sigmoid_f32, sigmoid, limit, tolerance);
    require_relative_error(forge_kernel_Swish_f32, swish, limit, tolerance);
    require_relative_error(forge_kernel_Tanh_f32, tanh, limit, 5e-7);
  }
}

TEST_CASE("sigmoid, swish and tanh reach their limits exactly") {
  const Values x{{5}, {-1e30F, -200, 0, 200, 1e30F}};
  require_result({forge_kernel_Sigmoid_f32, 0, {x}}, {{5}, {0, 0, 0.5F, 1, 1}});
  require_result({forge_kernel_Swish_f32, 0, {x}}, {{5}, {0, 0, 0, 200, 1e30F}});
  require_result({forge_kernel_Tanh_f32, 0, {x}}, {{5}, {-1, -1, 0, 1, 1}});
  for (const CpuFeatures cpu : cpus_to_test()) {
    for (const Kernel* kernel : {&forge_kernel_Sigmoid_f32, &forge_kernel_Tanh_f32}) {
      const Values y = Call(*kernel, 0, {ramp(20)}).run(cpu);
      REQUIRE(*std::max_element(y.elements.begin(), y.elements.end()) == 1);
    }
    REQUIRE(std::signbit(Call(forge_kernel_Tanh_f32, 0, {{{1}, {-0.F}}}).run(cpu).elements[0]));
  }
}

TEST_CASE("the arithmetic microkernels equal the reference however their operands broadcast") {
  for_seeds(80, [](Draw& draw) {
    const Shape whole{draw.integer(1, 3), draw.integer(1, 9), draw_channels(draw)};
    const auto operand = [&] {
      Shape shape;
      for (const Dim size : whole) shape.push(draw.one_in(4) ? 1 : size);
      return draw.hostile_values(shape);
    };
    const std::vector<Values> operands{operand(), operand()};
    for (const Kernel* kernel :
         {&forge_kernel_Add_f32, &forge_kernel_Sub_f32, &forge_kernel_Mul_f32,
          &forge_kernel_RealDiv_f32, &forge_kernel_Maximum_f32, &forge_kernel_Minimum_f32,
          &forge_kernel_SquaredDifference_f32}) {
      require_reference_result({*kernel, 0, operands});
    }
  });
}

TEST_CASE("a reduction microkernel equals the reference over any axes") {
  for_seeds(80, [](Draw& draw) {
    // Long runs are summed in halves.
    const Dim rows = draw.one_in(6) ? draw.integer(130, 200) : draw.integer(1, 9);
    const Values x = draw.hostile_values({draw.integer(1, 2), rows, draw_channels(draw)});
    std::vector<float> axes;
    for (const float axis : {0.F, 1.F, 2.F}) {
      if (draw.one_in(2)) axes.push_back(axis);
    }
    const Values listed{{static_cast<Dim>(axes.size())}, axes, DType::i32};
    for (const Kernel* kernel : {&forge_kernel_Sum_f32, &forge_kernel_Mean_f32,
                                 &forge_kernel_Max_f32, &forge_kernel_Min_f32}) {
      require_reference_result({*kernel, ReduceParams{draw.integer(0, 1)}, {x, listed}});
    }
  });
}

TEST_CASE("the pixels of a large image are summed in parts") {
  for_seeds(8, [](Draw& draw) {
    const Dim channels = draw.integer(20, 150);
    const Dim pixels = draw.integer(40, 70) * draw.integer(41, 70);
    const Values x = draw.values({pixels, channels});
    Values sums{{channels}, std::vector<float>(channels)};
    for (Dim i = 0; i < pixels * channels; ++i) sums.elements[i % channels] += x.elements[i];
    require_result({forge_kernel_Sum_f32, ReduceParams{0}, {x, {{1}, {0}, DType::i32}}}, sums);
  });
}

TEST_CASE("the fake quantization microkernel equals the reference") {
  for_seeds(50, [](Draw& draw) {
    const Values x = with_fractions(draw, draw.values({draw_channels(draw)}));
    const Values low{{}, {static_cast<float>(draw.integer(-3, 0))}};
    const Values high{{}, {static_cast<float>(draw.integer(1, 4))}};
    const FakeQuantParams params{draw.integer(0, 1), 255, draw.integer(0, 1)};
    require_reference_result({forge_kernel_FakeQuant_f32, params, {x, low, high}});
  });
}

}  // namespace
}  // namespace forge::rt
