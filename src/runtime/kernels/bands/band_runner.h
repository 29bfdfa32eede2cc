#pragma once

#include "runtime/kernels/bands/band_plan.h"

namespace forge::rt {

// Runs the main block in the executor's place, for the Bands step whose context it is given.
class BandRunner {
 public:
  BandRunner(Context& c, const BandPlan& plan) : c_(c), plan_(plan), executor_(c.executor()) {}

  Status run();

 private:
  // Some rows of one image, in each of its planes.
  struct Rows {
    char* data;
    Range range;
  };
  // A kernel reads rows, writes them, or writes them elsewhere for some to be copied.
  enum class Use { read, write, stage };

  Status run_region(uint32_t last);
  Range turns_of(uint32_t last) const;
  Range rows_in_turn(uint32_t step, Dim turn, Dim kept = 0) const;
  Rows stored_rows(uint32_t id, const Cut& cut) const;
  void restore_kept_rows(uint32_t step, uint32_t id);
  void save_kept_rows(uint32_t step, uint32_t id);
  Status run_band(uint32_t step, Range rows);
  Status point_at_rows(Context& staging, uint32_t id, const Cut& cut, Range rows, Use use,
                       Tensor& band);
  Status call_kernel(uint32_t step, const Operands& operands);
  void copy_rows(const RowLayout& layout, const Rows& from, const Rows& to, Range rows);
  void report(const StepRecord& step, Context& operands);

  Context& c_;
  const BandPlan& plan_;
  Executor& executor_;
  // Where the run of a region has got to.
  char* scratch_ = nullptr;
  Dim image_ = 0;
  Dim turn_ = 0;
};

}  // namespace forge::rt
