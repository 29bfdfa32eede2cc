#pragma once

#include "runtime/context.h"
#include "runtime/kernels/common/indices.h"

// Row i of a ragged tensor holds the elements from split i up to split i + 1.
namespace forge::rt {

// Which of the elements the rows must hold.
enum class RowsHold : uint8_t { some, the_first, all };

// Checks that the splits are a vector that never falls, and stays within that many elements.
inline Status check_row_splits(Context& c, const Tensor& tensor, Dim elements, RowsHold holds) {
  FORGE_TRY(c.require_rank(tensor, 1, "a ragged tensor's splits"));
  const Dim count = tensor.shape[0];
  if (count == 0) return c.fail("a ragged tensor's splits are empty");
  const Indices splits(tensor);
  Dim previous = 0;
  for (Dim i = 0; i < count; ++i) {
    const Dim lowest = holds == RowsHold::all && i + 1 == count ? elements : previous;
    const Dim highest = holds != RowsHold::some && i == 0 ? 0 : elements;
    previous = splits[i];
    if (previous < lowest || previous > highest) {
      return c.fail("split {} of a ragged tensor is {}, which is not in [{}, {}]",
                    {i, previous, lowest, highest});
    }
  }
  return Status::ok;
}

}  // namespace forge::rt
