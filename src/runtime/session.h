#pragma once

#include "runtime/executor.h"

// One use of a model: its inputs, outputs, state, memory and threads. api.h says what each
// call does.
struct forge_session {
  using Status = forge::rt::Status;

 public:
  static Status create(const forge_model& model, const forge_options& options, forge::rt::Isa isa,
                       forge_session*& session);
  void destroy();

  Status input_info(int32_t index, forge_tensor_info* info);
  Status output_info(int32_t index, forge_tensor_info* info);
  Status set_input(int32_t index, const forge_tensor* tensor);
  Status run();
  Status get_output(int32_t index, forge_tensor* tensor);
  Status reset_state() { return executor_.reset_variables(); }

  // Passes a failure's message to the log callback.
  forge_status report(Status status) const;
  const char* error() const { return resources_.error.text(); }

  const forge::rt::ProgramHeader& header() const { return executor_.program().header(); }
  forge::rt::Executor& executor() { return executor_; }
  size_t arena_bytes() const { return planned_ ? resources_.arena->capacity : 0; }
  size_t held_bytes() const { return resources_.memory.held(); }

 private:
  struct Output {
    forge::rt::Tensor tensor;  // a reference of its own, as the value may be an input
    int64_t dims[forge::rt::kMaxRank];
  };

  forge_session(const forge::rt::Memory& memory, forge::rt::Buffer* storage,
                const forge_model& model, const forge_options& options, forge::rt::Isa isa);

  Status start(const forge_model& model, int32_t threads);
  Status check_index(int32_t index, uint32_t count, const void* argument, const char* kind);
  void describe(const forge::rt::PortRecord& port, uint32_t value, forge_tensor_info& info);
  Status check_input(const forge_tensor_info& wanted, const forge_tensor& given,
                     forge::rt::Tensor& checked);
  Status plan();
  void release_outputs();
  void log(int32_t level, const char* message) const;

  forge::rt::Resources resources_;
  forge::rt::Executor executor_;
  forge::rt::Buffer* storage_;  // holds this object, and then the outputs
  Output* outputs_;
  void (*log_)(void*, int32_t, const char*);
  void* log_context_;
  bool planned_ = false;
  bool has_outputs_ = false;
};
