#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace forge::verify {

// Two items, one from each side, that may be paired.
struct Candidate {
  size_t left = 0;
  size_t right = 0;
};

using Partners = std::vector<std::optional<size_t>>;

struct Pairing {
  Partners of_left;
  Partners of_right;
};

// Pairs items one to one, and prefers the earlier candidates. If there is any way to give every
// required item a partner, this does.
Pairing pair_up(const std::vector<Candidate>& candidates, const std::vector<bool>& left_required,
                const std::vector<bool>& right_required);

}  // namespace forge::verify
