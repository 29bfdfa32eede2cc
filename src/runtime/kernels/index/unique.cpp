// Kernels that find equal values through a hash table.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"

namespace forge::rt {
namespace {

// The bits of infinity for a float type, and 0 for any other.
uint64_t infinity_bits(DType dtype) {
  switch (dtype) {
    case DType::f16:
      return 0x7c00U;
    case DType::bf16:
      return 0x7f80U;
    case DType::f32:
      return 0x7f800000U;
    case DType::f64:
      return 0x7ff0000000000000U;
    default:
      return 0;
  }
}

// A tensor's slices along one axis, compared as numbers: the zeros are equal, and NaN is not.
class Slices {
 public:
  Slices(const Tensor& tensor, int axis)
      : tensor_(tensor),
        outer_(tensor.shape.count(0, axis)),
        count_(tensor.shape[axis]),
        inner_(tensor.shape.count(axis + 1, tensor.rank())),
        element_bytes_(element_size(tensor.dtype)),
        infinity_(infinity_bits(tensor.dtype)) {}

  Dim count() const { return count_; }

  // False for a slice that equals none, not even itself.
  bool hash(Dim slice, uint64_t& result) const {
    result = 0;
    for (Dim i = 0; i < outer_ * inner_; ++i) {
      const uint64_t value = bits(slice, i);
      if (infinity_ != 0 && magnitude(value) > infinity_) return false;
      result = (result ^ value ^ (result >> 32)) * 0x9e3779b97f4a7c15U;
    }
    return true;
  }

  bool equal(Dim slice, const Slices& other, Dim other_slice) const {
    for (Dim i = 0; i < outer_ * inner_; ++i) {
      if (bits(slice, i) != other.bits(other_slice, i)) return false;
    }
    return true;
  }

  // Copies the listed slices, in that order.
  void copy(const Dim* slices, Dim count, Tensor& to) const {
    for (Dim row = 0; to.bytes != 0 && row < outer_ * count; ++row) {
      copy_row(tensor_, row / count * count_ + slices[row % count], to, row,
               inner_ * element_bytes_);
    }
  }

 private:
  uint64_t magnitude(uint64_t value) const { return value & (infinity_ | (infinity_ - 1)); }

  uint64_t bits(Dim slice, Dim i) const {
    const Dim at = i == 0 ? slice * inner_ : (i / inner_ * count_ + slice) * inner_ + i % inner_;
    uint64_t value = 0;
    std::memcpy(&value, tensor_.as<char>() + at * element_bytes_, element_bytes_);
    return magnitude(value) == 0 ? 0 : value;
  }

  const Tensor& tensor_;
  Dim outer_;
  Dim count_;
  Dim inner_;
  size_t element_bytes_;
  uint64_t infinity_;
};

// Holds the first of each group of equal slices. Open addressing, and at most half full.
class SliceSet {
 public:
  explicit SliceSet(const Slices& slices) : slices_(slices) {}

  // Gives, for each slice, the first one that equals it.
  Status build(Context& c, Dim*& firsts) {
    FORGE_TRY(c.temporary(slices_.count(), firsts));
    while (Dim{1} << (slot_bits_ - 1) < slices_.count()) ++slot_bits_;
    FORGE_TRY(c.temporary(Dim{1} << slot_bits_, slots_));
    for (Dim i = 0; i < Dim{1} << slot_bits_; ++i) slots_[i] = -1;
    for (Dim i = 0; i < slices_.count(); ++i) {
      Dim* slot = find_slot(slices_, i);
      if (slot != nullptr && *slot < 0) *slot = i;
      firsts[i] = slot != nullptr ? *slot : i;
    }
    return Status::ok;
  }

  // The first slice that equals one of `others`, or -1.
  Dim find(const Slices& others, Dim other) const {
    const Dim* slot = find_slot(others, other);
    return slot != nullptr ? *slot : -1;
  }

 private:
  Dim* find_slot(const Slices& others, Dim other) const {
    uint64_t hash = 0;
    if (!others.hash(other, hash)) return nullptr;
    auto at = static_cast<Dim>(hash >> (64 - slot_bits_));
    while (slots_[at] >= 0 && !slices_.equal(slots_[at], others, other)) {
      at = (at + 1) & ((Dim{1} << slot_bits_) - 1);
    }
    return slots_ + at;
  }

