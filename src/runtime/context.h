#pragma once

#include <cstring>

#include "runtime/message.h"
#include "runtime/platform/cpu_features.h"
#include "runtime/status.h"
#include "runtime/tensor.h"

namespace forge::rt {

class Executor;
struct Resources;

// One step's operands, as indices into an array of tensors.
struct Operands {
  Tensor* values = nullptr;
  const uint32_t* inputs = nullptr;
  const uint32_t* outputs = nullptr;
  int input_count = 0;
  int output_count = 0;
  const void* params = nullptr;
  size_t params_bytes = 0;
};

// All that a kernel sees of the world while it works on one step.
class Context {
 public:
  Context(Resources& resources, const Operands& operands, Executor* executor = nullptr)
      : resources_(resources), operands_(operands), executor_(executor) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  int input_count() const { return operands_.input_count; }
  int output_count() const { return operands_.output_count; }
  const Tensor& input(int i) const { return operands_.values[operands_.inputs[i]]; }
  // Its dtype is already set.
  Tensor& output(int i) { return operands_.values[operands_.outputs[i]]; }

  // The step's attributes: a struct of int32_t, float and enums of int32_t. Fields past the stored
  // bytes read as zero, so that a struct may grow at its end.
  template <typename Params>
  Params params() const {
    Params result;
    copy_params(&result, sizeof result);
    return result;
  }

  // Records the message, in which each {} stands for a part, and gives Status::run_failed.
  Status fail(const char* format, Message::Parts parts = {});
  // For what forge never writes.
  Status malformed() { return fail("the step is malformed"); }

  // Turns an axis in [-rank, rank) into one in [0, rank).
  Status resolve_axis(Dim axis, int rank, int& resolved);
  // Reads a shape from a vector of int32 or int64, and refuses negative sizes.
  Status read_shape(const Tensor& vector, Shape& shape);
  Status require_rank(const Tensor& tensor, int rank, const char* what);

  // A shape rule reserves working memory, and the run finds it here, aligned to 64 bytes.
  void reserve_scratch(Dim bytes) { scratch_bytes_ = bytes; }
  template <typename T>
  T* scratch() const {
    return static_cast<T*>(scratch_);
  }

  // Working memory whose size only the run can tell. It is freed when the step ends.
  template <typename T>
  Status temporary(Dim count, T*& memory) {
    void* untyped = nullptr;
    const Status status = temporary_bytes(dim_product(count, sizeof(T)), untyped);
    memory = static_cast<T*>(untyped);
    return status;
  }

  // For kernels without a shape rule: gives an output its shape and memory.
  Status allocate_output(int i, const Shape& shape);

  CpuFeatures cpu() const;
  // Whether forge itself asks for the reference loops, in place of microkernels.
  bool uses_reference() const { return kInDriver && is_reference(cpu()); }
  int threads() const;
  // A kernel that may take long can then stop early. Nothing will read its outputs.
  bool is_cancelled() const;

  // Calls work(begin, end, worker) on ranges that cover [0, count), with worker < threads().
  // `cost` is roughly the arithmetic operations for one item: small jobs are not split.
  template <typename Work>
  void parallel_for(Dim count, Dim cost, const Work& work) {
    split(count, cost, &work, [](const void* closure, Dim begin, Dim end, int worker) {
      (*static_cast<const Work*>(closure))(begin, end, worker);
    });
  }

  // For the executor, and for kernels of control flow, lists and state.
  Resources& resources() { return resources_; }
  Executor& executor() { return *executor_; }
  Dim scratch_bytes() const { return scratch_bytes_; }
  void set_scratch(void* memory) { scratch_ = memory; }

 private:
  void copy_params(void* params, size_t bytes) const;
  Status temporary_bytes(Dim bytes, void*& memory);
  void split(Dim count, Dim cost, const void* closure, void (*work)(const void*, Dim, Dim, int));

  Resources& resources_;
  Operands operands_;
  Executor* executor_;
  Dim scratch_bytes_ = 0;
  void* scratch_ = nullptr;
  Buffer* temporaries_ = nullptr;
};

}  // namespace forge::rt
