#pragma once

#include "runtime/kernels/common/string_builder.h"
#include "runtime/memory.h"

// For the results of kernels on text, whose sizes show only as they are made.
namespace forge::rt {

// Grows in the session's memory. If that runs out, it ignores what follows, and status() tells.
class IntList {
 public:
  explicit IntList(Context& c) : c_(c) {}
  IntList(const IntList&) = delete;
  IntList& operator=(const IntList&) = delete;
  ~IntList();

  // Positions in strings, and counts of strings, fit an int32.
  template <typename Integer>
  void push(Integer value) {
    if (size_ < capacity_ || grow()) data()[size_++] = static_cast<int32_t>(value);
  }
  int32_t pop() { return data()[--size_]; }
  void truncate(Dim size) { size_ = size; }

  int32_t& operator[](Dim at) { return data()[at]; }
  Dim size() const { return size_; }
  Status status() const { return status_; }

  // Makes that output a vector of the values.
  Status finish(int output);

 private:
  int32_t* data() { return static_cast<int32_t*>(buffer_->data()); }
  bool grow();

  Context& c_;
  Buffer* buffer_ = nullptr;
  Dim size_ = 0;
  Dim capacity_ = 0;
  Status status_ = Status::ok;
};

// The four outputs of a tokenizer.
class Tokens {
 public:
  explicit Tokens(Context& c) : strings_(c), splits_(c), starts_(c), ends_(c) { splits_.push(0); }

  // The part [start, end) of the text.
  void add(StringView text, size_t start, size_t end);
  // A token that stands for that part.
  void add_as(StringView prefix, StringView token, size_t start, size_t end);
  void end_row() { splits_.push(strings_.count()); }
  Status finish();

 private:
  StringBuilder strings_;
  IntList splits_;
  IntList starts_;
  IntList ends_;
};

// Calls edit(string, builder) for each string of input 0, and makes output 0 of what it appends.
template <typename Edit>
Status edit_strings(Context& c, const Edit& edit) {
  const Strings input(c.input(0));
  StringBuilder edited(c);
  for (Dim i = 0; i < input.count() && edited.status() == Status::ok; ++i) {
    FORGE_TRY(edit(input[i], edited));
    edited.end_string();
  }
  return edited.finish(0);
}

// Reads an input that must be one string.
Status read_string(Context& c, int input, const char* what, StringView& text);

}  // namespace forge::rt
