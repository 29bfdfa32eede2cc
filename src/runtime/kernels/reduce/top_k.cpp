// The largest elements of each row. NaN is the largest value, and of equal values the earlier one
// goes first. tf.sort is a TopK of the whole row.
#include "runtime/half.h"
#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/ranking.h"
#include "runtime/params/reduction_params.h"

namespace forge::rt {
namespace {

template <typename T>
using SortKey = std::conditional_t<sizeof(T) == 4, u32, u64>;

// Keys are in the order of their values. The two zeros have one key, and so have all NaNs.
template <typename T>
SortKey<T> sort_key(T x) {
  using Key = SortKey<T>;
  constexpr Key kSign = Key{1} << (8 * sizeof(T) - 1);
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = bit_cast<Key>(x + 0);
    const Key negative = 0 - bits / kSign;
    return is_nan(x) ? ~Key{0} : bits ^ (negative | kSign);
  } else {
    return static_cast<Key>(x) ^ (std::is_signed_v<T> ? kSign : 0);
  }
}

template <typename Key>
struct Ranked {
  Key key;
  i32 place;
};

// Sorts by one byte of the keys at a time, from the lowest, and keeps the order of equal keys.
// Gives whichever of the two arrays then holds the items.
template <typename Key>
Ranked<Key>* radix_sort(Ranked<Key>* items, Ranked<Key>* spare, i32 count) {
  for (size_t shift = 0; shift < 8 * sizeof(Key); shift += 8) {
    const auto digit = [=](const Ranked<Key>& item) { return static_cast<u8>(item.key >> shift); };
    i32 starts[256] = {};
    for (i32 i = 0; i < count; ++i) ++starts[digit(items[i])];
    if (starts[digit(items[0])] == count) continue;
    i32 total = 0;
    for (i32& start : starts) total += std::exchange(start, total);
    for (i32 i = 0; i < count; ++i) spare[starts[digit(items[i])]++] = items[i];
    std::swap(items, spare);
  }
  return items;
}

// Finds the first k places of rows of one length.
template <typename T>
class RowRanker {
 public:
  using Key = SortKey<T>;
  using Item = Ranked<Key>;

  RowRanker(i32 length, i32 k, bool descending)
      : length_(length), k_(k), inversion_(descending ? ~Key{0} : 0) {}

  Dim memory_items() const { return sorts_all() ? dim_product(length_, 2) : k_; }

  // The items lie in `memory`.
  const Item* first_of(const T* row, Item* memory) const {
    if (!sorts_all()) return select(row, memory);
    for (i32 i = 0; i < length_; ++i) memory[i] = item(row, i);
    return radix_sort(memory, memory + length_, length_);
  }

 private:
  // A heap's time grows with k, and a radix sort's has a fixed part.
  bool sorts_all() const { return k_ >= 16 && k_ >= length_ / 24; }

  Item item(const T* row, i32 place) const { return {sort_key(row[place]) ^ inversion_, place}; }

  // Keeps the first k so far in a heap, with the last of them at its top.
  const Item* select(const T* row, Item* items) const {
    const auto goes_first = [](const Item& a, const Item& b) {
      return a.key < b.key || (a.key == b.key && a.place < b.place);
    };
    for (i32 i = 0; i < k_; ++i) items[i] = item(row, i);
    Heap heap(items, k_, goes_first);
    for (i32 i = k_; (i = next_candidate(row, i, row[items[0].place])) < length_; ++i) {
      if (const Item next = item(row, i); next.key < items[0].key) heap.replace_top(next);
    }
    for (i32 i = k_ - 1; i > 0; --i) items[i] = heap.pop();
    return items;
  }

  // Skips the elements that surely do not go before `last`, as most do not.
  i32 next_candidate(const T* row, i32 place, T last) const {
    const i32 length = length_;
    if (inversion_ != 0) {
      while (place < length && row[place] <= last) ++place;
    } else {
      while (place < length && row[place] >= last) ++place;
    }
    return place;
  }

  i32 length_;
  i32 k_;
  Key inversion_;
};

// Calls take(row's number, its elements, its first k items) for each row.
template <typename T, typename Take>
Status rank_rows(Context& c, Dim k, bool descending, const Take& take) {
  const Dim length = c.input(0).shape.back();
  const RowRanker<T> ranker(static_cast<i32>(length), static_cast<i32>(k), descending);
  const Dim rows = c.input(0).count() / length;
  const Dim workers = rows > 1 ? c.threads() : 1;
  typename RowRanker<T>::Item* memory = nullptr;
  FORGE_TRY(c.temporary(dim_product(ranker.memory_items(), workers), memory));
  c.parallel_for(rows, dim_product(length, 16), [&](Dim begin, Dim end, int worker) {
    auto* own = memory + worker % workers * ranker.memory_items();
    for (Dim row = begin; row < end; ++row) {
      const T* elements = c.input(0).as<T>() + row * length;
      take(row, elements, ranker.first_of(elements, own));
    }
  });
  return Status::ok;
}

// Reads input 1, of which each row must have `spare` more elements.
Status read_rank(Context& c, Dim spare, Dim& k) {
  FORGE_TRY(require_min_rank(c, c.input(0), 1, "the input"));
  FORGE_TRY(require_single(c, c.input(1), "the number of elements"));
  k = c.input(1).index(0);
  const Dim length = c.input(0).shape.back();
  if (k < 0 || (is_known(length) && k > length - spare)) {
    return c.fail("{} is out of range for rows of shape {}", {k, c.input(0).shape});
  }
  if (static_cast<i64>(length) > max_value<i32>())
    return c.fail("a row of {} is too long", {length});
  return Status::ok;
}

template <typename T>
Status top_k(Context& c) {
  const Dim k = c.output(0).shape.back();
  T* values = c.output(0).as<T>();
  i32* places = c.output(1).as<i32>();
  return rank_rows<T>(c, k, true, [=](Dim row, const T* elements, const auto* first) {
    for (Dim i = 0; i < k; ++i) {
      places[row * k + i] = first[i].place;
      values[row * k + i] = elements[first[i].place];
    }
  });
}

template <typename T>
Status nth_element(Context& c) {
  const bool descending = c.params<NthElementParams>().reverse != 0;
  const Dim n = c.input(1).index(0);
  T* out = c.output(0).as<T>();
  return rank_rows<T>(c, n + 1, descending, [=](Dim row, const T* elements, const auto* first) {
    out[row] = elements[first[n].place];
  });
}

}  // namespace

Status top_k_shape(Context& c) {
  Dim k = 0;
  FORGE_TRY(read_rank(c, 0, k));
  Shape shape = c.input(0).shape;
  shape[shape.rank - 1] = k;
  c.output(0).shape = shape;
  c.output(1).shape = shape;
  return Status::ok;
}

Status nth_element_shape(Context& c) {
  Dim n = 0;
  FORGE_TRY(read_rank(c, 1, n));
  Shape shape;
  shape.append(c.input(0).shape, 0, c.input(0).rank() - 1);
  c.output(0).shape = shape;
  return Status::ok;
}

FORGE_KERNEL(TopK, (f32, f64, i32, i64, u64), top_k<T>)
FORGE_KERNEL(NthElement, (f32, f64, i32, i64, u64), nth_element<T>)

}  // namespace forge::rt
