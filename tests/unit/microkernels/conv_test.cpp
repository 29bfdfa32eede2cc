// Each optimized convolution against the reference, whose weights are in TensorFlow's layout.
#include "cases.h"

extern "C" const forge_kernel forge_kernel_Conv_f32, forge_kernel_ConvChain_f32,
    forge_kernel_GroupedConv_f32, forge_kernel_NarrowConv_f32, forge_kernel_PackedConv_f32,
    forge_kernel_PackedDepthwiseConv_f32, forge_kernel_SlidingConv_f32,
    forge_kernel_WinogradConv_f32;

namespace forge::rt {
namespace {

// A slope of -1 keeps whole numbers whole.
ConvParams draw_params(Draw& draw, const WindowParams& window, int32_t group_channels,
                       int32_t output_channels) {
  const auto function = draw.one_in(3) ? ActivationFunction::leaky_relu : ActivationFunction::none;
  return {window, draw_clamp(draw), 0, 0, {group_channels, output_channels, 0}, {function, -1}};
}

void check_conv(Draw& draw, const Kernel& kernel, const Geometry& g, int32_t groups,
                int32_t group_channels, int32_t width, float tolerance = 0) {
  const ConvParams params = draw_params(draw, g.window, group_channels, groups * width);
  const Values x = draw.hostile_values(with(g.input, {groups * group_channels}));
  const Values filter = draw.values(with(g.filter, {group_channels, groups * width}));
  check_with_epilogue(draw, {forge_kernel_Conv_f32, params, {x, filter}},
                      {kernel, params, {x, packed(filter)}}, tolerance);
}

// Gives the window explicit padding, or SAME.
void draw_padding(Draw& draw, WindowParams& window) {
  window.same = draw.integer(0, 1);
  for (WindowParams::Axis& axis : window.axes) {
    const int32_t reach = (axis.size - 1) * axis.dilation;
    if (window.same != 0 || axis.size == 0) continue;
    axis.before = draw.integer(0, reach + 1);
    axis.after = std::max(reach - axis.before, 0) + draw.integer(0, 1);
  }
}

WindowParams draw_sliding_window(Draw& draw) {
  const int32_t size = draw.one_in(2) ? 3 : 3 + 2 * draw.integer(1, 2);
  const int32_t stride = size < 7 ? draw.integer(1, 2) : 1;
  const int32_t dilation = stride == 1 && draw.one_in(4) ? draw.integer(2, 3) : 1;
  const int32_t row_stride = draw.one_in(5) ? draw.integer(1, 4) : stride;
  WindowParams window{2, 0, {{size, row_stride, dilation, 0, 0}, {size, stride, dilation, 0, 0}}};
  draw_padding(draw, window);
  return window;
}

// Builds a ConvChain link by link, beside what the reference convolutions give.
class ChainCheck {
 public:
  ChainCheck(Draw& draw, const Shape& input)
      : draw_(draw), inputs_{draw.hostile_values(input)}, expected_(inputs_[0]) {}

  void add_depthwise() { add(draw_sliding_window(draw_), 1, channels(), true); }
  void add_pointwise(int32_t output_channels) {
    add({2, 1, {{1, 1, 1, 0, 0}, {1, 1, 1, 0, 0}}}, channels(), output_channels, false);
  }
  void add_spatial(int32_t output_channels) {
    add(draw_sliding_window(draw_), channels(), output_channels, false);
  }

  void check() {
    if (draw_.one_in(2)) {
      last_.inputs.push_back(draw_.hostile_values(expected_.shape));
      inputs_.push_back(last_.inputs.back());
      expected_ = last_.run();
    }
    require_result({forge_kernel_ConvChain_f32, params_, inputs_}, expected_);
  }

 private:
  int32_t channels() const { return static_cast<int32_t>(expected_.shape.back()); }

  // The clamp keeps the sums small enough to be exact.
  void add(const WindowParams& window, int32_t group_channels, int32_t output_channels,
           bool slides) {
    ConvParams params = draw_params(draw_, window, group_channels, output_channels);
    params.clamp.active = 1;
    const Values filter =
        draw_.values({window.axes[0].size, window.axes[1].size, group_channels, output_channels});
    const Values bias = draw_.values({output_channels});
    last_ = {forge_kernel_Conv_f32, params, {expected_, filter, bias}};
    expected_ = last_.run();
    params.depthwise = slides ? 1 : 0;
    params_.links[params_.length++] = params;
    inputs_.insert(inputs_.end(), {packed(filter), packed(bias)});
  }

