// Runs a cell on a single row, a block of its units at a time.
//
// With one row, a round takes as long as reading the weights does. But once a block of the next
// state is known, the blocks after it can multiply that as well, by weights that they are reading
// anyway. The next round then sweeps the other way, and needs only the weights that this one did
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

// One round, for the units that one thread takes. A step's result is [gates, block].
class Sweep {
 public:
  Sweep(const Cell& cell, Range share, Dim round)
      : cell_(cell), isa_(cell.c.isa()), units_(units_of(cell)), share_(share), round_(round) {}

  void run() {
    const Dim blocks = (share_.end - share_.begin + kBlockUnits - 1) / kBlockUnits;
    for (Dim i = 0; i < blocks; ++i) {
      const Dim first = share_.begin + (goes_up() ? i : blocks - 1 - i) * kBlockUnits;
      block_ = {first, smaller(first + kBlockUnits, share_.end)};
      const CellSource* target = cell_.sources + cell_.first_step();
      for (const CellStep& step : cell_.steps) {
        if (step.function.operation == Operation::product) {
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
  bool goes_up() const { return round_ % 2 == 0; }
  Dim length() const { return block_.end - block_.begin; }
  // Sizes are int32, whose division is the quicker.
  Dim gates_in(int32_t columns) const { return columns / static_cast<int32_t>(units_); }

  // A state and its spare row take turns.
  float* state_in(Dim round, int32_t source) const {
    return round % 2 == 0 ? cell_.sources[source].data : cell_.sources[source].spare;
  }

  float* block_of(const CellSource& step) const {
    return step.data + gates_in(static_cast<int32_t>(step.row_step)) * share_.begin;
  }

  // Of an input.
  const float* row_of(const CellOperand& operand) const {
    if (cell_.is_state(operand.source)) return state_in(round_, operand.source) + operand.first;
    const CellSource& source = cell_.sources[operand.source];
    return source.data + round_ * source.round_step + operand.first;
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
    compute(isa_, step.function, piece);
  }

  void multiply(const CellStep& step, const CellSource& target) const {
    const int32_t state = step.operands[0].source;
    const Dim gates = gates_in(step.width);
    const Range done =
        goes_up() ? Range{share_.begin, block_.begin} : Range{block_.end, share_.end};
    // The round before has done the units ahead, if there was one.
    const Range own{block_.begin, round_ == 0 ? share_.end : block_.end};
    float* carried = target.spare + gates * block_.begin;
    if (round_ == 0) std::memset(carried, 0, gates * length() * sizeof(float));
    const CellOperand& addend = step.operands[2];
    const TwoRounds job{cell_.c.input(step.operands[1].source).as<float>(),
                        addend.width != 0 ? row_of(addend) : nullptr,
                        units_,
                        gates,
                        block_,
                        state_in(round_, state),
                        state_in(round_ + 1, state),
                        done,
                        {own, {share_.end, units_}, {0, share_.begin}},
                        block_of(target),
                        carried};
    tuned_multiply_two_rounds(isa_)(job);
  }

  void store_result(int i) const {
    const auto& [kind, value] = cell_.results[i];
    if (kind == CellResult::Kind::last_round && round_ + 1 < cell_.rounds) return;
    float* row = cell_.c.output(i).as<float>();
    if (kind == CellResult::Kind::state) row = state_in(round_ + 1, Cell::kFirstState + i);
    if (kind == CellResult::Kind::every_round) row += round_ * units_;
    std::memcpy(row + block_.begin, locate(value).data, length() * sizeof(float));
  }

  const Cell& cell_;
  Isa isa_;
  Dim units_;
  Range share_;
  Dim round_;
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
    if (step.function.operation == Operation::product) {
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
  Dim multiplies = 0;
  for (const CellStep& step : cell.steps) {
    if (step.function.operation == Operation::product) multiplies += units * step.width;
  }
  const Dim worth = larger<Dim>(multiplies / kLeastShareOfRound, 1);
  const Dim shares = smaller(smaller<Dim>(cell.c.threads(), panels), worth);
  for (Dim round = 0; round < cell.rounds && !cell.c.is_cancelled(); ++round) {
    cell.c.parallel_for(shares, kMaxDim, [&cell, round, panels, shares](Dim begin, Dim end, int) {
      for (Dim i = begin; i < end; ++i) {
        Sweep(cell, {i * panels / shares * kPanel, (i + 1) * panels / shares * kPanel}, round)
            .run();
      }
    });
  }
  for (int i = Cell::kFirstState; i < cell.first_sequence() && cell.rounds % 2 != 0; ++i) {
    std::memcpy(cell.sources[i].data, cell.sources[i].spare, units * sizeof(float));
  }
}

}  // namespace forge::rt
