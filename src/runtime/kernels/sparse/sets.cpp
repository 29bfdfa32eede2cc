// SetOperation(indices, values, sizes, indices, values, sizes). The values along the last axis of a
// sparse tensor are a set. It gives the indices, the entry that each value comes from, and the
// sizes. The entries of the second tensor count on from those of the first.
#include "runtime/kernels/common/ranking.h"
#include "runtime/kernels/sparse/entries.h"
#include "runtime/params/sparse_params.h"
#include "runtime/string_tensor.h"

namespace forge::rt {
namespace {

template <typename T>
struct SetElement {
  const i64* coordinates;
  T value;
  Dim entry;
};

bool precedes(i64 a, i64 b) {
  return a < b;
}

bool precedes(StringView a, StringView b) {
  const int order = std::memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
  return order != 0 ? order < 0 : a.size < b.size;
}

template <typename T>
T set_value(const Tensor& values, Dim entry) {
  if constexpr (std::is_same_v<T, StringView>) {
    return Strings(values)[entry];
  } else {
    return values.as<T>()[entry];
  }
}

Status check_sets(Context& c, int first_input) {
  const Tensor& sizes = c.input(first_input + 2);
  FORGE_TRY(require_sparse(c, c.input(first_input), sizes));
  const Entries entries(c.input(first_input));
  FORGE_TRY(require_shape(c, c.input(first_input + 1), {entries.count()}, "the values"));
  if (entries.rank() < 2) return c.fail("sets must have at least 2 dimensions");
  const bool requires_order = c.params<SetParams>().requires_order != 0;
  for (Dim i = 0; i < entries.count(); ++i) {
    for (Dim axis = 0; axis < entries.rank() - (requires_order ? 0 : 1); ++axis) {
      FORGE_TRY(check_coordinate(c, i, entries[i][axis], sizes.as<i64>()[axis]));
    }
    if (requires_order && i > 0 &&
        compare_coordinates(entries[i - 1], entries[i], entries.rank()) >= 0) {
      return c.fail("index {} is repeated or out of order", {i});
    }
  }
  return Status::ok;
}

// Lists the elements of both tensors set by set. Their sets mostly come in order, and then a merge
// is enough.
template <typename T>
void list_by_set(Context& c, Dim set_rank, SetElement<T>* elements) {
  const Entries first(c.input(0));
  const Entries second(c.input(3));
  const auto less = [=](const SetElement<T>& a, const SetElement<T>& b) {
    return compare_coordinates(a.coordinates, b.coordinates, set_rank) < 0;
  };
  bool is_sorted = true;
  for (Dim i = 0, j = 0; i < first.count() || j < second.count();) {
    SetElement<T>* next = elements + i + j;
    if (j == second.count() ||
        (i < first.count() && compare_coordinates(first[i], second[j], set_rank) <= 0)) {
      *next = {first[i], set_value<T>(c.input(1), i), i};
      ++i;
    } else {
      *next = {second[j], set_value<T>(c.input(4), j), first.count() + j};
      ++j;
    }
    is_sorted = is_sorted && (next == elements || !less(*next, next[-1]));
  }
  if (!is_sorted) introsort(elements, first.count() + second.count(), less);
}

// An insertion sort is the quickest for the few elements that most sets have.
template <typename T>
void sort_by_value(SetElement<T>* set, Dim count) {
  constexpr Dim kMaxSmallSet = 48;
  const auto less = [](const SetElement<T>& a, const SetElement<T>& b) {
    return precedes(a.value, b.value);
  };
  if (count > kMaxSmallSet) return introsort(set, count, less);
  for (Dim i = 1; i < count; ++i) {
    const SetElement<T> element = set[i];
    Dim hole = i;
    for (; hole > 0 && less(element, set[hole - 1]); --hole) set[hole] = set[hole - 1];
    set[hole] = element;
  }
}

// Moves the elements of the result to the front, in order. Gives their number.
template <typename T>
Dim select_elements(const SetParams& params, SetElement<T>* elements, Dim count, Dim first_count,
                    Dim set_rank) {
  Dim kept = 0;
  for (Dim i = 0, end = 0; i < count;) {
    const i64* set = elements[i].coordinates;
    while (end < count && compare_coordinates(set, elements[end].coordinates, set_rank) == 0) ++end;
    sort_by_value(elements + i, end - i);
    while (i < end) {
      const SetElement<T> element = elements[i];
      bool in_first = false;
      bool in_second = false;
      for (; i < end && elements[i].value == element.value; ++i) {
        in_first |= elements[i].entry < first_count;
        in_second |= elements[i].entry >= first_count;
      }
      const int32_t keeps = !in_second  ? params.keeps_first_only
                            : !in_first ? params.keeps_second_only
                                        : params.keeps_common;
      if (keeps != 0) elements[kept++] = element;
    }
  }
  return kept;
}

template <typename T>
Status set_operation(Context& c) {
  FORGE_TRY(check_sets(c, 0));
  FORGE_TRY(check_sets(c, 3));
  const Entries first(c.input(0));
  const Entries second(c.input(3));
  const Dim set_rank = first.rank() - 1;
  if (second.rank() != first.rank() ||
      compare_coordinates(c.input(2).as<i64>(), c.input(5).as<i64>(), set_rank) != 0) {
    return c.fail("the sets' shapes differ before their last axis");
  }
  const Dim total = first.count() + second.count();
  SetElement<T>* elements = nullptr;
  FORGE_TRY(c.temporary(total, elements));
  list_by_set(c, set_rank, elements);
  const Dim count =
      select_elements(c.params<SetParams>(), elements, total, first.count(), set_rank);

  FORGE_TRY(c.allocate_output(0, {count, first.rank()}));
  FORGE_TRY(c.allocate_output(1, {count}));
  FORGE_TRY(c.allocate_output(2, {first.rank()}));
  i64* coordinates = c.output(0).as<i64>();
  Dim largest = 0;
  for (Dim i = 0, place = 0; i < count; ++i) {
    const i64* set = elements[i].coordinates;
    if (i > 0 && compare_coordinates(elements[i - 1].coordinates, set, set_rank) != 0) place = 0;
    coordinates = copy_coordinates(set, set_rank, coordinates);
    *coordinates++ = place++;
    c.output(1).as<i64>()[i] = elements[i].entry;
    if (place > largest) largest = place;
  }
  *copy_coordinates(c.input(2).as<i64>(), set_rank, c.output(2).as<i64>()) = largest;
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(SetOperation, (i64), set_operation<T>)
FORGE_KERNEL(SetOperation, (string), set_operation<StringView>)

}  // namespace forge::rt
