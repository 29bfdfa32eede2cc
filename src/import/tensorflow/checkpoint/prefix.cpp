#include "import/tensorflow/checkpoint/prefix.h"

#include <fmt/format.h>

#include <set>

#include "support/error.h"

namespace forge::tensorflow {
namespace {

bool has_index(fs::path prefix) {
  return fs::is_regular_file(prefix += ".index");
}

fs::path only_prefix_in(const fs::path& folder) {
  std::set<fs::path> prefixes;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".index") prefixes.insert(folder / entry.path().stem());
  }
  if (prefixes.size() == 1) return *prefixes.begin();
  std::string listed;
  for (const fs::path& prefix : prefixes) listed += ' ' + prefix.string();
  throw Error(Fault::usage,
              fmt::format("the folder {} holds {} checkpoints", folder.string(), prefixes.size()),
              prefixes.empty() ? "a checkpoint is a .index file and its .data files"
                               : "pass --checkpoint with one of" + listed);
}

}  // namespace

fs::path find_checkpoint_prefix(const fs::path& path) {
  if (has_index(path)) return path;
  if (fs::is_directory(path)) return only_prefix_in(path);
  const std::string ending = path.extension().string();
  if (ending == ".index" || ending == ".meta" || ending.starts_with(".data-")) {
    if (fs::path prefix = fs::path(path).replace_extension(); has_index(prefix)) return prefix;
  }
  if (fs::is_regular_file(path)) {
    throw Error(
        Fault::model, fmt::format("{} has no .index file beside it", path.string()),
        "if it is a one-file checkpoint from before TensorFlow 0.12, restore it and save it "
        "again with tf.compat.v1.train.Saver");
  }
  throw Error(Fault::usage, fmt::format("there is no checkpoint {}.index", path.string()),
              "pass --checkpoint the path of the .index file, or of its folder");
}

}  // namespace forge::tensorflow
