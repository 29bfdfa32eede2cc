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

// A tensor's slices along one axis, compared as numbers: the zeros are equal, and NaN is not. If
// each slice is one element, `Bits` may be an integer of its size, for speed.
template <typename Bits = void>
class Slices {
 public:
  Slices(const Tensor& tensor, int axis)
      : tensor_(tensor),
        data_(tensor.as<char>()),
        outer_(tensor.shape.count(0, axis)),
        count_(tensor.shape[axis]),
        inner_(tensor.shape.count(axis + 1, tensor.rank())),
        element_bytes_(element_size(tensor.dtype)),
        infinity_(infinity_bits(tensor.dtype)) {}

  Dim count() const { return count_; }

  // False for a slice that equals none, not even itself.
  bool hash(Dim slice, uint64_t& result) const {
    result = 0;
    return all_elements([&](Dim offset) {
      const uint64_t value = bits(offset + slice * inner());
      result = (result ^ value ^ (result >> 32)) * 0x9e3779b97f4a7c15U;
      return infinity_ == 0 || magnitude(value) <= infinity_;
    });
  }

  // Unless both are vectors, `other` is this.
  bool equal(Dim slice, const Slices& other, Dim other_slice) const {
    return all_elements([&](Dim offset) {
      return bits(offset + slice * inner()) == other.bits(offset + other_slice * inner());
    });
  }

  // Copies the listed slices, in that order.
  void copy(const int32_t* slices, Dim count, Tensor& to) const {
    for (Dim row = 0; to.bytes != 0 && row < outer_; ++row) {
      for (Dim i = 0; i < count; ++i) {
        copy_row(tensor_, row * count_ + slices[i], to, row * count + i, inner_ * element_bytes_);
      }
    }
  }

 private:
  static constexpr bool kIsScalar = !std::is_void_v<Bits>;

  Dim inner() const { return kIsScalar ? 1 : inner_; }

  // Whether holds(the element's place in slice 0) for each element.
  template <typename Holds>
  bool all_elements(const Holds& holds) const {
    if (kIsScalar) return holds(0);
    for (Dim row = 0; inner_ != 0 && row < outer_; ++row) {
      for (Dim i = 0; i < inner_; ++i) {
        if (!holds(row * count_ * inner_ + i)) return false;
      }
    }
    return true;
  }

  uint64_t magnitude(uint64_t value) const { return value & (infinity_ | (infinity_ - 1)); }

  template <typename Word>
  uint64_t load(Dim at) const {
    Word word = 0;
    std::memcpy(&word, data_ + at * sizeof word, sizeof word);
    return word;
  }

  uint64_t bits(Dim at) const {
    uint64_t value = 0;
    if constexpr (kIsScalar) {
      value = load<Bits>(at);
    } else if (element_bytes_ <= 2) {
      value = element_bytes_ == 1 ? load<uint8_t>(at) : load<uint16_t>(at);
    } else {
      value = element_bytes_ == 4 ? load<uint32_t>(at) : load<uint64_t>(at);
    }
    return magnitude(value) == 0 ? 0 : value;
  }

  const Tensor& tensor_;
  const char* data_;
  Dim outer_;
  Dim count_;
  Dim inner_;
  size_t element_bytes_;
  uint64_t infinity_;
};

// Numbers the groups of equal slices, in order of appearance. It uses open addressing, in a table
// that is at most half full.
template <typename Bits = void>
class SliceGroups {
 public:
  explicit SliceGroups(const Slices<Bits>& slices) : slices_(slices) {}

  // Calls visit(slice, its group) for each slice.
  template <typename Visit>
  Status build(Context& c, const Visit& visit) {
    constexpr Dim kMaxSlices = INT32_MAX / 2;
    if (slices_.count() > kMaxSlices) return c.fail("there are over {} values", {kMaxSlices});
    FORGE_TRY(c.temporary(slices_.count(), firsts_));
    while (Dim{1} << (slot_bits_ - 1) < slices_.count()) ++slot_bits_;
    FORGE_TRY(c.temporary(Dim{1} << slot_bits_, slots_));
    for (Dim i = 0; i < Dim{1} << slot_bits_; ++i) slots_[i] = -1;
    SliceGroups groups = *this;  // a copy, which no store can change
    for (int32_t i = 0; i < groups.slices_.count(); ++i) visit(i, groups.add(i));
    count_ = groups.count_;
    return Status::ok;
  }

  Dim count() const { return count_; }
  // Of each group.
  const int32_t* first_slices() const { return firsts_; }

  // The group that one of `others` belongs in, or -1.
  int32_t find(const Slices<Bits>& others, Dim other) const {
    const int32_t* slot = find_slot(others, other);
    return slot != nullptr ? *slot : -1;
  }

