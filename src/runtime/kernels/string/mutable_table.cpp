// Changes to a table that has no key twice. Each takes the table's keys, values and slots, and
// gives those of the new table. Where it can, it changes them in place. They keep room to grow, so
// a change then costs what it touches.
#include "runtime/executor.h"
#include "runtime/kernels/common/in_place.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/string/table.h"

namespace forge::rt {
namespace {

// The table's parts among the inputs, and among the outputs. The keys to change follow them.
constexpr int kKeys = 0;
constexpr int kValues = 1;
constexpr int kSlots = 2;
constexpr int kParts[] = {kKeys, kValues, kSlots};
constexpr int kQueries = 3;
constexpr int kNewValues = 4;

Shape with_rows(const Tensor& entries, Dim rows) {
  return with_dim(entry_shape(entries), 0, rows);
}

Status check_change(Context& c) {
  const Tensor& keys = c.input(kKeys);
  const Tensor& queries = c.input(kQueries);
  FORGE_TRY(check_keys(c, keys));
  FORGE_TRY(check_keys(c, queries));
  const Tensor& values = c.input(kValues);
  const Tensor& slots = c.input(kSlots);
  if (values.rank() == 0 || values.shape[0] != keys.shape[0] || slots.rank() != 1 ||
      slots.shape[0] <= keys.shape[0] || slots.shape[0] > INT32_MAX) {
    return c.malformed();
  }
  if (keys.dtype == DType::string && static_cast<Dim>(keys.bytes) < offset_bytes(keys.shape[0])) {
    return c.malformed();
  }
  return require_shape(c, queries, with_rows(keys, queries.shape[0]), "the keys");
}

// Makes an output of that part of the table, with room for `more` bytes after it.
Status take_part(Context& c, int part, size_t more) {
  const Tensor& before = c.input(part);
  Tensor& after = c.output(part);
  const Dim bytes = dim_sum(static_cast<Dim>(before.bytes), static_cast<Dim>(more));
  const bool stays = may_change_in_place(c, part, part) && before.data == before.owner->data() &&
                     static_cast<size_t>(bytes) <= before.owner->capacity;
  c.resources().share(after, before);
  if (stays) return Status::ok;
  after.bytes = static_cast<size_t>(more == 0 ? bytes : dim_sum(bytes, bytes / 4));
  FORGE_TRY(c.resources().allocate(after));
  after.bytes = before.bytes;
  copy_all(before, after);
  return Status::ok;
}

template <typename Keys>
Status take_slots(Context& c, Dim key_count) {
  if (c.input(kSlots).shape[0] >= slots_for(key_count)) return take_part(c, kSlots, 0);
  const Dim roomy = key_count + key_count / 2;
  const Dim slot_count = slots_for(roomy < kMaxKeys ? roomy : kMaxKeys);
  FORGE_TRY(c.allocate_output(kSlots, {slot_count}));
  const Tensor& keys = c.input(kKeys);
  fill_slots(Keys(keys, keys), keys.shape[0], c.output(kSlots).as<int32_t>(), slot_count);
  return Status::ok;
}

// The run may be cancelled before the assignments that follow, and the variables must then still
// agree with one another.
Status assign_now(Context& c, bool is_sound) {
  bool has_executor = false;  // constants are folded with none, and have no owners
  for (const int part : kParts) has_executor |= c.input(part).owner != nullptr;
  for (const int part : kParts) {
    Tensor* variable = has_executor ? variable_assigned_next(c, part) : nullptr;
    if (variable != nullptr) c.resources().share(*variable, c.output(part));
  }
  return is_sound ? Status::ok : c.malformed();
}

// A table's keys, and after them some of the queries.
template <typename Keys>
struct GrowingKeys {
  Keys old_keys;
  Keys queries;
  Dim old_count;
  const int32_t* added;

