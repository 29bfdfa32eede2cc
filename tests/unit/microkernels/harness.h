#pragma once

#include <random>
#include <string>
#include <vector>

#include "runtime/kernel.h"

namespace forge::rt {

std::vector<CpuFeatures> cpus_to_test();

// A tensor of float32, or of int32 for sizes. One of an integer op has its bytes instead.
struct Values {
  Shape shape;
  std::vector<float> elements;
  DType dtype = DType::f32;
  std::vector<char> bytes = {};

  template <typename T>
  static Values of(DType dtype, const Shape& shape, const std::vector<T>& elements) {
    const auto* first = reinterpret_cast<const char*>(elements.data());
    return {shape, {}, dtype, {first, first + elements.size() * sizeof(T)}};
  }
  template <typename T>
  const T* as() const {
    return reinterpret_cast<const T*>(bytes.data());
  }
};

// A kernel with its operands.
struct Call {
  template <typename Params>
  Call(const Kernel& to_run, const Params& fields, std::vector<Values> operands,
       DType result = DType::f32)
      : kernel(&to_run),
        params(reinterpret_cast<const char*>(&fields), reinterpret_cast<const char*>(&fields + 1)),
        inputs(std::move(operands)),
        output_type(result) {}

  // Each operand, the output and the scratch has a page that faults right after or before it.
  // In place, the output lies on the first input that the kernel's traits let it overwrite.
  Values run(CpuFeatures cpu = CpuFeatures::reference, int threads = 1, bool guard_after = true,
             bool in_place = false) const;

  const Kernel* kernel;
  std::vector<char> params;
  std::vector<Values> inputs;
  DType output_type;
};

// Empty if the call gives exactly those values on each of cpus_to_test(), with one thread or more,
// and in place where the kernel allows that.
// A tolerance is a share of the largest finite one.
std::string difference(const Call& call, const Values& expected, float tolerance = 0);

class Draw {
 public:
  explicit Draw(int seed) : random_(seed) {}

  // Both ends are included.
  int32_t integer(int32_t low, int32_t high);
  bool one_in(int32_t count) { return integer(1, count) == 1; }
  // Small whole numbers, whose sums are exact in any order.
  Values values(const Shape& shape);
  // As values(), at times with a NaN or an infinity among them.
  Values hostile_values(const Shape& shape);

 private:
  std::mt19937 random_;
};

// With FORGE_TEST_SEED_STEP=N in the environment, only every Nth seed is tried: emulators are slow.
int seed_step();

}  // namespace forge::rt