  Draw& draw_;
  std::vector<Values> inputs_;
  Values expected_;
  ChainParams params_{};
  Call last_{forge_kernel_Conv_f32, ConvParams{}, {}};
};

TEST_CASE("a packed convolution equals the reference") {
  for_seeds(150, [](Draw& draw) {
    const Geometry g = draw_geometry(draw, true);
    const int32_t group_channels = draw.one_in(4) ? draw.integer(30, 40) : draw.integer(1, 9);
    check_conv(draw, forge_kernel_PackedConv_f32, g, 1, group_channels, draw_channels(draw));
  });
}

TEST_CASE("a group of a convolution may start anywhere in a panel") {
  for_seeds(80, [](Draw& draw) {
    const Geometry g = draw_geometry(draw, true);
    const int32_t groups = draw.integer(2, 5);
    const int32_t group_channels = draw.integer(1, 5);
    check_conv(draw, forge_kernel_PackedConv_f32, g, groups, group_channels, draw_channels(draw));
  });
}

TEST_CASE("a grouped convolution equals the reference at every width of group") {
  constexpr int32_t kUsualWidths[] = {2, 4, 8, 16, 24, 32, 48, 64};
  for_seeds(120, [&](Draw& draw) {
    const Geometry g = draw_geometry(draw, true);
    const int32_t width = draw.one_in(2) ? kUsualWidths[draw.integer(0, 7)]
                                         : draw.integer(1, draw.one_in(3) ? 70 : 15);
    const int32_t groups = draw.integer(1, 2 + 70 / width);
    const int32_t group_channels = width <= 16 && draw.one_in(2) ? width : draw.integer(1, 10);
    check_conv(draw, forge_kernel_GroupedConv_f32, g, groups, group_channels, width);
  });
}

TEST_CASE("the blocks and threads of a grouped convolution may part inside a group") {
  const Geometry g{{2, 1, {{3, 1, 1, 0, 0}, {3, 1, 1, 0, 0}}}, {1, 2, 7}, {3, 3}};
  constexpr int32_t kGroups[][3] = {{9, 24, 24}, {50, 6, 6}, {2, 130, 40}, {4, 56, 56}};
  Draw draw(0);
  for (const auto& [groups, group_channels, width] : kGroups) {
    check_conv(draw, forge_kernel_GroupedConv_f32, g, groups, group_channels, width);
  }
}

// A max pool's ties depend on it. Thirds round, so the order of each sum shows.
TEST_CASE("equal pixels give equal sums in tiles of every height") {
  constexpr int32_t kChannels = 302;
  const WindowParams window{1, 0, {{1, 1, 1, 0, 0}}};
  for_seeds(20, [&](Draw& draw) {
    const int32_t columns = draw.integer(1, 100);
    const int32_t pixels = draw.one_in(2) ? 7 : draw.integer(8, 30);
    const Values pixel = draw.values({kChannels});
    Values x{{1, pixels, kChannels}, {}};
    for (int i = 0; i < pixels * kChannels; ++i) {
      x.elements.push_back(pixel.elements[i % kChannels] / 3);
    }
    const Call call(forge_kernel_PackedConv_f32,
                    ConvParams{window, {}, 0, 0, {kChannels, columns, 0}},
                    {x, packed(draw.values({1, kChannels, columns}))});
    for (const CpuFeatures cpu : cpus_to_test()) {
      const std::vector<float> y = call.run(cpu, 2).elements;
      REQUIRE(std::equal(y.begin() + columns, y.end(), y.begin()));
    }
  });
}

TEST_CASE("a convolution with a large K is summed over several blocks") {
  const Geometry g{{2, 1, {{3, 1, 1, 0, 0}, {3, 1, 1, 0, 0}}}, {1, 3, 5}, {3, 3}};
  for_seeds(8, [&](Draw& draw) {
    const int32_t group_channels = draw.one_in(2) ? draw.integer(70, 300) : draw.integer(770, 900);
    check_conv(draw, forge_kernel_PackedConv_f32, g, 1, group_channels, draw.integer(60, 80));
  });
}

TEST_CASE("a convolution with few output channels equals the reference") {
  for_seeds(100, [](Draw& draw) {
    const Geometry g = draw_geometry(draw, true);
    const int32_t groups = draw.one_in(10) ? 2 : 1;
    check_conv(draw, forge_kernel_NarrowConv_f32, g, groups, draw_channels(draw),
               draw.integer(1, 4));
  });
}

TEST_CASE("a packed depthwise convolution equals the reference") {
  for_seeds(200, [](Draw& draw) {
    const Geometry g = draw_geometry(draw, true);
    const int32_t multiplier = draw.one_in(4) ? draw.integer(2, 3) : 1;
    check_conv(draw, forge_kernel_PackedDepthwiseConv_f32, g, draw_channels(draw), 1, multiplier);
  });
}

TEST_CASE("a sliding window equals the reference depthwise convolution") {
  for_seeds(120, [](Draw& draw) {
    const WindowParams window = draw_sliding_window(draw);
    const Shape input{draw.integer(1, 2), draw.integer(1, 11), draw.integer(1, 11)};
    const Geometry g{window, input, {window.axes[0].size, window.axes[1].size}};
    const int32_t multiplier = draw.one_in(4) ? 2 : 1;
    check_conv(draw, forge_kernel_SlidingConv_f32, g, draw_channels(draw), 1, multiplier);
  });
}

TEST_CASE("the tiles of a sliding window cover a row of any width") {
  for_seeds(60, [](Draw& draw) {
    const WindowParams window = draw_sliding_window(draw);
    const Geometry g{window,
                     {1, draw.integer(1, 3), draw.integer(7, 45)},
                     {window.axes[0].size, window.axes[1].size}};
    check_conv(draw, forge_kernel_SlidingConv_f32, g, draw.integer(33, 47), 1, 1);
  });
}

TEST_CASE("a chain of small images equals its convolutions one by one") {
  for_seeds(50, [](Draw& draw) {
    const bool has_stem = draw.one_in(3);
    ChainCheck chain(
        draw, {draw.integer(1, 3), draw.integer(1, 16), draw.integer(1, 9), has_stem ? 3 : 8});
    if (has_stem) chain.add_spatial(16);
    for (int links = draw.integer(1, 6); links > 0; --links) {
      draw.one_in(2) ? chain.add_depthwise() : chain.add_pointwise(draw.integer(1, 40));
    }
    if (draw.one_in(2)) chain.add_pointwise(draw_channels(draw));
    chain.check();
  });
}

TEST_CASE("a chain whose images exceed the cache keeps rows from band to band") {
  for_seeds(6, [](Draw& draw) {
    ChainCheck chain(draw, {draw.integer(1, 2), draw.integer(24, 36), 60, 1});
    draw.one_in(2) ? chain.add_spatial(200) : chain.add_pointwise(200);
    chain.add_depthwise();
    if (draw.one_in(2)) chain.add_depthwise();
    if (draw.one_in(2)) chain.add_pointwise(3);
    chain.check();
  });
}

// Its fractions round, so it is the one kernel that is not exact. That shows when it has run.
TEST_CASE("Winograd's method is close to the reference convolution") {
  constexpr float kTolerance = 2e-5F;
  constexpr int32_t kWindows[][2] = {{3, 3}, {3, 3}, {5, 5}, {1, 7},
                                     {7, 1}, {1, 3}, {4, 4}, {3, 2}};
  int inexact = 0;
  for_seeds(24, [&](Draw& draw) {
    const auto [height, width] = kWindows[draw.integer(0, 7)];
    const int32_t dilation = draw.one_in(4) ? 2 : 1;
    WindowParams window{2, 0, {{height, 1, dilation, 0, 0}, {width, 1, dilation, 0, 0}}};
    draw_padding(draw, window);
    const int32_t group_channels = draw.integer(45, 70);
    const int32_t output_channels = 16 * draw.integer(4, 5) - draw.integer(0, 3);
    const Shape input{draw.one_in(4) ? 2 : 1, draw.integer(11, 16), draw.integer(11, 16),
                      group_channels};
    ConvParams params = draw_params(draw, window, group_channels, output_channels);
    params.clamp = {params.clamp.active, -300, 400};
    const Values x = draw.hostile_values(input);
    const Values filter = draw.values({height, width, group_channels, output_channels});
    const Call reference(forge_kernel_Conv_f32, params, {x, filter});
    const Call optimized(forge_kernel_WinogradConv_f32, params, {x, packed(filter)});
    check_with_epilogue(draw, reference, optimized, kTolerance);
    if (!difference(
             optimized,
             Call(forge_kernel_PackedConv_f32, params, optimized.inputs).run(CpuFeatures::none))
             .empty())
      ++inexact;
  });
  CHECK(inexact * seed_step() >= 8);
}

// The sums of whole numbers are exact, so any error is the method's.
TEST_CASE("Winograd's method keeps zeros, and the digits of the pixels beside a spike") {
  constexpr int32_t kWindows[][2] = {{3, 3}, {3, 3}, {5, 5}, {1, 7}, {7, 1}, {4, 4}};
  constexpr int32_t kSize = 18;
  constexpr int32_t kChannels = 44;
  for_seeds(12, [&](Draw& draw) {
    const auto [height, width] = kWindows[draw.integer(0, 5)];
    const int32_t dilation = draw.one_in(4) ? 2 : 1;
    const WindowParams window{2, 1, {{height, 1, dilation, 0, 0}, {width, 1, dilation, 0, 0}}};
    const ConvParams params{window, {}, 0, 0, {kChannels, 64, 0}};
    Values x = draw.values({1, kSize, kSize, kChannels});
    const int32_t zero_rows = draw.integer(5, 9);
    std::fill_n(x.elements.begin(), zero_rows * kSize * kChannels, 0.F);
    x.elements[draw.integer(12 * kSize * kChannels, x.shape.count() - 1)] = 0x1p20F;
    const Values filter = draw.values({height, width, kChannels, 64});
    const Values expected = Call(forge_kernel_Conv_f32, params, {x, filter}).run();
    const Call optimized(forge_kernel_WinogradConv_f32, params, {x, packed(filter)});
    for (const CpuFeatures cpu : cpus_to_test()) {
      const Values actual = optimized.run(cpu, draw.integer(1, 3));
      for (size_t pixel = 0; pixel < expected.elements.size(); pixel += 64) {
        float size = 0;
        float error = 0;
        for (size_t i = pixel; i < pixel + 64; ++i) {
          size = std::max(size, std::abs(expected.elements[i]));
          error = std::max(error, std::abs(actual.elements[i] - expected.elements[i]));
        }
        REQUIRE(error <= 2e-5F * size);
      }
    }
  });
}

TEST_CASE("Winograd's method is close to the reference on an image of a few tiles") {
  constexpr int32_t kImages[][2] = {{8, 8}, {7, 8}, {8, 15}, {12, 11}};
  const WindowParams window{2, 1, {{3, 1, 1, 0, 0}, {3, 1, 1, 0, 0}}};
  for_seeds(4, [&](Draw& draw) {
    const auto [rows, columns] = kImages[draw.integer(0, 3)];
    const int32_t channels = draw.integer(90, 100);
    const int32_t outputs = draw.integer(76, 96);
    const ConvParams params{window, {}, 0, 0, {channels, outputs, 0}};
    const Values x = draw.values({1, rows, columns, channels});
    const Values filter = draw.values({3, 3, channels, outputs});
    const Values expected = Call(forge_kernel_Conv_f32, params, {x, filter}).run();
    const Call optimized(forge_kernel_WinogradConv_f32, params, {x, packed(filter)});
    require_result(optimized, expected, 2e-5F);
    CHECK(!difference(optimized, expected).empty());
  });
}

TEST_CASE("Winograd's method cuts a large image into blocks") {
  const Geometry g{{2, 1, {{3, 1, 1, 0, 0}, {3, 1, 1, 0, 0}}}, {1, 41, 47}, {3, 3}};
  const ConvParams params{g.window, {}, 0, 0, {24, 35, 0}};
  Draw draw(0);
  const Values x = draw.values(with(g.input, {24}));
  const Values filter = draw.values(with(g.filter, {24, 35}));
  const Values expected = Call(forge_kernel_Conv_f32, params, {x, filter}).run();
  const Call optimized(forge_kernel_WinogradConv_f32, params, {x, packed(filter)});
  require_result(optimized, expected, 2e-5F);
  CHECK(!difference(optimized, expected).empty());
}

}  // namespace
}  // namespace forge::rt
