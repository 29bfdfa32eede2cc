// Runs a cell on a single row, a block of its units at a time.
//
// With one row, a timestep takes as long as reading the weights does. But once a block of the next
// state is known, the blocks after it can multiply that as well, by weights that they are reading
// anyway. The next timestep then sweeps the other way, and needs only the weights that this one did
// not read: about half.
#include "runtime/kernels/rnn/cell_sweeps.h"

#include "runtime/kernels/common/number.h"
#include "runtime/kernels/elementwise/operation.h"
#include "runtime/microkernels/two_timesteps.h"

namespace forge::rt {
namespace {

// Smaller blocks read fewer weights, but each goes through all of the cell's steps.
constexpr Dim kBlockUnits = 64;

Dim units_of(const Cell& cell) {
  return cell.results[0].value.width;
}

// One timestep, for the units that one thread takes. A step's result is [gates, block].
class Sweep {
 public:
  Sweep(const Cell& cell, Range share, Dim timestep)
      : cell_(cell),
        cpu_(cell.c.cpu()),
        units_(units_of(cell)),
        share_(share),
        timestep_(timestep) {}

  void run() {
    const Dim blocks = (share_.end - share_.begin + kBlockUnits - 1) / kBlockUnits;
    for (Dim i = 0; i < blocks; ++i) {
      const Dim first = share_.begin + (goes_up() ? i : blocks - 1 - i) * kBlockUnits;
      block_ = {first, minimum(first + kBlockUnits, share_.end)};
      const CellSource* target = cell_.sources + cell_.first_step();
      for (const CellStep& step : cell_.steps) {
        if (step.function.operation == Operation::matmul) {
          multiply(step, *target);
        } else {
          apply(step, *target);
        }
        ++target;
      }
      for (int k = 0; k < cell_.c.output_count(); ++k) store_result(k);
    }
  }

 private:
  bool goes_up() const { return timestep_ % 2 == 0; }
  Dim length() const { return block_.end - block_.begin; }
  // Sizes are int32, whose division is the quicker.
  Dim gates_in(int32_t columns) const { return columns / static_cast<int32_t>(units_); }

  // A state and its spare row take turns.
  float* state_in(Dim timestep, int32_t source) const {
    return timestep % 2 == 0 ? cell_.sources[source].data : cell_.sources[source].spare;
  }

  float* block_of(const CellSource& step) const {
    return step.data + gates_in(static_cast<int32_t>(step.row_step)) * share_.begin;
  }

  // Of an input.
  const float* row_of(const CellOperand& operand) const {
    if (cell_.is_state(operand.source)) return state_in(timestep_, operand.source) + operand.first;
    const CellSource& source = cell_.sources[operand.source];
    return source.data + timestep_ * source.timestep_stride + operand.first;
  }

  BroadcastRows::Operand locate(const CellOperand& operand) const {
    if (operand.source >= cell_.first_step()) {
      const CellSource& source = cell_.sources[operand.source];
      return {block_of(source) + gates_in(operand.first) * length(), length(), 1};
    }
    if (operand.width == 1) return {row_of(operand), 0, 0};
    return {row_of(operand) + block_.begin, units_, 1};
  }

  void apply(const CellStep& step, const CellSource& target) const {
    BroadcastRows piece;
    for (int k = 0; k < operand_count(step.function.operation); ++k) {
      piece.in[k] = locate(step.operands[k]);
    }
    piece.out = block_of(target);
    piece.rows = gates_in(step.width);
    piece.length = length();
    compute(cpu_, step.function, piece);
  }

  void multiply(const CellStep& step, const CellSource& target) const {
    const int32_t state = step.operands[0].source;
    const Dim gates = gates_in(step.width);
    const Range done =
        goes_up() ? Range{share_.begin, block_.begin} : Range{block_.end, share_.end};
    // The timestep before has done the units ahead, if there was one.
    const Range own{block_.begin, timestep_ == 0 ? share_.end : block_.end};
    float* carried = target.spare + gates * block_.begin;
    if (timestep_ == 0) std::memset(carried, 0, gates * length() * sizeof(float));
    const CellOperand& addend = step.operands[2];
    const TwoTimestepGemv job{cell_.c.input(step.operands[1].source).as<float>(),
                              addend.width != 0 ? row_of(addend) : nullptr,
                              units_,
                              gates,
                              block_,
                              state_in(timestep_, state),
                              state_in(timestep_ + 1, state),
                              done,
                              {own, {share_.end, units_}, {0, share_.begin}},
                              block_of(target),
                              carried};
    microkernel::gemv_two_timesteps(cpu_)(job);
  }

  void store_result(int i) const {
    const auto& [kind, value] = cell_.results[i];
    if (kind == CellResult::Kind::last_timestep && timestep_ + 1 < cell_.timesteps) return;
    float* row = cell_.c.output(i).as<float>();
    if (kind == CellResult::Kind::state) row = state_in(timestep_ + 1, Cell::kFirstState + i);
    if (kind == CellResult::Kind::every_timestep) row += timestep_ * units_;
    std::memcpy(row + block_.begin, locate(value).data, length() * sizeof(float));
  }

  const Cell& cell_;
  CpuFeatures cpu_;
  Dim units_;
  Range share_;
  Dim timestep_;
  Range block_{};
};

}  // namespace

bool can_sweep(const Cell& cell) {
  const Dim units = units_of(cell);
  if (cell.batch != 1 || units % kPanel != 0) return false;
  bool can = true;
  for (const CellResult& result : cell.results) {
    can = can && result.value.width == units && result.value.first % units == 0;
  }
  for (const CellStep& step : cell.steps) {
    can = can && step.width % units == 0;
    if (step.function.operation == Operation::matmul) {
      can = can && cell.is_state(step.operands[0].source);
      continue;
    }
    for (int k = 0; k < operand_count(step.function.operation); ++k) {
      const auto& [source, first, width] = step.operands[k];
      const bool is_input = !cell.is_state(source) && source < cell.first_step();
      can = can && (is_input || (width == step.width && first % units == 0));
    }
  }
  return can;
}

void run_by_sweeps(const Cell& cell) {
  const Dim units = units_of(cell);
  const Dim panels = units / kPanel;
  Dim macs = 0;
  for (const CellStep& step : cell.steps) {
    if (step.function.operation == Operation::matmul) macs += units * step.width;
  }
  const Dim worth = maximum<Dim>(macs / kMinMacsPerThread, 1);
  const Dim shares = minimum(minimum<Dim>(cell.c.threads(), panels), worth);
  for (Dim timestep = 0; timestep < cell.timesteps && !cell.c.is_cancelled(); ++timestep) {
    cell.c.parallel_for(
        shares, kMaxDim, [&cell, timestep, panels, shares](Dim begin, Dim end, int) {
          for (Dim i = begin; i < end; ++i) {
            Sweep(cell, {i * panels / shares * kPanel, (i + 1) * panels / shares * kPanel},
                  timestep)
                .run();
          }
        });
  }
  for (int i = Cell::kFirstState; i < cell.first_sequence() && cell.timesteps % 2 != 0; ++i) {
    std::memcpy(cell.sources[i].data, cell.sources[i].spare, units * sizeof(float));
  }
}

}  // namespace forge::rt
