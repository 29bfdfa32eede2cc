// The StableHLO ops that LiteRT runs, which models from JAX and PyTorch hold.

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "graph/permutation.h"
#include "import/tflite/convert/operands.h"
#include "runtime/params/array_params.h"
#include "runtime/params/einsum_params.h"
#include "support/text.h"

namespace forge::tflite {
namespace {

using Integers = std::vector<int64_t>;

// On bools, a sum or a maximum is "or", and a product or a minimum is "and".
ValueId combined(LiteOp& op, Op arithmetic, ValueId a, ValueId b) {
  if (op.dtype(a) != DType::boolean) return op.emit(arithmetic, {a, b});
  return op.emit(is_one_of(arithmetic, {Op::Add, Op::Maximum}) ? Op::LogicalOr : Op::LogicalAnd,
                 {a, b});
}

void combine(LiteOp& op) {
  op.set_output(combined(op, op.target(), op.input(0), op.input(1)));
}

// The one operation of a body that combines two elements. None if it just gives the second.
std::optional<Op> operation_of(const LiteOp& op, int32_t subgraph) {
  static const std::map<std::string_view, Op> operations = {
      {"ADD", Op::Add},           {"MUL", Op::Mul},         {"MULTIPLY", Op::Mul},
      {"MAXIMUM", Op::Maximum},   {"MINIMUM", Op::Minimum}, {"LOGICAL_AND", Op::Minimum},
      {"LOGICAL_OR", Op::Maximum}};
  const std::vector<Operator>& body = op.model().subgraph_at(subgraph).operators;
  if (body.empty()) return std::nullopt;
  std::string_view name = body[0].name;
  if (name.starts_with("STABLEHLO_")) name.remove_prefix(name.find('_') + 1);
  if (body.size() > 1 || !operations.contains(name))
    op.refuse("its body is not one sum, product, maximum or minimum");
  return operations.at(name);
}

// An entry for each axis, which is `usual` if the file has none.
Integers per_axis(const LiteOp& op, Integers given, size_t count, int64_t least, int64_t usual) {
  if (given.empty()) given.assign(count, usual);
  const auto fits = [&](int64_t number) { return number >= least && number <= INT32_MAX; };
  if (given.size() != count || !std::ranges::all_of(given, fits))
    op.refuse("its options do not fit its input's axes");
  return given;
}

Integers constant_integers(const LiteOp& op, size_t input) {
  if (!is_index(op.constant_input(input).dtype())) op.refuse("its sizes must be int32 or int64");
  return op.constant_input(input).integers();
}

// Puts step - 1 fillers between the elements along each axis.
ValueId dilated(LiteOp& op, ValueId x, const Integers& steps, ValueId filler) {
  const auto rank = static_cast<int32_t>(steps.size());
  for (int32_t axis = 0; axis < rank; ++axis) {
    if (steps[axis] == 1) continue;
    Integers widths(2 * steps.size() + 2);
    widths[2 * axis + 3] = steps[axis] - 1;
    x = op.emit(Op::ExpandDims, {x, op.scalar(DType::i32, axis + 1)});
    x = op.emit(Op::Pad, {x, op.constant(Array::ints(widths).reshaped({rank + 1, 2})), filler});
    rt::MergeAxesParams merge{rank, {}};
    for (int32_t i = 0; i < rank; ++i) merge.counts[i] = i == axis ? 2 : 1;
    x = op.emit(Op::MergeAxes, {x}, merge);
    const Integers ones(rank, 1);
    x = op.emit(
        Op::StridedSlice,
        {x, op.ints(Integers(rank, 0)), op.ints(Integers(rank, 1 - steps[axis])), op.ints(ones)},
        rt::StridedSliceParams{0, ~(1 << axis), 0, 0, 0});
  }
  return x;
}

// `edges` has a pair for each axis. A negative one crops.
ValueId padded_or_cropped(LiteOp& op, ValueId x, const Integers& edges, ValueId filler) {
  Integers widths;
  Integers begin;
  Integers end;
  rt::StridedSliceParams masks{};
  for (size_t i = 0; i < edges.size(); i += 2) {
    widths.insert(widths.end(),
                  {std::max<int64_t>(edges[i], 0), std::max<int64_t>(edges[i + 1], 0)});
    begin.push_back(std::max<int64_t>(-edges[i], 0));
    end.push_back(edges[i + 1]);
    if (edges[i + 1] >= 0) masks.end_mask |= 1 << (i / 2);
  }
  if (std::ranges::any_of(edges, [](int64_t edge) { return edge > 0; })) {
    x = op.emit(Op::Pad,
                {x, op.constant(Array::ints(widths).reshaped({std::ssize(begin), 2})), filler});
  }
  if (widths == edges) return x;
  return op.emit(Op::StridedSlice,
                 {x, op.ints(begin), op.ints(end), op.ints(Integers(begin.size(), 1))}, masks);
}

void dilate(LiteOp& op) {
  const Integers steps = per_axis(op, constant_integers(op, 1), op.input_rank(0), 1, 1);
  op.set_output(dilated(op, op.input(0), steps, scalar_input(op, 2)));
}

void pad_and_dilate(LiteOp& op) {
  using Options = StablehloPadOptions;
  const size_t rank = op.input_rank(0);
  Integers steps = per_axis(op, op.option(Options::kInteriorPadding), rank, 0, 0);
  const Integers low = per_axis(op, op.option(Options::kEdgePaddingLow), rank, -INT32_MAX, 0);
  const Integers high = per_axis(op, op.option(Options::kEdgePaddingHigh), rank, -INT32_MAX, 0);
  Integers edges;
  for (size_t axis = 0; axis < rank; ++axis) {
    ++steps[axis];
    edges.insert(edges.end(), {low[axis], high[axis]});
  }
  const ValueId filler = scalar_input(op, 1);
  op.set_output(padded_or_cropped(op, dilated(op, op.input(0), steps, filler), edges, filler));
}

// Axis by axis: the windows are gathered side by side, and reduced. Input 1 is where each starts.
void reduce_windows(LiteOp& op, ValueId x, Op operation, Integers sizes, Integers strides,
                    Integers dilations) {
  const int rank = op.input_rank(0);
  for (Integers* list : {&sizes, &strides, &dilations}) *list = per_axis(op, *list, rank, 1, 1);
  const std::map<Op, Op> reductions = {{Op::Add, op.type() == DType::boolean ? Op::Max : Op::Sum},
                                       {Op::Mul, op.type() == DType::boolean ? Op::Min : Op::Prod},
                                       {Op::Maximum, Op::Max},
                                       {Op::Minimum, Op::Min}};
  const auto number = [&](int64_t value) {
    return op.constant(Array::of<int64_t>(DType::i64, {}, {value}));
  };
  for (int axis = 0; axis < rank; ++axis) {
    if (sizes[axis] == 1 && strides[axis] == 1) continue;
    const int64_t reach = (sizes[axis] - 1) * dilations[axis];
    const ValueId length = op.cast(op.reshape(sizes_along(op, x, axis, axis + 1), {}), DType::i64);
    const ValueId limit =
        op.emit(Op::Maximum, {op.emit(Op::Sub, {length, number(reach)}), number(0)});
    const ValueId starts = op.emit(Op::Range, {number(0), limit, number(strides[axis])});
    const ValueId offsets =
        op.emit(Op::Range, {number(0), number(reach + 1), number(dilations[axis])});
    const ValueId places =
        op.emit(Op::Add, {op.emit(Op::ExpandDims, {starts, number(1)}), offsets});
    x = op.emit(reductions.at(operation),
                {op.emit(Op::Gather, {x, places, number(axis)}), number(axis + 1)});
  }
  op.set_output(combined(op, operation, x, scalar_input(op, 1)));
}

void reduce_window(LiteOp& op) {
  constexpr Op kFunctions[] = {Op::Add,     Op::Mul,     Op::Minimum,
                               Op::Maximum, Op::Minimum, Op::Maximum};
  const int32_t function = op.option(ReduceWindowOptions::kReduceFunction);
  if (function < 1 || function > std::ssize(kFunctions)) op.refuse("its function is unknown");
  reduce_windows(op, op.input(0), kFunctions[function - 1], constant_integers(op, 2),
                 constant_integers(op, 3), constant_integers(op, 4));
}

void reduce_padded_window(LiteOp& op) {
  using Options = StablehloReduceWindowOptions;
  const std::optional<Op> operation = operation_of(op, op.option(Options::kBodySubgraphIndex));
  if (!operation) op.refuse("its body is empty");
  const size_t rank = op.input_rank(0);
  const ValueId filler = scalar_input(op, 1);
  ValueId x = dilated(op, op.input(0), per_axis(op, op.option(Options::kBaseDilations), rank, 1, 1),
                      filler);
  x = padded_or_cropped(op, x, per_axis(op, op.option(Options::kPadding), 2 * rank, -INT32_MAX, 0),
                        filler);
  reduce_windows(op, x, *operation, op.option(Options::kWindowDimensions),
                 op.option(Options::kWindowStrides), op.option(Options::kWindowDilations));
}

Integers fixed_sizes(const LiteOp& op, size_t input) {
  std::optional<Shape> shape = op.shape(op.input(input));
  if (!shape) shape = op.input_tensor(input).shape;
  if (!shape || !shape->is_known() || shape->count() > INT32_MAX) {
    op.refuse("its shapes must be known at build time",
              "give the model's inputs their shapes with --input NAME=SHAPE");
  }
  return {shape->begin(), shape->end()};
}

// The axes below `rank` that are not among the distinct `axes`.
Integers other_axes(const LiteOp& op, const Integers& axes, size_t rank) {
  Integers others = identity_permutation(rank);
  std::erase_if(others, [&](int64_t axis) { return contains(axes, axis); });
  if (others.size() + axes.size() != rank || rank > rt::kMaxRank)
    op.refuse("its options do not fit its input's axes");
  return others;
}

// The windows of input 0 that a gather or a scatter works on. Input 1 has a start for each. A
// window takes the last axes whole where it can, so that its parts are rows and not single
// elements.
class Windows {
 public:
  Windows(LiteOp& op, Integers sizes, const Integers& started_axes, int64_t vector_axis)
      : op_(op),
        operand_(fixed_sizes(op, 0)),
        sizes_(std::move(sizes)),
        batch_(fixed_sizes(op, 1)),
        indexed_(operand_.size()) {
    const auto is_within = [](int64_t size, int64_t whole) { return size >= 0 && size <= whole; };
    other_axes(op, started_axes, operand_.size());
    if (operand_.empty() || !std::ranges::equal(sizes_, operand_, is_within))
      op.refuse("its windows do not fit its input");
    while (indexed_ > 1 && sizes_[indexed_ - 1] == operand_[indexed_ - 1] &&
           !contains(started_axes, static_cast<int64_t>(indexed_) - 1)) {
      --indexed_;
    }

    ValueId starts = op.cast(op.input(1), DType::i64);
    if (vector_axis != std::ssize(batch_)) {
      Integers order = other_axes(op, {vector_axis}, batch_.size());
      order.push_back(vector_axis);
      starts = op.transpose(starts, order);
      batch_.erase(batch_.begin() + vector_axis);
    }
    count_ = std::accumulate(batch_.begin(), batch_.end(), Dim{1}, rt::dim_product);
    // An axis with no start takes the column of zeros that this adds.
    starts = op.emit(Op::Pad, {op.reshape(starts, {count_, std::ssize(started_axes)}),
                               op.constant(Array::ints({0, 0, 0, 1}).reshaped({2, 2})),
                               op.scalar(DType::i64, 0)});
    Integers columns;
    for (const int64_t axis : identity_permutation(indexed_)) {
      columns.push_back(std::ranges::find(started_axes, axis) - started_axes.begin());
    }
    starts_ = op.emit(Op::Gather, {starts, op.ints(columns), op.scalar(DType::i32, 1)});
  }

