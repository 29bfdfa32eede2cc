#pragma once

#include "runtime/context.h"
#include "runtime/microkernels/gemm.h"
#include "runtime/params/fused_elementwise_params.h"
#include "runtime/program.h"

namespace forge::rt {

template <typename Record>
Items<Record, Dim> records_in(const Tensor& tensor) {
  return {tensor.as<Record>(), static_cast<Dim>(tensor.bytes / sizeof(Record))};
}

// Where an input of a cell or a step's result lies.
struct CellSource {
  float* data;
  Dim row_step;
  Dim timestep_stride;
  float* spare;  // of a state or a step: room for one more row
};

struct Cell;

// Multiplies by the compact weights of a CompactRecurrence. It is reached through a pointer, so
// that a library of float32 holds none of that.
struct CompactProducts {
  void (*multiply)(const Cell&, const CellStep&, const Gemm&, Range rows, Range columns,
                   int worker);
};

// The operands of a Recurrence. See RecurrenceParams.
struct Cell {
  static constexpr int kFirstState = RecurrenceParams::kFirstState;

  explicit Cell(Context& context)
      : c(context),
        params(c.params<RecurrenceParams>()),
        steps(records_in<CellStep>(c.input(1))),
        results(records_in<CellResult>(c.input(2))),
        timesteps(c.input(0).index(0)) {
    if (is_known(timesteps) && timesteps < 0) timesteps = 0;
  }

  int first_sequence() const { return kFirstState + params.states; }
  int first_fixed() const { return first_sequence() + params.sequences; }
  int first_weights() const { return first_fixed() + params.fixed; }
  int first_step() const { return c.input_count(); }
  bool is_state(int source) const { return source < first_sequence(); }
  bool is_sequence(int source) const { return !is_state(source) && source < first_fixed(); }
  bool is_compact(int weights) const { return c.input(weights).dtype == DType::u8; }

  Context& c;
  RecurrenceParams params;
  Items<CellStep, Dim> steps;
  Items<CellResult, Dim> results;
  Dim timesteps;
  // Set for a run. Each state lies in its output.
  Dim batch = 0;
  CellSource* sources = nullptr;
  const CompactProducts* compact = nullptr;
};

// Threads that share a timestep meet in each, which fewer MACs than these do not repay.
constexpr Dim kMinMacsPerThread = Dim{1} << 15;

}  // namespace forge::rt
