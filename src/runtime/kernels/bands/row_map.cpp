#include "runtime/kernels/bands/row_map.h"

#include "runtime/kernels/common/window.h"
#include "runtime/params/array_params.h"
#include "runtime/params/image_params.h"
#include "runtime/params/matmul_conv_params.h"
#include "runtime/pieces.h"
#include "runtime/platform/cold.h"

FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

using Kind = RowRule::Kind;

// These keep all arithmetic on rows within 32 bits.
constexpr Dim kMaxHeight = Dim{1} << 24;
constexpr Dim kMaxRatio = 64;
constexpr Dim kMaxReach = Dim{1} << 14;

// Winograd's tiles are this high.
constexpr Dim kTileRows = 4;
// A layer reads all of its weights for each band, which so many pixels repay.
constexpr Dim kMinBandPixels = 1024;
// A band is this many times as high as the rows that it shares with the next inside one step.
constexpr Dim kRowsForEachShared = 16;
// Up to this factor, float32 finds the same nearest row in a band as in the whole image.
constexpr Dim kMaxRepeats = 8;

Dim reach_of(const Window::Axis& axis) {
  return (axis.size - 1) * axis.dilation;
}

// The padding after `input` rows with which the window gives `output` rows.
int32_t padding_after(const Window::Axis& axis, Dim before, Dim input, Dim output) {
  const Dim span = (output - 1) * axis.stride + reach_of(axis) + 1;
  return static_cast<int32_t>(maximum<Dim>(span - before - input, 0));
}

Dim height_of(const Shape& shape, int axis, Dim batch) {
  return axis == 0 ? shape[0] / batch : shape[axis];
}

// One step, with its whole operands.
class RowMapper {
 public:
  RowMapper(Context& c, const BandPlan& plan, uint32_t index)
      : c_(c),
        plan_(plan),
        index_(index),
        step_(plan.steps[index]),
        rule_(step_.rule),
        in_(plan.input(index, 0).shape),
        out_(plan.output(index).shape) {}

  bool map(int axis);
  void narrow(Range rows, BandCall& call);

 private:
  bool has_rows(const Shape& shape, int axis) const;
  bool needs_whole(int axis) const;
  bool map_kind(int axis);
  bool map_ratio();
  bool map_transpose(int axis);
  bool map_view(int axis);
  bool map_windows();
  bool map_transposed();
  bool map_pad(int axis);
  bool map_strided_slice(int axis);
  bool map_resize(int axis);
  bool shift_by(Dim rows);

  void narrow_windows(Range rows, BandCall& call);
  void narrow_transposed(Range rows, BandCall& call);
  void narrow_pad(Range rows, BandCall& call);
  void narrow_mirror_pad(Range rows, BandCall& call);

  const Tensor* known_indices(int32_t input, Dim min_count) const;
  Tensor& rewrite_indices(int32_t input, int64_t* storage) const;
  bool copy_params(Dim min_bytes);
  WindowParams& window_params(int link) const;
  bool resolve_windows(Shape shape);
  void set_padding(int link, Dim before, Dim input, Dim output) const;

  Context& c_;
  const BandPlan& plan_;
  uint32_t index_;
  BandStep& step_;
  const RowRule& rule_;
  const Shape& in_;
  const Shape& out_;
  Dim params_bytes_ = 0;  // of the copy in the plan, if there is one
  Window::Axis down_[kMaxChainLength];
  Window::Axis across_[kMaxChainLength];
};

// An input of at least so many integers that are known when the session plans, or null.
const Tensor* RowMapper::known_indices(int32_t input, Dim min_count) const {
  const auto count = static_cast<int>(plan_.inputs(index_).size());
  const uint32_t traits = plan_.executor->kernel_of(plan_.records[index_]).traits;
  if (input < 1 || input >= count || !shape_reads(traits, input, count)) return nullptr;
  const Tensor& tensor = plan_.input(index_, input);
  const bool fits = (tensor.dtype == DType::i32 || tensor.dtype == DType::i64) &&
                    tensor.count() >= min_count && tensor.count() <= 2 * kMaxRank;
  return fits ? &tensor : nullptr;
}

Tensor& RowMapper::rewrite_indices(int32_t input, int64_t* storage) const {
  Tensor& tensor = plan_.operands[input];
  std::memcpy(storage, tensor.data, tensor.bytes);
  tensor.data = storage;
  return tensor;
}

