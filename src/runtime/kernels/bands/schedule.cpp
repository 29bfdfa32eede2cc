#include "runtime/kernels/bands/schedule.h"

#include "runtime/kernels/bands/band_sizes.h"
#include "runtime/kernels/bands/row_map.h"
#include "runtime/pieces.h"
#include "runtime/platform/cold.h"

FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

// With the limits on a RowMap, these keep all arithmetic on rows within 32 bits.
constexpr Dim kMaxPeriod = Dim{1} << 20;
constexpr Dim kMaxLead = Dim{1} << 22;

// Kept rows are copied in each turn, so a turn computes this many times as many bytes.
constexpr Dim kComputedForEachKept = 4;
// Threads wait for each other after every band, and read rows from each other's caches. Measured,
// bands this many times as high make up for that.
constexpr Dim kSharedBandFactor = 4;

Dim common_divisor(Dim a, Dim b) {
  return b == 0 ? a : common_divisor(b, a % b);
}

// The least factor that makes `count` a multiple of `unit`.
Dim missing_factor(Dim count, Dim unit) {
  return unit / common_divisor(count, unit);
}

class Scheduler {
 public:
  Scheduler(BandPlan& plan, uint32_t last)
      : plan_(plan), first_(plan.steps[last].first_step), last_(last) {}

  bool run();

 private:
  bool find_shortest_periods();
  bool keep_pace(uint32_t index, bool& has_changed);
  bool scale_periods(Dim times, Dim over = 1);
  Dim widest_band_bytes() const;
  Dim choose_unit() const;
  Dim choose_multiple(Dim unit) const;
  bool find_leads();
  Dim list_buffers();
  void place_buffers();

  BandPlan& plan_;
  uint32_t first_;
  uint32_t last_;
  Dim lasting_bytes_ = 0;  // of the carries, and of the buffers that stay
};

// Steps outside the region have a period of 0.
bool Scheduler::scale_periods(Dim times, Dim over) {
  for (uint32_t index = first_; index <= last_; ++index) {
    Dim& period = plan_.steps[index].period;
    period = dim_product(period / over, times);
    if (period > kMaxPeriod) return false;
  }
  return true;
}

// In each turn, a step must get as many rows from the steps before it as it uses up.
bool Scheduler::keep_pace(uint32_t index, bool& has_changed) {
  Dim& period = plan_.steps[index].period;
  for (uint32_t i = 0; i < plan_.inputs(index).size(); ++i) {
    const uint32_t id = plan_.inputs(index)[i];
    if (!plan_.is_made_since(id, first_)) continue;
    Dim& source = plan_.steps[plan_.values[id].producer].period;
    const RowMap map = input_cut(plan_, index, i).map;
    if (source * map.up == period * map.down) continue;
    if (period == 0) {
      if (!scale_periods(missing_factor(source * map.up, map.down))) return false;
      period = source * map.up / map.down;
    } else {
      if (source != 0 || !scale_periods(missing_factor(period * map.down, map.up))) return false;
      source = period * map.down / map.up;
    }
    if (!scale_periods(1)) return false;
    has_changed = true;
  }
  return true;
}

bool Scheduler::find_shortest_periods() {
  for (uint32_t seed = first_; seed <= last_; ++seed) {
    BandStep& step = plan_.steps[seed];
    if (!step.is_banded) continue;
    bool has_changed = step.period == 0;
    if (has_changed) step.period = maximum<Dim>(plan_.steps[first_].period, 1);
    while (has_changed) {
      has_changed = false;
      for (uint32_t index = seed; index <= last_; ++index) {
        if (plan_.steps[index].is_banded && !keep_pace(index, has_changed)) return false;
      }
    }
    if (!scale_periods(missing_factor(step.period, step.map.up))) return false;
  }
  return true;
}

Dim Scheduler::widest_band_bytes() const {
  Dim widest = 1;
  for (uint32_t index = first_; index <= last_; ++index) {
    if (!plan_.steps[index].is_banded) continue;
    const RowLayout layout = output_layout(plan_, index, plan_.outputs(index)[0]);
    widest = maximum(widest, layout.bytes(plan_.steps[index].period));
  }
  return widest;
}

// The least multiple of the periods that gives whole tiles to each step that can afford them.
Dim Scheduler::choose_unit() const {
  const Dim max_unit = plan_.max_scratch_bytes / 2 / widest_band_bytes();
  Dim unit = 1;
  for (uint32_t index = first_; index <= last_; ++index) {
    const BandStep& step = plan_.steps[index];
    if (!step.is_banded) continue;
    const Dim factor = missing_factor(dim_product(unit, step.period), step.tile_rows);
    if (factor <= max_unit / unit) unit *= factor;
  }
  return unit;
}

