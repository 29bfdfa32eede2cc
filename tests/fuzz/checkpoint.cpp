// A checkpoint's index and its data, of which every tensor is read, whole and in part.

#include "import/tensorflow/checkpoint/checkpoint.h"

#include "harness.h"
#include "import/tensorflow/checkpoint/sorted_table.h"

void forge::fuzz::try_input(std::string_view bytes) {
  const std::vector<std::string_view> files = split_files(bytes, 2);
  const auto entries = tensorflow::read_sorted_table(files[0]);
  write_file(folder() / "model.index", files[0]);
  write_file(folder() / "model.data-00000-of-00001", files[1]);
  const tensorflow::Checkpoint checkpoint(folder() / "model");
  for (const auto& [key, entry] : entries) {
    if (key.empty() || key[0] == '\0') continue;
    checkpoint.read(key, bytes.size() % 2 == 0 ? tensorflow::Box{} : tensorflow::Box{{1, 2}, {}});
  }
}
