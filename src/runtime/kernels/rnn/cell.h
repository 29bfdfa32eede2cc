#pragma once

#include "runtime/context.h"
#include "runtime/params/fused_elementwise_params.h"

namespace forge::rt {

template <typename Record>
class Records {
 public:
  explicit Records(const Tensor& tensor)
      : first_(tensor.as<Record>()), size_(static_cast<Dim>(tensor.bytes / sizeof(Record))) {}
  const Record* begin() const { return first_; }
  const Record* end() const { return first_ + size_; }
  Dim size() const { return size_; }
  const Record& operator[](Dim i) const { return first_[i]; }

 private:
  const Record* first_;
  Dim size_;
};

// Where an input of a cell or a step's result lies.
struct CellSource {
  float* data;
  Dim row_step;
  Dim round_step;
  float* spare;  // of a state or a step: room for one more row
};

// The operands of a Recurrence. See RecurrenceParams.
struct Cell {
  static constexpr int kFirstState = RecurrenceParams::kFirstState;

  explicit Cell(Context& context)
      : c(context),
        params(c.params<RecurrenceParams>()),
        steps(c.input(1)),
        results(c.input(2)),
        rounds(c.input(0).index(0)) {
    if (is_known(rounds) && rounds < 0) rounds = 0;
  }

  int first_sequence() const { return kFirstState + params.states; }
  int first_fixed() const { return first_sequence() + params.sequences; }
  int first_weights() const { return first_fixed() + params.fixed; }
  int first_step() const { return c.input_count(); }
  bool is_state(int source) const { return source < first_sequence(); }
  bool is_sequence(int source) const { return !is_state(source) && source < first_fixed(); }

  Context& c;
  RecurrenceParams params;
  Records<CellStep> steps;
  Records<CellResult> results;
  Dim rounds;
  // Set for a run. Each state lies in its output.
  Dim batch = 0;
  CellSource* sources = nullptr;
};

// Threads that share a round meet in each, which fewer multiplies than these do not repay.
constexpr Dim kLeastShareOfRound = Dim{1} << 15;

}  // namespace forge::rt
