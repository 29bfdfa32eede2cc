#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/params/assert_params.h"
#include "runtime/resources.h"

namespace forge::rt {
namespace {

constexpr Dim kMaxElementsShown = 8;

void append_elements(Message& message, const Tensor& tensor) {
  message.append(" [");
  for (Dim i = 0; i < tensor.count() && i < kMaxElementsShown; ++i) {
    message.append(i == 0 ? "{}" : " {}", {tensor.index(i)});
  }
  message.append(tensor.count() > kMaxElementsShown ? "...]" : "]");
}

Status check(Context& c) {
  FORGE_TRY(require_single(c, c.input(0), "a condition"));
  if (c.input(0).as<uint8_t>()[0] != 0) return Status::ok;

  const Status status = c.fail("assertion failed:");
  Message& message = c.resources().error;
  int next_input = 1;
  for (const char letter : c.params<AssertParams>().message) {
    const char text[] = {letter, '\0'};
    if (letter != AssertParams::kTensorMark) {
      message.append(text);
    } else if (next_input < c.input_count()) {
      append_elements(message, c.input(next_input++));
    }
  }
  return status;
}

// What TensorFlow's If and While make of a condition of any shape.
Status truth(Context& c) {
  const Tensor& value = c.input(0);
  c.output(0).as<bool>()[0] = value.rank() == 0 ? value.as<uint8_t>()[0] != 0 : value.count() > 0;
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(Assert, (any), check)
FORGE_KERNEL(Truth, (boolean), truth)

}  // namespace forge::rt
