// Strings are moved and compared as numbers, by the kernels for int32: see graph/string_moves.h.
// The strings of several tensors are numbered from 0, one tensor after another.
#include "runtime/kernels/common/indices.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/string_builder.h"
#include "runtime/kernels/string/key_hash.h"

namespace forge::rt {
namespace {

// The strings of the inputs from `first_input` on, by their numbers.
class NumberedStrings {
 public:
  NumberedStrings(Context& c, int first_input)
      : c_(c), first_input_(first_input), tensors_(c.input_count() - first_input) {}

  Status load() {
    FORGE_TRY(c_.temporary(tensors_, parts_));
    for (int i = 0; i < tensors_; ++i) {
      parts_[i] = {Strings(c_.input(first_input_ + i)), count_};
      count_ = dim_sum(count_, parts_[i].strings.count());
    }
    return count_ <= kMaxKeys ? Status::ok : c_.fail("there are more than {} strings", {kMaxKeys});
  }

  Dim count() const { return count_; }

  StringView operator[](Dim number) const {
    const Part* part = parts_;
    for (int count = tensors_; count > 1; count -= count / 2) {
      part += part[count / 2].first_number <= number ? count / 2 : 0;
    }
    return part->strings[number - part->first_number];
  }

 private:
  struct Part {
    Strings strings;
    Dim first_number;
  };

  Context& c_;
  int first_input_;
  int tensors_;
  Part* parts_ = nullptr;
  Dim count_ = 0;
};

// StringPositions(strings...) gives each string's number.
Status string_positions(Context& c) {
  uint32_t number = 0;
  for (int i = 0; i < c.output_count(); ++i) {
    auto* numbers = c.output(i).as<uint32_t>();
    for (Dim left = c.output(i).count(); left > 0; --left) *numbers++ = number++;
  }
  return Status::ok;
}

// StringIds(strings...) gives, for each string, the number of the first one that equals it.
Status string_ids(Context& c) {
  NumberedStrings strings(c, 0);
  FORGE_TRY(strings.load());
  const Dim slot_count = slots_for(strings.count());
  int32_t* slots = nullptr;
  FORGE_TRY(c.temporary(slot_count, slots));
  for (Dim slot = 0; slot < slot_count; ++slot) slots[slot] = kEmptySlot;

  int32_t number = 0;
  for (int i = 0; i < c.output_count(); ++i) {
    const Strings input(c.input(i));
    for (Dim at = 0; at < input.count(); ++at, ++number) {
      Dim slot = first_slot(input[at], slot_count);
      while (slots[slot] != kEmptySlot && strings[slots[slot]] != input[at]) {
        if (++slot == slot_count) slot = 0;
      }
      if (slots[slot] == kEmptySlot) slots[slot] = number;
      c.output(i).as<int32_t>()[at] = slots[slot];
    }
  }
  return Status::ok;
}

// StringTake(numbers, strings...) gives the strings with those numbers.
Status string_take(Context& c) {
  const Indices numbers(c.input(0));
  NumberedStrings strings(c, 1);
  FORGE_TRY(strings.load());
  StringBuilder taken(c);
  for (Dim i = 0, count = c.input(0).count(); i < count; ++i) {
    FORGE_TRY(check_index(c, numbers[i], strings.count()));
    taken.add(strings[numbers[i]]);
  }
  return taken.finish(0);
}

}  // namespace

Status numbering_shape(Context& c) {
  if (c.output_count() != c.input_count()) return c.malformed();
  for (int i = 0; i < c.output_count(); ++i) c.output(i).shape = c.input(i).shape;
  return Status::ok;
}

FORGE_KERNEL(StringPositions, (any), string_positions)
FORGE_KERNEL(StringIds, (any), string_ids)
FORGE_STRING_KERNEL(StringTake, (any), string_take)

}  // namespace forge::rt
