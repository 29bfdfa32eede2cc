#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace forge {

// As Transpose takes it: axis i of the result is axis permutation[i] of the input.
using Permutation = std::vector<int64_t>;

inline Permutation identity_permutation(size_t rank) {
  Permutation permutation(rank);
  std::iota(permutation.begin(), permutation.end(), 0);
  return permutation;
}

// NHWC to NCHW, for any rank from 2 up.
inline Permutation channels_to_front(size_t rank) {
  Permutation permutation = identity_permutation(rank - 1);
  permutation.insert(permutation.begin() + 1, static_cast<int64_t>(rank) - 1);
  return permutation;
}

inline Permutation inverse(const Permutation& permutation) {
  Permutation result(permutation.size());
  for (size_t i = 0; i < result.size(); ++i) result[permutation[i]] = static_cast<int64_t>(i);
  return result;
}

}  // namespace forge
