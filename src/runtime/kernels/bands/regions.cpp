#include "runtime/kernels/bands/regions.h"

#include "runtime/kernels/bands/band_sizes.h"
#include "runtime/kernels/bands/row_map.h"
#include "runtime/kernels/bands/schedule.h"
#include "runtime/platform/cold.h"

FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

// A region starts at a step with a large output, and takes in each step that reads from it. It
// ends before one that needs a whole image, or once all of its large values have been read.
class RegionChooser {
 public:
  RegionChooser(Context& c, BandPlan& plan) : c_(c), plan_(plan) {}

  bool run() {
    find_last_readers();
    find_wanted_axes();
    for (uint32_t index = 0; index < plan_.step_count; ++index) {
      if (plan_.steps[index].runs) visit(index);
    }
    close();
    return has_region_;
  }

 private:
  void find_last_readers();
  void find_wanted_axes();
  int wanted_axis(uint32_t index) const;
  int follow_inputs(uint32_t index);
  bool is_large(uint32_t id) const;
  void visit(uint32_t index);
  bool reads_region(uint32_t index) const;
  bool map_after_region(uint32_t index);
  void add(uint32_t index);
  void close();
  bool saves_memory() const;

  Context& c_;
  BandPlan& plan_;
  bool has_region_ = false;
  bool is_open_ = false;
  uint32_t first_ = 0;
  uint32_t last_ = 0;
  uint32_t large_until_ = 0;  // the last reader of the open region's large values
};

// A step that ran while planning, such as Shape, has read no elements. One with blocks may read
// any value that has not been released.
void RegionChooser::find_last_readers() {
  const Program& program = plan_.executor->program();
  uint32_t last_with_blocks = 0;
  for (uint32_t index = 0; index < plan_.step_count; ++index) {
    const StepRecord& record = plan_.records[index];
    if (record.blocks.count != 0) last_with_blocks = index;
    for (const uint32_t id : plan_.inputs(index)) {
      if (plan_.steps[index].runs) plan_.values[id].last_reader = index;
    }
    for (const uint32_t id : plan_.outputs(index)) {
      plan_.values[id].producer = plan_.values[id].last_reader = index;
    }
    for (const uint32_t id : program[record.releases]) {
      plan_.values[id].last_reader = maximum(plan_.values[id].last_reader, last_with_blocks);
    }
  }
  for (const uint32_t id : program[program.model().main.results]) {
    plan_.values[id].last_reader = plan_.step_count;
  }
}

int RegionChooser::wanted_axis(uint32_t index) const {
  if (plan_.outputs(index).size() == 0) return kNoAxis;
  return shows_rows(plan_.steps[index].rule) ? 1
                                             : plan_.values[plan_.outputs(index)[0]].wanted_axis;
}

// The axis of its outputs on which a step passes on the rows of an input.
int RegionChooser::follow_inputs(uint32_t index) {
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (!map_rows(c_, plan_, index, axis)) continue;
    for (uint32_t i = 0; i < plan_.inputs(index).size(); ++i) {
      const int from = input_cut(plan_, index, i).axis;
      if (from != kNoAxis && from == plan_.values[plan_.inputs(index)[i]].wanted_axis) return axis;
    }
  }
  return kNoAxis;
}

// Only a layer shows which axis the rows are on. The steps after it learn that from their inputs,
// and then all others from their readers.
void RegionChooser::find_wanted_axes() {
  for (uint32_t id = 0; id < plan_.executor->program().model().values.count; ++id) {
    plan_.values[id].wanted_axis = kNoAxis;
  }
  for (uint32_t index = 0; index < plan_.step_count; ++index) {
    for (const uint32_t id : plan_.outputs(index)) {
      plan_.values[id].wanted_axis = shows_rows(plan_.steps[index].rule) ? 1 : follow_inputs(index);
    }
  }
  for (uint32_t index = plan_.step_count; index-- > 0;) {
    if (!map_rows(c_, plan_, index, wanted_axis(index))) continue;
    for (uint32_t i = 0; i < plan_.inputs(index).size(); ++i) {
      const int axis = input_cut(plan_, index, i).axis;
      if (axis != kNoAxis) plan_.values[plan_.inputs(index)[i]].wanted_axis = axis;
    }
  }
}

