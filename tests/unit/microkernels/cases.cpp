#include "cases.h"

extern "C" const forge_kernel forge_kernel_PackPanels_f32;

namespace forge::rt {

void require_result(const Call& call, const Values& expected, float tolerance) {
  const std::string fault = difference(call, expected, tolerance);
  INFO(fault);
  REQUIRE(fault.empty());
}

Values packed(const Values& weights, int32_t transposed) {
  return Call(forge_kernel_PackPanels_f32, PackParams{transposed}, {weights}).run();
}

int32_t draw_channels(Draw& draw) {
  return draw.one_in(3) ? draw.integer(1, 8) : 16 * draw.integer(1, 5) + draw.integer(-9, 1);
}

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
    const int32_t min_size = g.window.same != 0 ? 1 : std::max(reach + 1, 1);
    g.input.push(min_size + draw.integer(0, i == rank - 1 ? 14 : 3));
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

void check_with_epilogue(Draw& draw, Call reference, Call optimized, float tolerance) {
  const int extras = draw.integer(0, 2);
  const Shape shape = extras > 0 ? reference.run().shape : Shape{};
  if (extras > 0) {
    reference.inputs.push_back(draw.values({shape.back()}));
    optimized.inputs.push_back(packed(reference.inputs.back()));
  }
  if (extras > 1) {
    reference.inputs.push_back(draw.hostile_values(shape));
    optimized.inputs.push_back(reference.inputs.back());
  }
  require_result(optimized, reference.run(), tolerance);
}

}  // namespace forge::rt
