// A whole recurrent loop as one step. See RecurrenceParams.
#include "runtime/kernel.h"
#include "runtime/kernels/blocking.h"
#include "runtime/kernels/dense_gemm.h"
#include "runtime/kernels/operand_checks.h"
#include "runtime/kernels/operation.h"
#include "runtime/kernels/packing.h"
#include "runtime/kernels/strided_copy.h"

namespace forge::rt {
namespace {

constexpr int kFirstState = RecurrenceParams::kFirstState;
// Products go in strips of so many columns, which every instruction set's tiles divide.
constexpr Dim kStrip = 64;
// With fewer rows for each thread, reading the weights takes longer than multiplying by them.
constexpr Dim kRowsWorthAThread = 4;
// Threads that share a product meet in each round, which costs as much as so many multiplies.
constexpr Dim kLeastShare = Dim{1} << 14;

// Where an input or a step's result lies.
struct Source {
  float* data;
  Dim row_step;
  Dim round_step;
};

template <typename Record>
class Records {
 public:
  explicit Records(const Tensor& tensor) : tensor_(tensor) {}
  const Record* begin() const { return tensor_.as<Record>(); }
  const Record* end() const { return begin() + size(); }
  Dim size() const { return static_cast<Dim>(tensor_.bytes / sizeof(Record)); }

 private:
  const Tensor& tensor_;
};

Dim aligned(Dim floats) {
  return dim_product(dim_sum(floats, kPanel - 1) / kPanel, kPanel);
}

class Cell {
 public:
  explicit Cell(Context& c)
      : c_(c), params_(c.params<RecurrenceParams>()), steps_(c.input(1)), results_(c.input(2)) {}

  Status set_shapes() {
    FORGE_TRY(require_single(c_, c_.input(0), "the number of rounds"));
    if (!is_sound()) return c_.fail("the step is malformed");
    Dim batch = 1;
    FORGE_TRY(find_batch(batch));
    for (int i = 0; i < c_.output_count(); ++i) {
      c_.output(i).shape = result_shape(i, batch);
    }
    if (!is_known(batch)) return Status::ok;
    Dim floats = table_floats();
    for (const CellStep& step : steps_) {
      floats = dim_sum(floats, aligned(dim_product(batch, step.width)));
    }
    c_.reserve_scratch(dim_product(floats, sizeof(float)));
    return Status::ok;
  }

  Status run() {
    if (rounds() == 0) {
      for (int i = 0; i < params_.states; ++i) copy_all(c_.input(kFirstState + i), c_.output(i));
      return Status::ok;
    }
    FORGE_TRY(find_batch(batch_));
    locate_sources();
    Dim multiplies = 0;
    for (const CellStep& step : steps_) multiplies += cost_of(step);
    // The rows of a batch never meet, so threads that take whole rows need not either.
    const bool shares_products = c_.threads() > 1 && batch_ < kRowsWorthAThread * c_.threads() &&
                                 (batch_ == 1 || multiplies > 8 * kLeastShare);
    if (shares_products) {
      run_rows({0, batch_}, true, 0);
      return Status::ok;
    }
    const Dim shares = smaller<Dim>(c_.threads(), batch_);
    const Dim cost = dim_product(dim_product(multiplies, rounds()), batch_ / shares);
    c_.parallel_for(shares, cost, [&](Dim begin, Dim end, int worker) {
      run_rows({begin * batch_ / shares, end * batch_ / shares}, false, worker);
    });
    return Status::ok;
  }

 private:
  int first_sequence() const { return kFirstState + params_.states; }
  int first_fixed() const { return first_sequence() + params_.sequences; }
  int first_weights() const { return first_fixed() + params_.fixed; }
  bool is_sequence(int input) const { return input >= first_sequence() && input < first_fixed(); }

  Dim rounds() const {
    const Dim asked = c_.input(0).index(0);
    return is_known(asked) && asked < 0 ? 0 : asked;
  }

  Dim table_floats() const {
    return aligned((c_.input_count() + steps_.size()) * Dim{sizeof(Source) / sizeof(float)});
  }

  static Dim cost_of(const CellStep& step) {
    const bool multiplies = step.function.operation == Operation::product;
    return Dim{step.width} * (multiplies ? step.operands[0].width : 4);
  }