  const Slices& slices_;
  Dim* slots_ = nullptr;
  int slot_bits_ = 4;
};

// Unique(x, axes) gives the distinct slices in order of appearance, each slice's place among them,
// and their counts. With no axis, x is a vector.
Status unique(Context& c) {
  const Tensor& x = c.input(0);
  int axis = 0;
  if (c.input(1).count() == 0) {
    FORGE_TRY(c.require_rank(x, 1, "x"));
  } else {
    FORGE_TRY(read_axis(c, c.input(1), x.rank(), axis));
  }
  const Slices slices(x, axis);
  Dim* firsts = nullptr;
  FORGE_TRY(SliceSet(slices).build(c, firsts));
  FORGE_TRY(c.allocate_output(1, {slices.count()}));
  Tensor& places = c.output(1);
  Dim distinct = 0;
  for (Dim i = 0; i < slices.count(); ++i) {
    places.set_index(i, firsts[i] == i ? distinct : places.index(firsts[i]));
    if (firsts[i] == i) firsts[distinct++] = i;
  }

  Shape shape = x.shape;
  shape[axis] = distinct;
  FORGE_TRY(c.allocate_output(0, shape));
  slices.copy(firsts, distinct, c.output(0));
  FORGE_TRY(c.allocate_output(2, {distinct}));
  Tensor& counts = c.output(2);
  fill_zeros(counts);
  for (Dim i = 0; i < slices.count(); ++i) {
    counts.set_index(places.index(i), counts.index(places.index(i)) + 1);
  }
  return Status::ok;
}

// ListDiff(x, y) gives the elements of x that are not in y, and their places.
Status list_diff(Context& c) {
  FORGE_TRY(c.require_rank(c.input(0), 1, "x"));
  FORGE_TRY(c.require_rank(c.input(1), 1, "y"));
  const Slices x(c.input(0), 0);
  const Slices y(c.input(1), 0);
  SliceSet removed(y);
  Dim* firsts = nullptr;
  Dim* kept = nullptr;
  FORGE_TRY(removed.build(c, firsts));
  FORGE_TRY(c.temporary(x.count(), kept));
  Dim count = 0;
  for (Dim i = 0; i < x.count(); ++i) {
    if (removed.find(x, i) < 0) kept[count++] = i;
  }
  FORGE_TRY(c.allocate_output(0, {count}));
  FORGE_TRY(c.allocate_output(1, {count}));
  x.copy(kept, count, c.output(0));
  for (Dim i = 0; i < count; ++i) c.output(1).set_index(i, kept[i]);
  return Status::ok;
}

// A kernel keeps no table between runs, so the queries, which are few, are hashed, not the keys.
Status table_find(Context& c) {
  Tensor flat_queries = c.input(2);
  flat_queries.shape = {flat_queries.count()};
  const Slices keys(c.input(0), 0);
  const Slices queries(flat_queries, 0);
  SliceSet asked(queries);
  Dim* firsts = nullptr;
  FORGE_TRY(asked.build(c, firsts));
  Dim* answers = nullptr;
  FORGE_TRY(c.temporary(queries.count(), answers));
  for (Dim i = 0; i < queries.count(); ++i) answers[i] = -1;
  for (Dim key = 0; key < keys.count(); ++key) {
    const Dim query = asked.find(keys, key);
    if (query >= 0) answers[query] = key;
  }

  Tensor& out = c.output(0);
  const size_t bytes = out.bytes / queries.count();
  const bool one_default = c.input(3).bytes == bytes;
  for (Dim i = 0; i < queries.count(); ++i) {
    const Dim key = answers[firsts[i]];
    if (key >= 0) {
      copy_row(c.input(1), key, out, i, bytes);
    } else {
      copy_row(c.input(3), one_default ? 0 : i, out, i, bytes);
    }
  }
  return Status::ok;
}

}  // namespace

// TableFind(keys, values, queries, default). The values have a slice for each key, and of equal
// keys the last counts. The default is one such slice, or one for each query.
Status table_find_shape(Context& c) {
  const Tensor& keys = c.input(0);
  const Tensor& values = c.input(1);
  FORGE_TRY(c.require_rank(keys, 1, "the keys"));
  if (values.rank() == 0 || !may_equal(values.shape[0], keys.shape[0])) {
    return c.fail("values of shape {} are incompatible with keys of shape {}",
                  {values.shape, keys.shape});
  }
  if (c.input(2).dtype != keys.dtype || c.input(3).dtype != values.dtype) {
    return c.fail("the table maps {} to {}, not {} to {}",
                  {keys.dtype, values.dtype, c.input(2).dtype, c.input(3).dtype});
  }
  Shape slice;
  slice.append(values.shape, 1, values.rank());
  Shape result = c.input(2).shape;
  result.append(slice, 0, slice.rank);
  c.output(0).shape = result;
  if (may_equal(c.input(3).shape, result)) return Status::ok;
  return require_shape(c, c.input(3), slice, "the default value");
}

FORGE_KERNEL(Unique, (any), unique)
FORGE_KERNEL(ListDiff, (any), list_diff)
FORGE_KERNEL(TableFind, (any), table_find)

}  // namespace forge::rt
