#include "runtime/session.h"

#include <cstring>
#include <new>

#include "runtime/float_mode.h"

using namespace forge::rt;

namespace {

constexpr int32_t kMostThreads = 256;

Status check_arguments(const forge_model& model, const forge_options& options, Message& error) {
  if (options.threads < 0 || options.threads > kMostThreads) {
    error.append("threads is {}, but must be from 0 to {}", {options.threads, kMostThreads});
    return Status::invalid_argument;
  }
  if ((options.allocate == nullptr) != (options.deallocate == nullptr)) {
    error.append("allocate and deallocate must be set together");
    return Status::invalid_argument;
  }

  const auto* header = static_cast<const ProgramHeader*>(model.program);
  const size_t bytes = model.program_bytes != 0 ? model.program_bytes : SIZE_MAX;
  if (header == nullptr || reinterpret_cast<uintptr_t>(header) % kAlignment != 0 ||
      bytes < sizeof *header || bytes < header->total_bytes ||
      std::memcmp(header->magic, kProgramMagic, sizeof kProgramMagic) != 0 ||
      header->version != kProgramVersion) {
    error.append("the model is not a whole, aligned Program of version {}", {kProgramVersion});
    return Status::invalid_program;
  }
  return Status::ok;
}

}  // namespace

forge_session::forge_session(const Memory& memory, Buffer* storage, const forge_model& model,
                             const forge_options& options, Isa isa)
    : resources_(memory, isa),
      executor_(resources_, Program(model.program)),
      storage_(storage),
      outputs_(reinterpret_cast<Output*>(reinterpret_cast<char*>(this) + align_up(sizeof *this))),
      log_(options.log),
      log_context_(options.log_context) {}

Status forge_session::create(const forge_model& model, const forge_options& options, Isa isa,
                             forge_session*& session) {
  session = nullptr;
  Message error;
  Status status = check_arguments(model, options, error);
  if (status == Status::ok) {
    Memory memory(options);
    const size_t bytes = align_up(sizeof(forge_session)) +
                         Program(model.program).header().outputs.count * sizeof(Output);
    if (Buffer* storage = memory.acquire_exact(static_cast<Dim>(bytes))) {
      std::memset(storage->data(), 0, bytes);
      auto* made = new (storage->data()) forge_session(memory, storage, model, options, isa);
      status = made->start(model, options.threads);
      made->report(status);
      if (status == Status::ok) {
        session = made;
      } else {
        made->destroy();
      }
      return status;
    }
    error.append("cannot allocate {} bytes for a session", {bytes});
    status = Status::out_of_memory;
  }
  if (options.log != nullptr) options.log(options.log_context, FORGE_LOG_ERROR, error.text());
  return status;
}

Status forge_session::start(const forge_model& model, int32_t threads) {
  const Status status = resources_.threads.start(threads, resources_.memory);
  if (status != Status::ok) return resources_.fail(status, "cannot start {} threads", {threads});
  const FloatMode mode;
  return executor_.load(model.kernels, model.kernel_count);
}

void forge_session::destroy() {
  release_outputs();
  executor_.unload();
  resources_.threads.stop(resources_.memory);
  resources_.memory.trim();
  Memory outliving_this = resources_.memory;
  outliving_this.release(storage_);
}

Status forge_session::run() {
  release_outputs();
  const Program& program = executor_.program();
  const Range<uint32_t> params = program[header().main.params];
  for (uint32_t i = 0; i < params.size(); ++i) {
    if (executor_.value(params[i]).owner != nullptr) continue;
    return resources_.fail(Status::invalid_argument, "input '{}' has not been set",
                           {program.at(program[header().inputs][i].name)});
  }

  const FloatMode mode;
  if (!planned_) FORGE_TRY(plan());
  const Status status = executor_.run_main();
  if (status != Status::ok) {
    executor_.release_computed();
    return status;
  }
  Output* output = outputs_;
  for (const uint32_t id : program[header().main.results]) {
    resources_.share((output++)->tensor, executor_.value(id));
  }
  executor_.release(header().main.releases);
  has_outputs_ = true;
  return Status::ok;
}

Status forge_session::plan() {
  FORGE_TRY(executor_.plan());
  planned_ = true;
  Message message;
  message.append("planned an arena of {} bytes; the session holds {}",
                 {arena_bytes(), resources_.memory.held()});
  log(FORGE_LOG_INFO, message.text());
  return Status::ok;
}

void forge_session::release_outputs() {
  has_outputs_ = false;
  for (uint32_t i = 0; i < header().outputs.count; ++i) {
    resources_.memory.release(outputs_[i].tensor);
  }
}

forge_status forge_session::report(Status status) const {
  if (status != Status::ok) log(FORGE_LOG_ERROR, error());
  return static_cast<forge_status>(status);
}

void forge_session::log(int32_t level, const char* message) const {
  if (log_ != nullptr) log_(log_context_, level, message);
}
