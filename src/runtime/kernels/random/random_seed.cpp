// The generator of a random op that has no seed of its own.

#include <stdlib.h>  // NOLINT(modernize-deprecated-headers): for what is not standard C++
#if defined(__linux__)
#include <sys/syscall.h>
#endif
#if defined(__linux__) || defined(__wasm__)
#include <unistd.h>
#endif

#include "runtime/kernel.h"
#include "runtime/resources.h"

#if defined(_WIN32)
// stdlib.h declares it only on a request that a precompiled header would come before.
extern "C" int __cdecl rand_s(unsigned int* value);
#endif

namespace forge::rt {
namespace {

bool read_entropy(uint64_t& bits) {
#if defined(_WIN32)
  unsigned int halves[2] = {};
  if (rand_s(&halves[0]) != 0 || rand_s(&halves[1]) != 0) return false;
  bits = uint64_t{halves[1]} << 32 | halves[0];
  return true;
#elif defined(__wasm__)
  return getentropy(&bits, sizeof bits) == 0;
#elif defined(__linux__) && !defined(__ANDROID__)
  // glibc has had a function for it only since 2.25.
  return syscall(SYS_getrandom, &bits, sizeof bits, 0) == sizeof bits;
#else
  arc4random_buf(&bits, sizeof bits);
  return true;
#endif
}

// Gives the session's key, and a counter at the start of a stream that no other draw has had.
Status seed(Context& c) {
  Resources::Random& random = c.resources().random;
  if (random.key == 0 && !read_entropy(random.key)) {
    return c.resources().fail(Status::system_error,
                              "the system gives no random numbers; set the option seed");
  }
  c.output(0).as<u64>()[0] = random.key;
  c.output(1).as<u64>()[0] = 0;
  c.output(1).as<u64>()[1] = random.streams++;
  return Status::ok;
}

}  // namespace

Status random_seed_shape(Context& c) {
  c.output(0).shape = {1};
  c.output(1).shape = {2};
  return Status::ok;
}

FORGE_KERNEL(RandomSeed, (u64), seed)

}  // namespace forge::rt
