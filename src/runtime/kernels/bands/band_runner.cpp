#include "runtime/kernels/bands/band_runner.h"

#include "runtime/kernels/bands/row_map.h"
#include "runtime/pieces.h"
#include "runtime/platform/cold.h"

// A band takes its kernel so long that the code around it may be small rather than fast.
FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

bool includes(Range outer, Range inner) {
  return length(inner) == 0 || (inner.begin >= outer.begin && inner.end <= outer.end);
}

bool lie_together(const RowLayout& layout, Range stored, Range rows) {
  return layout.planes == 1 || length(rows) == length(stored);
}

}  // namespace

Status BandRunner::run() {
  for (uint32_t index = 0; index < plan_.step_count; ++index) {
    const BandStep& step = plan_.steps[index];
    if (step.ends_region) {
      // Waking a thread for each band would cost more than the cache gains.
      c_.resources().threads.keep_awake(true);
      const Status status = run_region(index);
      c_.resources().threads.keep_awake(false);
      FORGE_TRY(status);
    } else if (step.runs && !step.is_banded) {
      Executor::StepPlan whole = executor_.plans_[index];
      whole.mode = step.is_in_arena ? Executor::Mode::in_arena : Executor::Mode::pooled;
      FORGE_TRY(executor_.run_step(plan_.records[index], whole));
    }
    executor_.release(plan_.records[index].releases);
  }
  return Status::ok;
}

// From the first in which a step has rows to compute, to the last.
Range BandRunner::turns_of(uint32_t last) const {
  Range turns{kMaxDim, -kMaxDim};
  for (uint32_t index = plan_.steps[last].first_step; index <= last; ++index) {
    const BandStep& step = plan_.steps[index];
    if (!step.is_banded) continue;
    const Dim height = output_layout(plan_, index, plan_.outputs(index)[0]).height;
    turns.begin = minimum(turns.begin, divide_down(-step.lead, step.period) + 1);
    turns.end = maximum(turns.end, divide_down(height - 1 - step.lead, step.period) + 2);
  }
  return turns;
}

Status BandRunner::run_region(uint32_t last) {
  scratch_ = static_cast<char*>(executor_.plans_[last].scratch);
  const Range turns = turns_of(last);
  for (image_ = 0; image_ < plan_.batch; ++image_) {
    for (turn_ = turns.begin; turn_ < turns.end; ++turn_) {
      for (uint32_t index = plan_.steps[last].first_step; index <= last; ++index) {
        if (!plan_.steps[index].is_banded) continue;
        for (const uint32_t id : plan_.outputs(index)) restore_kept_rows(index, id);
        const Range rows = rows_in_turn(index, turn_);
        if (length(rows) > 0) {
          FORGE_TRY(executor_.locate(run_band(index, rows), plan_.records[index]));
        }
        for (const uint32_t id : plan_.outputs(index)) save_kept_rows(index, id);
        FORGE_TRY(executor_.check_cancelled());
      }
    }
  }
  return Status::ok;
}

// Those that a step computes in that turn, and the `kept` before them.
Range BandRunner::rows_in_turn(uint32_t step, Dim turn, Dim kept) const {
  const BandStep& banded = plan_.steps[step];
  const int64_t height = output_layout(plan_, step, plan_.outputs(step)[0]).height;
  const auto inside = [=](int64_t row) {
    return static_cast<Dim>(minimum(maximum<int64_t>(row, 0), height));
  };
  const int64_t end = banded.lead + int64_t{turn} * banded.period;
  return {inside(end - banded.period - kept), inside(end)};
}

BandRunner::Rows BandRunner::stored_rows(uint32_t id, const Cut& cut) const {
  const BandValue& value = plan_.values[id];
  if (value.is_inner) {
    return {scratch_ + value.buffer, rows_in_turn(value.producer, turn_, value.kept)};
  }
  const Tensor& whole = executor_.value(id);
  const RowLayout layout = row_layout(plan_, whole, cut);
  const Dim offset = cut.per_image ? image_ * layout.bytes(layout.height) : 0;
  return {static_cast<char*>(whole.data) + offset, {0, layout.height}};
}

void BandRunner::restore_kept_rows(uint32_t step, uint32_t id) {
  const BandValue& value = plan_.values[id];
  if (!value.is_inner) return;
  const RowLayout layout = output_layout(plan_, step, id);
  const Rows buffer = stored_rows(id, {});
  const Range before = rows_in_turn(step, turn_ - 1, value.kept);
  const Range kept{buffer.range.begin, before.end};
  if (!value.stays) return copy_rows(layout, {scratch_ + value.carry, kept}, buffer, kept);

  // They move up within the buffer, in pieces that do not overlap their new places.
  const Dim shift = kept.begin - before.begin;
  for (Dim row = kept.begin; shift > 0 && row < kept.end; row += shift) {
    copy_rows(layout, {buffer.data, before}, buffer, {row, minimum(row + shift, kept.end)});
  }
}

void BandRunner::save_kept_rows(uint32_t step, uint32_t id) {
  const BandValue& value = plan_.values[id];
  if (!value.is_inner || value.stays) return;
  const Rows buffer = stored_rows(id, {});
  const Range kept{rows_in_turn(step, turn_ + 1, value.kept).begin, buffer.range.end};
  copy_rows(output_layout(plan_, step, id), buffer, {scratch_ + value.carry, kept}, kept);
}

