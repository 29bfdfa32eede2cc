// The kernels of recurrent cells, attention, norms and fused elementwise ops, against their
// reference loops.
#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <cstring>
#include <numeric>

#include "cases.h"
#include "runtime/params/attention_params.h"
#include "runtime/params/fused_elementwise_params.h"
#include "runtime/params/matmul_conv_params.h"
#include "runtime/params/norm_params.h"

extern "C" const forge_kernel forge_kernel_Attention_f32, forge_kernel_Formula_f32,
    forge_kernel_LayerNorm_f32, forge_kernel_PackPanels_f32, forge_kernel_Recurrence_f32,
    forge_kernel_Softmax_f32, forge_kernel_Sub_f32, forge_kernel_Transpose_any;

namespace forge::rt {
namespace {

// For results of about 1 that are rounded differently.
void require_close_to_reference(const Call& call) {
  const Values expected = call.run();
  const auto is_close = [](float a, float b) {
    return a == b || std::abs(a - b) <= 1e-5F * (1 + std::abs(b)) ||
           (std::isnan(a) && std::isnan(b));
  };
  for (const CpuFeatures cpu : cpus_to_test()) {
    for (const int threads : {1, 3}) {
      CAPTURE(cpu, threads);
      const Values actual = call.run(cpu, threads, threads == 1);
      REQUIRE(std::ranges::equal(actual.elements, expected.elements, is_close));
    }
  }
}

Shape broadcasting_to(Draw& draw, Shape shape) {
  for (int axis = 0; axis < shape.rank; ++axis) shape[axis] = draw.one_in(3) ? 1 : shape[axis];
  return shape;
}

// Values holds its int32 words as floats, so any float among them must be a short number.
template <typename Record>
Values words_of(const std::vector<Record>& records) {
  std::vector<int32_t> words(records.size() * (sizeof(Record) / sizeof(int32_t)));
  std::memcpy(words.data(), records.data(), words.size() * sizeof(int32_t));
  return {{std::ssize(words)}, {words.begin(), words.end()}, DType::i32};
}

// Clamps keep the state a small whole number. If `is_separable`, one row of it can be swept.
Call draw_recurrence(Draw& draw, int32_t units, bool is_separable) {
  enum Source : uint8_t { kState = 3, kSequence, kMask, kWeights, kMatMul, kGate, kMixed, kNext };
  const int32_t width = units * draw.integer(2, 4);
  const int32_t timesteps = draw.integer(0, 5);
  const Dim batch = draw.one_in(4) ? draw.integer(2, 14) : 1;
  const CellOperand addend{kSequence, 1, draw.one_in(3) ? 0 : width};
  const std::vector<CellStep> steps = {
      {{Operation::matmul, 0, 0}, {{kState, 0, units}, {kWeights, 0, width}, addend}, width},
      {{Operation::clamp, -2, 2}, {{kMatMul, 0, width}}, width},
      {{Operation::multiply_add, -4, 4},
       {{kGate, is_separable ? 0 : 1, units}, {kGate, width - units, units}, {kState, 0, units}},
       units},
      {{Operation::select, 0, 0},
       {{kMask, 0, 1}, {kMixed, 0, units}, {kSequence, 0, units}},
       units},
  };
  const std::vector<CellResult> results = {{CellResult::Kind::state, {kNext, 0, units}}};
  const Call pack(forge_kernel_PackPanels_f32, PackParams{0}, {draw.values({units, width})});
  return {forge_kernel_Recurrence_f32,
          RecurrenceParams{1, 2, 0},
          {{{}, {static_cast<float>(timesteps)}, DType::i32},
           words_of(steps),
           words_of(results),
           draw.values({draw.one_in(3) ? 1 : batch, units}),
           draw.values({timesteps, draw.one_in(5) ? 1 : batch, width + 1}),
           draw.values({timesteps, batch, 1}),
           pack.run()}};
}

// The shape that becomes `wanted` under a Transpose by an order that this draws.
Shape draw_order(Draw& draw, const Shape& wanted, int shuffled, int32_t* order) {
  std::iota(order, order + wanted.rank, 0);
  for (int axis = 1; axis < shuffled; ++axis) std::swap(order[axis], order[draw.integer(0, axis)]);
  Shape shape = wanted;
  for (int axis = 0; axis < wanted.rank; ++axis) shape[order[axis]] = wanted[axis];
  return shape;
}

}  // namespace

TEST_CASE("a recurrence equals the reference") {
  for (int seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    Draw draw(seed);
    const int32_t units = draw.one_in(4) ? draw_channels(draw) : 16 * draw.integer(1, 17);
    const Call call = draw_recurrence(draw, units, !draw.one_in(4));
    require_result(call, call.run());
  }
}

TEST_CASE("attention is close to the reference") {
  for (int seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Draw draw(seed);
    const Shape scores{draw.integer(1, 4), draw_channels(draw), draw_channels(draw)};
    const Dim k_size = draw_channels(draw);
    const Shape operands[] = {{scores[0], scores[1], k_size},
                              {draw.one_in(4) ? 1 : scores[0], scores[2], k_size},
                              {scores[0], scores[2], draw_channels(draw)}};
    AttentionParams params{};
    params.scale = 1.F / 64;
    std::vector<Values> inputs;
    for (const Shape& shape : operands) {
      inputs.push_back(draw.values(draw_order(draw, shape, 3, params.orders[inputs.size()])));
    }
    draw_order(draw, scores, 2, params.output_order);
    params.terms_before_softmax = draw.integer(0, 1);
    if (params.terms_before_softmax != 0) {
      inputs.push_back(draw.hostile_values(broadcasting_to(draw, scores)));
    }
    require_close_to_reference({forge_kernel_Attention_f32, params, inputs});
  }
}

TEST_CASE("a layer norm and a softmax are close to the reference") {
  for (int seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Draw draw(seed);
    const Dim length = draw.one_in(8) ? draw.integer(1000, 5000) : draw_channels(draw);
    const Shape shape{draw.integer(1, 20), length};
    const LayerNormParams params{0.5F, draw.integer(0, 1)};
    require_close_to_reference(
        {forge_kernel_LayerNorm_f32,
         params,
         {draw.hostile_values(shape), draw.values({length}), draw.values({length})}});
    require_close_to_reference({forge_kernel_Softmax_f32, 0, {draw.hostile_values(shape)}});
  }
}

TEST_CASE("each fused elementwise operation is close to the reference") {
  for (int seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    Draw draw(seed);
    const auto operation =
        static_cast<Operation>(seed % (static_cast<int>(Operation::gelu_tanh) + 1));
    if (operation == Operation::matmul) continue;
    constexpr int32_t kRegister = FusedElementwiseParams::kFirstRegister;
    const FusedElementwiseParams params{
        2,
        {3},
        {{{operation, -2, 3}, {0, 1, 2}, 0},
         {{Operation::add, 0, 0},
          {kRegister, draw.one_in(2) ? 0 : FusedElementwiseParams::kFirstNumber},
          0}}};
    const Dim length = draw.one_in(8) ? draw.integer(1000, 2100) : draw_channels(draw);
    const Shape shape{draw.integer(1, 3), draw.integer(1, 3000 / static_cast<int>(length)), length};
    std::vector<Values> inputs(3);
    for (Values& input : inputs) input = draw.hostile_values(broadcasting_to(draw, shape));
    require_close_to_reference({forge_kernel_Formula_f32, params, inputs});
  }
}

TEST_CASE(
    "a fused parametric ReLU equals its instructions, and so does one that differs a little") {
  constexpr int32_t kBelow = FusedElementwiseParams::kFirstRegister;
  constexpr int32_t kZero = FusedElementwiseParams::kFirstNumber;
  const Function relu{Operation::clamp, 0, INFINITY};
  const Function sum{Operation::multiply_add, -INFINITY, INFINITY};
  for_seeds(40, [&](Draw& draw) {
    const int32_t x = draw.integer(0, 1);
    const FusedElementwiseParams with_minimum{3,
                                              {},
                                              {{{Operation::minimum, 0, 0}, {x, kZero}, 0},
                                               {relu, {x}, 1},
                                               {sum, {kBelow, 1 - x, kBelow + 1}, 0}}};
    const FusedElementwiseParams with_negation{4,
                                               {},
                                               {{{Operation::negate, 0, 0}, {x}, 0},
                                                {relu, {kBelow}, 0},
                                                {relu, {x}, 1},
                                                {sum, {1 - x, kBelow, kBelow + 1}, 0}}};
    FusedElementwiseParams params = draw.one_in(2) ? with_minimum : with_negation;
    if (draw.one_in(4)) params.numbers[0] = 1;
    if (draw.one_in(3)) params.instructions[draw.integer(1, params.count - 1)].function.high = 2;
    const Dim channels = draw_channels(draw);
    std::vector<Values> inputs{draw.hostile_values({draw.integer(1, 40), channels}),
                               draw.hostile_values({channels})};
    std::swap(inputs[0], inputs[x]);
    const Call call(forge_kernel_Formula_f32, params, inputs);
    require_result(call, call.run());
  });
}

TEST_CASE("short rows broadcast as long ones do") {
  for (int length = 1; length < 34; ++length) {
    CAPTURE(length);
    Draw draw(length);
    const Values matrix = draw.values({draw.integer(1, 700), length});
    const Values row = draw.values({length});
    Values expected = matrix;
    for (size_t i = 0; i < expected.elements.size(); ++i) {
      expected.elements[i] -= row.elements[i % length];
    }
    require_result({forge_kernel_Sub_f32, 0, {matrix, row}}, expected);
  }
}

TEST_CASE("the transpose microkernel equals the reference") {
  for (int seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Draw draw(seed);
    int32_t order[3];
    const Shape wanted{draw.integer(1, 3), draw_channels(draw), draw_channels(draw)};
    const Values input = draw.values(draw_order(draw, wanted, 3, order));
    const Call call(forge_kernel_Transpose_any, 0, {input, {{3}, {order, order + 3}, DType::i32}});
    require_result(call, call.run());
  }
}

}  // namespace forge::rt