  // Zero for what is no matrix, or is not yet computed when so many steps have run.
  Dim width_of(int32_t source, Dim steps_run) const {
    if (source >= kFirstState && source < first_weights()) return c_.input(source).shape.back();
    const Dim step = source - c_.input_count();
    return step >= 0 && step < steps_run ? steps_.begin()[step].width : 0;
  }

  bool fits(const CellOperand& operand, Dim steps_run) const {
    return operand.first >= 0 && operand.width > 0 &&
           operand.width <= width_of(operand.source, steps_run) - operand.first;
  }

  bool is_sound_product(const CellStep& step, Dim index) const {
    const CellOperand& matrix = step.operands[0];
    const int32_t weights = step.operands[1].source;
    const bool has_every_row = matrix.source < first_sequence() || matrix.source >= first_weights();
    return fits(matrix, index) && has_every_row && matrix.width == width_of(matrix.source, index) &&
           weights >= first_weights() && weights < c_.input_count() &&
           c_.input(weights).shape == packed_shape(matrix.width, step.width);
  }

  bool is_sound() const {
    bool sound = params_.states >= 0 && params_.sequences >= 0 && params_.fixed >= 0 &&
                 first_weights() <= c_.input_count() && results_.size() == c_.output_count() &&
                 params_.states <= c_.output_count();
    for (int i = kFirstState; sound && i < first_weights(); ++i) {
      sound = c_.input(i).rank() == (is_sequence(i) ? 3 : 2);
    }
    for (Dim index = 0; sound && index < steps_.size(); ++index) {
      const CellStep& step = steps_.begin()[index];
      if (step.function.operation == Operation::product) {
        sound = is_sound_product(step, index);
        continue;
      }
      for (int k = 0; k < operand_count(step.function.operation); ++k) {
        const CellOperand& operand = step.operands[k];
        sound =
            sound && fits(operand, index) && (operand.width == step.width || operand.width == 1);
      }
    }
    for (int i = 0; sound && i < c_.output_count(); ++i) {
      const CellResult& result = results_.begin()[i];
      sound = fits(result.value, steps_.size()) &&
              (i < params_.states) == (result.kind == CellResult::Kind::state) &&
              (i >= params_.states || result.value.width == width_of(kFirstState + i, 0));
    }
    return sound;
  }

  Status find_batch(Dim& batch) const {
    Shape common{1};
    for (int i = kFirstState; i < first_weights(); ++i) {
      const Shape& shape = c_.input(i).shape;
      if (!broadcast_into(common, {shape[shape.rank - 2]})) {
        return c_.fail("a batch of {} does not go with {}", {common[0], shape});
      }
      if (is_sequence(i) && !may_equal(shape[0], rounds())) {
        return c_.fail("a loop of {} rounds cannot read {}", {rounds(), shape});
      }
    }
    batch = common[0];
    return Status::ok;
  }

  Shape result_shape(int i, Dim batch) const {
    const auto& [kind, value] = results_.begin()[i];
    const Dim count = rounds();
    if (kind == CellResult::Kind::every_round) return {count, batch, value.width};
    if (kind == CellResult::Kind::last_round) {
      return {is_known(count) ? smaller<Dim>(count, 1) : kFreeDim, batch, value.width};
    }
    // A first state that broadcasts keeps its own shape if the loop never runs.
    const Dim first = c_.input(kFirstState + i).shape[0];
    if (count == 0 || first == batch) return {first, value.width};
    return {is_known(count) ? batch : kFreeDim, value.width};
  }

  void locate_sources() {
    sources_ = c_.scratch<Source>();
    for (int i = kFirstState; i < first_weights(); ++i) {
      const Shape& shape = c_.input(i).shape;
      const Dim rows = shape[shape.rank - 2];
      sources_[i] = {static_cast<float*>(c_.input(i).data), rows == 1 ? 0 : shape.back(),
                     is_sequence(i) ? rows * shape.back() : 0};
    }
    // A state lives in its output.
    for (int i = 0; i < params_.states; ++i) {
      const int32_t width = results_.begin()[i].value.width;
      copy_out({kFirstState + i, 0, width}, {0, batch_}, 0, c_.output(i).as<float>());
      sources_[kFirstState + i] = {c_.output(i).as<float>(), width, 0};
    }
    Source* source = sources_ + c_.input_count();
    float* next = c_.scratch<float>() + table_floats();
    for (const CellStep& step : steps_) {
      *source++ = {next, step.width, 0};
      next += aligned(batch_ * step.width);
    }
  }

