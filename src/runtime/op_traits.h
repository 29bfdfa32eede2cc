#pragma once

#include <cstdint>

// What holds of an op whatever its type: the traits column of op_table.h. The low 32 bits are
// copied into each of its kernels, which share them with the kernels' own traits of kernel.h.
namespace forge::rt {

// The shape rule reads the data of this input, one of the first 15.
constexpr uint32_t reads(int input) {
  return 1U << input;
}
// The shape rule reads the data of the last input.
constexpr uint32_t kReadsLast = 1U << 15;
// The shape rule copes with free dimensions (shape.h). Without this, the compiler calls it only
// for shapes that are fully known.
constexpr uint32_t kFreeDims = 1U << 16;
// The inputs that the shape rule reads are sizes, and it copes with free ones among them.
constexpr uint32_t kFreeSizes = 1U << 17;
// run() looks at its inputs' shapes alone.
constexpr uint32_t kShapeOnly = 1U << 18;
// run() only rearranges elements, as the inputs that the shape rule reads say. So the compiler can
// trace free sizes through it.
constexpr uint32_t kRearranges = 1U << 19;
// The step must run exactly where it stands: it uses state, checks something or runs blocks.
constexpr uint32_t kEffect = 1U << 21;
// Output 0 is the inputs joined along one axis, and run() skips a part that is in place already.
constexpr uint32_t kJoins = 1U << 22;
// One of the step's blocks runs, once. It may release the lists that the step would.
constexpr uint32_t kBranches = 1U << 23;
// It makes input 0 the value of the variable that its attributes start with.
constexpr uint32_t kAssigns = 1U << 25;

// The rest are for the compiler alone.

// Each output element follows from the same element of each input, and the inputs broadcast.
constexpr uint64_t kElementwise = uint64_t{1} << 32 | kFreeDims;
// It converts its input to another type.
constexpr uint64_t kCast = uint64_t{1} << 33;
// It draws random numbers. Inputs 1 to 3 are the generator's key, counter and algorithm.
constexpr uint64_t kSampler = uint64_t{1} << 34;
// A small change of its inputs is a small change of its outputs. An op with neither this nor
// kRearranges counts as a step function, which costs speed alone.
constexpr uint64_t kSmooth = uint64_t{1} << 35;
// It expands weights, so it is not folded, and they stay small in the library.
constexpr uint64_t kDecompresses = uint64_t{1} << 40;

}  // namespace forge::rt
