#include "verify/pairing.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <random>

namespace forge::verify {
namespace {

using Flags = std::vector<bool>;

// By trying every choice of candidates from `next` on.
bool can_serve(const std::vector<Candidate>& candidates, size_t next, unsigned left_free,
               unsigned right_free, unsigned left_required, unsigned right_required) {
  if ((left_free & left_required) == 0 && (right_free & right_required) == 0) return true;
  if (next == candidates.size()) return false;
  const unsigned left = 1U << candidates[next].left;
  const unsigned right = 1U << candidates[next].right;
  const bool may_take = (left_free & left) != 0 && (right_free & right) != 0;
  return (may_take && can_serve(candidates, next + 1, left_free & ~left, right_free & ~right,
                                left_required, right_required)) ||
         can_serve(candidates, next + 1, left_free, right_free, left_required, right_required);
}

Flags to_flags(unsigned bits, size_t count) {
  Flags flags(count);
  for (size_t i = 0; i < count; ++i) flags[i] = (bits >> i & 1U) != 0;
  return flags;
}

bool all_served(const Partners& partners, const Flags& required) {
  for (size_t i = 0; i < partners.size(); ++i) {
    if (required[i] && !partners[i]) return false;
  }
  return true;
}

TEST_CASE("every required item gets a partner whenever that can be done") {
  constexpr size_t kItems = 5;
  constexpr unsigned kAll = (1U << kItems) - 1;
  std::mt19937 random(1);
  int possible = 0;
  for (int round = 0; round < 2000; ++round) {
    std::vector<Candidate> candidates;
    for (size_t pair = 0; pair < kItems * kItems; ++pair) {
      if (random() % 3 == 0) candidates.push_back({pair / kItems, pair % kItems});
    }
    std::ranges::shuffle(candidates, random);
    const unsigned left_bits = random() & kAll;
    const unsigned right_bits = random() & kAll;
    const Flags left = to_flags(left_bits, kItems);
    const Flags right = to_flags(right_bits, kItems);

    const Pairing pairing = pair_up(candidates, left, right);
    for (size_t i = 0; i < kItems; ++i) {
      if (pairing.of_right[i]) REQUIRE(pairing.of_left[*pairing.of_right[i]] == i);
      if (!pairing.of_left[i]) continue;
      REQUIRE(pairing.of_right[*pairing.of_left[i]] == i);
      REQUIRE(std::ranges::any_of(candidates, [&](const Candidate& pair) {
        return pair.left == i && pair.right == pairing.of_left[i];
      }));
    }
    const bool can_be_done = can_serve(candidates, 0, kAll, kAll, left_bits, right_bits);
    REQUIRE((all_served(pairing.of_left, left) && all_served(pairing.of_right, right)) ==
            can_be_done);
    possible += can_be_done ? 1 : 0;
  }
  CHECK(possible > 500);
  CHECK(possible < 1500);
}

}  // namespace
}  // namespace forge::verify
