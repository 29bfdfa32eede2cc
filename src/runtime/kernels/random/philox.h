#pragma once

#include <cstdint>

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

  // The low word comes first.
  uint64_t next_pair() {
    const uint64_t low = next();
    return low | uint64_t{next()} << 32;
  }

 private:
  static uint32_t low(uint64_t pair) { return static_cast<uint32_t>(pair); }
  static uint32_t high(uint64_t pair) { return static_cast<uint32_t>(pair >> 32); }

  void refill() {
    uint32_t words[4] = {low(counter_[0]), high(counter_[0]), low(counter_[1]), high(counter_[1])};
    for (uint32_t round = 0; round < 10; ++round) {
      const uint64_t first = uint64_t{0xd2511f53U} * words[0];
      const uint64_t second = uint64_t{0xcd9e8d57U} * words[2];
      words[0] = high(second) ^ words[1] ^ (low(key_) + round * 0x9e3779b9U);
      words[1] = low(second);
      words[2] = high(first) ^ words[3] ^ (high(key_) + round * 0xbb67ae85U);
      words[3] = low(first);
    }
    for (int i = 0; i < 4; ++i) block_[i] = words[i];
    used_ = 0;
    skip_blocks(1);
  }

  uint64_t key_ = 0;
  uint64_t counter_[2] = {};
  uint32_t block_[4] = {};
  int used_ = 4;
};

}  // namespace forge::rt
