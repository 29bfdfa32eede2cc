#include "verify/pairing.h"

namespace forge::verify {
namespace {

struct Side {
  const std::vector<bool>& required;
  Partners partners = Partners(required.size());
  std::vector<std::vector<size_t>> choices = std::vector<std::vector<size_t>>(required.size());
};

// Looks for a chain of swaps that ends at a free item, or at one whose partner is not required.
// No item of the other side loses its place, so what was done for that side stands.
void find_partner(size_t item, Side& own, Side& other) {
  Partners claimed_by(other.partners.size());
  std::vector<size_t> seekers = {item};
  for (size_t next = 0; next < seekers.size(); ++next) {
    for (const size_t choice : own.choices[seekers[next]]) {
      if (claimed_by[choice]) continue;
      claimed_by[choice] = seekers[next];
      const std::optional<size_t> holder = other.partners[choice];
      if (holder && own.required[*holder]) {
        seekers.push_back(*holder);
        continue;
      }
      if (holder) own.partners[*holder].reset();
      for (std::optional<size_t> taken = choice; taken;) {
        const size_t taker = *claimed_by[*taken];
        other.partners[*taken] = taker;
        std::swap(own.partners[taker], taken);
      }
      return;
    }
  }
}

void serve(Side& own, Side& other) {
  for (size_t item = 0; item < own.partners.size(); ++item) {
    if (own.required[item] && !own.partners[item]) find_partner(item, own, other);
  }
}

}  // namespace

Pairing pair_up(const std::vector<Candidate>& candidates, const std::vector<bool>& left_required,
                const std::vector<bool>& right_required) {
  Side left{left_required};
  Side right{right_required};
  for (const Candidate& pair : candidates) {
    left.choices[pair.left].push_back(pair.right);
    right.choices[pair.right].push_back(pair.left);
    const bool is_needed = left_required[pair.left] || right_required[pair.right];
    if (!is_needed || left.partners[pair.left] || right.partners[pair.right]) continue;
    left.partners[pair.left] = pair.right;
    right.partners[pair.right] = pair.left;
  }
  serve(left, right);
  serve(right, left);
  return {left.partners, right.partners};
}

}  // namespace forge::verify
