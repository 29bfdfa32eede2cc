// A .npy file. What is read must also survive being written and read again.

#include "verify/npy.h"

#include <cstdlib>

#include "harness.h"

void forge::fuzz::try_input(std::string_view bytes) {
  const Array first = verify::parse_npy(bytes, "input");
  const Array second = verify::parse_npy(verify::to_npy(first), "copy");
  if (second.shape() != first.shape() || second.bytes() != first.bytes()) std::abort();
}
