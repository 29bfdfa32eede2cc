#pragma once

#include "runtime/dtype.h"
#include "runtime/shape.h"

namespace forge::rt {

struct Buffer;

// Dense and row-major. The data is aligned for its element type, and no further.
struct Tensor {
  DType dtype = DType::invalid;
  Shape shape;
  void* data = nullptr;  // a list's data is its items, each a Tensor
  size_t bytes = 0;
  Buffer* owner = nullptr;  // null when the data lies in the Program or the arena

  int rank() const { return shape.rank; }
  Dim count() const { return shape.count(); }

  template <typename T>
  const T* as() const {
    return static_cast<const T*>(data);
  }
  template <typename T>
  T* as() {
    return static_cast<T*>(data);
  }

  // Element `at` of an int32 or int64 tensor, saturated where a Dim is narrower.
  Dim index(Dim at) const;
  void set_index(Dim at, Dim value);
};

}  // namespace forge::rt
