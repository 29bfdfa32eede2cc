#include "driver/feeds.h"

#include "verify/npy.h"

namespace forge::driver {

verify::Feeds read_feeds(const std::vector<FeedFile>& files) {
  verify::Feeds feeds;
  for (const auto& [input, file] : files) feeds.emplace_back(input, verify::read_tensor_file(file));
  return feeds;
}

LibrarySpec with_fed_inputs(LibrarySpec library, const verify::Feeds& feeds) {
  for (ModelSpec& model : library.models) verify::select_feeds(feeds, model.selection);
  return library;
}

}  // namespace forge::driver