// A Program may leave out the zeros at their end.
bool RowMapper::copy_params(Dim min_bytes) {
  const Items<char> stored = plan_.executor->program()[plan_.records[index_].params];
  if (stored.size() > kMaxBandedParamsBytes || min_bytes > kMaxBandedParamsBytes) return false;
  params_bytes_ = maximum(min_bytes, static_cast<Dim>(stored.size()));
  std::memset(plan_.params, 0, params_bytes_);
  std::memcpy(plan_.params, stored.begin(), stored.size());
  return true;
}

WindowParams& RowMapper::window_params(int link) const {
  return *reinterpret_cast<WindowParams*>(plan_.params + rule_.window_offset +
                                          Dim{link} * rule_.window_stride);
}

bool RowMapper::resolve_windows(Shape shape) {
  const auto is_offset = [](int32_t bytes) {
    return bytes >= 0 && bytes <= kMaxBandedParamsBytes && bytes % sizeof(int32_t) == 0;
  };
  if (rule_.windows < 1 || rule_.windows > kMaxChainLength || !is_offset(rule_.window_offset) ||
      !is_offset(rule_.window_stride) || shape.rank != 4) {
    return false;
  }
  const Dim last_offset = rule_.window_offset + (rule_.windows - 1) * rule_.window_stride;
  if (!copy_params(last_offset + Dim{sizeof(WindowParams)})) return false;
  const bool has_filter = rule_.has_filter != 0 && plan_.inputs(index_).size() > 1;
  const Shape* filter = has_filter ? &plan_.input(index_, 1).shape : nullptr;
  for (int link = 0; link < rule_.windows; ++link) {
    Window window;
    if (resolve_window(c_, window_params(link), shape, filter, window) != Status::ok) return false;
    const Window::Axis& down = down_[link] = window.axes[1];
    across_[link] = window.axes[2];
    shape = window.output_shape(1);
    if (shape.count() == 0 || reach_of(down) > kMaxReach || down.before > kMaxReach ||
        down.stride > kMaxRatio) {
      return false;
    }
  }
  return true;
}

// Spells out a window's padding, for a band of `input` rows that is to give `output` rows.
void RowMapper::set_padding(int link, Dim before, Dim input, Dim output) const {
  WindowParams& params = window_params(link);
  params.axes[0].before = static_cast<int32_t>(before);
  params.axes[0].after = padding_after(down_[link], before, input, output);
  if (params.same == 0) return;
  const Window::Axis& across = across_[link];
  params.axes[1].before = static_cast<int32_t>(across.before);
  params.axes[1].after = padding_after(across, across.before, across.input, across.output);
  params.same = 0;
}

bool RowMapper::has_rows(const Shape& shape, int axis) const {
  if (axis < 0 || axis >= shape.rank) return false;
  const bool has_batch = axis == 0 ? shape[0] % plan_.batch == 0 : shape[0] == plan_.batch;
  const Dim height = height_of(shape, axis, plan_.batch);
  return has_batch && height > 1 && height <= kMaxHeight;
}

bool RowMapper::needs_whole(int axis) const {
  const int from_end = in_.rank - 1 - axis;
  return (rule_.whole_axes >> axis & 1) != 0 ||
         (from_end >= 0 && (rule_.whole_axes >> (kMaxRank + from_end) & 1) != 0);
}

bool RowMapper::map(int axis) {
  step_.input_axis = step_.output_axis = axis;
  step_.map = {};
  step_.tile_rows = step_.min_rows = 1;
  for (const uint32_t id : plan_.outputs(index_)) {
    const Shape& shape = plan_.executor->value(id).shape;
    if (!has_rows(shape, axis) || shape[axis] != out_[axis]) return false;
  }
  if (needs_whole(0) || needs_whole(axis)) return false;
  if (rule_.kind == Kind::pointwise) {
    // The axes that a reduction drops must not move the rows.
    for (int before = 1; before < axis; ++before) {
      if (in_.rank > out_.rank && needs_whole(before)) return false;
    }
    return true;
  }
  if (rule_.kind != Kind::view && (in_.rank != out_.rank || in_[0] != out_[0])) return false;
  return plan_.outputs(index_).size() == 1 && map_kind(axis) && has_rows(in_, step_.input_axis);
}

