#pragma once

#include "runtime/shape.h"

namespace forge::rt {

// An image of which a buffer may hold only the latest rows, in a ring.
template <typename T>
struct ImageRows {
  const T* data;
  Dim row_elements;
  Dim capacity = kMaxDim;
  Dim origin = 0;  // a row that lies at `data`

  Dim slot(Dim row) const {
    return row - origin < capacity ? row - origin : (row - origin) % capacity;
  }
  // The first row after this one that lies at `data` again.
  Dim wrap_after(Dim row) const { return row - slot(row) + capacity; }
  const T* at(Dim row) const { return data + slot(row) * row_elements; }
};

}  // namespace forge::rt
