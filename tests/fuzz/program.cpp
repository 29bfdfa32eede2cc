// Loads a Program as a library would, and runs it.

#include "program.h"

#include <sys/time.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "runtime/kernel.h"
#include "runtime/program_check.h"
#include "runtime/program_source.h"

#define DECLARE_KERNEL(op, file, tag) extern "C" const forge_kernel forge_kernel_##op##_##tag;
#define FORGE_KERNELS(op, file, ...) FORGE_FOR_EACH(DECLARE_KERNEL, op, file, __VA_ARGS__)
#include "runtime/op_table.h"

namespace forge::fuzz {
namespace {

constexpr forge_kernel_entry kKernels[] = {
#define KERNEL_ENTRY(op, file, tag) {#op "." #tag, &forge_kernel_##op##_##tag},
#define FORGE_KERNELS(op, file, ...) FORGE_FOR_EACH(KERNEL_ENTRY, op, file, __VA_ARGS__)
#include "runtime/op_table.h"
};

// It declares one model, with no name, input or output.
struct OwnProgram {
  rt::ProgramHeader header;
  rt::LibraryRecord library;
  rt::ModelRecord model;
};
constexpr OwnProgram kOwnProgram{{}, {{offsetof(OwnProgram, model), 1}}, {}};

constexpr size_t kMemoryLimit = 2 << 20;

// Placed so that Memory's padding all comes before the data, and the sanitizer guards its end.
constexpr size_t kLead = rt::kAlignment + 1 - sizeof(rt::Buffer);

void* allocate(void* /*context*/, size_t bytes) {
  void* start = nullptr;
  if (posix_memalign(&start, rt::kAlignment, kLead + bytes) != 0) std::abort();
  return static_cast<char*>(start) + kLead;
}

void deallocate(void* /*context*/, void* memory, size_t /*bytes*/) {
  std::free(static_cast<char*>(memory) - kLead);
}

// Gives each constant a block of its own too.
rt::Status open_guarded(forge_session& session, const rt::Request& request) {
  FORGE_TRY(rt::open_memory(session, request));
  uint32_t id = 0;
  for (const rt::ValueRecord& record : session.executor().program()[session.model().values]) {
    rt::Tensor& value = session.executor().value(id++);
    if (record.is_constant == 0) continue;
    const void* stored = value.data;
    FORGE_TRY(session.resources().allocate(value));
    std::memcpy(value.data, stored, value.bytes);
  }
  return rt::Status::ok;
}

template <typename Number>
Number take(std::string_view& bytes) {
  Number number = 0;
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&number), sizeof number));
  return number;
}

bool set_inputs(forge_session* session, std::string_view rest) {
  for (int32_t index = 0; index < forge_input_count(session); ++index) {
    forge_tensor_info info;
    forge_input_info(session, index, &info);
    std::vector<int64_t> dims(take<uint8_t>(rest));
    size_t bytes = rt::element_size(static_cast<rt::DType>(info.dtype));
    for (int64_t& dim : dims) {
      dim = take<uint16_t>(rest);
      bytes = std::min<size_t>(bytes * dim, kMemoryLimit);
    }
    const size_t given = std::min<size_t>(take<uint32_t>(rest), rest.size());
    std::string data(rest.substr(0, given));
    rest.remove_prefix(given);
    if (static_cast<rt::DType>(info.dtype) != rt::DType::string) data.resize(bytes, '\1');
    const forge_tensor tensor{info.dtype, static_cast<int32_t>(dims.size()), dims.data(),
                              data.data(), data.size()};
    if (forge_set_input(session, index, &tensor) != 0) return false;
  }
  return true;
}

// A model may loop for ever, which an app ends by cancelling it.
std::atomic<forge_session*> running;

void cancel_after_a_while(forge_session* session) {
  running = session;
  std::signal(SIGVTALRM, [](int) { forge_cancel(running); });
  const itimerval often{{0, 20'000}, {0, session != nullptr ? 20'000 : 0}};
  setitimer(ITIMER_VIRTUAL, &often, nullptr);
}

void run_planned(forge_session* session) {
  for (int run = 0; run < 2 && forge_run(session) == 0; ++run) {
    for (int32_t index = 0; index < forge_output_count(session); ++index) {
      forge_tensor output;
      if (forge_get_output(session, index, &output) != 0) std::abort();
      // ASan checks the copy. One into a local could be optimised away.
      static std::string last_output;
      last_output.assign(static_cast<const char*>(output.data), output.bytes);
    }
  }
  forge_reset_state(session);
}

void try_program(const void* bytes, size_t size, std::string_view inputs, uint64_t choice) {
  forge_options options{};
  options.threads = choice % 16 == 0 ? 3 : 1;
  options.memory_limit = kMemoryLimit;
  options.any_interface = 1;
  options.seed = 1;
  options.allocate = allocate;
  options.deallocate = deallocate;
  using rt::CpuFeatures;
  constexpr CpuFeatures kAllowed[] = {CpuFeatures::none, CpuFeatures::avx2,
                                      CpuFeatures::avx2 | CpuFeatures::avx512};
  const CpuFeatures cpu = kAllowed[choice % 3] & rt::detect_cpu_features();
  forge_session* session = nullptr;
  if (forge_session::create({&whole_library(), &options, bytes, size, cpu}, open_guarded,
                            &session) != 0) {
    return;
  }
  session->resources().memory.set_reuse(false);
  if (set_inputs(session, inputs)) {
    cancel_after_a_while(session);
    // First with a block for each tensor, as neighbours in the arena hide an overrun.
    static_cast<void>(session->executor().run_block(session->model().main));
    session->executor().release_computed();
    run_planned(session);
    cancel_after_a_while(nullptr);
  }
  forge_destroy(session);
}

}  // namespace

const forge_library& whole_library() {
  static constexpr forge_library kLibrary{&kOwnProgram, kKernels, std::size(kKernels)};
  return kLibrary;
}

}  // namespace forge::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace forge;
  rt::ProgramHeader header{};
  if (size >= sizeof header) std::memcpy(&header, data, sizeof header);
  const bool is_whole = header.total_bytes >= sizeof header && header.total_bytes <= size &&
                        header.total_bytes % 8 == 0;
  const size_t bytes = is_whole ? header.total_bytes : size;
  void* copy = nullptr;
  if (posix_memalign(&copy, rt::kAlignment, bytes) != 0) std::abort();
  const std::unique_ptr<void, void (*)(void*)> owner(copy, std::free);
  std::memcpy(copy, data, bytes);
  // An attacker can compute a checksum too.
  if (is_whole) {
    auto& sealed = *static_cast<rt::ProgramHeader*>(copy);
    header.checksum = sealed.checksum = rt::program_checksum(sealed);
  }
  const std::string_view inputs(reinterpret_cast<const char*>(data) + bytes, size - bytes);
  fuzz::try_program(copy, bytes, inputs, header.checksum >> 32);
  return 0;
}
