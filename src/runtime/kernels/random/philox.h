#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/microkernels/hints.h"

namespace forge::rt {

// The Philox 4x32-10 generator of Salmon, Moraes, Dror and Shaw. It scrambles a 128-bit counter
// under a 64-bit key into a block of four words, and counts up.
class Philox {
 public:
  Philox() = default;
  Philox(uint64_t key, uint64_t counter_low, uint64_t counter_high)
      : key_(key), counter_{counter_low, counter_high} {}

  const uint64_t* counter() const { return counter_; }

  void skip_blocks(uint64_t count) {
    counter_[0] += count;
    if (counter_[0] < count) ++counter_[1];
  }

  uint32_t next() {
    if (used_ == 4) refill();
    return block_[used_++];
  }

  // The words of that many blocks, for a generator that is at the start of one. Each block follows
  // from its counter alone, so compilers vectorise this.
  void fill(uint32_t* words, size_t blocks) {
    const uint64_t key = key_;
    const uint64_t first = counter_[0];
    const uint64_t upper = counter_[1];
    for (size_t i = 0; i < blocks; ++i) {
      const uint64_t lower = first + i;
      scramble(key, lower, upper + (lower < first ? 1 : 0), words + 4 * i);
    }
    skip_blocks(blocks);
  }

  // The low word comes first.
  uint64_t next_pair() {
    const uint64_t low = next();
    return low | uint64_t{next()} << 32;
  }

 private:
  static uint32_t low(uint64_t pair) { return static_cast<uint32_t>(pair); }
  static uint32_t high(uint64_t pair) { return static_cast<uint32_t>(pair >> 32); }

  static FORGE_INLINE void scramble(uint64_t key, uint64_t lower, uint64_t upper, uint32_t* block) {
    uint32_t words[4] = {low(lower), high(lower), low(upper), high(upper)};
    FORGE_UNROLL
    for (uint32_t round = 0; round < 10; ++round) {
      const uint64_t first = uint64_t{0xd2511f53U} * words[0];
      const uint64_t second = uint64_t{0xcd9e8d57U} * words[2];
      words[0] = high(second) ^ words[1] ^ (low(key) + round * 0x9e3779b9U);
      words[1] = low(second);
      words[2] = high(first) ^ words[3] ^ (high(key) + round * 0xbb67ae85U);
      words[3] = low(first);
    }
    for (int i = 0; i < 4; ++i) block[i] = words[i];
  }

  void refill() {
    scramble(key_, counter_[0], counter_[1], block_);
    used_ = 0;
    skip_blocks(1);
  }

  uint64_t key_ = 0;
  uint64_t counter_[2] = {};
  uint32_t block_[4] = {};
  int used_ = 4;
};

}  // namespace forge::rt