bool RowMapper::map_kind(int axis) {
  switch (rule_.kind) {
    case Kind::transpose:
      return map_transpose(axis);
    case Kind::view:
      return map_view(axis);
    case Kind::shuffle:
      return map_ratio();
    case Kind::window:
      return axis == 1 && map_windows();
    case Kind::transposed:
      return axis == 1 && map_transposed();
    case Kind::pad:
    case Kind::mirror_pad:
      return map_pad(axis);
    case Kind::slice:
      return known_indices(1, in_.rank) != nullptr && known_indices(2, in_.rank) != nullptr &&
             shift_by(plan_.input(index_, 1).index(axis));
    case Kind::strided_slice:
      return map_strided_slice(axis);
    case Kind::resize:
      return map_resize(axis);
    case Kind::placed_resize:
      return axis == rule_.axis && copy_params(sizeof(ResizeParams)) && map_resize(axis);
    default:
      return false;
  }
}

bool RowMapper::shift_by(Dim rows) {
  step_.map.first = step_.map.last = rows;
  return rows >= -kMaxReach && rows <= kMaxReach;
}

// For a step that makes a whole number of rows of one, or one of a whole number.
bool RowMapper::map_ratio() {
  if (!has_rows(in_, step_.input_axis)) return false;
  const Dim from = height_of(in_, step_.input_axis, plan_.batch);
  const Dim to = height_of(out_, step_.output_axis, plan_.batch);
  const Dim ratio = maximum(from, to) / minimum(from, to);
  step_.map = to > from ? RowMap{ratio, 1, 0, 0} : RowMap{1, ratio, 0, ratio - 1};
  return ratio <= kMaxRatio && minimum(from, to) * ratio == maximum(from, to);
}

bool RowMapper::map_transpose(int axis) {
  const Tensor* order = known_indices(1, in_.rank);
  if (order == nullptr || order->index(0) != 0) return false;
  step_.input_axis = static_cast<int>(order->index(axis));
  return true;
}

// The rows are on the first axis that has as many planes before it.
bool RowMapper::map_view(int axis) {
  const auto planes = [&](const Shape& shape, int before) {
    return before == 0 ? plan_.batch : shape.count(0, before);
  };
  for (int from = 0; from < in_.rank; ++from) {
    if (planes(in_, from) != planes(out_, axis) || !has_rows(in_, from)) continue;
    step_.input_axis = from;
    return map_ratio();
  }
  return false;
}

bool RowMapper::map_windows() {
  if (!resolve_windows(in_) || down_[rule_.windows - 1].output != out_[1]) return false;
  RowMap& map = step_.map;
  for (int link = rule_.windows - 1; link >= 0; --link) {
    // Two bands both compute the rows that the later windows of a chain share.
    const Dim shared = maximum<Dim>(map.last - map.first + 1 - map.down, 0);
    step_.min_rows = divide_up(kRowsForEachShared * shared, map.down);

    const Window::Axis& axis = down_[link];
    const Dim reach = reach_of(axis);
    // A band could then be all padding.
    if (axis.before > reach || padding_after(axis, axis.before, axis.input, axis.output) > reach) {
      return false;
    }
    map = {1, map.down * axis.stride, map.first * axis.stride - axis.before,
           map.last * axis.stride - axis.before + reach};
    if (map.down > kMaxRatio || map.last - map.first > kMaxReach) return false;
  }
  if (map.down == 1 && down_[0].size > 1) step_.tile_rows = kTileRows * down_[0].dilation;
  step_.min_rows = maximum(step_.min_rows, divide_up(kMinBandPixels, out_[2]));
  return true;
}

bool RowMapper::map_transposed() {
  const Tensor* sizes = known_indices(rule_.sizes, 2);
  if (sizes == nullptr || rule_.height_index < 0 || rule_.height_index >= sizes->count() ||
      !resolve_windows(out_) || down_[0].output != in_[1]) {
    return false;
  }
  const Window::Axis& axis = down_[0];
  step_.map = {axis.stride, 1, axis.before - reach_of(axis), axis.before};
  return axis.before <= reach_of(axis);
}

bool RowMapper::map_pad(int axis) {
  const Tensor* paddings = known_indices(1, 2 * Dim{in_.rank});
  if (paddings == nullptr) return false;
  const Dim before = paddings->index(2 * Dim{axis});
  const Dim after = paddings->index(2 * Dim{axis} + 1);
  if (before < 0 || after < 0 || after > kMaxReach || !shift_by(-before)) return false;
  // The first row and the last are mirrored from furthest inside.
  if (rule_.kind == Kind::mirror_pad) step_.map = {1, 1, -before - 2 * after, before};
  return true;
}

