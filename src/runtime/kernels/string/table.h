#pragma once

#include "runtime/context.h"
#include "runtime/kernels/string/key_hash.h"

// A lookup table is three tensors: its keys, a value for each, and the slots of a hash table, each
// of which holds a key's place or kEmptySlot. Keys are equal if their bytes are.
namespace forge::rt {

// The shape of one key, or of one value.
inline Shape entry_shape(const Tensor& entries) {
  Shape shape;
  shape.append(entries.shape, 1, entries.rank());
  return shape;
}

inline size_t entry_bytes(const Tensor& entries) {
  return entries.shape.count(1, entries.rank()) * element_size(entries.dtype);
}

// A key is one string, or any number of numbers but none.
inline Status check_keys(Context& c, const Tensor& keys) {
  if (keys.rank() == 0 || keys.dtype == DType::string) {
    FORGE_TRY(c.require_rank(keys, 1, "a table's keys"));
  }
  if (entry_shape(keys).count() != 0 && keys.shape[0] <= kMaxKeys) return Status::ok;
  return c.fail("a table cannot have keys of shape {}", {keys.shape});
}

// These read a tensor as keys like those of `table`. kBytes is a key's size, or 0 for any.
template <size_t kBytes>
class NumberKeys {
 public:
  NumberKeys(const Tensor& tensor, const Tensor& table)
      : data_(tensor.as<char>()), bytes_(entry_bytes(table)) {}

  StringView operator[](Dim i) const {
    const size_t bytes = kBytes != 0 ? kBytes : bytes_;
    return {data_ + i * bytes, bytes};
  }

 private:
  const char* data_;
  size_t bytes_;
};

class StringKeys : public Strings {
 public:
  StringKeys(const Tensor& tensor, const Tensor& /*table*/) : Strings(tensor) {}
};

// The slot that holds the key, or else the empty one where it belongs. Only damaged slots have
// neither, which gives -1.
template <typename Keys>
inline Dim find_slot(const Keys& keys, Dim key_count, const int32_t* slots, Dim slot_count,
                     StringView key) {
  Dim slot = first_slot(key, slot_count);
  for (Dim left = slot_count; left > 0; --left) {
    const int32_t place = slots[slot];
    if (place >= key_count) break;
    if (place < 0 || keys[place] == key) return slot;
    if (++slot == slot_count) slot = 0;
  }
  return -1;
}

// There must be more slots than keys. Of equal keys, the last counts.
template <typename Keys>
void fill_slots(const Keys& keys, Dim key_count, int32_t* slots, Dim slot_count) {
  for (Dim slot = 0; slot < slot_count; ++slot) slots[slot] = kEmptySlot;
  for (int32_t place = 0; place < key_count; ++place) {
    slots[find_slot(keys, key_count, slots, slot_count, keys[place])] = place;
  }
}

}  // namespace forge::rt
