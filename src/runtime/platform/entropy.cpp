#include "runtime/platform/entropy.h"

#include "runtime/platform/os.h"

namespace forge::rt {

bool read_entropy(uint64_t& bits) {
  return os::read_entropy(bits);
}

}  // namespace forge::rt
