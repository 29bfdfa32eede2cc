#pragma once

#include <catch2/catch.hpp>

#include "harness.h"
#include "runtime/params/matmul_conv_params.h"

// What the property tests of the microkernels share.
namespace forge::rt {

struct Geometry {
  WindowParams window{};
  Shape input;   // without its channels
  Shape filter;  // the window alone
};

Geometry draw_geometry(Draw& draw, bool dilates);
// Mostly around the widths of packets and tiles.
int32_t draw_channels(Draw& draw);
Clamp draw_clamp(Draw& draw);

Shape with(Shape shape, std::initializer_list<Dim> more);
Values packed(const Values& weights, int32_t transposed = 0);

void require_result(const Call& call, const Values& expected, float tolerance = 0);
// Gives both calls the same bias and residual, or not, and compares them.
void check_with_epilogue(Draw& draw, Call reference, Call optimized, float tolerance = 0);

template <typename Check>
void for_seeds(int count, const Check& check) {
  for (int seed = 0; seed < count; seed += seed_step()) {
    CAPTURE(seed);
    Draw draw(seed);
    check(draw);
  }
}

}  // namespace forge::rt
