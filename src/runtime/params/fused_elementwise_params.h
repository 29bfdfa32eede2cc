#pragma once

#include "runtime/params/fields.h"

// Small programs of float32 operations: a fused elementwise op (Formula), and the cell of a
// Recurrence.
namespace forge::rt {

FORGE_ENUM(
    Operation,
    // Of a, b and c.
    multiply_add,  // clamp(a * b + c, low, high), rounded after each step
    select,        // a != 0 ? b : c
    // Of a and b.
    add, subtract, multiply, divide, maximum, minimum, squared_difference,
    less,  // 1 or 0
    less_equal,
    matmul,  // in a cell alone: the matrix a times the packed weights b, plus c if it has a width
    // Of a.
    copy, negate, absolute, clamp,
    leaky_relu,  // whose slope is `low`
    exp, sigmoid, tanh, swish, hard_swish, gelu, gelu_tanh)

constexpr int operand_count(Operation operation) {
  if (operation < Operation::add) return 3;
  return operation < Operation::copy ? 2 : 1;
}

struct Function {
  Operation operation;
  float low;
  float high;
  FORGE_FIELDS(operation, low, high)
};

// Formula(inputs...) broadcasts its inputs together. Its last instruction gives the output.
struct FusedElementwiseParams {
  static constexpr int kMaxInputs = 6;
  static constexpr int kRegisters = 4;
  static constexpr int kMaxNumbers = 8;
  static constexpr int kMaxInstructions = 16;
  // An operand is an input, or from these on a register or a number.
  static constexpr int kFirstRegister = kMaxInputs;
  static constexpr int kFirstNumber = kFirstRegister + kRegisters;

  struct Instruction {
    Function function;
    int32_t operands[3];
    int32_t result;  // counted among the registers
    FORGE_FIELDS(function, operands, result)
  };

  int32_t count;
  float numbers[kMaxNumbers];
  Instruction instructions[kMaxInstructions];
  FORGE_FIELDS(count, numbers, instructions)
};

// Recurrence(timesteps, cell, results, states..., sequences..., fixed..., weights...) runs a cell
// for so many timesteps. Its inputs are matrices of [batch or 1, width], or for a sequence one such
// matrix for each timestep. `cell` holds CellSteps, and `results` a CellResult for each output.
struct RecurrenceParams {
  static constexpr int kFirstState = 3;

  int32_t states;
  int32_t sequences;
  int32_t fixed;
  FORGE_FIELDS(states, sequences, fixed)
};

// Some columns of an input, or after the inputs, of a step's result. A single column broadcasts.
struct CellOperand {
  int32_t source;
  int32_t first;
  int32_t width;
};

struct CellStep {
  Function function;
  CellOperand operands[3];
  int32_t width;
};

struct CellResult {
  // The states come first, and are the next timestep's. The others have a leading axis of
  // timesteps.
  FORGE_MEMBER_ENUM(Kind, state, every_timestep, last_timestep)

  Kind kind;
  CellOperand value;
};

}  // namespace forge::rt
