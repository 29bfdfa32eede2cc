// Each tuned kernel against the plain one that has its weights in TensorFlow's layout.
#include <catch2/catch.hpp>

#include "harness.h"
#include "runtime/kernels/product_params.h"

extern "C" const forge_kernel forge_kernel_AvgPool_f32, forge_kernel_BatchedMatMul_f32,
    forge_kernel_Conv_f32, forge_kernel_ConvTranspose_f32, forge_kernel_MatMul_f32,
    forge_kernel_MaxPool_f32, forge_kernel_PackPanels_f32, forge_kernel_PackedConv_f32,
    forge_kernel_PackedDepthwiseConv_f32, forge_kernel_PackedMatMul_f32,
    forge_kernel_SumPatches_f32;

namespace forge::rt {
namespace {

void require_result(const Call& call, const Values& expected) {
  const std::string fault = difference(call, expected);
  INFO(fault);
  REQUIRE(fault.empty());
}

Values packed(const Values& weights, int32_t transposed = 0) {
  return Call(forge_kernel_PackPanels_f32, PackParams{transposed}, {weights}).run();
}

// Mostly around the widths of packets and tiles.
int32_t draw_channels(Draw& draw) {
  return draw.one_in(3) ? draw.integer(1, 8) : 16 * draw.integer(1, 5) + draw.integer(-9, 1);
}

struct Geometry {
  WindowParams window{};
  Shape input;   // without its channels
  Shape filter;  // the window alone
};

Geometry draw_geometry(Draw& draw, bool dilates) {
  Geometry g;
  const int rank = draw.one_in(3) ? draw.integer(1, 3) : 2;
  g.window = {rank, draw.integer(0, 1), {}};
  g.input.push(draw.integer(1, 2));
  const int32_t largest = draw.one_in(5) ? 1 : 5 - rank / 2 - rank / 3;
  for (int i = 0; i < rank; ++i) {
    WindowParams::Axis& axis = g.window.axes[i];
    axis.size = draw.one_in(2) ? std::min(largest, 3) : draw.integer(1, largest);
    axis.stride = draw.one_in(2) ? 1 : draw.integer(1, 3);
    axis.dilation = dilates && draw.one_in(4) ? draw.integer(2, 3) : 1;
    if (g.window.same == 0 && draw.one_in(2)) {
      axis.before = draw.integer(0, 3);
      axis.after = draw.integer(0, 3);
    }
    const int32_t reach = (axis.size - 1) * axis.dilation - axis.before - axis.after;
    const int32_t least = g.window.same != 0 ? 1 : std::max(reach + 1, 1);
    g.input.push(least + draw.integer(0, i == rank - 1 ? 14 : 3));
    g.filter.push(axis.size);
  }
  return g;
}

Shape with(Shape shape, std::initializer_list<Dim> more) {
  for (const Dim size : more) shape.push(size);
  return shape;
}

Clamp draw_clamp(Draw& draw) {
  return {draw.integer(0, 1), static_cast<float>(draw.integer(-30, 0)), 40};
}

// Gives both calls the same bias and residual, or not, and compares them.
void check_with_epilogue(Draw& draw, Call plain, Call tuned) {
  const int extras = draw.integer(0, 2);
  const Shape shape = extras > 0 ? plain.run().shape : Shape{};
  if (extras > 0) {
    plain.inputs.push_back(draw.values({shape.back()}));
    tuned.inputs.push_back(packed(plain.inputs.back()));
  }
  if (extras > 1) {
    plain.inputs.push_back(draw.hostile_values(shape));
    tuned.inputs.push_back(plain.inputs.back());
  }
  require_result(tuned, plain.run());
}

void check_conv(Draw& draw, const Kernel& kernel, const Geometry& g, int32_t groups, int32_t depth,
                int32_t width) {
  const ConvParams params{g.window, draw_clamp(draw), 0, 0, {depth, groups * width, 0}};
  const Values x = draw.hostile_values(with(g.input, {groups * depth}));
  const Values filter = draw.values(with(g.filter, {depth, groups * width}));
  check_with_epilogue(draw, {forge_kernel_Conv_f32, params, {x, filter}},
                      {kernel, params, {x, packed(filter)}});
}

void check_matmul(Draw& draw, const Shape& rows, int32_t depth, int32_t columns) {
  const MatMulParams params{0, draw.integer(0, 1), 1, draw_clamp(draw), {depth, columns, 0}};
  const Values a = draw.hostile_values(with(rows, {depth}));
  const Values b =
      draw.values(params.transpose_b != 0 ? Shape{columns, depth} : Shape{depth, columns});
  check_with_epilogue(draw, {forge_kernel_MatMul_f32, params, {a, b}},
                      {forge_kernel_PackedMatMul_f32, params, {a, packed(b, params.transpose_b)}});
}

template <typename Check>
void for_seeds(int count, const Check& check) {
  for (int seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    Draw draw(seed);
    check(draw);
  }
}

TEST_CASE("a packed convolution equals the plain one") {
  for_seeds(150, [](Draw& draw) {
    const Geometry g = draw_geometry(draw, true);
    const int32_t depth = draw.one_in(4) ? draw.integer(30, 40) : draw.integer(1, 9);
    check_conv(draw, forge_kernel_PackedConv_f32, g, 1, depth, draw_channels(draw));
  });
}

TEST_CASE("a group of a convolution may start anywhere in a panel") {
  for_seeds(80, [](Draw& draw) {
    const Geometry g = draw_geometry(draw, true);
    const int32_t groups = draw.integer(2, 5);
    const int32_t depth = draw.integer(1, 5);
    check_conv(draw, forge_kernel_PackedConv_f32, g, groups, depth, draw_channels(draw));
  });
}

TEST_CASE("a deep convolution is summed over several blocks") {
  const Geometry g{{2, 1, {{3, 1, 1, 0, 0}, {3, 1, 1, 0, 0}}}, {1, 3, 5}, {3, 3}};
  for_seeds(8, [&](Draw& draw) {
    const int32_t depth = draw.one_in(2) ? draw.integer(70, 300) : draw.integer(580, 700);
    check_conv(draw, forge_kernel_PackedConv_f32, g, 1, depth, draw.integer(60, 80));
  });
}

TEST_CASE("a packed depthwise convolution equals the plain one") {
  for_seeds(200, [](Draw& draw) {
    const Geometry g = draw_geometry(draw, true);
    const int32_t multiplier = draw.one_in(4) ? draw.integer(2, 3) : 1;
    check_conv(draw, forge_kernel_PackedDepthwiseConv_f32, g, draw_channels(draw), 1, multiplier);
  });
}

TEST_CASE("a packed product equals the plain one for every count of rows") {
  for (Dim rows = 1; rows <= 20; ++rows) {
    CAPTURE(rows);
    for_seeds(12, [&](Draw& draw) {
      const int32_t depth = draw.integer(0, 20);
      check_matmul(draw, {rows}, depth, draw.integer(1, 150));
    });
  }
}

TEST_CASE("a large product is cut into blocks and shared among threads") {
  for_seeds(4, [](Draw& draw) {
    check_matmul(draw, {2, draw.integer(200, 450)}, 21, 70);
    check_matmul(draw, {9}, draw.integer(600, 1800), 150);
    check_matmul(draw, {1}, 700, draw.integer(300, 900));
  });
}

TEST_CASE("a batch of products equals the plain one") {
  for_seeds(60, [](Draw& draw) {
    const MatMulParams params{0, draw.integer(0, 1), 1, {}, {}};
    const Dim depth = draw.integer(0, 40);
    const Dim columns = draw_channels(draw);
    const Shape batch{draw.one_in(2) ? 1 : 3, draw.one_in(2) ? 1 : 2};
    const Values a = draw.hostile_values({draw.one_in(2) ? 1 : 2, draw.integer(1, 30), depth});
    const Values b = draw.values(params.transpose_b != 0 ? with(batch, {columns, depth})
                                                         : with(batch, {depth, columns}));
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

TEST_CASE("tuned pools equal the plain ones") {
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
