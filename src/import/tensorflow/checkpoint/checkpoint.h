#pragma once

#include <map>

#include "graph/array.h"
#include "support/files.h"

namespace forge::tensorflow {

// Part of a tensor: a range in each dimension.
struct Extent {
  static constexpr int64_t kWhole = -1;
  int64_t start = 0;
  int64_t length = kWhole;
};
using Box = std::vector<Extent>;

// TensorFlow's checkpoint, or tensor bundle: PREFIX.index maps each key to a tensor's type, shape,
// checksum and place in one of PREFIX.data-00000-of-0000N. A partitioned tensor lists boxes
// instead, each of which has an entry of its own.
class Checkpoint {
 public:
  // Takes the prefix, any of the checkpoint's files, or the folder that holds them.
  explicit Checkpoint(const fs::path& path);

  const fs::path& prefix() const { return prefix_; }
  bool contains(const std::string& key) const { return entries_.contains(key); }

  // An empty box stands for the whole tensor.
  Array read(const std::string& key, const Box& box) const;

 private:
  [[noreturn]] void refuse(const fs::path& file, std::string_view reason) const;
  Array read_stored(const std::string& key, const std::string& name) const;

  fs::path prefix_;
  std::map<std::string, std::string> entries_;
  int shard_count_ = 0;
};

}  // namespace forge::tensorflow
