#pragma once

#include "runtime/kernel.h"
#include "runtime/memory.h"
#include "runtime/string_tensor.h"

// For kernels on strings, which read them with Strings and make them with StringBuilder.
namespace forge::rt {

// Collects strings in the session's memory. If that runs out, it ignores what follows, and
// finish() reports it, so a kernel need not check each call.
class StringBuilder {
 public:
  explicit StringBuilder(Context& c) : resources_(c.resources()), c_(c) {}
  StringBuilder(const StringBuilder&) = delete;
  StringBuilder& operator=(const StringBuilder&) = delete;
  ~StringBuilder();

  // These lengthen the current string. extend() gives the new bytes to fill, or null on failure.
  void append(StringView text) {
    if (char* added = extend(text.size)) copy_text(text, added);
  }
  void append(char character) { append({&character, 1}); }
  char* extend(size_t bytes) { return extend(characters_, bytes); }
  // Takes back the current string's last bytes, for a kernel that extended it by too many.
  void shorten(size_t bytes);
  // Ends the current string, which may be empty.
  void end_string();
  // One whole string.
  void add(StringView text) {
    append(text);
    end_string();
  }
  void add_range(const Strings& strings, Dim first, Dim count);

  // Of the strings that were ended.
  Dim count() const { return static_cast<Dim>(ends_.size / sizeof(StringOffset)); }
  // A loop that could be long should stop once this is not ok.
  Status status() const { return status_; }

  // Copies the strings to a tensor, whose shape must have count() elements, and starts afresh.
  Status finish(Tensor& tensor);
  // For an output whose shape the shape rule has set, and for one of a dynamic op.
  Status finish(int output) { return finish(c_.output(output)); }
  Status finish(int output, const Shape& shape) {
    c_.output(output).shape = shape;
    return finish(output);
  }

 private:
  struct Bytes {
    Buffer* buffer = nullptr;
    size_t size = 0;
    size_t limit = 0;  // below which the size needs no check; 0 after a failure
  };
  char* extend(Bytes& bytes, size_t more) {
    const bool has_room = bytes.size < bytes.limit && more < bytes.limit - bytes.size;
    if (!has_room && !grow(bytes, more)) return nullptr;
    bytes.size += more;
    return static_cast<char*>(bytes.buffer->data()) + bytes.size - more;
  }
  bool grow(Bytes& bytes, size_t more);
  static void copy_text(StringView text, char* to);

  Resources& resources_;
  Context& c_;
  Bytes characters_;
  Bytes ends_;
  size_t current_start_ = 0;
  Status status_ = Status::ok;
};

// Applies the shape rule, gives memory to the outputs that are not strings and to the scratch, and
// calls `run`, even if the outputs are empty.
Status run_making_strings(Context& c, Status (*shape_rule)(Context&), Status (*run)(Context&));

template <typename Op, Status (*kRun)(Context&)>
Status with_shape_rule(Context& c) {
  return run_making_strings(c, Op::kShapeRule, kRun);
}

}  // namespace forge::rt

// As FORGE_KERNEL, for an op that has a shape rule and gives strings. No plan can know their size,
// so the rule is applied at each run, and `run` must finish() each output of strings.
#define FORGE_STRING_KERNEL(op, tags, run) \
  FORGE_KERNEL(op, tags, (with_shape_rule<op_table::op, run>))