  StringView operator[](Dim place) const {
    return place < old_count ? old_keys[place] : queries[added[place - old_count]];
  }
};

// The strings' offsets follow their bytes, and so move up.
void append_keys(const GrowingKeys<StringKeys>& keys, Dim count, size_t added_bytes, Tensor& to) {
  size_t end = keys.old_keys.character_bytes();
  char* offsets = to.as<char>() + end + added_bytes;
  std::memmove(offsets, to.as<char>() + end, static_cast<size_t>(offset_bytes(keys.old_count)));
  for (Dim place = keys.old_count; place < count; ++place) {
    const auto start = static_cast<StringOffset>(end);
    if (place > 0) std::memcpy(offsets + (place - 1) * sizeof start, &start, sizeof start);
    std::memcpy(to.as<char>() + end, keys[place].data, keys[place].size);
    end += keys[place].size;
  }
  to.bytes = end + static_cast<size_t>(offset_bytes(count));
}

void append_keys(const GrowingKeys<NumberKeys<0>>& keys, Dim count, size_t /*added_bytes*/,
                 Tensor& to) {
  for (Dim place = keys.old_count; place < count; ++place) {
    std::memcpy(to.as<char>() + to.bytes, keys[place].data, keys[place].size);
    to.bytes += keys[place].size;
  }
}

// Gives each query's place, or -1, and counts those that have none and their bytes.
template <typename Keys>
Status find_queries(Context& c, int32_t* places, Dim& missing, Dim& missing_bytes) {
  const Keys keys(c.input(kKeys), c.input(kKeys));
  const Keys queries(c.input(kQueries), c.input(kKeys));
  const Tensor& slots = c.input(kSlots);
  for (Dim i = 0; i < c.input(kQueries).shape[0]; ++i) {
    const Dim slot =
        find_slot(keys, c.input(kKeys).shape[0], slots.as<int32_t>(), slots.shape[0], queries[i]);
    if (slot < 0) return c.malformed();
    places[i] = slots.as<int32_t>()[slot];
    if (places[i] >= 0) continue;
    ++missing;
    missing_bytes = dim_sum(missing_bytes, static_cast<Dim>(queries[i].size));
  }
  return Status::ok;
}

// TableInsert(keys, values, slots, new keys, new values). Of equal new keys, the last counts.
template <typename Keys>
Status table_insert(Context& c) {
  FORGE_TRY(check_change(c));
  const Tensor& old_keys = c.input(kKeys);
  const Dim queries = c.input(kQueries).shape[0];
  const Shape new_values = with_rows(c.input(kValues), queries);
  FORGE_TRY(require_shape(c, c.input(kNewValues), new_values, "the values"));
  int32_t* places = nullptr;
  int32_t* added = nullptr;
  FORGE_TRY(c.temporary(queries, places));
  FORGE_TRY(c.temporary(queries, added));
  Dim missing = 0;
  Dim key_bytes = 0;
  FORGE_TRY(find_queries<Keys>(c, places, missing, key_bytes));

  Dim count = old_keys.shape[0];
  if (count + missing > kMaxKeys) return c.fail("a table has more than {} keys", {kMaxKeys});
  if (old_keys.dtype == DType::string) {
    key_bytes = dim_sum(key_bytes, dim_product(missing, sizeof(StringOffset)));
    if (old_keys.bytes + key_bytes > kMaxStringBytes) return c.fail("a table's keys pass 2 GB");
  }
  const size_t value_bytes = entry_bytes(c.input(kValues));
  FORGE_TRY(take_part(c, kKeys, key_bytes));
  FORGE_TRY(take_part(c, kValues, missing * value_bytes));
  FORGE_TRY(take_slots<Keys>(c, count + missing));

  // Nothing has changed so far, and from here on only damaged slots can fail.
  const GrowingKeys<Keys> keys{{old_keys, old_keys}, {c.input(kQueries), old_keys}, count, added};
  auto* slots = c.output(kSlots).as<int32_t>();
  size_t added_bytes = 0;
  int32_t done = 0;
  for (; done < queries; ++done) {
    if (places[done] < 0) {
      const Dim slot = find_slot(keys, count, slots, c.output(kSlots).shape[0], keys.queries[done]);
      if (slot < 0) break;
      if (slots[slot] < 0) {
        added[count - keys.old_count] = done;
        added_bytes += keys.queries[done].size;
        slots[slot] = static_cast<int32_t>(count++);
      }
      places[done] = slots[slot];
    }
    copy_row(c.input(kNewValues), done, c.output(kValues), places[done], value_bytes);
  }
  if (count > keys.old_count) append_keys(keys, count, added_bytes, c.output(kKeys));
  c.output(kKeys).shape[0] = c.output(kValues).shape[0] = count;
  c.output(kValues).bytes = count * value_bytes;
  return assign_now(c, done == queries);
}

// Empties a slot, and moves back the keys after it that a search would no longer reach.
bool close_slot(const NumberKeys<0>& keys, Dim count, int32_t* slots, Dim slot_count, Dim hole) {
  const auto distance = [=](Dim from, Dim to) { return to - from + (to < from ? slot_count : 0); };
  slots[hole] = kEmptySlot;
  for (Dim slot = hole, left = slot_count; left > 0; --left) {
    if (++slot == slot_count) slot = 0;
    if (slots[slot] < 0) break;
    if (slots[slot] >= count) return false;
    if (distance(first_slot(keys[slots[slot]], slot_count), slot) < distance(hole, slot)) continue;
    slots[hole] = slots[slot];
    slots[slot] = kEmptySlot;
    hole = slot;
  }
  return true;
}

// The last entry takes the place of the one that goes. False if the slots are damaged.
bool remove_key(Tensor& key_rows, Tensor& values, Tensor& slot_tensor, StringView key) {
  const NumberKeys<0> keys(key_rows, key_rows);
  auto* slots = slot_tensor.as<int32_t>();
  const Dim slot_count = slot_tensor.shape[0];
  const Dim count = key_rows.shape[0];
  const Dim slot = find_slot(keys, count, slots, slot_count, key);
  if (slot < 0 || slots[slot] < 0) return slot >= 0;
  const int32_t place = slots[slot];
  const Dim last_slot = find_slot(keys, count, slots, slot_count, keys[count - 1]);
  if (last_slot < 0) return false;
  slots[last_slot] = place;
  for (Tensor* part : {&key_rows, &values}) {
    const size_t bytes = entry_bytes(*part);
    if (place != count - 1) copy_row(*part, count - 1, *part, place, bytes);
    --part->shape[0];
    part->bytes -= bytes;
  }
  return close_slot(keys, count - 1, slots, slot_count, slot);
}

// TableRemove(keys, values, slots, keys to remove)
Status table_remove(Context& c) {
  FORGE_TRY(check_change(c));
  for (const int part : kParts) FORGE_TRY(take_part(c, part, 0));
  const NumberKeys<0> queries(c.input(kQueries), c.input(kKeys));
  bool is_sound = true;
  for (Dim i = 0; is_sound && i < c.input(kQueries).shape[0]; ++i) {
    is_sound = remove_key(c.output(kKeys), c.output(kValues), c.output(kSlots), queries[i]);
  }
  return assign_now(c, is_sound);
}

}  // namespace

FORGE_KERNEL(TableInsert, (any), table_insert<NumberKeys<0>>)
FORGE_KERNEL(TableInsert, (string), table_insert<StringKeys>)
FORGE_KERNEL(TableRemove, (any), table_remove)

}  // namespace forge::rt
