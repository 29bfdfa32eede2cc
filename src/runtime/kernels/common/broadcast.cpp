#include "runtime/kernels/common/broadcast.h"

namespace forge::rt {
namespace {

constexpr int kMaxOperands = BroadcastRows::kMaxOperands;

// The size of the axis that is `back` places before the last.
Dim size_from_end(const Shape& shape, int back) {
  return back < shape.rank ? shape[shape.rank - 1 - back] : 1;
}

// The output's axes after merging, the innermost first. Those past `rank` have size 1.
struct Axes {
  int rank = 0;
  Dim sizes[kMaxRank] = {1, 1};
  Dim steps[kMaxRank][kMaxOperands] = {};
};

Axes merge_axes(Context& c, int operands) {
  const Shape& shape = c.output(0).shape;
  Axes axes;
  Dim strides[kMaxOperands];
  for (Dim& stride : strides) stride = 1;
  unsigned last_advancing = ~0U;
  for (int back = 0; back < shape.rank; ++back) {
    const Dim size = size_from_end(shape, back);
    if (size == 1) continue;
    unsigned advancing = 0;
    for (int i = 0; i < operands; ++i) {
      if (size_from_end(c.input(i).shape, back) != 1) advancing |= 1U << i;
    }
    const bool is_new = advancing != last_advancing;
    if (is_new) axes.sizes[axes.rank++] = 1;
    axes.sizes[axes.rank - 1] *= size;
    for (int i = 0; i < operands; ++i) {
      if ((advancing >> i & 1) == 0) continue;
      if (is_new) axes.steps[axes.rank - 1][i] = strides[i];
      strides[i] *= size;
    }
    last_advancing = advancing;
  }
  return axes;
}

// The largest piece that starts at element `begin` of the output and ends by `end`.
BroadcastRows piece_at(Context& c, int operands, const Axes& axes, Dim begin, Dim end) {
  Dim position[kMaxRank] = {};
  for (Dim axis = 0, rest = begin; rest != 0; ++axis) {
    position[axis] = rest % axes.sizes[axis];
    rest /= axes.sizes[axis];
  }
  BroadcastRows piece{};
  for (int i = 0; i < operands; ++i) {
    Dim offset = 0;
    for (int axis = 0; axis < axes.rank; ++axis) offset += position[axis] * axes.steps[axis][i];
    const Tensor& input = c.input(i);
    piece.in[i] = {input.as<char>() + offset * element_size(input.dtype), axes.steps[1][i],
                   axes.steps[0][i]};
  }
  piece.out = c.output(0).as<char>() + begin * element_size(c.output(0).dtype);

  const Dim rest_of_row = axes.sizes[0] - position[0];
  piece.length = rest_of_row < end - begin ? rest_of_row : end - begin;
  piece.rows = 1;
  if (piece.length == axes.sizes[0]) {
    const Dim whole_rows = (end - begin) / piece.length;
    const Dim rest_of_axis = axes.sizes[1] - position[1];
    piece.rows = whole_rows < rest_of_axis ? whole_rows : rest_of_axis;
  }
  return piece;
}

// Shorter rows, such as an image's three colours, would leave vectors mostly empty.
constexpr Dim kShortRow = 32;
constexpr Dim kLongRow = 16 * kShortRow;

// Does most of a piece's short rows, many at a time, against copies of the rows that repeat.
void work_on_short_rows(Context& c, int operands, BroadcastRows& piece,
                        void (*work)(const BroadcastRows&)) {
  alignas(64) char copies[kMaxOperands][kLongRow * sizeof(float)];
  const Dim together = kShortRow / piece.length * 16;
  BroadcastRows joined = piece;
  joined.rows /= together;
  joined.length *= together;
  if (joined.rows == 0) return;
  BroadcastRows rest = piece;
  const Dim done = joined.rows * together;
  for (int i = 0; i < operands; ++i) {
    const BroadcastRows::Operand& in = piece.in[i];
    const size_t size = element_size(c.input(i).dtype);
    joined.in[i].row_step *= together;
    rest.in[i].data = static_cast<const char*>(in.data) + done * in.row_step * size;
    if (in.row_step == piece.length * in.step) continue;
    if (in.row_step != 0 || size > sizeof(float)) return;
    const size_t bytes = piece.length * size;
    for (Dim row = 0; row < together; ++row) std::memcpy(copies[i] + row * bytes, in.data, bytes);
    joined.in[i].data = copies[i];
  }
  work(joined);
  rest.out = static_cast<char*>(piece.out) + done * piece.length * element_size(c.output(0).dtype);
  rest.rows -= done;
  piece = rest;
}

}  // namespace

bool broadcast_into(Shape& shape, const Shape& other) {
  Shape result;
  for (int back = (shape.rank > other.rank ? shape.rank : other.rank) - 1; back >= 0; --back) {
    const Dim a = size_from_end(shape, back);
    const Dim b = size_from_end(other, back);
    if (a == 1 || b == 1) {
      result.push(a == 1 ? b : a);
    } else if (!may_equal(a, b)) {
      return false;
    } else if (a == b || is_known(a)) {
      result.push(a);
    } else {
      result.push(is_known(b) ? b : kFreeDim);
    }
  }
  shape = result;
  return true;
}

// The output is all the inputs broadcast together.
Status broadcast_shape(Context& c) {
  Shape shape = c.input(0).shape;
  for (int i = 1; i < c.input_count(); ++i) {
    if (!broadcast_into(shape, c.input(i).shape)) {
      return c.fail("shapes {} and {} do not broadcast together", {shape, c.input(i).shape});
    }
  }
  c.output(0).shape = shape;
  return Status::ok;
}

Status for_each_rows(Context& c, int operands, Dim cost, void (*work)(const BroadcastRows&),
                     const void* settings) {
  const Axes axes = merge_axes(c, operands);
  c.parallel_for(c.output(0).count(), cost, [&](Dim begin, Dim end, int) {
    while (begin < end) {
      BroadcastRows piece = piece_at(c, operands, axes, begin, end);
      piece.settings = settings;
      begin += piece.rows * piece.length;
      if (piece.length < kShortRow) work_on_short_rows(c, operands, piece, work);
      work(piece);
    }
  });
  return Status::ok;
}

}  // namespace forge::rt
