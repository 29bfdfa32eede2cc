// Each optimized matmul and pool against the reference, whose weights are in TensorFlow's layout.
#include "cases.h"

extern "C" const forge_kernel forge_kernel_ActivatedMatMul_f32, forge_kernel_AvgPool_f32,
    forge_kernel_BatchedMatMul_f32, forge_kernel_Conv_f32, forge_kernel_ConvTranspose_f32,
    forge_kernel_MatMul_f32, forge_kernel_MaxPool_f32, forge_kernel_PackedMatMul_f32,
    forge_kernel_SumPatches_f32;

namespace forge::rt {
namespace {

void check_matmul(Draw& draw, const Shape& rows, int32_t k_size, int32_t n_size) {
  const MatMulParams params{0, draw.integer(0, 1), 1, draw_clamp(draw), {k_size, n_size, 0}};
  const Values a = draw.hostile_values(with(rows, {k_size}));
  const Values b =
      draw.values(params.transpose_b != 0 ? Shape{n_size, k_size} : Shape{k_size, n_size});
  check_with_epilogue(draw, {forge_kernel_MatMul_f32, params, {a, b}},
                      {forge_kernel_PackedMatMul_f32, params, {a, packed(b, params.transpose_b)}});
}

TEST_CASE("a packed matmul equals the reference for every count of rows") {
  for (Dim rows = 1; rows <= 20; ++rows) {
    CAPTURE(rows);
    for_seeds(12, [&](Draw& draw) {
      const int32_t k_size = draw.integer(0, 20);
      check_matmul(draw, {rows}, k_size, draw.integer(1, 150));
    });
  }
}

TEST_CASE("a large GEMM is cut into blocks and shared among threads") {
  for_seeds(4, [](Draw& draw) {
    check_matmul(draw, {2, draw.integer(200, 450)}, 21, 70);
    check_matmul(draw, {9}, draw.integer(600, 1800), 150);
    check_matmul(draw, {1}, 700, draw.integer(300, 900));
  });
}

TEST_CASE("a GEMM is activated once, after its last block") {
  for_seeds(12, [](Draw& draw) {
    const int32_t k_size = draw.one_in(2) ? draw.integer(1, 20) : draw.integer(800, 900);
    const int32_t n_size = draw.integer(1, 150);
    MatMulParams params{0, 0, 0, draw_clamp(draw), {k_size, n_size, 0}};
    const Values a = draw.hostile_values({draw.integer(1, 20), k_size});
    const Values b = draw.values({k_size, n_size});
    Values expected = Call(forge_kernel_MatMul_f32, params, {a, b}).run();
    for (float& value : expected.elements) value = value < 0 ? value / 4 : value;
    params.activation = {ActivationFunction::leaky_relu, 0.25F};
    require_result({forge_kernel_ActivatedMatMul_f32, params, {a, packed(b)}}, expected);
  });
}

TEST_CASE("a batched matmul equals the reference") {
  for_seeds(60, [](Draw& draw) {
    const MatMulParams params{0, draw.integer(0, 1), 1, {}, {}};
    const Dim k_size = draw.integer(0, 40);
    const Dim n_size = draw_channels(draw);
    const Shape batch{draw.one_in(2) ? 1 : 3, draw.one_in(2) ? 1 : 2};
    const Values a = draw.hostile_values({draw.one_in(2) ? 1 : 2, draw.integer(1, 30), k_size});
    const Values b = draw.values(params.transpose_b != 0 ? with(batch, {n_size, k_size})
                                                         : with(batch, {k_size, n_size}));
    const Values expected = Call(forge_kernel_MatMul_f32, params, {a, b}).run();
    require_result({forge_kernel_BatchedMatMul_f32, params, {a, b}}, expected);
  });
}

TEST_CASE("summed patches equal a transposed convolution") {
  for_seeds(100, [](Draw& draw) {
    const Geometry g = draw_geometry(draw, true);
    const int32_t channels = draw.integer(1, 36);
    const ConvParams params{g.window, draw_clamp(draw), 0, 0, {channels, channels, 0}};
    const Shape shape = with(g.input, {channels});
    const Values sizes{{shape.rank}, {shape.begin(), shape.end()}, DType::i32};
    const Values filter = draw.values(with(g.filter, {channels, 2}));
    const Call forward(forge_kernel_Conv_f32, params, {draw.values(shape), filter});
    const Values x = draw.hostile_values(forward.run().shape);

    const MatMulParams spread{0, 0, 1, {}, {2, static_cast<int32_t>(filter.shape.count() / 2), 0}};
    const Call patches(forge_kernel_PackedMatMul_f32, spread, {x, packed(filter, 1)});
    check_with_epilogue(draw, {forge_kernel_ConvTranspose_f32, params, {x, filter, sizes}},
                        {forge_kernel_SumPatches_f32, params, {patches.run(), sizes}});
  });
}

TEST_CASE("the pooling microkernels equal the reference") {
  for_seeds(150, [](Draw& draw) {
    const Geometry g = draw_geometry(draw, false);
    const PoolParams params{g.window, draw.integer(0, 1), 1};
    const Values x = draw.hostile_values(with(g.input, {draw_channels(draw)}));
    for (const Kernel* kernel : {&forge_kernel_MaxPool_f32, &forge_kernel_AvgPool_f32}) {
      const Call call(*kernel, params, {x});
      require_result(call, call.run());
    }
  });
}

}  // namespace
}  // namespace forge::rt
