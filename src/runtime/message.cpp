#include "runtime/message.h"

#include "runtime/platform/cold.h"
FORGE_BEGIN_COLD

namespace forge::rt {

void Message::clear() {
  length_ = 0;
  text_[0] = '\0';
}

void Message::append(const char* format, Parts parts) {
  const Part* part = parts.begin();
  for (const char* c = format; *c != '\0'; ++c) {
    if (c[0] != '{' || c[1] != '}' || part == parts.end()) {
      put(*c);
      continue;
    }
    switch (part->kind_) {
      case Part::Kind::text:
        put(part->text_);
        break;
      case Part::Kind::shape:
        put(*part->shape_);
        break;
      case Part::Kind::number:
        put(part->number_);
        break;
    }
    ++part;
    ++c;
  }
}

void Message::put(char c) {
  if (length_ + 1 == kCapacity) return;
  text_[length_++] = c;
  text_[length_] = '\0';
}

void Message::put(const char* text) {
  for (; *text != '\0'; ++text) put(*text);
}

void Message::put(int64_t number) {
  auto magnitude = static_cast<uint64_t>(number);
  if (number < 0) {
    put('-');
    magnitude = 0 - magnitude;
  }
  char digits[20];
  int count = 0;
  do {
    digits[count++] = static_cast<char>('0' + magnitude % 10);
    magnitude /= 10;
  } while (magnitude != 0);
  while (count > 0) put(digits[--count]);
}

void Message::put(const Shape& shape) {
  put('[');
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (axis > 0) put(',');
    if (!is_known(shape[axis])) {
      put('?');
    } else {
      put(static_cast<int64_t>(shape[axis]));
    }
  }
  put(']');
}

}  // namespace forge::rt

FORGE_END_COLD
