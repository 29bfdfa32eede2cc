#include "runtime/kernels/text/collect.h"

#include "runtime/kernels/common/operand_checks.h"
#include "runtime/resources.h"

namespace forge::rt {

IntList::~IntList() {
  c_.resources().memory.release(buffer_);
}

bool IntList::grow() {
  if (status_ != Status::ok) return false;
  const Dim capacity = dim_product(capacity_ == 0 ? 32 : capacity_, 2);
  const Dim bytes = dim_product(capacity, sizeof(int32_t));
  Buffer* larger = c_.resources().memory.acquire(bytes);
  if (larger == nullptr) {
    status_ = c_.resources().out_of_memory(bytes);
    return false;
  }
  if (size_ != 0) std::memcpy(larger->data(), data(), size_ * sizeof(int32_t));
  c_.resources().memory.release(buffer_);
  buffer_ = larger;
  capacity_ = capacity;
  return true;
}

Status IntList::finish(int output) {
  FORGE_TRY(status_);
  FORGE_TRY(c_.allocate_output(output, {size_}));
  for (Dim i = 0; i < size_; ++i) c_.output(output).set_index(i, data()[i]);
  return Status::ok;
}

void Tokens::add(StringView text, size_t start, size_t end) {
  add_as({}, {text.data + start, end - start}, start, end);
}

void Tokens::add_as(StringView prefix, StringView token, size_t start, size_t end) {
  strings_.append(prefix);
  strings_.add(token);
  starts_.push(start);
  ends_.push(end);
}

Status Tokens::finish() {
  FORGE_TRY(strings_.finish(0, {strings_.count()}));
  FORGE_TRY(splits_.finish(1));
  FORGE_TRY(starts_.finish(2));
  return ends_.finish(3);
}

Status read_string(Context& c, int input, const char* what, StringView& text) {
  text = Strings(c.input(input))[0];
  return require_single(c, c.input(input), what);
}

}  // namespace forge::rt
