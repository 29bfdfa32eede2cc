#pragma once

#include "runtime/executor.h"
#include "runtime/mapped_file.h"

// One use of a model: its inputs, outputs, state, memory and threads. api.h says what each
// call does.
struct forge_session {
  using Status = forge::rt::Status;

 public:
  // The arguments of one of the API's ways to create a session.
  struct Request {
    const forge_library* library;
    const forge_options* options;  // Open gets them filled in
    const void* source = nullptr;
    size_t source_bytes = 0;
    forge::rt::Isa isa = forge::rt::best_isa();
  };
  // Has the executor load a model. See program_source.h.
  using Open = Status (*)(forge_session&, const Request&);

  static forge_status create(Request request, Open open, forge_session** session);
  void destroy();

  Status input_info(int32_t index, forge_tensor_info* info);
  Status output_info(int32_t index, forge_tensor_info* info);
  Status set_input(int32_t index, const forge_tensor* tensor);
  // Checks the tensor but for its data, and gives the input memory, which the caller must fill.
  Status reserve_input(int32_t index, const forge_tensor& tensor, forge::rt::Tensor*& input);
  Status run();
  void cancel() { resources_.cancelled.store(true, std::memory_order_relaxed); }
  Status get_output(int32_t index, forge_tensor* tensor);
  Status reset_state() { return executor_.reset_variables(); }

  // Passes a failure's message to the log callback.
  forge_status report(Status status) const;
  const char* error() const { return resources_.error.text(); }

  const forge::rt::ModelRecord& model() const { return executor_.program().model(); }
  forge::rt::Resources& resources() { return resources_; }
  // What may hold the Program. The session lets go of both when it ends.
  forge::rt::MappedFile& file() { return file_; }
  forge::rt::Buffer*& program_copy() { return program_copy_; }
  forge::rt::Executor& executor() { return executor_; }
  size_t arena_bytes() const { return planned_ ? resources_.arena->capacity : 0; }
  size_t held_bytes() const { return resources_.memory.held(); }

 private:
  struct Output {
    forge::rt::Tensor tensor;  // a reference of its own, as the value may be an input
    int64_t dims[forge::rt::kMaxRank];
  };

  forge_session(const forge::rt::Memory& memory, forge::rt::Buffer* storage,
                const Request& request);

  Status start(const Request& request, Open open);
  Status check_index(int32_t index, uint32_t count, const void* argument, const char* kind);
  void describe(const forge::rt::PortRecord& port, uint32_t value, forge_tensor_info& info);
  Status check_input(const forge_tensor_info& wanted, const forge_tensor& given,
                     forge::rt::Tensor& checked);
  Status plan();
  Output* outputs() { return static_cast<Output*>(outputs_->data()); }
  void release_outputs();
  void log(int32_t level, const char* message) const;

  forge::rt::Resources resources_;
  forge::rt::Executor executor_;
  forge::rt::Buffer* storage_;  // holds this object
  forge::rt::MappedFile file_;
  forge::rt::Buffer* program_copy_ = nullptr;
  forge::rt::Buffer* outputs_ = nullptr;
  void (*log_)(void*, int32_t, const char*);
  void* log_context_;
  bool planned_ = false;
  bool has_outputs_ = false;
};