bool RegionChooser::is_large(uint32_t id) const {
  return plan_.forced_rows > 0 ||
         is_large_tensor(static_cast<Dim>(plan_.executor->value(id).bytes), plan_.batch);
}

bool RegionChooser::reads_region(uint32_t index) const {
  bool reads = plan_.records[index].blocks.count != 0;
  for (const uint32_t id : plan_.inputs(index)) reads = reads || plan_.is_made_since(id, first_);
  return is_open_ && reads;
}

// Looks for an axis on which the step reads the rows that the region computes.
bool RegionChooser::map_after_region(uint32_t index) {
  for (int axis = 0; axis < kMaxRank; ++axis) {
    bool agrees = map_rows(c_, plan_, index, axis);
    for (uint32_t i = 0; agrees && i < plan_.inputs(index).size(); ++i) {
      const uint32_t id = plan_.inputs(index)[i];
      if (!plan_.is_made_since(id, first_)) continue;
      const Cut cut = input_cut(plan_, index, i);
      agrees = cut.per_image && cut.axis == plan_.steps[plan_.values[id].producer].output_axis;
    }
    if (agrees) return true;
  }
  return false;
}

void RegionChooser::visit(uint32_t index) {
  if (reads_region(index)) {
    if (map_after_region(index)) return add(index);
    close();
  }
  if (map_rows(c_, plan_, index, wanted_axis(index)) && is_large(plan_.outputs(index)[0])) {
    add(index);
  }
}

void RegionChooser::add(uint32_t index) {
  if (!is_open_) first_ = index;
  is_open_ = true;
  last_ = index;
  plan_.steps[index].is_banded = true;
  for (const uint32_t id : plan_.outputs(index)) {
    plan_.values[id].is_banded = true;
    if (is_large(id)) large_until_ = maximum(large_until_, plan_.values[id].last_reader);
  }
  if (large_until_ <= index) close();
}

// A region holds all that it reads and all that it gives at once, and overwrites none of it.
bool RegionChooser::saves_memory() const {
  Dim whole = 0;
  Dim banded = dim_sum(plan_.steps[first_].inherited_bytes, plan_.steps[last_].scratch_bytes);
  for (uint32_t index = first_; index <= last_; ++index) {
    whole = maximum(whole, plan_.steps[index].live_bytes);
    for (const uint32_t id : plan_.outputs(index)) {
      if (!plan_.values[id].is_banded || plan_.values[id].is_inner) continue;
      banded = dim_sum(banded, static_cast<Dim>(plan_.executor->value(id).bytes));
    }
  }
  return banded < whole;
}

void RegionChooser::close() {
  if (!is_open_) return;
  for (uint32_t index = first_; index <= last_; ++index) {
    for (const uint32_t id : plan_.outputs(index)) {
      BandValue& value = plan_.values[id];
      value.is_inner = value.is_banded && value.last_reader <= last_;
    }
  }
  plan_.steps[last_].first_step = first_;
  const bool is_worth_it =
      first_ != last_ && schedule_region(plan_, last_) && (plan_.forced_rows > 0 || saves_memory());
  plan_.steps[last_].ends_region = is_worth_it;
  has_region_ = has_region_ || is_worth_it;
  for (uint32_t index = first_; !is_worth_it && index <= last_; ++index) {
    plan_.steps[index].is_banded = false;
    for (const uint32_t id : plan_.outputs(index)) {
      plan_.values[id].is_banded = plan_.values[id].is_inner = false;
    }
  }
  is_open_ = false;
  large_until_ = 0;
}

}  // namespace

bool choose_regions(Context& c, BandPlan& plan) {
  return RegionChooser(c, plan).run();
}

}  // namespace forge::rt

FORGE_END_COLD