bool RowMapper::map_strided_slice(int axis) {
  if (in_[axis] == out_[axis]) return true;
  const Tensor* begins = known_indices(1, axis + 1);
  if (begins == nullptr || !copy_params(sizeof(StridedSliceParams))) return false;
  const auto& masks = *reinterpret_cast<const StridedSliceParams*>(plan_.params);
  const Dim begin = (masks.begin_mask >> axis & 1) != 0 ? 0 : begins->index(axis);
  return masks.ellipsis_mask == 0 &&
         shift_by(begin < 0 ? maximum<Dim>(begin + in_[axis], 0) : begin);
}

bool RowMapper::map_resize(int axis) {
  if (axis != rule_.axis) return true;
  if (known_indices(1, 1) == nullptr || rule_.halo < 0 || rule_.halo > kMaxRatio || !map_ratio()) {
    return false;
  }
  RowMap& map = step_.map;
  map.first -= rule_.halo * map.up;
  map.last += rule_.halo * map.up;
  if (map.down != 1) return false;
  if (rule_.kind == Kind::placed_resize) return map.up > 1;
  // The kernel enlarges the halo too. Other factors would round a row's place differently.
  step_.min_rows = maximum<Dim>(2 * (map.last - map.first), 1);
  return (map.up & (map.up - 1)) == 0 || (rule_.halo == 0 && map.up <= kMaxRepeats);
}

void RowMapper::narrow(Range rows, BandCall& call) {
  const int axis = step_.output_axis;
  call.sources = call.results = rows;
  if (rule_.kind != Kind::pointwise) {
    call.sources =
        clip_rows(step_.map.sources(rows), height_of(in_, step_.input_axis, plan_.batch));
  }
  if (rule_.kind == Kind::window) {
    narrow_windows(rows, call);
  } else if (rule_.kind == Kind::transposed) {
    narrow_transposed(rows, call);
  } else if (rule_.kind == Kind::pad) {
    narrow_pad(rows, call);
  } else if (rule_.kind == Kind::mirror_pad) {
    narrow_mirror_pad(rows, call);
  } else if (rule_.kind == Kind::slice) {
    rewrite_indices(1, call.indices[0]).set_index(axis, 0);
    Tensor& sizes = rewrite_indices(2, call.indices[1]);
    sizes.set_index(0, -1);
    sizes.set_index(axis, -1);
  } else if (rule_.kind == Kind::strided_slice && in_[axis] != out_[axis]) {
    copy_params(sizeof(StridedSliceParams));
    auto& masks = *reinterpret_cast<StridedSliceParams*>(plan_.params);
    masks.begin_mask |= 1 << axis;
    masks.end_mask |= 1 << axis;
  } else if (rule_.kind == Kind::resize && axis == rule_.axis) {
    call.results = {call.sources.begin * step_.map.up, call.sources.end * step_.map.up};
    rewrite_indices(1, call.indices[0]).set_index(0, length(call.results));
  } else if (rule_.kind == Kind::placed_resize) {
    copy_params(sizeof(ResizeParams));
    reinterpret_cast<ResizeParams*>(plan_.params)->band = {
        static_cast<int32_t>(in_[axis]), static_cast<int32_t>(out_[axis]),
        static_cast<int32_t>(call.sources.begin), static_cast<int32_t>(rows.begin)};
    rewrite_indices(1, call.indices[0]).set_index(0, length(rows));
  }
  const Items<char> stored = plan_.executor->program()[plan_.records[index_].params];
  call.params = params_bytes_ != 0 ? plan_.params : stored.begin();
  call.params_bytes = params_bytes_ != 0 ? static_cast<size_t>(params_bytes_) : stored.size();
}

void RowMapper::narrow_windows(Range rows, BandCall& call) {
  resolve_windows(in_);
  for (int link = rule_.windows - 1; link >= 0; --link) {
    const Window::Axis& axis = down_[link];
    const Range span =
        RowMap{1, axis.stride, -axis.before, reach_of(axis) - axis.before}.sources(rows);
    const Range sources = clip_rows(span, axis.input);
    set_padding(link, sources.begin - span.begin, length(sources), length(rows));
    rows = sources;
  }
  call.sources = rows;
}