  const float* first_of(const CellOperand& operand, Dim row, Dim round) const {
    const Source& source = sources_[operand.source];
    return source.data + round * source.round_step + row * source.row_step + operand.first;
  }

  void copy_out(const CellOperand& value, Range rows, Dim round, float* matrix) const {
    for (Dim row = rows.begin; row < rows.end; ++row) {
      std::memmove(matrix + row * value.width, first_of(value, row, round),
                   value.width * sizeof(float));
    }
  }

  void run_rows(Range rows, bool shares_products, int worker) const {
    for (Dim round = 0, count = rounds(); round < count; ++round) {
      const Source* target = sources_ + c_.input_count();
      for (const CellStep& step : steps_) {
        if (step.function.operation == Operation::product) {
          multiply(step, rows, round, target->data, shares_products, worker);
        } else {
          apply(step, rows, round, target->data);
        }
        ++target;
      }
      for (int i = 0; i < c_.output_count(); ++i) {
        const auto& [kind, value] = results_.begin()[i];
        const Dim matrix = kind == CellResult::Kind::every_round ? round : 0;
        copy_out(value, rows, round, c_.output(i).as<float>() + matrix * batch_ * value.width);
      }
    }
  }

  void apply(const CellStep& step, Range rows, Dim round, float* matrix) const {
    BroadcastRows piece;
    for (int k = 0; k < operand_count(step.function.operation); ++k) {
      const CellOperand& operand = step.operands[k];
      piece.in[k] = {first_of(operand, rows.begin, round), sources_[operand.source].row_step,
                     operand.width == step.width ? 1 : 0};
    }
    piece.out = matrix + rows.begin * step.width;
    piece.rows = rows.end - rows.begin;
    piece.length = step.width;
    compute(c_.isa(), step.function, piece);
  }

  void multiply(const CellStep& step, Range rows, Dim round, float* matrix, bool shared,
                int worker) const {
    const Gemm gemm = dense_gemm(sources_[step.operands[0].source].data, step.operands[0].width,
                                 c_.input(step.operands[1].source).as<float>(), matrix, step.width);
    if (kInDriver && c_.isa() == Isa::plain) return multiply_plainly(gemm, rows, step.width);

    const Dim strips = (step.width + kStrip - 1) / kStrip;
    const Dim worth = cost_of(step) * (rows.end - rows.begin) / kLeastShare;
    const Dim shares = shared ? smaller(smaller<Dim>(c_.threads(), strips), worth) : 1;
    // Every other round goes backwards, and so starts with the weights that are still in the cache.
    const auto take_strips = [&](Dim begin, Dim end, int thread) {
      for (Dim i = begin; i < end; ++i) {
        const Dim first = (round % 2 == 0 ? i : begin + end - 1 - i) * kStrip;
        multiply_blocks(c_.isa(), gemm, rows, {first, smaller<Dim>(first + kStrip, step.width)},
                        thread);
      }
    };
    if (shares <= 1) return take_strips(0, strips, worker);
    // With one share for each thread, a thread has the same weights in each round.
    c_.parallel_for(shares, kMaxDim, [&](Dim begin, Dim end, int thread) {
      take_strips(begin * strips / shares, end * strips / shares, thread);
    });
  }

  Context& c_;
  RecurrenceParams params_;
  Records<CellStep> steps_;
  Records<CellResult> results_;
  Source* sources_ = nullptr;
  Dim batch_ = 0;
};

Status recurrence_shape(Context& c) {
  return Cell(c).set_shapes();
}

Status recurrence(Context& c) {
  return Cell(c).run();
}

}  // namespace

FORGE_KERNEL(Recurrence, (f32), recurrence_shape, recurrence,
             reads(0) | reads(1) | reads(2) | kFreeDims | kFreeSizes | kUsesLibm)

}  // namespace forge::rt
