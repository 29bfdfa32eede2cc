#pragma once

#include <initializer_list>
#include <type_traits>

#include "runtime/dtype.h"
#include "runtime/shape.h"

namespace forge::rt {

// Text in a fixed buffer: the runtime may call nothing variadic, and must be able to say that
// memory ran out.
class Message {
 public:
  // What may stand for a {} in a format.
  class Part {
   public:
    Part(const char* text) : kind_(Kind::text), text_(text) {}
    Part(DType dtype) : Part(dtype_name(dtype)) {}
    Part(const Shape& shape) : kind_(Kind::shape), shape_(&shape) {}
    template <typename Integer, typename = std::enable_if_t<std::is_integral_v<Integer>>>
    Part(Integer number) : kind_(Kind::number), number_(static_cast<int64_t>(number)) {}

   private:
    friend class Message;
    enum class Kind { text, shape, number };
    Kind kind_;
    union {
      const char* text_;
      const Shape* shape_;
      int64_t number_;
    };
  };
  using Parts = std::initializer_list<Part>;

  void clear();
  // Text past the buffer's end is dropped.
  void append(const char* format, Parts parts = {});
  const char* text() const { return text_; }

 private:
  void put(char c);
  void put(const char* text);
  void put(int64_t number);
  void put(const Shape& shape);

  static constexpr size_t kCapacity = 512;
  char text_[kCapacity] = {};
  size_t length_ = 0;
};

}  // namespace forge::rt