void RowMapper::narrow_transposed(Range rows, BandCall& call) {
  resolve_windows(out_);
  const Window::Axis& axis = down_[0];
  set_padding(0, rows.begin + axis.before - call.sources.begin * axis.stride, length(rows),
              length(call.sources));
  Tensor& sizes = rewrite_indices(rule_.sizes, call.indices[0]);
  sizes.set_index(0, 1);  // the batch, unless that is left out and the height comes first
  sizes.set_index(rule_.height_index, length(rows));
}

void RowMapper::narrow_pad(Range rows, BandCall& call) {
  const Dim entry = 2 * Dim{step_.output_axis};
  Tensor& paddings = rewrite_indices(1, call.indices[0]);
  const Dim before = length(clip_rows(rows, paddings.index(entry)));
  paddings.set_index(entry, before);
  paddings.set_index(entry + 1, length(rows) - before - length(call.sources));
}

// A band that reaches into a border gets all of that border.
void RowMapper::narrow_mirror_pad(Range rows, BandCall& call) {
  const Dim entry = 2 * Dim{step_.output_axis};
  const Dim height = height_of(in_, step_.input_axis, plan_.batch);
  Tensor& paddings = rewrite_indices(1, call.indices[0]);
  const Dim shift = paddings.index(entry);
  const Dim before = rows.begin < shift ? shift : 0;
  const Dim after = rows.end > shift + height ? paddings.index(entry + 1) : 0;
  Range sources{rows.begin - shift, rows.end - shift};
  if (before > 0) sources.end = maximum(sources.end, before + 1);
  if (after > 0) sources.begin = minimum(sources.begin, height - after - 1);
  call.sources = clip_rows(sources, height);
  call.results = {call.sources.begin + shift - before, call.sources.end + shift + after};
  paddings.set_index(entry, before);
  paddings.set_index(entry + 1, after);
}

}  // namespace

bool map_rows(Context& c, BandPlan& plan, uint32_t step, int output_axis) {
  const StepRecord& record = plan.records[step];
  if (!plan.steps[step].is_in_arena || plan.steps[step].rule.kind == Kind::none ||
      record.inputs.count == 0 || record.outputs.count == 0 ||
      (plan.executor->kernel_of(record).traits & kEffect) != 0) {
    return false;
  }
  for (const Items<uint32_t> ids : {plan.inputs(step), plan.outputs(step)}) {
    for (const uint32_t id : ids) {
      if (element_size(plan.executor->value(id).dtype) == 0) return false;
    }
  }
  return plan.input(step, 0).bytes != 0 && plan.output(step).bytes != 0 &&
         RowMapper(c, plan, step).map(output_axis);
}

Cut input_cut(const BandPlan& plan, uint32_t step, uint32_t input) {
  const BandStep& mapped = plan.steps[step];
  const Shape& in = plan.input(step, input).shape;
  const Shape& out = plan.output(step).shape;
  if (mapped.rule.kind == Kind::pointwise && static_cast<int32_t>(input) < mapped.rule.images) {
    const int axis = mapped.output_axis - maximum(out.rank - in.rank, 0);
    const bool has_rows = axis >= 0 && in[axis] == out[mapped.output_axis];
    return {has_rows ? axis : kNoAxis, in.rank >= out.rank && in[0] == out[0]};
  }
  if (mapped.rule.kind != Kind::pointwise && input == 0) {
    return {mapped.input_axis, true, mapped.map};
  }
  const bool is_residual = input > 2 && input + 1 == plan.inputs(step).size() && in == out;
  return is_residual ? Cut{mapped.output_axis, true} : Cut{};
}

RowLayout row_layout(const BandPlan& plan, const Tensor& tensor, const Cut& cut) {
  const Dim images = cut.per_image ? plan.batch : 1;
  if (cut.axis == kNoAxis) return {1, 1, static_cast<Dim>(tensor.bytes) / images};
  return {cut.axis == 0 ? 1 : tensor.shape.count(0, cut.axis) / images,
          height_of(tensor.shape, cut.axis, images),
          tensor.shape.count(cut.axis + 1, tensor.rank()) *
              static_cast<Dim>(element_size(tensor.dtype))};
}

RowLayout output_layout(const BandPlan& plan, uint32_t step, uint32_t value) {
  return row_layout(plan, plan.executor->value(value), {plan.steps[step].output_axis, true});
}

void narrow_to_band(Context& c, const BandPlan& plan, uint32_t step, Range rows, BandCall& call) {
  RowMapper(c, plan, step).narrow(rows, call);
}

}  // namespace forge::rt

FORGE_END_COLD
