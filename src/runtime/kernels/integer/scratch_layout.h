#pragma once

#include "runtime/pieces.h"

namespace forge::rt {

// Lays arrays out one after another, each on a cache line. With no memory it only measures them.
class ScratchLayout {
 public:
  explicit ScratchLayout(char* memory = nullptr) : memory_(memory) {}

  template <typename T>
  T* take(Dim count) {
    T* array = memory_ != nullptr ? reinterpret_cast<T*>(memory_ + bytes_) : nullptr;
    bytes_ = dim_sum(bytes_, whole_cache_lines(dim_product(count, sizeof(T))));
    return array;
  }

  Dim bytes() const { return bytes_; }

 private:
  char* memory_;
  Dim bytes_ = 0;
};

}  // namespace forge::rt