Dim Scheduler::choose_multiple(Dim unit) const {
  Dim multiple = kBandBytes / widest_band_bytes() / unit * unit;
  Dim computed = 0;
  Dim kept = 0;
  for (uint32_t index = first_; index <= last_; ++index) {
    const BandStep& step = plan_.steps[index];
    if (!step.is_banded) continue;
    multiple = maximum(multiple, divide_up(step.min_rows, step.period));
    for (const uint32_t id : plan_.outputs(index)) {
      const RowLayout layout = output_layout(plan_, index, id);
      computed = dim_sum(computed, layout.bytes(step.period));
      if (plan_.values[id].is_inner) kept = dim_sum(kept, layout.bytes(plan_.values[id].kept));
    }
  }
  multiple = maximum(multiple, kept / (computed / kComputedForEachKept + 1) + 1);
  return dim_product(round_up(multiple, unit), plan_.threads > 1 ? kSharedBandFactor : 1);
}

// Each step runs just far enough ahead for its readers.
bool Scheduler::find_leads() {
  for (uint32_t index = first_; index <= last_; ++index) {
    plan_.steps[index].lead = -kMaxDim;
    for (const uint32_t id : plan_.outputs(index)) plan_.values[id].first_needed = kMaxLead;
  }
  for (uint32_t index = last_ + 1; index-- > first_;) {
    BandStep& step = plan_.steps[index];
    if (!step.is_banded) continue;
    step.lead = step.lead == -kMaxDim ? 0 : -divide_down(-step.lead, step.map.up) * step.map.up;
    if (step.lead < -kMaxLead || step.lead > kMaxLead) return false;
    const Range rows{step.lead - step.period, step.lead};
    for (const uint32_t id : plan_.outputs(index)) {
      plan_.values[id].kept = maximum<Dim>(rows.begin - plan_.values[id].first_needed, 0);
    }
    for (uint32_t i = 0; i < plan_.inputs(index).size(); ++i) {
      const uint32_t id = plan_.inputs(index)[i];
      if (!plan_.is_made_since(id, first_)) continue;
      const Range needed = input_cut(plan_, index, i).map.sources(rows);
      BandValue& value = plan_.values[id];
      value.first_needed = minimum(value.first_needed, needed.begin);
      Dim& lead = plan_.steps[value.producer].lead;
      lead = maximum(lead, needed.end);
    }
  }
  return true;
}

// Places what lasts from turn to turn, and lists the other buffers. Gives the bytes of both.
Dim Scheduler::list_buffers() {
  BufferLifetimes& lifetimes = plan_.lifetimes;
  lifetimes.count = 0;
  lifetimes.steps = last_ - first_ + 1;
  lasting_bytes_ = 0;
  for (uint32_t index = first_; index <= last_; ++index) {
    for (const uint32_t id : plan_.outputs(index)) {
      BandValue& value = plan_.values[id];
      if (!value.is_inner) continue;
      const RowLayout layout = output_layout(plan_, index, id);
      const Dim period = plan_.steps[index].period;
      const Dim buffer_bytes = layout.bytes(value.kept + period);
      value.stays = value.kept > period && layout.planes == 1;
      value.buffer = value.carry = lasting_bytes_;
      lasting_bytes_ = dim_sum(
          lasting_bytes_, whole_cache_lines(value.stays ? buffer_bytes : layout.bytes(value.kept)));
      if (value.stays) continue;
      lifetimes.list[lifetimes.count++] = {buffer_bytes, index - first_,
                                           value.last_reader - first_};
    }
  }
  return dim_sum(lasting_bytes_, peak_bytes(lifetimes));
}

void Scheduler::place_buffers() {
  plan_.steps[last_].scratch_bytes = dim_sum(lasting_bytes_, lay_out(plan_.lifetimes));
  const BufferLifetime* lifetime = plan_.lifetimes.list;
  for (uint32_t index = first_; index <= last_; ++index) {
    for (const uint32_t id : plan_.outputs(index)) {
      BandValue& value = plan_.values[id];
      if (value.is_inner && !value.stays)
        value.buffer = dim_sum(lasting_bytes_, (lifetime++)->offset);
    }
  }
}

bool Scheduler::run() {
  if (!find_shortest_periods() || !find_leads()) return false;
  const bool is_forced = plan_.forced_rows > 0;
  const Dim unit = is_forced ? plan_.forced_rows : choose_unit();
  Dim multiple = is_forced ? unit : choose_multiple(unit);
  if (!scale_periods(multiple) || !find_leads()) return false;
  while (list_buffers() > plan_.max_scratch_bytes && multiple > unit) {
    const Dim lower = maximum(multiple / 4 * 3 / unit * unit, unit);
    if (!scale_periods(lower, multiple) || !find_leads()) return false;
    multiple = lower;
  }
  place_buffers();
  return true;
}

}  // namespace

bool schedule_region(BandPlan& plan, uint32_t last) {
  return Scheduler(plan, last).run();
}

}  // namespace forge::rt

FORGE_END_COLD