  const Integers& batch() const { return batch_; }

  void move_inside() {
    const ValueId room = op_.cast(
        op_.emit(Op::Sub, {op_.ints(leading(operand_)), op_.ints(leading(sizes_))}), DType::i64);
    starts_ =
        op_.emit(Op::Maximum, {op_.emit(Op::Minimum, {starts_, room}), op_.scalar(DType::i64, 0)});
  }

  // Of every row of every window, as a matrix.
  ValueId coordinates() const {
    const ValueId all = op_.emit_node(Op::Fill, DType::boolean,
                                      {op_.ints(leading(sizes_)), op_.scalar(DType::boolean, 1)},
                                      {DType::boolean})[0];
    const ValueId offsets = op_.emit_as(DType::i64, Op::Where, {all});
    const ValueId starts = op_.emit(Op::ExpandDims, {starts_, op_.scalar(DType::i32, 1)});
    return op_.reshape(op_.emit(Op::Add, {starts, offsets}),
                       {row_count(), static_cast<int64_t>(indexed_)});
  }

  Integers rows_shape() const {
    Integers shape(sizes_.begin() + static_cast<int>(indexed_), sizes_.end());
    shape.insert(shape.begin(), row_count());
    return shape;
  }

 private:
  Integers leading(const Integers& all) const {
    return {all.begin(), all.begin() + static_cast<int>(indexed_)};
  }
  Dim row_count() const {
    const Integers window = leading(sizes_);
    return std::accumulate(window.begin(), window.end(), count_, rt::dim_product);
  }

