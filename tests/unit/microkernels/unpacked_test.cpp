// The kernels that work on operands as they lie, against the float32 reference or a definition.
#include <cmath>
#include <complex>
#include <numbers>

#include "cases.h"
#include "runtime/params/norm_params.h"
#include "runtime/params/quantized_params.h"
#include "runtime/params/signal_params.h"

extern "C" const forge_kernel forge_kernel_Conv_f32, forge_kernel_Conv_f64, forge_kernel_Conv_i32,
    forge_kernel_ConvFilterGrad_f32, forge_kernel_ConvFilterGrad_f64,
    forge_kernel_ConvTranspose_f32, forge_kernel_ConvTranspose_f64, forge_kernel_ConvTranspose_i32,
    forge_kernel_IRFFT_c64, forge_kernel_LRN_f32, forge_kernel_LogSoftmax_f32,
    forge_kernel_MatMul_c64, forge_kernel_MatMul_f32, forge_kernel_MatMul_f64,
    forge_kernel_MatMul_i32, forge_kernel_MatMul_i64, forge_kernel_QuantizedConv_u8,
    forge_kernel_RFFT_f32, forge_kernel_FakeQuant_f32, forge_kernel_QuantizeAndDequantize_f32;

namespace forge::rt {
namespace {

template <typename T>
Values converted(DType dtype, const Values& floats) {
  if (floats.dtype != DType::f32) return floats;
  return Values::of(dtype, floats.shape,
                    std::vector<T>(floats.elements.begin(), floats.elements.end()));
}

// The operands are small whole numbers, so every type and every order gives the same sums.
template <typename T>
void require_same_in(const Kernel& kernel, DType dtype, Call call, const Values& expected) {
  call.kernel = &kernel;
  call.output_type = dtype;
  for (Values& input : call.inputs) input = converted<T>(dtype, input);
  require_result(call, converted<T>(dtype, expected));
}

Values sizes_of(const Shape& shape) {
  return {{shape.rank}, {shape.begin(), shape.end()}, DType::i32};
}

// Thin, around a tile, or past a block.
Dim draw_side(Draw& draw, int32_t block) {
  if (draw.one_in(3)) return draw.integer(1, 4);
  return draw.one_in(8) ? block + draw.integer(1, 9) : draw.integer(5, 70);
}

Call draw_matmul(Draw& draw, const Kernel& kernel) {
  const Dim rows = draw_side(draw, 384);
  const Dim depth = draw_side(draw, rows <= 4 ? 4096 : 256) - (draw.one_in(10) ? 1 : 0);
  const Dim columns = rows * depth > 20000 ? draw.integer(1, 9) : draw_side(draw, 128);
  MatMulParams params{};
  params.transpose_a = draw.integer(0, 1);
  params.transpose_b = draw.integer(0, 1);
  params.batched = 1;
  const auto operand = [&](Dim height, Dim width, int32_t transposed) {
    return draw.values({draw.one_in(4) ? 2 : 1, transposed != 0 ? width : height,
                        transposed != 0 ? height : width});
  };
  return {kernel,
          params,
          {operand(rows, depth, params.transpose_a), operand(depth, columns, params.transpose_b)}};
}

TEST_CASE("a matmul of float64 or of integers equals the float32 reference") {
  for_seeds(80, [](Draw& draw) {
    const Call call = draw_matmul(draw, forge_kernel_MatMul_f32);
    const Values expected = call.run();
    require_same_in<f64>(forge_kernel_MatMul_f64, DType::f64, call, expected);
    require_same_in<i32>(forge_kernel_MatMul_i32, DType::i32, call, expected);
    require_same_in<i64>(forge_kernel_MatMul_i64, DType::i64, call, expected);
  });
}

// (1 + 2i) a times (3 - i) b is (5 + 5i) a b.
TEST_CASE("a matmul of complex multiples of real matrices is a multiple of their product") {
  const auto times = [](c64 factor, const Values& reals) {
    std::vector<c64> numbers;
    numbers.reserve(reals.elements.size());
    for (const float x : reals.elements) numbers.push_back({factor.re * x + 0, factor.im * x + 0});
    return Values::of(DType::c64, reals.shape, numbers);
  };
  for_seeds(30, [&](Draw& draw) {
    Call call = draw_matmul(draw, forge_kernel_MatMul_f32);
    const Values expected = times({5, 5}, call.run());
    call.kernel = &forge_kernel_MatMul_c64;
    call.output_type = DType::c64;
    call.inputs = {times({1, 2}, call.inputs[0]), times({3, -1}, call.inputs[1])};
    require_result(call, expected);
  });
}

TEST_CASE("an unpacked convolution and its gradients equal the reference with any groups") {
  for_seeds(60, [](Draw& draw) {
    const Geometry g = draw_geometry(draw, true);
    ConvParams params{};
    params.window = g.window;
    params.depthwise = draw.one_in(3) ? 1 : 0;
    const Dim groups = params.depthwise != 0 ? draw_channels(draw) : draw.integer(1, 3);
    const Dim inputs = params.depthwise != 0 ? 1 : draw.integer(1, 9);
    const Dim outputs = draw.integer(1, params.depthwise != 0 ? 2 : 20);
    const Values x = draw.values(with(g.input, {groups * inputs}));
    const Values filter =
        draw.values(params.depthwise != 0 ? with(g.filter, {groups, outputs})
                                          : with(g.filter, {inputs, groups * outputs}));
    const Call forward(forge_kernel_Conv_f32, params, {x, filter});
    const Values y = forward.run();
    require_result(forward, y);
    require_same_in<f64>(forge_kernel_Conv_f64, DType::f64, forward, y);
    require_same_in<i32>(forge_kernel_Conv_i32, DType::i32, forward, y);

    const Values gradient = draw.values(y.shape);
    const Call backward(forge_kernel_ConvTranspose_f32, params,
                        {gradient, filter, sizes_of(x.shape)});
    const Values of_x = backward.run();
    require_result(backward, of_x);
    require_same_in<f64>(forge_kernel_ConvTranspose_f64, DType::f64, backward, of_x);
    require_same_in<i32>(forge_kernel_ConvTranspose_i32, DType::i32, backward, of_x);

    const Call learning(forge_kernel_ConvFilterGrad_f32, params,
                        {gradient, x, sizes_of(filter.shape)});
    const Values of_filter = learning.run();
    require_result(learning, of_filter);
    require_same_in<f64>(forge_kernel_ConvFilterGrad_f64, DType::f64, learning, of_filter);
  });
}

TEST_CASE("TensorFlow's quantized convolution is exact on the int8 GEMM with any zero points") {
  for_seeds(40, [](Draw& draw) {
    Geometry g = draw_geometry(draw, false);
    const auto bytes = [&](const Shape& shape) {
      std::vector<u8> levels(shape.count());
      for (u8& level : levels) level = static_cast<u8>(draw.integer(0, 255));
      return Values::of(DType::u8, shape, levels);
    };
    const Dim channels = draw_channels(draw);
    Shape filter{draw_channels(draw)};
    filter.append(g.filter, 0, g.filter.rank);
    std::vector<Values> operands = {bytes(with(g.input, {channels})),
                                    bytes(with(filter, {channels}))};
    for (int i = 0; i < 2; ++i) {
      const auto low = static_cast<float>(draw.integer(-5, 1));
      operands.insert(operands.end(), {{{}, {low}}, {{}, {low + 5}}});
    }
    const Call call(forge_kernel_QuantizedConv_u8, g.window, operands, DType::i32);
    require_result(call, call.run());
  });
}

TEST_CASE("rounding to quantized values and back equals the reference, at ties too") {
  for_seeds(30, [](Draw& draw) {
    const Dim channels = draw_channels(draw);
    Values x = draw.values({3, channels});
    for (float& element : x.elements) element += static_cast<float>(draw.integer(0, 63)) / 64;
    const QuantizeAndDequantizeParams params{kWholeTensor, 1, draw.integer(0, 1),
                                             draw.integer(0, 1), draw.integer(0, 1)};
    const Call whole(forge_kernel_QuantizeAndDequantize_f32, params,
                     {x, {{}, {-4}}, {{}, {2}}, {{}, {8}, DType::i32}});
    require_result(whole, whole.run());

    Values low = draw.values({channels});
    Values high = low;
    for (float& bound : high.elements) bound += static_cast<float>(draw.integer(1, 5));
    const Call by_channel(forge_kernel_FakeQuant_f32, FakeQuantParams{0, 255, draw.integer(0, 1)},
                          {x, low, high});
    require_result(by_channel, by_channel.run());
  });
}

TEST_CASE("LogSoftmax is close to the reference on short and long rows") {
  for_seeds(40, [](Draw& draw) {
    const Dim length = draw.one_in(8) ? draw.integer(1000, 1100) : draw.integer(1, 70);
    const Call call(forge_kernel_LogSoftmax_f32, 0,
                    {draw.hostile_values({draw.integer(1, 35), length})});
    require_result(call, call.run(), 5e-7F);
  });
}

TEST_CASE("LRN is close to its definition for any radius and exponent") {
  for_seeds(30, [](Draw& draw) {
    const Dim channels = draw_channels(draw);
    const Values x = draw.values({1, draw.integer(1, 9), 7, channels});
    const LocalResponseParams params{draw.integer(0, 9), 2, 0.5F,
                                     static_cast<float>(draw.integer(1, 4)) / 4};
    Values expected = x;
    for (Dim at = 0; at < x.shape.count(); ++at) {
      double squares = 0;
      for (Dim i = 0; i < channels; ++i) {
        const float other = x.elements[at - at % channels + i];
        if (std::abs(i - at % channels) <= params.radius) squares += other * other;
      }
      expected.elements[at] /=
          static_cast<float>(std::pow(params.bias + params.alpha * squares, params.beta));
    }
    require_result({forge_kernel_LRN_f32, params, {x}}, expected, 1e-6F);
  });
}

TEST_CASE("a real FFT of any length is the DFT to the last bits, and its inverse undoes it") {
  for_seeds(40, [](Draw& draw) {
    const Dim length = draw.one_in(8) ? 400 + 112 * draw.integer(0, 1) : draw.integer(1, 80);
    const Dim rows = draw.integer(1, length < 400 ? 19 : 3);
    const Dim bins = length / 2 + 1;
    const Values signal = draw.values({rows, length});
    std::vector<std::complex<double>> roots(length);
    for (Dim i = 0; i < length; ++i) {
      roots[i] = std::polar(
          1.0, -2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(length));
    }
    const Call forward(forge_kernel_RFFT_f32, FftParams{1}, {signal, sizes_of({length})},
                       DType::c64);
    std::vector<std::complex<double>> expected(rows * bins);
    for (Dim at = 0; at < rows * bins; ++at) {
      for (Dim i = 0; i < length; ++i) {
        expected[at] +=
            roots[at % bins * i % length] * double{signal.elements[at / bins * length + i]};
      }
    }
    for (const CpuFeatures cpu : cpus_to_test()) {
      const Values spectrum = forward.run(cpu);
      const auto is_close = [](std::complex<double> wanted, c64 z) {
        return std::abs(std::complex<double>(z.re, z.im) - wanted) <=
               1e-7 * std::abs(wanted) + 1e-11;
      };
      REQUIRE(std::equal(expected.begin(), expected.end(), spectrum.as<c64>(), is_close));
    }
    require_result({forge_kernel_IRFFT_c64, FftParams{1}, {forward.run(), sizes_of({length})}},
                   signal, 2e-7F);
  });
}

}  // namespace
}  // namespace forge::rt
