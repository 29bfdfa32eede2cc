// The generator of a random op that has no seed of its own.

#include "runtime/kernel.h"
#include "runtime/platform/entropy.h"
#include "runtime/resources.h"

namespace forge::rt {
namespace {

// Gives the session's key, and a counter at the start of a stream that no other draw has had.
Status seed(Context& c) {
  Resources::Random& random = c.resources().random;
  if (random.key == 0 && !read_entropy(random.key)) {
    return c.resources().fail(Status::system_error,
                              "the system has no entropy source; set the option seed");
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
