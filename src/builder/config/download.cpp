#include "builder/config/download.h"

#include <fmt/format.h>

#include "support/files.h"
#include "support/text.h"

namespace forge::builder {
namespace {

std::string read_sha256(const config::Node& node) {
  std::string hash = lower_case(node.text);
  if (hash.size() != 64 || hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    config::refuse(node.place, "'sha256' must be 64 hexadecimal digits",
                   "`cmake -E sha256sum ARCHIVE` prints them");
  }
  return hash;
}

}  // namespace

Download read_download(const config::Node& settings) {
  Download download = {settings["url"].words(), settings["pip"].text,
                       read_sha256(settings.at("sha256")), settings["file_names"].words(),
                       settings["folder"].text};
  if (download.urls.empty() == download.pip.empty()) {
    config::refuse(settings.place, "a download needs either 'url' or 'pip'");
  }
  for (const config::Pattern& name : settings["file_names"].patterns()) {
    if (name.text.empty() || fs::path(name.text).has_parent_path()) {
      config::refuse(name.place, fmt::format("'{}' is not a plain file name", name.text));
    }
  }
  const std::string url = download.urls.empty() ? "" : download.urls[0];
  const std::string address = url.substr(0, url.find_first_of("?#"));
  const std::string upstream_name = address.substr(address.rfind('/') + 1);
  if (!upstream_name.empty() && !contains(download.file_names, upstream_name)) {
    download.file_names.push_back(upstream_name);
  }
  if (download.file_names.empty())
    config::refuse(settings.place, "this download needs 'file_names'");
  return download;
}

}  // namespace forge::builder
