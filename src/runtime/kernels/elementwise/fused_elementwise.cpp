// Runs a chain of elementwise ops a tile at a time, so that what lies between them never leaves the
// first-level cache.
#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/elementwise/operation.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {
namespace {

constexpr Dim kTile = 1024;
static_assert(FusedElementwiseParams::kMaxInputs <= BroadcastRows::kMaxOperands);

struct Job {
  FusedElementwiseParams params;
  CpuFeatures cpu;
  int inputs;
};

bool is_valid(const FusedElementwiseParams& params, int inputs) {
  bool valid = inputs <= FusedElementwiseParams::kMaxInputs && params.count > 0 &&
               params.count <= FusedElementwiseParams::kMaxInstructions;
  // A bit for each operand that has a value so far.
  unsigned defined = ((1U << FusedElementwiseParams::kMaxNumbers) - 1)
                     << FusedElementwiseParams::kFirstNumber;
  if (valid) defined |= (1U << inputs) - 1;
  for (int i = 0; valid && i < params.count; ++i) {
    const FusedElementwiseParams::Instruction& instruction = params.instructions[i];
    valid = instruction.result >= 0 && instruction.result < FusedElementwiseParams::kRegisters;
    for (const int32_t operand : instruction.operands) {
      valid = valid && operand >= 0 && operand < 32 && (defined >> operand & 1) != 0;
    }
    if (valid) defined |= 1U << (FusedElementwiseParams::kFirstRegister + instruction.result);
  }
  return valid;
}

void run_tile(const Job& job, const BroadcastRows& tile) {
  alignas(64) float registers[FusedElementwiseParams::kRegisters][kTile];
  BroadcastRows piece;
  for (int i = 0; i < job.params.count; ++i) {
    const FusedElementwiseParams::Instruction& instruction = job.params.instructions[i];
    for (int k = 0; k < 3; ++k) {
      const int32_t operand = instruction.operands[k];
      if (operand >= FusedElementwiseParams::kFirstNumber) {
        piece.in[k] = {&job.params.numbers[operand - FusedElementwiseParams::kFirstNumber], 0, 0};
      } else if (operand >= FusedElementwiseParams::kFirstRegister) {
        piece.in[k] = {registers[operand - FusedElementwiseParams::kFirstRegister], tile.length, 1};
      } else {
        piece.in[k] = tile.in[operand];
      }
    }
    piece.out = i + 1 == job.params.count ? tile.out : registers[instruction.result];
    piece.rows = tile.rows;
    piece.length = tile.length;
    compute(job.cpu, instruction.function, piece);
  }
}

void run_piece(const BroadcastRows& piece) {
  const Job& job = *static_cast<const Job*>(piece.settings);
  const Dim height = maximum<Dim>(kTile / piece.length, 1);
  BroadcastRows tile = piece;
  for (Dim row = 0; row < piece.rows; row += height) {
    tile.rows = minimum(height, piece.rows - row);
    for (Dim column = 0; column < piece.length; column += kTile) {
      tile.length = minimum(kTile, piece.length - column);
      for (int i = 0; i < job.inputs; ++i) {
        const BroadcastRows::Operand& in = piece.in[i];
        tile.in[i].data = static_cast<const float*>(in.data) + row * in.row_step + column * in.step;
      }
      tile.out = static_cast<float*>(piece.out) + row * piece.length + column;
      run_tile(job, tile);
    }
  }
}

// A parametric ReLU follows every layer of some networks, so it gets one pass for its three or four
// instructions.
struct PRelu {
  CpuFeatures cpu;
  int32_t x;
  float sign;  // of the slopes, which are the other input
};

bool is_relu_of(const FusedElementwiseParams::Instruction& instruction, int32_t operand) {
  const Function& function = instruction.function;
  return function.operation == Operation::clamp && function.low == 0 && function.high == INFINITY &&
         instruction.operands[0] == operand;
}

// Finds min(x, 0) * slope + relu(x), or slope * relu(-x) + relu(x) as TensorFlow has it.
bool match_prelu(const Job& job, PRelu& prelu) {
  constexpr int32_t kBelow = FusedElementwiseParams::kFirstRegister;
  const int count = job.params.count;
  if (job.inputs != 2 || (count != 3 && count != 4)) return false;
  const auto* list = job.params.instructions;
  const int32_t x = list[0].operands[0];
  const int32_t slope = 1 - x;
  const auto& sum = list[count - 1];
  const bool multiplies = (sum.operands[0] == kBelow && sum.operands[1] == slope) ||
                          (sum.operands[0] == slope && sum.operands[1] == kBelow);
  if (x > 1 || sum.function.operation != Operation::multiply_add || !multiplies ||
      sum.function.low != -INFINITY || sum.function.high != INFINITY ||
      sum.operands[2] != kBelow + 1 || list[0].result != 0 || !is_relu_of(list[count - 2], x) ||
      list[count - 2].result != 1) {
    return false;
  }
  prelu = {job.cpu, x, count == 3 ? 1.F : -1.F};
  const Operation first = list[0].function.operation;
  if (count == 4) {
    return first == Operation::negate && is_relu_of(list[1], kBelow) && list[1].result == 0;
  }
  const int32_t number = list[0].operands[1] - FusedElementwiseParams::kFirstNumber;
  return first == Operation::minimum && number >= 0 && job.params.numbers[number] == 0;
}

void run_prelu(const BroadcastRows& piece) {
  const PRelu& prelu = *static_cast<const PRelu*>(piece.settings);
  BroadcastRows ordered = piece;
  ordered.in[0] = piece.in[prelu.x];
  ordered.in[1] = piece.in[1 - prelu.x];
  microkernel::prelu_rows(prelu.cpu)(ordered, prelu.sign);
}

Status fused_elementwise(Context& c) {
  const Job job{c.params<FusedElementwiseParams>(), c.cpu(), c.input_count()};
  if (PRelu prelu{}; !c.uses_reference() && match_prelu(job, prelu)) {
    return for_each_rows(c, job.inputs, kSimpleCost, run_prelu, &prelu);
  }
  return for_each_rows(c, job.inputs, job.params.count * kSimpleCost, run_piece, &job);
}

}  // namespace

Status fused_elementwise_shape(Context& c) {
  if (!is_valid(c.params<FusedElementwiseParams>(), c.input_count())) return c.malformed();
  return broadcast_shape(c);
}

FORGE_KERNEL(Formula, (f32), fused_elementwise,
             kUsesLibm | kInPlace | overwrites(2) | overwrites(3) | overwrites(4) | overwrites(5))

}  // namespace forge::rt
