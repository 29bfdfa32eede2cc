// Prints what the runtime's platform layer gives: the threads of a pool that asks for three,
// whether there is entropy, and the status and text of each file in the arguments.

#include <cstdio>

#include "runtime/mapped_file.h"
#include "runtime/platform/entropy.h"
#include "runtime/thread_pool.h"

using namespace forge::rt;

int main(int argc, char** argv) {
  forge_options options{};
  options.memory_limit = 10'000;
  Memory memory(options);

  ThreadPool pool;
  if (pool.start(3, memory) != Status::ok) return 1;
  std::printf("threads %d\n", pool.threads());
  pool.stop(memory);

  uint64_t bits = 0;
  std::printf("entropy %d\n", read_entropy(bits) && bits != 0);

  for (int i = 1; i < argc; ++i) {
    MappedFile file;
    const Status status = file.open(argv[i], memory);
    const auto* text = static_cast<const char*>(file.data());
    const int shown = status == Status::ok && file.size() >= 5 ? 5 : 0;
    std::printf("%s %d '%.*s'\n", argv[i], static_cast<int>(status), shown, shown != 0 ? text : "");
    file.close(memory);
  }
  return memory.held() == 0 ? 0 : 1;
}