// Makes a tensor of those rows. If they are not stored as one, it lies in `staging`'s memory.
Status BandRunner::point_at_rows(Context& staging, uint32_t id, const Cut& cut, Range rows, Use use,
                                 Tensor& band) {
  const RowLayout layout = row_layout(plan_, executor_.value(id), cut);
  const Rows stored = stored_rows(id, cut);
  if (cut.axis == kNoAxis) rows = stored.range;
  if (cut.per_image) band.shape[0] = 1;
  if (cut.axis != kNoAxis) band.shape[cut.axis] = length(rows);
  band.bytes = static_cast<size_t>(layout.bytes(length(rows)));
  band.data = stored.data;
  if (length(rows) == 0) return Status::ok;

  if (use != Use::stage && !includes(stored.range, rows)) return c_.malformed();
  if (use != Use::stage && lie_together(layout, stored.range, rows)) {
    band.data = stored.data + (rows.begin - stored.range.begin) * layout.row_bytes;
    return Status::ok;
  }
  char* staged = nullptr;
  FORGE_TRY(staging.temporary(static_cast<Dim>(band.bytes), staged));
  band.data = staged;
  if (use == Use::read) copy_rows(layout, stored, {staged, rows}, rows);
  return Status::ok;
}

Status BandRunner::run_band(uint32_t step, Range rows) {
  const Items<uint32_t> inputs = plan_.inputs(step);
  const Items<uint32_t> outputs = plan_.outputs(step);
  Tensor* tensor = plan_.operands;
  for (const Items<uint32_t> ids : {inputs, outputs}) {
    for (const uint32_t id : ids) {
      *tensor = executor_.value(id);
      (tensor++)->owner = nullptr;
    }
  }
  BandCall call;
  narrow_to_band(c_, plan_, step, rows, call);

  Context staging(c_.resources(), {});
  for (uint32_t i = 0; i < inputs.size(); ++i) {
    const Cut cut = input_cut(plan_, step, i);
    if (cut.axis == kNoAxis && !cut.per_image) continue;
    FORGE_TRY(point_at_rows(staging, inputs[i], cut, i == 0 ? call.sources : rows, Use::read,
                            plan_.operands[i]));
  }
  // A kernel that gives more rows than are wanted gets some of them wrong.
  const bool gives_more = length(call.results) != length(rows);
  const Cut cut{plan_.steps[step].output_axis, true};
  Tensor* results = plan_.operands + inputs.size();
  for (uint32_t i = 0; i < outputs.size(); ++i) {
    FORGE_TRY(point_at_rows(staging, outputs[i], cut, call.results,
                            gives_more ? Use::stage : Use::write, results[i]));
  }
  if (!includes(call.results, rows)) return c_.malformed();

  FORGE_TRY(call_kernel(step, {plan_.operands, plan_.operand_ids, plan_.operand_ids + inputs.size(),
                               static_cast<int>(inputs.size()), static_cast<int>(outputs.size()),
                               call.params, call.params_bytes}));
  for (uint32_t i = 0; i < outputs.size(); ++i) {
    const RowLayout layout = output_layout(plan_, step, outputs[i]);
    const Rows stored = stored_rows(outputs[i], cut);
    if (!gives_more && lie_together(layout, stored.range, rows)) continue;
    copy_rows(layout, {results[i].as<char>(), call.results}, stored, rows);
  }
  return Status::ok;
}

// The kernel's own shape rule checks the band, as a Program's rules may come from anyone.
Status BandRunner::call_kernel(uint32_t step, const Operands& operands) {
  const StepRecord& record = plan_.records[step];
  const Kernel& kernel = executor_.kernel_of(record);
  Context band(c_.resources(), operands, &executor_);
  executor_.current_step_ = &record;
  if (kernel.run == nullptr) {
    if (band.input(0).bytes != band.output(0).bytes) return c_.malformed();
    const RowLayout layout{1, 1, static_cast<Dim>(band.input(0).bytes)};
    copy_rows(layout, {static_cast<char*>(band.input(0).data), {0, 1}},
              {band.output(0).as<char>(), {0, 1}}, {0, 1});
  } else {
    Tensor* expected = plan_.operands + operands.input_count + operands.output_count;
    for (int i = 0; i < operands.output_count; ++i) expected[i] = band.output(i);
    FORGE_TRY(infer_shapes(kernel, band));
    for (int i = 0; i < operands.output_count; ++i) {
      if (band.output(i).shape != expected[i].shape) return c_.malformed();
    }
    char* scratch = nullptr;
    if (band.scratch_bytes() != 0) FORGE_TRY(band.temporary(band.scratch_bytes(), scratch));
    band.set_scratch(scratch);
    FORGE_TRY(run_shaped(kernel, band));
  }
  report(record, band);
  return Status::ok;
}

void BandRunner::copy_rows(const RowLayout& layout, const Rows& from, const Rows& to, Range rows) {
  if (length(rows) <= 0) return;
  const auto start = [&](const Rows& store, Dim plane) {
    return store.data +
           (plane * length(store.range) + rows.begin - store.range.begin) * layout.row_bytes;
  };
  constexpr Dim kPiece = 32 * 1024;
  const Dim bytes = length(rows) * layout.row_bytes;
  const Dim pieces = divide_up(bytes, kPiece);
  c_.parallel_for(layout.planes * pieces, minimum(bytes, kPiece), [&](Dim begin, Dim end, int) {
    for (Dim piece = begin; piece < end; ++piece) {
      const Dim plane = piece / pieces;
      const Dim offset = piece % pieces * kPiece;
      std::memcpy(start(to, plane) + offset, start(from, plane) + offset,
                  minimum(kPiece, bytes - offset));
    }
  });
  report(plan_.records[plan_.step_count], c_);  // so a profile shows the copies as the Bands step
}

void BandRunner::report(const StepRecord& step, Context& operands) {
  if (executor_.observer_ != nullptr) {
    executor_.observer_(executor_.observer_context_, step, operands);
  }
}

}  // namespace forge::rt

FORGE_END_COLD