  LiteOp& op_;
  Integers operand_;
  Integers sizes_;
  Integers batch_;
  size_t indexed_;  // how many axes a row's coordinates cover
  Dim count_ = 0;
  ValueId starts_ = 0;
};

void gather_windows(LiteOp& op) {
  using Options = StablehloGatherOptions;
  const Integers sizes = op.option(Options::kSliceSizes);
  Windows windows(op, sizes, op.option(Options::kStartIndexMap),
                  op.option(Options::kIndexVectorDim));
  windows.move_inside();

  Integers shape = windows.batch();
  for (const int64_t axis : other_axes(op, op.option(Options::kCollapsedSliceDims), sizes.size()))
    shape.push_back(sizes[axis]);
  const Integers window_axes = op.option(Options::kOffsetDims);
  Integers places = other_axes(op, window_axes, shape.size());
  append(places, window_axes);
  const ValueId rows = op.emit(Op::GatherNd, {op.input(0), windows.coordinates()});
  op.set_output(op.transpose(op.reshape(rows, shape), inverse(places)));
}

// Elements that fall outside are left out.
void scatter_windows(LiteOp& op) {
  using Options = StablehloScatterOptions;
  const Integers updates = fixed_sizes(op, 2);
  const Integers window_axes = op.option(Options::kUpdateWindowDims);
  Integers order = other_axes(op, window_axes, updates.size());
  append(order, window_axes);
  Integers sizes(fixed_sizes(op, 0).size(), 1);
  const Integers spanned = other_axes(op, op.option(Options::kInsertedWindowDims), sizes.size());
  if (spanned.size() != window_axes.size()) op.refuse("its windows do not fit its input");
  for (size_t i = 0; i < spanned.size(); ++i) sizes[spanned[i]] = updates[window_axes[i]];
  const Windows windows(op, sizes, op.option(Options::kScatterDimsToOperandDims),
                        op.option(Options::kIndexVectorDim));

  const std::map<Op, Op> scatters = {
      {Op::Add, Op::ScatterAdd}, {Op::Maximum, Op::ScatterMax}, {Op::Minimum, Op::ScatterMin}};
  const std::optional<Op> operation =
      operation_of(op, op.option(Options::kUpdateComputationSubgraphIndex));
  if (operation == Op::Mul) op.refuse("a scatter that multiplies is unsupported");
  const DType type = operation && op.type() == DType::boolean ? DType::i32 : op.type();
  const ValueId rows =
      op.cast(op.reshape(op.transpose(op.input(2), order), windows.rows_shape()), type);
  const ValueId result =
      op.emit(operation ? scatters.at(*operation) : Op::ScatterUpdate,
              {op.cast(op.input(0), type), windows.coordinates(), rows}, rt::IndexPolicyParams{1});
  op.set_output(op.cast(result, op.type()));
}

constexpr Converter kStablehloConverters[] = {
    {"DILATE", dilate, {}, kAlsoQuantized},
    {"REDUCE_WINDOW", reduce_window},
    {"STABLEHLO_ADD", combine, Op::Add},
    {"STABLEHLO_AND", combine, Op::BitwiseAnd},
    {"STABLEHLO_GATHER", gather_windows, {}, kAlsoQuantized},
    {"STABLEHLO_MAXIMUM", combine, Op::Maximum},
    {"STABLEHLO_MINIMUM", combine, Op::Minimum},
    {"STABLEHLO_MULTIPLY", combine, Op::Mul},
    {"STABLEHLO_PAD", pad_and_dilate, {}, kAlsoQuantized},
    {"STABLEHLO_REDUCE_WINDOW", reduce_padded_window},
    {"STABLEHLO_SCATTER", scatter_windows},
    {"STABLEHLO_SHIFT_LEFT", direct, Op::LeftShift},
};

}  // namespace

std::span<const Converter> stablehlo_ops() {
  return kStablehloConverters;
}

}  // namespace forge::tflite
