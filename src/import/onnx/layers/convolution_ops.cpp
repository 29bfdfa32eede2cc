// Convolutions of every kind, and Col2Im.

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "graph/layers.h"
#include "import/onnx/convert/operands.h"
#include "import/onnx/layers/activation.h"
#include "import/onnx/layers/precision.h"
#include "import/onnx/layers/window.h"
#include "runtime/params/image_params.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::onnx {
namespace {

// The input, the filter or kernel_shape may be the only one that tells.
int convolution_rank(const OnnxOp& op) {
  const size_t declared = op.ints_attr("kernel_shape").size();
  if (declared > 0) return static_cast<int>(std::min<size_t>(declared + 2, rt::kMaxRank));
  return op.input_rank(op.shape(op.input(1)) ? 1 : 0);
}

int64_t group_count(const OnnxOp& op, Dim channels) {
  const int64_t groups = op.int_attr("group", 1);
  if (groups < 1 || groups > INT32_MAX || (rt::is_known(channels) && channels % groups != 0))
    op.refuse(fmt::format("its filter's channels do not fall into {} groups", groups));
  return groups;
}

// Adds the bias, if there is one, to a channels-last result.
ValueId with_bias(OnnxOp& op, ValueId y, size_t input) {
  return op.has_input(input) ? op.emit(Op::Add, {y, op.input_of_rank(input, 1)}) : y;
}

void set_channels_first(OnnxOp& op, ValueId y, int spatial_rank) {
  op.set_output(from_channels_last(op, y, Layout::channels_first, spatial_rank));
}

void convolution(OnnxOp& op) {
  const int rank = convolution_rank(op);
  const Shape input = op.input_shape(0, rank);
  const Shape weights = op.input_shape(1, rank);
  const std::vector<int64_t> sizes = filter_window(op, weights);
  const int64_t groups = group_count(op, weights[0]);
  if (!rt::may_equal(input[1], rt::dim_product(weights[1], groups))) {
    op.refuse(fmt::format("the input has {} channels, but the filter takes {}", input[1],
                          rt::dim_product(weights[1], groups)));
  }
  ConvSpec spec{read_window(op, sizes)};
  const int axes = spec.window.rank;
  ValueId x = to_channels_last(op, op.input(0), Layout::channels_first, axes);
  ValueId filter = window_first(op, op.input(1), axes);
  spec.is_depthwise = groups > 1 && weights[1] == 1;
  if (spec.is_depthwise) {
    std::vector<int64_t> dims = sizes;
    dims.insert(dims.end(), {groups, -1});
    filter = op.reshape(filter, dims);
  }
  const bool mirrors = !place_odd_padding(op, input, spec.window);
  if (mirrors) {
    x = mirrored(op, x, 1, axes);
    filter = mirrored(op, filter, 0, axes);
  }
  const ValueId y = with_bias(op, emit_conv(op, x, filter, spec), 2);
  set_channels_first(op, mirrors ? mirrored(op, y, 1, axes) : y, axes);
}

// Adds up channels-last patches of [window..., channels] where they overlap, in an image of the
// spatial `sizes`.
ValueId sum_patches(GraphBuilder& out, ValueId patches, ValueId sizes,
                    const rt::WindowParams& window, Dim channels) {
  rt::ConvParams params{};
  params.window = window;
  params.packed.k = static_cast<int32_t>(channels);
  return out.emit(Op::SumPatches, {patches, sizes}, params);
}

// The compiler has a fast form only for one group. With more, a grouped 1x1 convolution makes each
// pixel's patch.
ValueId grouped_transpose(OnnxOp& op, ValueId x, ValueId sizes, const rt::WindowParams& window,
                          int64_t groups) {
  const Shape weights = *op.shape(op.input(1));
  const Dim positions = weights.count(2, weights.rank);
  const Dim channels = weights[1] * groups;
  const ValueId by_group = op.reshape(op.input(1), {groups, weights[0] / groups, -1, positions});
  std::vector<int64_t> dims(window.rank, 1);
  dims.insert(dims.end(), {weights[0] / groups, positions * channels});
  const ValueId filter = op.reshape(op.transpose(by_group, {1, 0, 3, 2}), dims);

  ConvSpec pointwise{{window.rank, 0, {}}};
  std::fill_n(pointwise.window.axes, window.rank, rt::WindowParams::Axis{1, 1, 1, 0, 0});
  const ValueId spread = emit_conv(op, x, filter, pointwise);
  const ValueId patches =
      op.transpose(op.reshape(spread, {-1, groups, positions, weights[1]}), {0, 2, 1, 3});
  return sum_patches(op, reshape_to(op, patches, shape_of(op, spread)), sizes, window, channels);
}

// Each group gives one channel.
ValueId depthwise_transpose(OnnxOp& op, ValueId x, ValueId sizes, const rt::WindowParams& window,
                            int64_t groups) {
  const Shape weights = *op.shape(op.input(1));
  std::vector<int64_t> dims(weights.begin() + 2, weights.end());
  dims.insert(dims.end(), {groups, weights[0] / groups});
  ConvSpec spec{window};
  spec.is_depthwise = true;
  const ValueId filter = op.reshape(window_first(op, op.input(1), window.rank), dims);
  return emit_conv_transpose(op, x, filter, sizes, spec);
}

// Makes the pads explicit. Output padding counts as negative padding at the end.
void resolve_transposed_padding(OnnxOp& op, const Shape& input, rt::WindowParams& window) {
  const std::vector<int32_t> extra = window_attr(op, "output_padding", window.rank, 0);
  std::vector<int64_t> asked = op.ints_attr("output_shape");
  if (std::ssize(asked) == input.rank) asked.erase(asked.begin(), asked.begin() + 2);
  if (!asked.empty() && std::ssize(asked) != window.rank)
    op.refuse(fmt::format("its output_shape must be {} numbers", window.rank));
  const bool odd_at_end = op.string_attr("auto_pad", "") == "SAME_UPPER";

  for (int i = 0; i < window.rank; ++i) {
    rt::WindowParams::Axis& axis = window.axes[i];
    if (!asked.empty() || window.same != 0) {
      int64_t total = reach_of(axis) + 1 + extra[i] - axis.stride;
      if (asked.empty()) {
        total = std::max<int64_t>(total, 0);
      } else if (rt::is_known(input[i + 2])) {
        total += std::min<Dim>(input[i + 2], INT32_MAX) * axis.stride -
                 std::clamp<int64_t>(asked[i], 0, INT32_MAX);
        if (std::abs(total) > INT32_MAX / 2) op.refuse("its output_shape is out of range");
      } else {
        op.refuse("with an output_shape, its input's size must be fixed",
                  "give the model's inputs fixed shapes with --input");
      }
      axis.before = static_cast<int32_t>(std::max<int64_t>(odd_at_end ? total : total + 1, 0) / 2);
      axis.after = static_cast<int32_t>(total - axis.before);
    }
    axis.after -= extra[i];
  }
  window.same = 0;
}

void transposed_convolution(OnnxOp& op) {
  const int rank = convolution_rank(op);
  const Shape input = op.input_shape(0, rank);
  const Shape weights = op.input_shape(1, rank);
  const int64_t groups = group_count(op, weights[0]);
  rt::WindowParams window = read_window(op, filter_window(op, weights));
  resolve_transposed_padding(op, input, window);

  // The kernel can leave less than a stride of the output unreached. A Pad adds the rest.
  std::vector<int64_t> unreached(2 * rank);
  std::vector<ValueId> lengths;
  for (int i = 0; i < window.rank; ++i) {
    rt::WindowParams::Axis& axis = window.axes[i];
    const int32_t end = std::max(axis.after, 1 - axis.stride);
    unreached[2 * i + 3] = end - axis.after;
    axis.after = std::max(end, 0);
    const int64_t overhang = reach_of(axis) + 1 - axis.stride - axis.before - end;
    lengths.push_back(size_along(op, op.input(0), i + 2) * axis.stride + overhang);
  }
  const ValueId sizes = join_sizes(op, lengths);

  const ValueId x = to_channels_last(op, op.input(0), Layout::channels_first, window.rank);
  ValueId y = 0;
  if (groups == 1) {
    y = emit_conv_transpose(op, x, window_first(op, op.input(1), window.rank), sizes, {window});
  } else if (weights.is_known() && weights.count() > 0 && weights.count() <= INT32_MAX) {
    y = (weights[1] == 1 ? depthwise_transpose : grouped_transpose)(op, x, sizes, window, groups);
  } else {
    op.refuse("with groups, its filter must have a fixed shape");
  }
  if (std::ranges::count(unreached, 0) != std::ssize(unreached)) {
    const ValueId pads = op.constant(Array::ints(unreached).reshaped({rank, 2}));
    y = op.emit(Op::Pad, {y, pads, op.scalar(op.type(), 0)});
  }
  set_channels_first(op, with_bias(op, y, 2), window.rank);
}

// Its inputs are columns of [batch, channels * window..., blocks], the image's size and the
// window's. The last need not be constant, so each position of the window is scattered by index.
void column_to_image(OnnxOp& op) {
  const ValueId columns = op.input_of_rank(0, 3);
  const Dim axes = op.input_shape(1, 1)[0];
  if (axes < 1 || axes > rt::kMaxRank / 2)
    op.refuse(fmt::format("its image must have 1 to {} axes", rt::kMaxRank / 2));
  const std::vector<int32_t> strides = window_attr(op, "strides", axes, 1);
  const std::vector<int32_t> dilations = window_attr(op, "dilations", axes, 1);
  const std::vector<int32_t> pads = window_attr(op, "pads", 2 * axes, 0);

  // For each [window..., blocks...], the pixel that it lands on. The padding is below zero.
  Expr pixel = int64_scalar(op, 0);
  Expr pixels = int64_scalar(op, 1);
  for (int i = 0; i < axes; ++i) {
    const auto along = [&](Expr count, Dim axis) {
      std::vector<int64_t> dims(2 * axes, 1);
      dims[axis] = -1;
      return Expr(op, op.reshape(iota(op, count), dims));
    };
    const Expr size = gather(op, op.input(1), int64_scalar(op, i), 0);
    const Expr window = gather(op, op.input(2), int64_scalar(op, i), 0);
    const Expr reach = (window - 1) * dilations[i];
    const Expr blocks = (size - reach + (pads[i] + pads[axes + i] - 1)) / strides[i] + 1;
    const Expr start = along(blocks, axes + i) * strides[i] - pads[i];
    const Expr at = start + along(window, i) * dilations[i];
    const Expr is_inside = at < size;
    const Expr is_past_start = minimum(at, pixel) >= 0;
    const Expr next = pixel * size + at;
    pixel = where(both(is_inside, is_past_start), next, -1);
    pixels = pixels * size;
  }
  const Expr batch = size_along(op, columns, 0);
  const Expr flat(op, op.reshape(pixel, {-1}));
  const ValueId rows =
      reshape_to(op, columns, join_sizes(op, {int64_scalar(op, -1), size_along(op, flat, 0)}));
  const ValueId sums =
      op.emit(Op::SegmentSum, {op.transpose(rows, {1, 0}), flat, pixels, op.scalar(op.type(), 0)});
  const ValueId sizes = join_sizes(op, {batch, int64_scalar(op, -1), op.input(1)});
  op.set_output(reshape_to(op, op.transpose(sums, {1, 0}), sizes));
}

// The points that a deformable convolution reads: [batch * offset groups, output..., window
// positions, coordinates], from offsets of [batch, groups * positions * axes, output...].
ValueId deformed_points(OnnxOp& op, const rt::WindowParams& window, Dim positions) {
  const int axes = window.rank;
  const Expr output = sizes_along(op, op.input(2), 2, axes + 2);
  const ValueId offsets =
      reshape_to(op, op.input(2), join_sizes(op, {int64s(op, {-1, positions, axes}), output}));
  std::vector<ValueId> coordinates;
  Dim later_positions = 1;
  for (int i = axes - 1; i >= 0; --i) {
    const rt::WindowParams::Axis& axis = window.axes[i];
    std::vector<int64_t> dims(axes + 1, 1);
    dims[i] = -1;
    const Expr starts = iota(op, size_along(op, op.input(2), i + 2)) * axis.stride - axis.before;
    const Expr in_window = (iota(op, int64_scalar(op, positions)) / later_positions)
                               .apply(Op::FloorMod, int64_scalar(op, axis.size));
    later_positions *= axis.size;
    const Expr dilated = in_window * axis.dilation;
    const Expr plain = (dilated + op.reshape(starts, dims)).cast(op.type());
    const ValueId offset = gather(op, offsets, int64_scalar(op, i), 2);
    coordinates.push_back(
        unsqueeze(op, plain + to_channels_last(op, offset, Layout::channels_first, axes), -1));
  }
  return concat(op, coordinates, -1);
}

// Samples each window's points, and convolves them with a window of one row.
void deformable_convolution(OnnxOp& op) {
  const int rank = convolution_rank(op);
  const ValueId input = op.input_of_rank(0, rank);
  const Shape weights = op.input_shape(1, rank);
  const ValueId offsets = op.input_of_rank(2, rank);
  if (!weights.is_known()) op.refuse("its filter must have a fixed shape");
  const rt::WindowParams window = read_window(op, filter_window(op, weights));
  const Dim positions = weights.count(2, rank);
  const Dim channels = rt::dim_product(weights[1], group_count(op, weights[0]));
  const int64_t groups = op.int_attr("offset_group", 1);
  if (groups < 1 || channels % groups != 0)
    op.refuse(fmt::format("its channels do not fall into {} offset groups", groups));

  const Dim width = channels / groups;
  ValueId x = input;
  if (groups > 1)
    x = reshape_to(op, x, join_sizes(op, {int64s(op, {-1, width}), sizes_along(op, x, 2, rank)}));
  x = to_channels_last(op, x, Layout::channels_first, window.rank);
  const rt::GridSampleParams params{rt::Interpolation::linear, rt::GridSampleParams::Units::pixels,
                                    rt::GridSampleParams::Padding::zeros};
  Expr samples(op, op.emit(Op::GridSample, {x, deformed_points(op, window, positions)}, params));

  const Expr batch = size_along(op, input, 0);
  const Expr pixels = count_along(op, offsets, 2, rank);
  const ValueId by_group = int64_scalar(op, groups);
  samples = reshape_to(op, samples,
                       join_sizes(op, {batch, by_group, pixels, int64s(op, {positions, width})}));
  if (op.has_input(4)) {
    const ValueId mask = reshape_to(op, op.input(4),
                                    join_sizes(op, {batch, by_group, int64_scalar(op, positions),
                                                    pixels, int64_scalar(op, 1)}));
    samples = samples * op.transpose(mask, {0, 1, 3, 2, 4});
  }
  const ValueId rows = op.reshape(op.transpose(samples, {0, 2, 3, 1, 4}), {1, -1, channels});
  const ValueId filter =
      op.reshape(window_first(op, op.input(1), window.rank), {positions, weights[1], weights[0]});
  const auto step = static_cast<int32_t>(positions);
  const ValueId y =
      with_bias(op, emit_conv(op, rows, filter, {{1, 0, {{step, step, 1, 0, 0}}}}), 3);
  const ValueId sizes =
      join_sizes(op, {batch, sizes_along(op, offsets, 2, rank), int64_scalar(op, weights[0])});
  set_channels_first(op, reshape_to(op, y, sizes), window.rank);
}

// A depthwise convolution that goes on from the last positions of the run before.
void causal_convolution(OnnxOp& op) {
  const Shape weights = op.input_shape(1, 3);
  if (!weights.is_known() || weights.count() == 0) op.refuse("its filter must have a fixed shape");
  const ValueId x = op.input_of_rank(0, 3);
  const Dim kept = weights[2] - 1;
  ValueId whole = 0;
  if (op.has_input(3)) {
    whole = concat(op, {op.input(3), x}, 2);
  } else {
    const ValueId pads = op.constant(Array::ints({0, 0, 0, 0, kept, 0}).reshaped({3, 2}));
    whole = op.emit(Op::Pad, {x, pads, op.scalar(op.type(), 0)});
  }
  Expr y(op, op.call("Conv", {whole, op.input(1), op.optional_input(2)},
                     {Attribute::of_int("group", weights[0])}));
  if (op.choice_attr("activation", {"none", "silu", "swish"}) != "none") y = emit_swish(y);
  op.set_outputs(
      {y, kept > 0 ? slice_along(op, whole, 2, -kept, kToEnd) : slice_along(op, whole, 2, 0, 0)});
}

constexpr Converter kConvolutionConverters[] = {
    {"CausalConvWithState", widened<causal_convolution>},
    {"Col2Im", widened<column_to_image>},
    {"Conv", widened<convolution>},
    {"ConvTranspose", widened<transposed_convolution>},
    {"DeformConv", widened<deformable_convolution>},
};

}  // namespace

std::span<const Converter> convolution_ops() {
  return kConvolutionConverters;
}

}  // namespace forge::onnx
