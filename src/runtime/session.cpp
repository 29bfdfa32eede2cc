#include "runtime/session.h"

#include <new>

#include "runtime/platform/cold.h"
#include "runtime/platform/float_mode.h"
#include "runtime/platform/thread.h"

using namespace forge::rt;

FORGE_BEGIN_COLD

namespace {

constexpr int32_t kMaxThreads = 256;

forge_status refuse(const forge_options& options, Status status, const char* reason) {
  if (options.log != nullptr) options.log(options.log_context, FORGE_LOG_ERROR, reason);
  if (options.error != nullptr && options.error_bytes != 0) {
    size_t length = 0;
    for (; length + 1 < options.error_bytes && reason[length] != '\0'; ++length) {
      options.error[length] = reason[length];
    }
    options.error[length] = '\0';
  }
  return static_cast<forge_status>(status);
}

}  // namespace

forge_session::forge_session(const Memory& memory, Buffer* storage, const Request& request)
    : resources_(memory, request.cpu),
      library_(*request.library),
      storage_(storage),
      log_(request.options->log),
      log_context_(request.options->log_context),
      seed_(request.options->seed),
      any_interface_(request.options->any_interface != 0) {
  resources_.random.key = seed_;
}

forge_status forge_session::create(Request request, Open open_program, forge_session** session) {
  const forge_options options = request.options != nullptr ? *request.options : forge_options{};
  request.options = &options;
  if (session == nullptr) {
    return refuse(options, Status::invalid_argument, "the argument for the session is NULL");
  }
  *session = nullptr;
  if ((options.allocate == nullptr) != (options.deallocate == nullptr)) {
    return refuse(options, Status::invalid_argument,
                  "allocate and deallocate must be set together");
  }
  Memory memory(options);
  Buffer* storage = memory.acquire_exact(sizeof(forge_session));
  if (storage == nullptr)
    return refuse(options, Status::out_of_memory, "cannot allocate a session");

  auto* made = new (storage->data()) forge_session(memory, storage, request);
  const Status status = made->start(request, open_program);
  if (status == Status::ok) {
    *session = made;
  } else {
    refuse(options, status, made->error());
    made->destroy();
  }
  return static_cast<forge_status>(status);
}

Status forge_session::start(const Request& request, Open open_program) {
  int32_t threads = request.options->threads;
  if (threads < FORGE_FAST_CORES || threads > kMaxThreads) {
    return resources_.fail(Status::invalid_argument, "threads is {}, but must be from -1 to {}",
                           {threads, kMaxThreads});
  }
  FastCores fast_cores;
  const bool wants_fast_cores = threads == FORGE_FAST_CORES;
  if (wants_fast_cores) threads = fast_cores.enter(kMaxThreads);
  // Threads that take turns on a processor only wait for each other.
  if (threads > 1 && !(kInDriver && request.oversubscribes && !wants_fast_cores)) {
    const int processors = available_processors();
    if (processors > 0 ? threads > processors : wants_fast_cores) threads = processors;
  }
  const Status status = resources_.threads.start(threads, resources_.memory);
  fast_cores.leave();
  if (status != Status::ok) return resources_.fail(status, "cannot start {} threads", {threads});

  // Or the pool would keep the weights that a GraphDef brings.
  resources_.memory.set_reuse(false);
  const FloatMode mode;
  FORGE_TRY(open_program(*this, request));
  return prepare();
}

void forge_session::destroy() {
  while (loaded_ != nullptr) unload_newest();
  resources_.memory.release(program_copy_);
  file_.close(resources_.memory);
  resources_.threads.stop(resources_.memory);
  resources_.memory.trim();
  Memory outliving_this = resources_.memory;
  outliving_this.release(storage_);
}

Status forge_session::plan() {
  if (const Unplanned* unplanned = executor().unplanned) return unplanned->before_run(resources_);
  FORGE_TRY(executor().plan());
  current_->planned = true;
  Message message;
  message.append("planned an arena of {} bytes; the session holds {}",
                 {arena_bytes(), resources_.memory.held()});
  log(FORGE_LOG_INFO, message.text());
  return Status::ok;
}

Status forge_session::run() {
  resources_.cancelled.store(false, std::memory_order_relaxed);
  release_outputs();
  const Program& program = executor().program();
  const Items<uint32_t> params = program[model().main.params];
  for (uint32_t i = 0; i < params.size(); ++i) {
    if (executor().value(params[i]).owner != nullptr) continue;
    return resources_.fail(Status::invalid_argument, "input '{}' has not been set",
                           {program.at(program[model().inputs][i].name)});
  }

  const FloatMode mode;
  if (!current_->planned) FORGE_TRY(plan());
  const Status status = executor().run_main();
  if (status != Status::ok) {
    executor().release_computed();
    return status;
  }
  LoadedModel::Output* output = current_->outputs;
  for (const uint32_t id : program[model().main.results]) {
    resources_.share((output++)->tensor, executor().value(id));
  }
  executor().release(model().main.releases);
  current_->has_outputs = true;
  return Status::ok;
}

void forge_session::release_outputs() {
  current_->has_outputs = false;
  for (uint32_t i = 0; i < model().outputs.count; ++i) {
    resources_.memory.release(current_->outputs[i].tensor);
  }
}

forge_status forge_session::report(Status status) const {
  if (status != Status::ok) log(FORGE_LOG_ERROR, error());
  return static_cast<forge_status>(status);
}

void forge_session::log(int32_t level, const char* message) const {
  if (log_ != nullptr) log_(log_context_, level, message);
}

FORGE_END_COLD
