#include "support/scratch.h"

#include <fmt/core.h>
#include <uv.h>

#include "support/error.h"

namespace forge {

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::error_code error;
  fs::create_directories(parent, error);
  const std::string pattern = (fs::absolute(parent) / ".forge-XXXXXX").string();
  uv_fs_t request;
  const int status = uv_fs_mkdtemp(nullptr, &request, pattern.c_str(), nullptr);
  if (status == 0) path_ = request.path;
  uv_fs_req_cleanup(&request);
  if (status != 0) {
    throw Error(Fault::tool, fmt::format("cannot make a folder in {}: {}", parent.string(),
                                         error ? error.message() : uv_strerror(status)));
  }
}

ScratchFolder::~ScratchFolder() {
  std::error_code only_leaves_litter;
  fs::remove_all(path_, only_leaves_litter);
}

void publish(const fs::path& finished, const fs::path& destination) {
  std::error_code error;
  fs::create_directories(destination.parent_path(), error);
  fs::rename(finished, destination, error);
  if (!error || (fs::is_directory(finished) && fs::is_directory(destination))) return;
  throw Error(Fault::tool,
              fmt::format("cannot write {}: {}", destination.string(), error.message()));
}

}  // namespace forge
