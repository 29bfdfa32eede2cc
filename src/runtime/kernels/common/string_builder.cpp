#include "runtime/kernels/common/string_builder.h"

#include "runtime/resources.h"

namespace forge::rt {

StringBuilder::~StringBuilder() {
  resources_.memory.release(characters_.buffer);
  resources_.memory.release(ends_.buffer);
}

bool StringBuilder::grow(Bytes& bytes, size_t more) {
  if (status_ == Status::ok && more > kMaxStringBytes - bytes.size) {
    status_ = c_.fail("a tensor of strings is larger than 2 GB");
  }
  if (status_ == Status::ok &&
      (bytes.buffer == nullptr || more > bytes.buffer->capacity - bytes.size)) {
    const Dim wanted =
        dim_sum(static_cast<Dim>(bytes.size + more), static_cast<Dim>(bytes.size / 2));
    if (Buffer* larger = resources_.memory.acquire(wanted)) {
      if (bytes.buffer != nullptr) std::memcpy(larger->data(), bytes.buffer->data(), bytes.size);
      resources_.memory.release(bytes.buffer);
      bytes.buffer = larger;
      bytes.limit = larger->capacity < kMaxStringBytes ? larger->capacity : kMaxStringBytes;
    } else {
      status_ = resources_.out_of_memory(wanted);
    }
  }
  if (status_ != Status::ok) characters_.limit = ends_.limit = 0;
  return status_ == Status::ok;
}

// Most strings are words, which two moves that may overlap copy sooner than a call does.
void StringBuilder::copy_text(StringView text, char* to) {
  if (text.size > 8) {
    std::memcpy(to, text.data, text.size);
  } else if (text.size >= 4) {
    std::memcpy(to, text.data, 4);
    std::memcpy(to + text.size - 4, text.end() - 4, 4);
  } else if (text.size != 0) {
    for (const size_t at : {size_t{0}, text.size / 2, text.size - 1}) to[at] = text[at];
  }
}

void StringBuilder::shorten(size_t bytes) {
  const size_t length = characters_.size - current_start_;
  characters_.size -= bytes < length ? bytes : length;
}

void StringBuilder::end_string() {
  current_start_ = characters_.size;
  const auto end = static_cast<StringOffset>(current_start_);
  if (char* added = extend(ends_, sizeof end)) std::memcpy(added, &end, sizeof end);
}

void StringBuilder::add_range(const Strings& strings, Dim first, Dim count) {
  for (Dim i = 0; i < count && status_ == Status::ok; ++i) add(strings[dim_sum(first, i)]);
}

Status StringBuilder::finish(Tensor& tensor) {
  FORGE_TRY(status_);
  FORGE_TRY(resources_.measure(tensor));
  if (tensor.count() != count()) return c_.malformed();
  const auto offsets = static_cast<size_t>(offset_bytes(count()));
  tensor.bytes = current_start_ + offsets;
  FORGE_TRY(resources_.allocate(tensor));
  if (current_start_ != 0) std::memcpy(tensor.data, characters_.buffer->data(), current_start_);
  if (offsets != 0) std::memcpy(tensor.as<char>() + current_start_, ends_.buffer->data(), offsets);
  characters_.size = ends_.size = current_start_ = 0;
  return Status::ok;
}

Status run_making_strings(Context& c, Status (*shape_rule)(Context&), Status (*run)(Context&)) {
  FORGE_TRY(infer_shapes({0, nullptr, shape_rule, run, 0}, c));
  for (int i = 0; i < c.output_count(); ++i) {
    if (c.output(i).dtype != DType::string) FORGE_TRY(c.resources().allocate(c.output(i)));
  }
  if (c.scratch_bytes() != 0) {
    char* scratch = nullptr;
    FORGE_TRY(c.temporary(c.scratch_bytes(), scratch));
    c.set_scratch(scratch);
  }
  return run(c);
}

}  // namespace forge::rt
