// Runs a cell a step at a time, each on whole rows of the batch.
#include "runtime/kernels/rnn/cell_rows.h"

#include "runtime/kernels/elementwise/operation.h"
#include "runtime/kernels/matmul/blocking.h"
#include "runtime/kernels/matmul/dense_gemm.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

// GEMMs go in strips of so many columns, which every instruction set's tiles divide.
constexpr Dim kStrip = 128;
// With fewer rows for each thread, reading the weights takes longer than multiplying by them.
constexpr Dim kMinRowsPerThread = 4;

Dim cost_of(const CellStep& step) {
  const bool is_matmul = step.function.operation == Operation::matmul;
  return dim_product(step.width, is_matmul ? step.operands[0].width : 4);
}

class Rows {
 public:
  Rows(const Cell& cell, Range rows, bool shares_matmuls, int worker)
      : cell_(cell), rows_(rows), shares_matmuls_(shares_matmuls), worker_(worker) {}

  void run() {
    for (timestep_ = 0; timestep_ < cell_.timesteps && !cell_.c.is_cancelled(); ++timestep_) {
      const CellSource* target = cell_.sources + cell_.first_step();
      for (const CellStep& step : cell_.steps) {
        if (step.function.operation == Operation::matmul) {
          multiply(step, target->data);
          if (const CellOperand& addend = step.operands[2]; addend.width != 0) {
            const CellOperand matmul{static_cast<int32_t>(target - cell_.sources), 0, step.width};
            apply({{Operation::add, 0, 0}, {matmul, addend}, step.width}, target->data);
          }
        } else {
          apply(step, target->data);
        }
        ++target;
      }
      for (int i = 0; i < cell_.c.output_count(); ++i) store_result(i);
    }
  }

 private:
  const float* first_of(const CellOperand& operand, Dim row) const {
    const CellSource& source = cell_.sources[operand.source];
    return source.data + timestep_ * source.timestep_stride + row * source.row_step + operand.first;
  }

  void store_result(int i) const {
    const auto& [kind, value] = cell_.results[i];
    const Dim first_row = kind == CellResult::Kind::every_timestep ? timestep_ * cell_.batch : 0;
    for (Dim row = rows_.begin; row < rows_.end; ++row) {
      std::memmove(cell_.c.output(i).as<float>() + (first_row + row) * value.width,
                   first_of(value, row), value.width * sizeof(float));
    }
  }

  void apply(const CellStep& step, float* matrix) const {
    BroadcastRows piece;
    for (int k = 0; k < operand_count(step.function.operation); ++k) {
      const CellOperand& operand = step.operands[k];
      piece.in[k] = {first_of(operand, rows_.begin), cell_.sources[operand.source].row_step,
                     operand.width == step.width ? 1 : 0};
    }
    piece.out = matrix + rows_.begin * step.width;
    piece.rows = rows_.end - rows_.begin;
    piece.length = step.width;
    compute(cell_.c.cpu(), step.function, piece);
  }

  void multiply(const CellStep& step, float* matrix) const {
    Context& c = cell_.c;
    const Gemm gemm = dense_gemm(first_of(step.operands[0], 0), step.operands[0].width,
                                 c.input(step.operands[1].source).as<float>(), matrix, step.width);
    const CompactProducts* compact =
        cell_.is_compact(step.operands[1].source) ? cell_.compact : nullptr;
    if (c.uses_reference()) {
      if (compact == nullptr) return reference_gemm(gemm, rows_, step.width);
      return compact->multiply(cell_, step, gemm, rows_, {0, step.width}, worker_);
    }

    const Dim strips = (step.width + kStrip - 1) / kStrip;
    // Every other timestep goes backwards, and so starts with the weights that are still in the
    // cache.
    const auto take_strips = [&](Dim begin, Dim end, int worker) {
      for (Dim i = begin; i < end; ++i) {
        const Dim first = (timestep_ % 2 == 0 ? i : begin + end - 1 - i) * kStrip;
        const Range columns{first, minimum<Dim>(first + kStrip, step.width)};
        if (compact != nullptr) {
          compact->multiply(cell_, step, gemm, rows_, columns, worker);
        } else {
          blocked_gemm(c.cpu(), gemm, rows_, columns, worker);
        }
      }
    };
    const Dim worth = dim_product(cost_of(step), cell_.batch) / kMinMacsPerThread;
    const Dim shares = shares_matmuls_ ? minimum(minimum<Dim>(c.threads(), strips), worth) : 1;
    if (shares <= 1) return take_strips(0, strips, worker_);
    // With one share for each thread, a thread has the same weights in each timestep.
    c.parallel_for(shares, kMaxDim, [&](Dim begin, Dim end, int worker) {
      take_strips(begin * strips / shares, end * strips / shares, worker);
    });
  }

  const Cell& cell_;
  Range rows_;
  bool shares_matmuls_;
  int worker_;
  Dim timestep_ = 0;
};

}  // namespace

void run_by_rows(const Cell& cell) {
  const Dim threads = cell.c.threads();
  const Dim batch = cell.batch;
  Dim cost = 0;
  for (const CellStep& step : cell.steps) cost = dim_sum(cost, cost_of(step));
  if (batch < kMinRowsPerThread * threads && (batch == 1 || cost > 4 * kMinMacsPerThread)) {
    return Rows(cell, {0, batch}, true, 0).run();
  }
  // The rows of a batch never meet, so threads that take whole rows need not either.
  const Dim shares = minimum(threads, batch);
  cost = dim_product(dim_product(cost, cell.timesteps), batch / shares);
  cell.c.parallel_for(shares, cost, [&](Dim begin, Dim end, int worker) {
    const Range rows{piece_start(batch, shares, begin), piece_start(batch, shares, end)};
    Rows(cell, rows, false, worker).run();
  });
}

}  // namespace forge::rt