 private:
  int32_t add(int32_t slice) {
    int32_t* slot = find_slot(slices_, slice);
    if (slot != nullptr && *slot >= 0) return *slot;
    if (slot != nullptr) *slot = count_;
    firsts_[count_] = slice;
    return count_++;
  }

  int32_t* find_slot(const Slices<Bits>& others, Dim other) const {
    uint64_t hash = 0;
    if (!others.hash(other, hash)) return nullptr;
    auto at = static_cast<Dim>(hash >> (64 - slot_bits_));
    while (slots_[at] >= 0 && !slices_.equal(firsts_[slots_[at]], others, other)) {
      at = (at + 1) & ((Dim{1} << slot_bits_) - 1);
    }
    return slots_ + at;
  }

  Slices<Bits> slices_;
  int32_t* slots_ = nullptr;  // each holds a group, or -1
  int32_t* firsts_ = nullptr;
  int32_t count_ = 0;
  int slot_bits_ = 4;
};

template <typename Bits>
Status unique_along(Context& c, int axis) {
  const Slices<Bits> slices(c.input(0), axis);
  SliceGroups<Bits> groups(slices);
  FORGE_TRY(c.allocate_output(1, {slices.count()}));
  Tensor places = c.output(1);
  int32_t* sizes = nullptr;
  FORGE_TRY(c.temporary(slices.count(), sizes));
  std::memset(sizes, 0, slices.count() * sizeof *sizes);
  FORGE_TRY(groups.build(c, [&](Dim slice, int32_t group) {
    places.set_index(slice, group);
    ++sizes[group];
  }));

  Shape shape = c.input(0).shape;
  shape[axis] = groups.count();
  FORGE_TRY(c.allocate_output(0, shape));
  slices.copy(groups.first_slices(), groups.count(), c.output(0));
  FORGE_TRY(c.allocate_output(2, {groups.count()}));
  for (Dim i = 0; i < groups.count(); ++i) c.output(2).set_index(i, sizes[i]);
  return Status::ok;
}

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
  if (x.rank() == 1 && element_size(x.dtype) == 4) return unique_along<uint32_t>(c, axis);
  if (x.rank() == 1 && element_size(x.dtype) == 8) return unique_along<uint64_t>(c, axis);
  return unique_along<void>(c, axis);
}

template <typename Bits>
Status list_diff_of(Context& c) {
  const Slices<Bits> x(c.input(0), 0);
  SliceGroups<Bits> removed({c.input(1), 0});
  if (x.count() > INT32_MAX) return c.fail("there are over {} values", {INT32_MAX});
  int32_t* kept = nullptr;
  FORGE_TRY(removed.build(c, [](Dim, int32_t) {}));
  FORGE_TRY(c.temporary(x.count(), kept));
  Dim count = 0;
  for (int32_t i = 0; i < x.count(); ++i) {
    kept[count] = i;
    count += removed.find(x, i) < 0 ? 1 : 0;
  }
  FORGE_TRY(c.allocate_output(0, {count}));
  FORGE_TRY(c.allocate_output(1, {count}));
  x.copy(kept, count, c.output(0));
  for (Dim i = 0; i < count; ++i) c.output(1).set_index(i, kept[i]);
  return Status::ok;
}

// ListDiff(x, y) gives the elements of x that are not in y, and their places.
Status list_diff(Context& c) {
  FORGE_TRY(c.require_rank(c.input(0), 1, "x"));
  FORGE_TRY(c.require_rank(c.input(1), 1, "y"));
  const size_t bytes = element_size(c.input(0).dtype);
  if (bytes == 4) return list_diff_of<uint32_t>(c);
  return bytes == 8 ? list_diff_of<uint64_t>(c) : list_diff_of<void>(c);
}

// A kernel keeps no table between runs, so the queries, which are few, are hashed, not the keys.
Status table_find(Context& c) {
  Tensor flat_queries = c.input(2);
  flat_queries.shape = {flat_queries.count()};
  const Slices<> keys(c.input(0), 0);
  const Slices<> queries(flat_queries, 0);
  SliceGroups<> asked(queries);
  int32_t* groups = nullptr;
  FORGE_TRY(c.temporary(queries.count(), groups));
  FORGE_TRY(asked.build(c, [=](Dim query, int32_t group) { groups[query] = group; }));
  Dim* answers = nullptr;
  FORGE_TRY(c.temporary(queries.count(), answers));
  for (Dim i = 0; i < queries.count(); ++i) answers[i] = -1;
  for (Dim key = 0; key < keys.count(); ++key) {
    const int32_t group = asked.find(keys, key);
    if (group >= 0) answers[group] = key;
  }

  Tensor& out = c.output(0);
  const size_t bytes = out.bytes / queries.count();
  const bool one_default = c.input(3).bytes == bytes;
  for (Dim i = 0; i < queries.count(); ++i) {
    const Dim key = answers[groups[i]];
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
